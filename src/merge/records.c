/* SPDX-License-Identifier: MIT */
/* Copies an input's records, with the output's ids, times and addresses. */
#include "merge/state.h"

#include "codec/encode.h"
#include "codec/record.h"
#include "perfdata/router.h"
#include "profile/heap/records.h"

/* In a LOST_SAMPLES record: a BPF filter dropped them, on purpose. */
#define MISC_FILTERED (1 << 15)

/* As wall time has it: other records may describe what ran long before. */
static bool marks_the_start(const struct perf_event_header *record)
{
    return record->type == PERF_RECORD_SAMPLE || rs_is_switch(record) || rs_is_exec(record);
}

static void advance_clock(struct rs_merge *merge, const struct rs_pipeline_item *item)
{
    struct rs_merge_input *input = &merge->input;
    if (!input->has_begun && marks_the_start(item->record)) {
        input->has_begun = true;
        input->first_time = item->time;
    }
    if (input->has_begun)
        merge->now = RS_MAX(merge->now, rs_merge_time(input, item->time));
    if (marks_the_start(item->record))
        input->last_sample_time = merge->now;
}

static int encoded(int result, struct rs_error *error)
{
    return result < 0 ? rs_fail(error, -result, "cannot store a record: %s", strerror(-result)) : 0;
}

static int put_record(struct rs_merge *merge, uint32_t event, struct rs_record *record, struct rs_error *error)
{
    record->sample_id.id = rs_merge_event_id(event);
    return encoded(rs_encode_record(&merge->records, &merge->header.events.items[event].layout, record), error);
}

static int move_frame(struct rs_merge *merge, const struct rs_pipeline_item *item, const struct rs_chain_frame *frame,
                      uint64_t *address, struct rs_error *error)
{
    struct rs_record announcement;
    announcement.type = 0;
    if (!rs_places_use(&merge->places, &item->task, frame, address, &announcement))
        return rs_fail_memory(error);
    if (!announcement.type)
        return 0;
    announcement.sample_id.time = merge->now;
    return put_record(merge, 0, &announcement, error);
}

static int move_stack(struct rs_merge *merge, const struct rs_pipeline_item *item, struct rs_sample *sample,
                      struct rs_error *error)
{
    if (!rs_vector_reserve(&merge->chain, item->chain_length + 1))
        return rs_fail_memory(error);
    uint64_t *chain = merge->chain.items;
    if (item->chain_length)
        memcpy(chain, item->chain, item->chain_length * sizeof *chain);
    sample->callchain = chain;
    sample->callchain_count = item->chain_length;

    struct rs_chain_frame frame = rs_locate(&item->task, sample->misc, sample->ip);
    int result = move_frame(merge, item, &frame, &sample->ip, error);
    struct rs_chain_reader reader = rs_chain_read(&item->task, sample->misc, item->chain, item->chain_length);
    while (result == 0 && rs_chain_next(&reader, &frame))
        result = move_frame(merge, item, &frame, &chain[reader.at - item->chain - 1], error);
    return result;
}

static int convert_fields(struct rs_merge *merge, const struct rs_header_event *from, const struct rs_header_event *to,
                          struct rs_sample *sample, struct rs_error *error)
{
    struct rs_merge_input *input = &merge->input;
    if (to->attr.type != PERF_TYPE_TRACEPOINT || !(to->attr.sample_type & PERF_SAMPLE_RAW))
        return 0;
    bool was_incomplete = input->lacks_fields;
    if ((!input->raw && !(input->raw = rs_raw_converter_new(input->header, &merge->header, &merge->tasks))) ||
        !rs_raw_convert(input->raw, from->attr.config, to->attr.config, sample, &input->lacks_fields))
        return rs_fail_memory(error);
    if (input->lacks_fields && !was_incomplete)
        rs_merge_warn(merge, "%s has other fields on its kernel; those that it lacks are 0", from->name);
    return 0;
}

