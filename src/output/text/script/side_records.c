/* SPDX-License-Identifier: MIT */
/* The records between the samples, for --show-mmap-events and its kin, in perf's words. */
#include <inttypes.h>
#include <sys/mman.h>

#include "output/common/escape.h"
#include "output/text/script/printer.h"

static void put_mapping(struct rs_buffer *out, const struct rs_record *record)
{
    const struct rs_mmap_record *map = &record->mmap;
    rs_buffer_printf(out, " %d/%d: [%#" PRIx64 "(%#" PRIx64 ") @ %#" PRIx64, (int32_t)map->pid, (int32_t)map->tid,
                     map->start, map->length, map->offset);
    if (record->type == PERF_RECORD_MMAP) {
        rs_buffer_printf(out, "]: %c %s", record->misc & PERF_RECORD_MISC_MMAP_DATA ? 'r' : 'x', map->path);
        return;
    }
    for (size_t i = 0; i < map->build_id_size; i++)
        rs_buffer_printf(out, "%s%02x%s", i ? "" : " <", map->build_id[i], i + 1 < map->build_id_size ? "" : ">");
    if (!map->build_id_size)
        rs_buffer_printf(out, " %02x:%02x %" PRIu64 " %" PRIu64, map->major, map->minor, map->inode,
                         map->inode_generation);
    rs_buffer_printf(out, "]: %c%c%c%c %s", map->prot & PROT_READ ? 'r' : '-', map->prot & PROT_WRITE ? 'w' : '-',
                     map->prot & PROT_EXEC ? 'x' : '-', map->flags & MAP_SHARED ? 's' : 'p', map->path);
}

static void put_switch(struct rs_buffer *out, const struct rs_record *record)
{
    bool leaves = record->misc & PERF_RECORD_MISC_SWITCH_OUT;
    bool preempted = leaves && (record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT);
    rs_buffer_printf(out, " %-11s", preempted ? "OUT preempt" : leaves ? "OUT" : "IN");
    if (record->type == PERF_RECORD_SWITCH_CPU_WIDE)
        rs_buffer_printf(out, "  %s pid/tid: %5d/%-5d", leaves ? "next" : "prev",
                         (int32_t)record->context_switch.other_pid, (int32_t)record->context_switch.other_tid);
}

/* Holds no outside text, so its line breaks are not escaped. */
static void put_namespaces(struct rs_buffer *out, const struct rs_namespaces_record *record)
{
    static const char *const names[] = {"net", "uts", "ipc", "pid", "user", "mnt", "cgroup"};
    rs_buffer_printf(out, " %d/%d - nr_namespaces: %" PRIu64 "\n\t\t[", (int32_t)record->pid, (int32_t)record->tid,
                     record->count);
    for (size_t i = 0; i < record->count; i++)
        rs_buffer_printf(out, "%s%s%zu/%s: %llu/%#llx", i ? ", " : "", i && i % 4 == 0 ? "\n\t\t " : "", i,
                         i < RS_COUNT_OF(names) ? names[i] : "UNKNOWN", (unsigned long long)record->links[i].dev,
                         (unsigned long long)record->links[i].ino);
    rs_buffer_char(out, ']');
}

static void describe(struct rs_buffer *out, const struct rs_record *record)
{
    switch (record->type) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        put_mapping(out, record);
        break;
    case PERF_RECORD_COMM:
        rs_buffer_printf(out, "%s: %s:%d/%d", record->misc & PERF_RECORD_MISC_COMM_EXEC ? " exec" : "",
                         record->comm.name, (int32_t)record->comm.pid, (int32_t)record->comm.tid);
        break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        rs_buffer_printf(out, "(%d:%d):(%d:%d)", (int32_t)record->task.pid, (int32_t)record->task.tid,
                         (int32_t)record->task.parent_pid, (int32_t)record->task.parent_tid);
        break;
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE:
        put_switch(out, record);
        break;
    case PERF_RECORD_NAMESPACES:
        put_namespaces(out, &record->namespaces);
        break;
    case PERF_RECORD_LOST:
        rs_buffer_printf(out, " lost %" PRIu64, record->lost.count);
        break;
    case PERF_RECORD_CGROUP:
        rs_buffer_printf(out, " cgroup: %" PRIu64 " %s", record->cgroup.id, record->cgroup.path);
        break;
    case PERF_RECORD_KSYMBOL:
        rs_buffer_printf(out, " addr %" PRIx64 " len %u type %u flags 0x%x name %s", record->ksymbol.address,
                         record->ksymbol.length, record->ksymbol.type, record->ksymbol.flags, record->ksymbol.name);
        break;
    case PERF_RECORD_BPF_EVENT:
        rs_buffer_printf(out, " type %u, flags %u, id %u", record->bpf.type, record->bpf.flags, record->bpf.id);
        break;
    default:
        break;
    }
}

void rs_put_side_record(struct rs_printer *printer, const struct rs_pipeline_item *item, uint32_t fields)
{
    struct rs_record record;
    if (rs_record_decode(&printer->plan->header->events.items[item->layout_event].layout, item->record, &record, NULL) <
        0)
        return;
    const char *comm = record.type == PERF_RECORD_COMM ? record.comm.name
                       : item->task.thread             ? item->task.thread->comm
                                                       : ":-1";
    struct rs_buffer details = {0};
    describe(&details, &record);
    const char *text = rs_buffer_string(&details);
    if (printer->plan->options.json) {
        struct rs_json json = {.out = printer->out};
        rs_json_line_start(printer, &json, item, comm, fields);
        rs_json_string(&json, "record", rs_record_type_name(record.type));
        rs_json_string(&json, "text", text + strspn(text, ": "));
        rs_json_close(&json);
    } else {
        rs_put_line_start(printer, item, comm, fields);
        rs_buffer_printf(printer->out, "PERF_RECORD_%s", rs_record_type_name(record.type));
        rs_escape(printer->out, record.type == PERF_RECORD_NAMESPACES ? RS_ESCAPE_UTF8 : RS_ESCAPE_TERMINAL, text);
        rs_buffer_char(printer->out, '\n');
    }
    printer->out->failed |= details.failed;
    rs_buffer_free(&details);
}
