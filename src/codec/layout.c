/* SPDX-License-Identifier: MIT */
/* Attributes, and the decode plan that each one implies. */
#include "codec/layout.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"

#define KNOWN_SAMPLE_FIELDS ((UINT64_C(1) << 25) - 1)
#define KNOWN_READ_FIELDS ((UINT64_C(1) << 5) - 1)
#define FLAGS_OFFSET (offsetof(struct perf_event_attr, read_format) + sizeof(uint64_t))

/* The one-word fields that begin a sample, and those that end every other record, in the kernel's order. */
static const uint64_t sample_order[] = {
    PERF_SAMPLE_IDENTIFIER, PERF_SAMPLE_IP,        PERF_SAMPLE_TID, PERF_SAMPLE_TIME,   PERF_SAMPLE_ADDR,
    PERF_SAMPLE_ID,         PERF_SAMPLE_STREAM_ID, PERF_SAMPLE_CPU, PERF_SAMPLE_PERIOD, 0,
};
static const uint64_t trailer_order[] = {
    PERF_SAMPLE_TID,
    PERF_SAMPLE_TIME,
    PERF_SAMPLE_ID,
    PERF_SAMPLE_STREAM_ID,
    PERF_SAMPLE_CPU,
    PERF_SAMPLE_IDENTIFIER,
    0,
};

/* Bit-fields fill each byte from its low end on little-endian machines, and from its high end on the others. */
static uint8_t flag_mask(enum rs_attr_flag flag)
{
    return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? 1U << flag % 8 : 0x80U >> flag % 8;
}

bool rs_attr_flag(const struct perf_event_attr *attr, enum rs_attr_flag flag)
{
    return ((const uint8_t *)attr)[FLAGS_OFFSET + flag % 64 / 8] & flag_mask(flag);
}

void rs_attr_set_flag(struct perf_event_attr *attr, enum rs_attr_flag flag, bool value)
{
    uint8_t *byte = (uint8_t *)attr + FLAGS_OFFSET + flag % 64 / 8;
    *byte = value ? *byte | flag_mask(flag) : *byte & ~flag_mask(flag);
}

uint32_t rs_attr_smallest_size(const union rs_attr *attr)
{
    uint32_t size = sizeof *attr;
    while (size > PERF_ATTR_SIZE_VER0 && !attr->words[size / 8 - 1])
        size -= 8;
    /* Every multiple of 8 was once the size, but for this one. */
    return size == 88 ? PERF_ATTR_SIZE_VER3 : size;
}

static size_t stated_size(const struct perf_event_attr *attr)
{
    return attr->size ? attr->size : RS_ATTR_DEFAULT_SIZE;
}

int rs_attr_import(union rs_attr *copy, const struct perf_event_attr *attr, struct rs_error *error)
{
    size_t size = stated_size(attr);
    if (size < PERF_ATTR_SIZE_VER0 || size > 4 * RS_KIB)
        return rs_fail(error, EINVAL, "attr.size is %zu; set it to sizeof(struct perf_event_attr)", size);
    for (size_t at = sizeof *copy; at < size; at++)
        if (((const char *)attr)[at])
            return rs_fail(error, E2BIG, "the attribute sets a member that this release lacks; upgrade ringside");
    memset(copy, 0, sizeof *copy);
    size = RS_MIN(size, sizeof *copy);
    memcpy(copy, attr, size);
    copy->attr.size = (uint32_t)size;
    return 0;
}

/* How many of `fields` come before `field`; all of them when it is 0. */
static uint8_t count_before(const uint64_t *order, uint64_t fields, uint64_t field)
{
    uint8_t count = 0;
    for (; *order != field; order++)
        count += !!(fields & *order);
    return count;
}

static struct rs_field_position locate(const struct rs_layout *layout, uint64_t field)
{
    struct rs_field_position position = {0};
    if (layout->sample_type & field) {
        position.in_sample = 1 + count_before(sample_order, layout->sample_type, field);
        if (layout->trailer_words)
            position.from_end = layout->trailer_words - count_before(trailer_order, layout->sample_type, field);
    }
    return position;
}

int rs_layout_init(struct rs_layout *layout, const struct perf_event_attr *attr, struct rs_error *error)
{
    struct perf_event_attr known = {0};
    memcpy(&known, attr, RS_MIN(RS_MAX(stated_size(attr), PERF_ATTR_SIZE_VER0), sizeof known));
    uint64_t fields = known.sample_type;

    *layout = (struct rs_layout){
        .sample_type = fields,
        .read_format = known.read_format,
        .branch_sample_type = known.branch_sample_type,
        .user_regs_mask = known.sample_regs_user,
        .intr_regs_mask = known.sample_regs_intr,
        .period = known.freq || !known.sample_period ? 1 : known.sample_period,
        .fixed_words = 1 + count_before(sample_order, fields, 0),
        .trailer_words = known.sample_id_all ? count_before(trailer_order, fields, 0) : 0,
        .user_regs_count = (uint8_t)__builtin_popcountll(known.sample_regs_user),
        .intr_regs_count = (uint8_t)__builtin_popcountll(known.sample_regs_intr),
    };
    layout->tid = locate(layout, PERF_SAMPLE_TID);
    layout->time = locate(layout, PERF_SAMPLE_TIME);
    layout->id = locate(layout, fields & PERF_SAMPLE_IDENTIFIER ? PERF_SAMPLE_IDENTIFIER : PERF_SAMPLE_ID);
    layout->cpu = locate(layout, PERF_SAMPLE_CPU);

    if (fields & ~KNOWN_SAMPLE_FIELDS)
        return rs_fail(error, EOPNOTSUPP, "sample_type has bits (%#" PRIx64 ") that this release does not know",
                       fields & ~KNOWN_SAMPLE_FIELDS);
    if (layout->read_format & ~KNOWN_READ_FIELDS)
        return rs_fail(error, EOPNOTSUPP, "read_format has bits (%#" PRIx64 ") that this release does not know",
                       layout->read_format & ~KNOWN_READ_FIELDS);
    return 0;
}

size_t rs_attr_sample_size(const struct perf_event_attr *attr, size_t max_frames)
{
    uint64_t fields = attr->sample_type;
    /* Each field takes a word, if only for its length. */
    size_t words = 1 + (size_t)__builtin_popcountll(fields);
    if (fields & PERF_SAMPLE_READ)
        words += rs_words_for_times(attr->read_format) + rs_words_for_member(attr->read_format);
    if (fields & PERF_SAMPLE_CALLCHAIN)
        words += (attr->sample_max_stack ? attr->sample_max_stack : max_frames) + PERF_MAX_CONTEXTS_PER_STACK;
    if (fields & PERF_SAMPLE_REGS_USER)
        words += (size_t)__builtin_popcountll(attr->sample_regs_user);
    if (fields & PERF_SAMPLE_REGS_INTR)
        words += (size_t)__builtin_popcountll(attr->sample_regs_intr);
    if (fields & PERF_SAMPLE_STACK_USER)
        words += 1 + attr->sample_stack_user / 8;
    if (fields & PERF_SAMPLE_AUX)
        words += attr->aux_sample_size / 8;
    return RS_MIN(words * 8, RS_RECORD_MAX_SIZE);
}
