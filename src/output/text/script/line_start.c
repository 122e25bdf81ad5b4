/* SPDX-License-Identifier: MIT */
/* Who and when: how each line of `script` begins. */
#include <time.h>

#include "base/clock.h"
#include "output/common/escape.h"
#include "output/common/labels.h"
#include "output/common/number.h"
#include "output/text/script/printer.h"

bool rs_shows_stack(const struct rs_printer *printer, const struct rs_pipeline_item *item, uint32_t fields)
{
    return (fields & RS_FIELD_IP) && !printer->plan->options.hide_stacks &&
           (item->chain_length || rs_event_has_stacks(&printer->plan->header->events.items[item->layout_event].attr));
}

static uint64_t shown_time(struct rs_printer *printer, const struct rs_pipeline_item *item)
{
    const struct rs_script_plan *plan = printer->plan;
    uint64_t time = rs_record_time(&plan->header->events.items[item->layout_event].layout, item->record);
    if (plan->options.time_base == RS_TIME_ABSOLUTE || !time)
        return time;
    if (!printer->has_time_origin)
        printer->time_origin = time;
    printer->has_time_origin = true;
    uint64_t elapsed = time - RS_MIN(time, printer->time_origin);
    if (plan->options.time_base == RS_TIME_FROM_PREVIOUS)
        printer->time_origin = time;
    return elapsed;
}

static uint64_t time_of_day(const struct rs_printer *printer, const struct rs_pipeline_item *item)
{
    return printer->plan->header->clock.wall_time + (item->time - printer->plan->header->clock.time);
}

static const char *misc_letters(const struct perf_event_header *record)
{
    static const char *const modes[8] = {"", "K", "U", "H", "G", "g", "", ""};
    switch (record->type) {
    case PERF_RECORD_SAMPLE:
        return modes[record->misc & PERF_RECORD_MISC_CPUMODE_MASK];
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        return record->misc & PERF_RECORD_MISC_MMAP_DATA ? "M" : "";
    case PERF_RECORD_COMM:
        return record->misc & PERF_RECORD_MISC_COMM_EXEC ? "E" : "";
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE:
        if (!(record->misc & PERF_RECORD_MISC_SWITCH_OUT))
            return "";
        return record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? "Sp" : "S";
    default:
        return "";
    }
}

static void put_date(struct rs_buffer *out, uint64_t wall_time, bool nanoseconds)
{
    struct tm date;
    char text[48];
    time_t seconds = (time_t)(wall_time / RS_SECOND);
    if (localtime_r(&seconds, &date) && strftime(text, sizeof text, "%F %T.", &date))
        rs_buffer_text(out, text);
    rs_put_zero_padded(out, wall_time % RS_SECOND / (nanoseconds ? 1 : RS_MICROSECOND), nanoseconds ? 9 : 6);
    rs_buffer_char(out, ' ');
}

static void put_ids(struct rs_buffer *out, const struct rs_thread *thread, uint32_t fields, int width)
{
    if (fields & RS_FIELD_PID) {
        rs_put_signed(out, thread ? thread->pid : -1, width);
        rs_buffer_char(out, fields & RS_FIELD_TID ? '/' : ' ');
    }
    if (fields & RS_FIELD_TID) {
        rs_put_signed(out, thread ? thread->tid : -1, fields & RS_FIELD_PID ? -width : width);
        rs_buffer_char(out, ' ');
    }
}

void rs_put_line_start(struct rs_printer *printer, const struct rs_pipeline_item *item, const char *comm,
                       uint32_t fields)
{
    const struct rs_script_options *options = &printer->plan->options;
    struct rs_buffer *out = printer->out;
    if (fields & RS_FIELD_COMM) {
        size_t start = out->size;
        rs_escape(out, RS_ESCAPE_TERMINAL, comm);
        if (!rs_shows_stack(printer, item, fields))
            rs_put_padding(out, start, 16);
        rs_buffer_char(out, ' ');
    }
    put_ids(out, item->task.thread, fields, options->old_layout ? 5 : 7);
    if ((fields & RS_FIELD_CPU) && item->cpu != RS_NONE) {
        rs_buffer_char(out, '[');
        rs_put_zero_padded(out, item->cpu, 3);
        rs_buffer_text(out, "] ");
    } else if (fields & RS_FIELD_CPU) {
        rs_buffer_text(out, "[-01] ");
    }
    if (fields & RS_FIELD_MISC)
        rs_buffer_printf(out, "%-6s", misc_letters(item->record));
    if (fields & RS_FIELD_TOD)
        put_date(out, time_of_day(printer, item), options->nanoseconds);
    if (fields & RS_FIELD_TIME) {
        rs_put_timestamp(out, shown_time(printer, item), options->nanoseconds, 5);
        rs_buffer_text(out, ": ");
    }
}

void rs_json_line_start(struct rs_printer *printer, struct rs_json *json, const struct rs_pipeline_item *item,
                        const char *comm, uint32_t fields)
{
    const struct rs_thread *thread = item->task.thread;
    rs_json_object(json, NULL);
    if (fields & RS_FIELD_COMM)
        rs_json_string(json, "comm", comm);
    if ((fields & RS_FIELD_PID) && thread)
        rs_json_signed(json, "pid", thread->pid);
    if ((fields & RS_FIELD_TID) && thread)
        rs_json_signed(json, "tid", thread->tid);
    if ((fields & RS_FIELD_CPU) && item->cpu != RS_NONE)
        rs_json_unsigned(json, "cpu", item->cpu);
    if (fields & RS_FIELD_MISC)
        rs_json_string(json, "misc", misc_letters(item->record));
    if (fields & RS_FIELD_TOD)
        rs_json_unsigned(json, "tod", time_of_day(printer, item));
    if (fields & RS_FIELD_TIME)
        rs_json_unsigned(json, "time", shown_time(printer, item));
}
