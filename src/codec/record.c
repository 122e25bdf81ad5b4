/* SPDX-License-Identifier: MIT */
/* Decodes the kernel's records other than samples. */
#include <ringside/record.h>

#include "base/cursor.h"
#include "base/error.h"

const char *rs_record_type_name(uint32_t type)
{
    static const char *const kernel[] = {
        NULL,
        "MMAP",
        "LOST",
        "COMM",
        "EXIT",
        "THROTTLE",
        "UNTHROTTLE",
        "FORK",
        "READ",
        "SAMPLE",
        "MMAP2",
        "AUX",
        "ITRACE_START",
        "LOST_SAMPLES",
        "SWITCH",
        "SWITCH_CPU_WIDE",
        "NAMESPACES",
        "KSYMBOL",
        "BPF_EVENT",
        "CGROUP",
        "TEXT_POKE",
        "AUX_OUTPUT_HW_ID",
        "CALLCHAIN_DEFERRED",
    };
    static const char *const tool[] = {
        "ATTR",          "EVENT_TYPE",  "TRACING_DATA",   "BUILD_ID",      "FINISHED_ROUND",   "ID_INDEX",
        "AUXTRACE_INFO", "AUXTRACE",    "AUXTRACE_ERROR", "THREAD_MAP",    "CPU_MAP",          "STAT_CONFIG",
        "STAT",          "STAT_ROUND",  "EVENT_UPDATE",   "TIME_CONV",     "FEATURE",          "COMPRESSED",
        "FINISHED_INIT", "COMPRESSED2", "BPF_METADATA",   "SCHEDSTAT_CPU", "SCHEDSTAT_DOMAIN",
    };
    if (type < RS_COUNT_OF(kernel))
        return kernel[type];
    return type - RS_RECORD_TOOL_TYPES < RS_COUNT_OF(tool) ? tool[type - RS_RECORD_TOOL_TYPES] : NULL;
}

static void take_bytes(struct rs_cursor *cursor, uint8_t *copy, size_t size)
{
    for (size_t i = 0; i < size; i++)
        copy[i] = rs_cursor_u8(cursor);
}

static void take_mmap(struct rs_cursor *cursor, struct rs_record *record)
{
    struct rs_mmap_record *map = &record->mmap;
    map->pid = rs_cursor_u32(cursor);
    map->tid = rs_cursor_u32(cursor);
    map->start = rs_cursor_u64(cursor);
    map->length = rs_cursor_u64(cursor);
    map->offset = rs_cursor_u64(cursor);
    if (record->type == PERF_RECORD_MMAP2) {
        if (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
            map->build_id_size = rs_cursor_u8(cursor);
            rs_cursor_bytes(cursor, 3);
            take_bytes(cursor, map->build_id, sizeof map->build_id);
            if (map->build_id_size > sizeof map->build_id)
                rs_cursor_fail(cursor);
        } else {
            map->major = rs_cursor_u32(cursor);
            map->minor = rs_cursor_u32(cursor);
            map->inode = rs_cursor_u64(cursor);
            map->inode_generation = rs_cursor_u64(cursor);
        }
        map->prot = rs_cursor_u32(cursor);
        map->flags = rs_cursor_u32(cursor);
    }
    map->path = rs_cursor_string(cursor);
}

static void take_task(struct rs_cursor *cursor, struct rs_task_record *task)
{
    task->pid = rs_cursor_u32(cursor);
    task->parent_pid = rs_cursor_u32(cursor);
    task->tid = rs_cursor_u32(cursor);
    task->parent_tid = rs_cursor_u32(cursor);
    task->time = rs_cursor_u64(cursor);
}

static void take_read(struct rs_cursor *cursor, const struct rs_layout *layout, struct rs_read_record *read)
{
    read->pid = rs_cursor_u32(cursor);
    read->tid = rs_cursor_u32(cursor);
    if (rs_values_decode(layout->read_format, (const void *)cursor->at, rs_cursor_left(cursor), &read->values) < 0)
        rs_cursor_fail(cursor);
}

static void take_namespaces(struct rs_cursor *cursor, struct rs_namespaces_record *namespaces)
{
    namespaces->pid = rs_cursor_u32(cursor);
    namespaces->tid = rs_cursor_u32(cursor);
    namespaces->count = rs_cursor_u64(cursor);
    namespaces->links = rs_cursor_array(cursor, namespaces->count, sizeof *namespaces->links);
}

static void take_ksymbol(struct rs_cursor *cursor, struct rs_ksymbol_record *symbol)
{
    symbol->address = rs_cursor_u64(cursor);
    symbol->length = rs_cursor_u32(cursor);
    symbol->type = rs_cursor_u16(cursor);
    symbol->flags = rs_cursor_u16(cursor);
    symbol->name = rs_cursor_string(cursor);
}

static void take_bpf(struct rs_cursor *cursor, struct rs_bpf_record *bpf)
{
    bpf->type = rs_cursor_u16(cursor);
    bpf->flags = rs_cursor_u16(cursor);
    bpf->id = rs_cursor_u32(cursor);
    take_bytes(cursor, bpf->tag, sizeof bpf->tag);
}

static void take_text_poke(struct rs_cursor *cursor, struct rs_text_poke_record *poke)
{
    poke->address = rs_cursor_u64(cursor);
    poke->old_size = rs_cursor_u16(cursor);
    poke->new_size = rs_cursor_u16(cursor);
    poke->old_bytes = rs_cursor_bytes(cursor, poke->old_size);
    poke->new_bytes = rs_cursor_bytes(cursor, poke->new_size);
}