static int copy_sample(struct rs_merge *merge, const struct rs_pipeline_item *item, struct rs_error *error)
{
    const struct rs_merge_input *input = &merge->input;
    const struct rs_header_event *from = &input->header->events.items[item->layout_event];
    uint32_t event = input->events.items[item->event];
    struct rs_sample sample = {0};
    if (event == RS_NONE || rs_sample_decode(&from->layout, item->record, &sample, NULL) < 0)
        return 0;
    const struct rs_header_event *to = &merge->header.events.items[event];
    sample.id = rs_merge_event_id(event);
    sample.time = merge->now;
    sample.period = item->period;
    sample.pid = rs_id_of_task(&merge->tasks, sample.pid);
    sample.tid = rs_id_of_task(&merge->tasks, sample.tid);
    sample.cgroup = item->cgroup ? rs_id_translate(&merge->cgroups, item->cgroup) : 0;
    int result = move_stack(merge, item, &sample, error);
    if (result == 0)
        result = convert_fields(merge, from, to, &sample, error);
    enum rs_event_role role = merge->roles.items[event];
    merge->totals.samples += role != RS_ROLE_WAIT && role != RS_ROLE_WAKE && strcmp(to->name, RS_HEAP_CHANGES) != 0;
    if (!merge->totals.sample_records++)
        merge->header.first_sample_time = merge->now;
    merge->header.last_sample_time = merge->now;
    return result < 0 ? result : encoded(rs_encode_sample(&merge->records, &to->layout, &sample), error);
}

static int put_loss(struct rs_merge *merge, uint32_t event, uint64_t count, struct rs_sample_id where,
                    struct rs_error *error)
{
    struct rs_record record = {.type = PERF_RECORD_LOST, .sample_id = where, .lost = {rs_merge_event_id(event), count}};
    record.sample_id.time = merge->now;
    merge->totals.lost += count;
    return put_record(merge, event, &record, error);
}

/* A dummy event's ring holds the samples of the others too. */
static uint32_t sampling_event(const struct rs_merge_input *input, uint32_t given)
{
    return input->events.items[given] == RS_NONE ? input->first_event : input->events.items[given];
}

static int copy_loss(struct rs_merge *merge, const struct rs_pipeline_item *item, const struct rs_record *record,
                     struct rs_error *error)
{
    struct rs_merge_input *input = &merge->input;
    uint32_t named = record->type == PERF_RECORD_LOST ? rs_header_event_of_id(input->header, record->lost.id) : RS_NONE;
    uint32_t given = named == RS_NONE ? item->event : named, event = sampling_event(input, given);
    bool tells_totals = input->header->events.items[given].attr.read_format & PERF_FORMAT_LOST;
    if (record->type == PERF_RECORD_LOST_SAMPLES) {
        /* Our own totals repeat LOST records that were copied already. */
        bool is_repeat = rs_is_loss_total(&input->header->events.items[given], item->record) &&
                         (!tells_totals || input->header->recorder == RS_RECORDED_BY_RINGSIDE);
        if (is_repeat || record->misc & MISC_FILTERED)
            return 0;
        input->has_loss_totals |= tells_totals;
        if (input->events.items[given] == RS_NONE) {
            merge->lost_records += record->lost.count;
            return 0;
        }
    } else if (tells_totals && input->header->recorder != RS_RECORDED_BY_RINGSIDE) {
        struct rs_map_entry *pending = rs_map_insert(&input->pending_losses, event);
        if (pending)
            pending->value += record->lost.count;
        return pending ? 0 : rs_fail_memory(error);
    }
    return put_loss(merge, event, record->lost.count, record->sample_id, error);
}

static void translate_pair(struct rs_merge *merge, uint32_t *pid, uint32_t *tid)
{
    *pid = rs_id_of_task(&merge->tasks, *pid);
    *tid = rs_id_of_task(&merge->tasks, *tid);
}

