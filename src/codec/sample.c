/* SPDX-License-Identifier: MIT */
/* Decodes samples. The fields up to the call chain are the hot path; the others go through a cursor. */
#include <ringside/record.h>

#include "base/cursor.h"
#include "base/error.h"
#include "codec/layout.h"

__attribute__((cold, noinline)) static int damaged(const struct perf_event_header *record, const char *field,
                                                   struct rs_error *error)
{
    if (record->type != PERF_RECORD_SAMPLE)
        return rs_fail(error, EBADMSG, "a record of type %u is no sample", record->type);
    return rs_fail(error, EBADMSG, "a sample of %u bytes is damaged: it cannot hold its %s", record->size, field);
}

/* What follows a payload is read as words in place, so it must be aligned. */
static const void *take_array(struct rs_cursor *cursor, uint64_t count, size_t item_size)
{
    if (rs_cursor_offset(cursor) % 8)
        rs_cursor_fail(cursor);
    return cursor->failed ? NULL : rs_cursor_array(cursor, count, item_size);
}

static void take_values(struct rs_cursor *cursor, const struct rs_layout *layout, struct rs_sample *sample)
{
    int size = rs_values_decode(layout->read_format, (const void *)cursor->at, rs_cursor_left(cursor), &sample->values);
    rs_cursor_bytes(cursor, size < 0 ? UINT64_MAX : (uint64_t)size);
}

static void take_callchain(struct rs_cursor *cursor, struct rs_sample *sample)
{
    uint64_t count = rs_cursor_u64(cursor);
    sample->callchain = take_array(cursor, count, sizeof(uint64_t));
    sample->callchain_count = (uint32_t)count;
}

static void take_branches(struct rs_cursor *cursor, const struct rs_layout *layout, struct rs_sample *sample)
{
    uint64_t count = rs_cursor_u64(cursor);
    /* A driver with no branch data at all writes the count alone, which shows only when the sample ends there. */
    bool has_index = layout->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX && (count || rs_cursor_left(cursor));
    sample->branch_hw_index = has_index ? rs_cursor_u64(cursor) : UINT64_MAX;
    sample->branches = take_array(cursor, count, sizeof *sample->branches);
    sample->branch_count = (uint32_t)count;
    sample->branch_counters = NULL;
    if (layout->branch_sample_type & PERF_SAMPLE_BRANCH_COUNTERS)
        sample->branch_counters = take_array(cursor, count, sizeof(uint64_t));
}

static void take_regs(struct rs_cursor *cursor, uint64_t mask, unsigned count, struct rs_regs *regs)
{
    regs->abi = rs_cursor_u64(cursor);
    regs->mask = regs->abi ? mask : 0;
    regs->values = regs->abi ? take_array(cursor, count, sizeof(uint64_t)) : NULL;
}

static void take_stack(struct rs_cursor *cursor, struct rs_sample *sample)
{
    uint64_t capacity = rs_cursor_u64(cursor);
    sample->stack = rs_cursor_bytes(cursor, capacity);
    uint64_t used = capacity ? rs_cursor_u64(cursor) : 0;
    if (used > capacity)
        rs_cursor_fail(cursor);
    sample->stack_capacity = (uint32_t)capacity;
    sample->stack_size = (uint32_t)used;
}

