/* SPDX-License-Identifier: MIT */
#include "runtime/v8/text.h"

/* Bits of a string's instance type. */
enum {
    SEQUENTIAL = 0,
    CONS = 1,
    EXTERNAL = 2,
    SLICED = 3,
    THIN = 5,
    REPRESENTATION = 7,
    ONE_BYTE = 8,
    UNCACHED = 16, /* only a virtual call would find its characters */
};

#define FIRST_FIELD 16
#define SECOND_FIELD 24
#define MAX_PENDING 64
#define MAX_NODES 1024
#define PIECE 8192
#define REPLACEMENT 0xfffd

/* Part of a string. */
struct span {
    uint64_t value;
    uint32_t start, count;
};

uint32_t rs_v8_string_length(const struct rs_v8_object *string)
{
    return (uint32_t)(rs_v8_word(string, 8) >> 32);
}

static bool read_units(struct rs_v8_heap *heap, const struct rs_v8_object *string, uint64_t address, struct span span,
                       rs_v8_text_sink *sink, void *context)
{
    size_t width = string->instance_type & ONE_BYTE ? 1 : 2;
    uint16_t units[PIECE];
    uint8_t narrow[PIECE];
    for (address += span.start * width; span.count;) {
        size_t count = RS_MIN(span.count, (uint32_t)PIECE);
        if (rs_v8_read(heap, address, width == 1 ? (void *)narrow : units, count * width) != count * width)
            return false;
        for (size_t i = 0; width == 1 && i < count; i++)
            units[i] = narrow[i];
        sink(context, units, count);
        address += count * width;
        span.count -= (uint32_t)count;
    }
    return true;
}

/* Replaces a span of a concatenation by its two halves, the first on top. */
static bool split(struct rs_v8_heap *heap, const struct rs_v8_object *string, struct span span, struct span *pending)
{
    struct rs_v8_object first;
    if (rs_v8_load(heap, rs_v8_word(string, FIRST_FIELD), &first) != RS_V8_STRING)
        return false;
    uint32_t length = rs_v8_string_length(&first), start = RS_MIN(span.start, length);
    uint32_t count = RS_MIN(span.count, length - start);
    pending[0] = (struct span){rs_v8_word(string, SECOND_FIELD), span.start - start, span.count - count};
    pending[1] = (struct span){first.pointer, start, count};
    return true;
}

bool rs_v8_read_string(struct rs_v8_heap *heap, uint64_t value, uint32_t limit, rs_v8_text_sink *sink, void *context)
{
    struct rs_v8_object string;
    if (rs_v8_load(heap, value, &string) != RS_V8_STRING)
        return false;
    struct span pending[MAX_PENDING] = {{string.pointer, 0, RS_MIN(rs_v8_string_length(&string), limit)}};
    size_t count = 1;
    for (int nodes = 0; count && nodes < MAX_NODES; nodes++) {
        struct span span = pending[--count];
        if (!span.count)
            continue;
        if (rs_v8_load(heap, span.value, &string) != RS_V8_STRING ||
            (uint64_t)span.start + span.count > rs_v8_string_length(&string))
            return false;
        uint64_t first = rs_v8_word(&string, FIRST_FIELD), second = rs_v8_word(&string, SECOND_FIELD);
        switch (string.instance_type & REPRESENTATION) {
        case SEQUENTIAL:
            if (!read_units(heap, &string, string.pointer - 1 + FIRST_FIELD, span, sink, context))
                return false;
            break;
        case EXTERNAL:
            if ((string.instance_type & UNCACHED) || !read_units(heap, &string, second, span, sink, context))
                return false;
            break;
        case CONS:
            if (count + 2 > MAX_PENDING || !split(heap, &string, span, pending + count))
                return false;
            count += 2;
            break;
        case SLICED:
            span.start += (uint32_t)rs_v8_small_integer(second);
            __attribute__((fallthrough));
        case THIN:
            pending[count++] = (struct span){first, span.start, span.count};
            break;
        default:
            return false;
        }
    }
    return !count;
}

struct name {
    uint16_t units[RS_V8_MAX_NAME];
    size_t count;
};

static void add_to_name(void *context, const uint16_t *units, size_t count)
{
    struct name *name = context;
    memcpy(name->units + name->count, units, count * sizeof *units);
    name->count += count;
}

static char *put_utf8(char *at, uint32_t point)
{
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    *at++ = (char)(leads[more] | point >> 6 * more);
    while (more--)
        *at++ = (char)(0x80 | (point >> 6 * more & 0x3f));
    return at;
}

bool rs_v8_read_name(struct rs_v8_heap *heap, uint64_t value, char name[RS_V8_NAME_SIZE])
{
    struct name text;
    text.count = 0;
    *name = '\0';
    if (!rs_v8_read_string(heap, value, RS_V8_MAX_NAME, add_to_name, &text))
        return false;
    for (size_t i = 0; i < text.count; i++) {
        uint32_t point = text.units[i];
        if ((point & 0xfc00) == 0xd800 && i + 1 < text.count && (text.units[i + 1] & 0xfc00) == 0xdc00)
            point = 0x10000 + ((point & 0x3ff) << 10 | (text.units[++i] & 0x3ff));
        else if ((point & 0xf800) == 0xd800 || !point)
            point = REPLACEMENT;
        name = put_utf8(name, point);
    }
    *name = '\0';
    return true;
}