static int copy_record(struct rs_merge *merge, const struct rs_pipeline_item *item, struct rs_error *error)
{
    const struct rs_layout *layout = &merge->input.header->events.items[item->layout_event].layout;
    struct rs_record record;
    if (rs_record_decode(layout, item->record, &record, NULL) < 0)
        return 0;
    unsigned mode = record.misc & PERF_RECORD_MISC_CPUMODE_MASK;
    bool is_mapping = record.type == PERF_RECORD_MMAP || record.type == PERF_RECORD_MMAP2;
    /* Kernel code is announced as samples come to use it. */
    if (is_mapping && mode != PERF_RECORD_MISC_USER && mode != PERF_RECORD_MISC_CPUMODE_UNKNOWN)
        return mode == PERF_RECORD_MISC_KERNEL ? rs_places_note_kernel(&merge->places, &record, error) : 0;
    int result = is_mapping ? rs_places_map(&merge->places, &record, error) : 0;
    translate_pair(merge, &record.sample_id.pid, &record.sample_id.tid);
    record.sample_id.cpu = record.sample_id.cpu == UINT32_MAX ? 0 : record.sample_id.cpu;
    /* A time of 0 says that the record describes what already ran, and the ids in it are this input's alone. */
    bool describes = !record.sample_id.time && layout->time.from_end && !merge->input.last_sample_time;
    record.sample_id.time = describes ? 0 : merge->now;

    switch (record.type) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        translate_pair(merge, &record.mmap.pid, &record.mmap.tid);
        break;
    case PERF_RECORD_COMM:
        translate_pair(merge, &record.comm.pid, &record.comm.tid);
        break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        translate_pair(merge, &record.task.pid, &record.task.tid);
        translate_pair(merge, &record.task.parent_pid, &record.task.parent_tid);
        record.task.time = record.sample_id.time;
        break;
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE:
        translate_pair(merge, &record.context_switch.other_pid, &record.context_switch.other_tid);
        break;
    case PERF_RECORD_CGROUP:
        record.cgroup.id = rs_id_translate(&merge->cgroups, record.cgroup.id);
        break;
    case PERF_RECORD_THROTTLE:
    case PERF_RECORD_UNTHROTTLE:
        record.throttle.time = merge->now;
        record.throttle.id = rs_merge_event_id(sampling_event(&merge->input, item->event));
        break;
    case PERF_RECORD_LOST:
    case PERF_RECORD_LOST_SAMPLES:
        return copy_loss(merge, item, &record, error);
    default:
        return 0;
    }
    return result < 0 ? result : put_record(merge, 0, &record, error);
}

static int flush(struct rs_merge *merge, struct rs_error *error)
{
    if (merge->records.failed || merge->tasks.failed || merge->cgroups.failed)
        return rs_fail_memory(error);
    int result =
        merge->records.size ? rs_writer_add(merge->writer, merge->records.data, merge->records.size, error) : 0;
    merge->records.size = 0;
    return result < 0 ? result : rs_writer_end_round(merge->writer, error);
}

int rs_merge_copy_batch(void *context, const struct rs_pipeline_batch *batch, struct rs_error *error)
{
    struct rs_merge *merge = context;
    int result = 0;
    for (const struct rs_pipeline_item *item = batch->items; result == 0 && item < batch->items + batch->count;
         item++) {
        if (item->record->type >= RS_RECORD_TOOL_TYPES)
            continue;
        advance_clock(merge, item);
        result = (item->record->type == PERF_RECORD_SAMPLE ? copy_sample : copy_record)(merge, item, error);
    }
    return result < 0 ? result : flush(merge, error);
}

int rs_merge_copy_losses(struct rs_merge *merge, struct rs_error *error)
{
    const struct rs_merge_input *input = &merge->input;
    int result = 0;
    for (const struct rs_map_entry *entry = NULL;
         result == 0 && !input->has_loss_totals && (entry = rs_map_next(&input->pending_losses, entry));)
        result = put_loss(merge, (uint32_t)entry->key, entry->value, (struct rs_sample_id){0}, error);
    return result < 0 ? result : flush(merge, error);
}