static void take_body(struct rs_cursor *cursor, const struct rs_layout *layout, struct rs_record *record)
{
    switch (record->type) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        take_mmap(cursor, record);
        break;
    case PERF_RECORD_COMM:
        record->comm.pid = rs_cursor_u32(cursor);
        record->comm.tid = rs_cursor_u32(cursor);
        record->comm.name = rs_cursor_string(cursor);
        break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        take_task(cursor, &record->task);
        break;
    case PERF_RECORD_LOST:
    case PERF_RECORD_LOST_SAMPLES:
        record->lost.id = record->type == PERF_RECORD_LOST ? rs_cursor_u64(cursor) : 0;
        record->lost.count = rs_cursor_u64(cursor);
        break;
    case PERF_RECORD_THROTTLE:
    case PERF_RECORD_UNTHROTTLE:
        record->throttle.time = rs_cursor_u64(cursor);
        record->throttle.id = rs_cursor_u64(cursor);
        record->throttle.stream_id = rs_cursor_u64(cursor);
        break;
    case PERF_RECORD_READ:
        take_read(cursor, layout, &record->read);
        break;
    case PERF_RECORD_AUX:
        record->aux.offset = rs_cursor_u64(cursor);
        record->aux.size = rs_cursor_u64(cursor);
        record->aux.flags = rs_cursor_u64(cursor);
        break;
    case PERF_RECORD_ITRACE_START:
        record->itrace_start.pid = rs_cursor_u32(cursor);
        record->itrace_start.tid = rs_cursor_u32(cursor);
        break;
    case PERF_RECORD_SWITCH:
        record->context_switch = (struct rs_switch_record){UINT32_MAX, UINT32_MAX};
        break;
    case PERF_RECORD_SWITCH_CPU_WIDE:
        record->context_switch.other_pid = rs_cursor_u32(cursor);
        record->context_switch.other_tid = rs_cursor_u32(cursor);
        break;
    case PERF_RECORD_NAMESPACES:
        take_namespaces(cursor, &record->namespaces);
        break;
    case PERF_RECORD_KSYMBOL:
        take_ksymbol(cursor, &record->ksymbol);
        break;
    case PERF_RECORD_BPF_EVENT:
        take_bpf(cursor, &record->bpf);
        break;
    case PERF_RECORD_CGROUP:
        record->cgroup.id = rs_cursor_u64(cursor);
        record->cgroup.path = rs_cursor_string(cursor);
        break;
    case PERF_RECORD_TEXT_POKE:
        take_text_poke(cursor, &record->text_poke);
        break;
    case PERF_RECORD_AUX_OUTPUT_HW_ID:
        record->aux_hw_id = rs_cursor_u64(cursor);
        break;
    case PERF_RECORD_CALLCHAIN_DEFERRED:
        record->deferred.cookie = rs_cursor_u64(cursor);
        record->deferred.count = rs_cursor_u64(cursor);
        record->deferred.callchain = rs_cursor_array(cursor, record->deferred.count, sizeof(uint64_t));
        break;
    default:
        break;
    }
}

static void take_sample_id(struct rs_cursor *cursor, uint64_t fields, struct rs_sample_id *id)
{
    if (fields & PERF_SAMPLE_TID) {
        id->pid = rs_cursor_u32(cursor);
        id->tid = rs_cursor_u32(cursor);
    }
    if (fields & PERF_SAMPLE_TIME)
        id->time = rs_cursor_u64(cursor);
    if (fields & PERF_SAMPLE_ID)
        id->id = rs_cursor_u64(cursor);
    if (fields & PERF_SAMPLE_STREAM_ID)
        id->stream_id = rs_cursor_u64(cursor);
    if (fields & PERF_SAMPLE_CPU) {
        id->cpu = rs_cursor_u32(cursor);
        rs_cursor_u32(cursor);
    }
    if (fields & PERF_SAMPLE_IDENTIFIER)
        id->id = rs_cursor_u64(cursor);
}

static int decode_sample_id_of_sample(const struct rs_layout *layout, const struct perf_event_header *record,
                                      struct rs_sample_id *id, struct rs_error *error)
{
    struct rs_sample sample;
    int result = rs_sample_decode(layout, record, &sample, error);
    if (result == 0)
        *id = (struct rs_sample_id){sample.pid, sample.tid, sample.time, sample.id, sample.stream_id, sample.cpu};
    return result;
}

int rs_record_decode(const struct rs_layout *layout, const struct perf_event_header *record, struct rs_record *decoded,
                     struct rs_error *error)
{
    memset(decoded, 0, sizeof *decoded);
    decoded->type = record->type;
    decoded->misc = record->misc;
    decoded->sample_id.pid = decoded->sample_id.tid = decoded->sample_id.cpu = UINT32_MAX;
    if (record->type == PERF_RECORD_SAMPLE)
        return decode_sample_id_of_sample(layout, record, &decoded->sample_id, error);
    if (!record->type || record->type > PERF_RECORD_CALLCHAIN_DEFERRED)
        return rs_fail(error, EOPNOTSUPP, "record type %u is not one of the kernel's", record->type);

    size_t trailer_size = layout->trailer_words * sizeof(uint64_t);
    struct rs_cursor cursor = rs_cursor_over(record, record->size, false);
    rs_cursor_bytes(&cursor, sizeof *record);
    /* Too short a record makes this length wrap around, and the slice fail. */
    struct rs_cursor body = rs_cursor_slice(&cursor, rs_cursor_left(&cursor) - trailer_size);
    take_body(&body, layout, decoded);
    if (trailer_size)
        take_sample_id(&cursor, layout->sample_type, &decoded->sample_id);
    if (body.failed)
        return rs_fail(error, EBADMSG, "a %s record of %u bytes is damaged: its fields do not fit",
                       rs_record_type_name(record->type), record->size);
    return 0;
}
