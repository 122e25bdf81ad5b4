/* SPDX-License-Identifier: MIT */
/* Encodes the NAMES section; docs/names.md has the layout. */
#include "symbol/names_write.h"

#include <zstd.h>

#include "symbol/sources.h"

#define COMPRESSION_LEVEL 3

struct encoder {
    struct rs_symbolizer *symbolizer;
    uint64_t since;
    struct rs_string_table strings;
    struct rs_map numbers; /* of strings, by their address: most come again and again */
    struct rs_buffer objects, entries;
    size_t entry_count;
    uint64_t last_offset;
    bool failed;
};

static void put_string(struct encoder *encoder, struct rs_buffer *out, const char *text)
{
    struct rs_map_entry *known = text ? rs_map_insert(&encoder->numbers, (uintptr_t)text) : NULL;
    if (known && !known->value)
        known->value = (uint32_t)(rs_string_table_id(&encoder->strings, text, strlen(text)) + 1);
    encoder->failed |= text && (!known || !known->value);
    rs_buffer_uleb128(out, known ? known->value : 0);
}

static void put_entry(struct encoder *encoder, const struct rs_location *location, uint64_t from)
{
    struct rs_buffer *out = &encoder->entries;
    rs_buffer_uleb128(out, location->offset - encoder->last_offset);
    rs_buffer_uleb128(out, (unsigned)location->count << RS_NAMES_FLAG_BITS | (from ? RS_NAMES_TIMED : 0) |
                               (location->synthetic ? RS_NAMES_SYNTHETIC : 0));
    if (from)
        rs_buffer_uleb128(out, from);
    if (location->count) {
        rs_buffer_uleb128(out, location->offset - location->start);
        rs_buffer_uleb128(out, location->size);
    }
    /* Outermost first, so that neighbours begin alike and compress well. */
    for (size_t i = location->count; i--;) {
        put_string(encoder, out, location->frames[i].raw_name);
        put_string(encoder, out, location->frames[i].file);
        rs_buffer_uleb128(out, location->frames[i].line);
    }
    encoder->last_offset = location->offset;
    encoder->entry_count++;
}

static void put_offset(struct encoder *encoder, struct rs_object *object, uint64_t offset)
{
    static const struct rs_code_version always;
    const rs_code_history *history = &rs_object_names(object)->history;
    encoder->failed |= object->changes && !rs_sources_history(encoder->symbolizer, object, offset);
    size_t count = object->changes ? history->count : 1;
    for (size_t i = 0; i < count && !encoder->failed; i++) {
        struct rs_code_version version = object->changes ? history->items[i] : always;
        if (i + 1 < count && history->items[i + 1].from <= encoder->since)
            continue;
        const struct rs_location *location =
            rs_symbolizer_locate(encoder->symbolizer, object, version.epoch, offset, true);
        if (!location)
            encoder->failed = true;
        else if (location->count || count > 1)
            put_entry(encoder, location, version.from);
    }
}

static void put_object(struct encoder *encoder, const struct rs_used_offsets *used)
{
    struct rs_object *object = used->object;
    const struct rs_object_state *state = rs_object_state(object);
    struct rs_buffer *out = &encoder->objects;
    encoder->entries.size = encoder->entry_count = 0;
    encoder->last_offset = 0;
    pthread_mutex_lock(&rs_object_names(object)->lock);
    for (size_t i = 0; i < used->offsets.count; i++)
        put_offset(encoder, object, used->offsets.items[i]);
    pthread_mutex_unlock(&rs_object_names(object)->lock);

    struct rs_binary_id id = rs_object_build_id(object);
    rs_buffer_char(out, (char)object->kind);
    put_string(encoder, out, object->recorded_path);
    rs_buffer_char(out, (char)state->id_from_mapping);
    rs_buffer_char(out, (char)id.size);
    rs_buffer_add(out, id.bytes, id.size);
    const uint64_t numbers[] = {object->identity.inode, object->identity.generation, object->base, object->pid,
                                state->first_mapped};
    for (size_t i = 0; i < RS_COUNT_OF(numbers); i++)
        rs_buffer_uleb128(out, numbers[i]);
    put_string(encoder, out, rs_symbolizer_problem(encoder->symbolizer, object));
    rs_buffer_uleb128(out, encoder->entry_count);
    rs_buffer_add(out, encoder->entries.data, encoder->entries.size);
}

static void pack(const struct rs_buffer *plain, struct rs_buffer *section)
{
    size_t start = section->size, bound = ZSTD_compressBound(plain->size);
    rs_buffer_char(section, RS_NAMES_ZSTD);
    rs_buffer_uleb128(section, plain->size);
    char *room = rs_buffer_room(section, bound);
    if (!room)
        return;
    size_t size = ZSTD_compress(room, bound, plain->data, plain->size, COMPRESSION_LEVEL);
    if (!ZSTD_isError(size) && plain->size / RS_NAMES_EXPANSION_LIMIT <= size) {
        section->size += size;
    } else {
        section->data[start] = RS_NAMES_PLAIN;
        rs_buffer_add(section, plain->data, plain->size);
    }
}

int rs_names_encode(struct rs_symbolizer *symbolizer, struct rs_used_offsets *const *used, size_t count, uint64_t since,
                    struct rs_buffer *section, struct rs_error *error)
{
    struct encoder encoder = {.symbolizer = symbolizer, .since = since};
    struct rs_buffer plain = {0};
    rs_buffer_uleb128(&encoder.objects, count);
    for (size_t i = 0; i < count; i++)
        put_object(&encoder, used[i]);
    rs_buffer_uleb128(&plain, encoder.strings.strings.count);
    for (size_t i = 0; i < encoder.strings.strings.count; i++)
        rs_buffer_add(&plain, encoder.strings.strings.items[i], strlen(encoder.strings.strings.items[i]) + 1);
    rs_buffer_add(&plain, encoder.objects.data, encoder.objects.size);

    int result = 0;
    if (encoder.failed || encoder.objects.failed || encoder.entries.failed || plain.failed)
        result = rs_fail_memory(error);
    else if (plain.size > RS_NAMES_SIZE_LIMIT)
        result = rs_fail(error, EFBIG, "the names exceed the limit of %zu MiB", RS_NAMES_SIZE_LIMIT / RS_MIB);
    else
        pack(&plain, section);
    rs_buffer_free(&plain);
    rs_buffer_free(&encoder.objects);
    rs_buffer_free(&encoder.entries);
    rs_map_free(&encoder.numbers);
    rs_string_table_free(&encoder.strings);
    return !result && section->failed ? rs_fail_memory(error) : result;
}