/* Decodes all that follows the period. Returns the name of the part that did not fit, or NULL. */
static const char *take_variable_fields(struct rs_cursor *cursor, const struct rs_layout *layout,
                                        struct rs_sample *sample)
{
    uint64_t fields = layout->sample_type;
    if (fields & PERF_SAMPLE_READ)
        take_values(cursor, layout, sample);
    if (cursor->failed)
        return "counter values";
    if (fields & PERF_SAMPLE_CALLCHAIN)
        take_callchain(cursor, sample);
    if (cursor->failed)
        return "call chain";
    if (fields & PERF_SAMPLE_RAW) {
        sample->raw_size = rs_cursor_u32(cursor);
        sample->raw = rs_cursor_bytes(cursor, sample->raw_size);
    }
    if (cursor->failed)
        return "raw data";
    if (fields & PERF_SAMPLE_BRANCH_STACK)
        take_branches(cursor, layout, sample);
    if (cursor->failed)
        return "branch stack";
    if (fields & PERF_SAMPLE_REGS_USER)
        take_regs(cursor, layout->user_regs_mask, layout->user_regs_count, &sample->user_regs);
    if (fields & PERF_SAMPLE_STACK_USER)
        take_stack(cursor, sample);
    if (cursor->failed)
        return "user registers and stack";
    if (fields & PERF_SAMPLE_WEIGHT_TYPE)
        sample->weight = rs_cursor_u64(cursor);
    if (fields & PERF_SAMPLE_DATA_SRC)
        sample->data_src = rs_cursor_u64(cursor);
    if (fields & PERF_SAMPLE_TRANSACTION)
        sample->transaction = rs_cursor_u64(cursor);
    if (fields & PERF_SAMPLE_REGS_INTR)
        take_regs(cursor, layout->intr_regs_mask, layout->intr_regs_count, &sample->intr_regs);
    if (fields & PERF_SAMPLE_PHYS_ADDR)
        sample->phys_addr = rs_cursor_u64(cursor);
    if (fields & PERF_SAMPLE_CGROUP)
        sample->cgroup = rs_cursor_u64(cursor);
    if (fields & PERF_SAMPLE_DATA_PAGE_SIZE)
        sample->data_page_size = rs_cursor_u64(cursor);
    if (fields & PERF_SAMPLE_CODE_PAGE_SIZE)
        sample->code_page_size = rs_cursor_u64(cursor);
    /* The kernel writes this one last, although its header's comment has it earlier. */
    if (fields & PERF_SAMPLE_AUX) {
        uint64_t size = rs_cursor_u64(cursor);
        sample->aux = rs_cursor_bytes(cursor, size);
        sample->aux_size = (uint32_t)size;
    }
    return cursor->failed ? "last fields" : NULL;
}

__attribute__((noinline)) static int decode_rest(const struct rs_layout *layout, const struct perf_event_header *record,
                                                 struct rs_sample *sample, struct rs_error *error)
{
    struct rs_cursor cursor = rs_cursor_over(record, record->size, false);
    rs_cursor_bytes(&cursor, layout->fixed_words * sizeof(uint64_t));
    const char *misfit = take_variable_fields(&cursor, layout, sample);
    return misfit ? damaged(record, misfit, error) : 0;
}

int rs_sample_decode(const struct rs_layout *layout, const struct perf_event_header *record, struct rs_sample *sample,
                     struct rs_error *error)
{
    const uint64_t *word = (const uint64_t *)(const void *)record + 1;
    uint64_t fields = layout->sample_type;
    size_t words = record->size / 8U;
    if (RS_UNLIKELY(record->type != PERF_RECORD_SAMPLE || words < layout->fixed_words))
        return damaged(record, "fixed fields", error);

    static const uint32_t absent[2] = {UINT32_MAX, UINT32_MAX};
    uint64_t identifier = fields & PERF_SAMPLE_IDENTIFIER ? *word++ : 0;
    sample->fields = fields;
    sample->misc = record->misc;
    sample->ip = fields & PERF_SAMPLE_IP ? *word++ : 0;
    const uint32_t *thread = fields & PERF_SAMPLE_TID ? (const uint32_t *)word++ : absent;
    sample->pid = thread[0];
    sample->tid = thread[1];
    sample->time = fields & PERF_SAMPLE_TIME ? *word++ : 0;
    sample->addr = fields & PERF_SAMPLE_ADDR ? *word++ : 0;
    sample->id = fields & PERF_SAMPLE_ID ? *word++ : identifier;
    sample->stream_id = fields & PERF_SAMPLE_STREAM_ID ? *word++ : 0;
    sample->cpu = fields & PERF_SAMPLE_CPU ? *(const uint32_t *)word++ : UINT32_MAX;
    sample->period = fields & PERF_SAMPLE_PERIOD ? *word++ : layout->period;
    sample->callchain_count = sample->branch_count = sample->raw_size = sample->aux_size = 0;
    sample->stack_size = sample->stack_capacity = 0;
    sample->callchain = NULL;

    if (fields & ~(uint64_t)RS_PLAIN_FIELDS)
        return decode_rest(layout, record, sample, error);
    if (fields & PERF_SAMPLE_CALLCHAIN) {
        words -= layout->fixed_words;
        if (RS_UNLIKELY(!words || *word >= words))
            return damaged(record, "call chain", error);
        sample->callchain_count = (uint32_t)*word;
        sample->callchain = word + 1;
    }
    return 0;
}
