/* SPDX-License-Identifier: MIT */
#include "capture/plan_header.h"

#include "capture/channel.h"
#include "capture/procfs.h"
#include "event/event.h"
#include "perfdata/tracing.h"

/* The attribute as a reader should see it: the first event stands in for the dummies. */
static union rs_attr attr_for_header(const struct rs_plan *plan, size_t index)
{
    union rs_attr shown = plan->events.items[index].attr;
    struct perf_event_attr *attr = &shown.attr;
    const struct perf_event_attr *tracking = &plan->tracking.attr;
    if (!(attr->sample_type & PERF_SAMPLE_READ))
        attr->read_format = PERF_FORMAT_ID;
    /* A kernel that takes no PMU type there has left the kinds of core looking alike. */
    const struct rs_event_spec *spec = plan->events.items[index].spec;
    if (spec && (attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE))
        attr->config = spec->attr->config;
    /* The records come oldest first, whatever ring they were in. */
    attr->write_backward = 0;
    /* Not `build_id`: perf 5.10 refuses a file with that bit, and each mapping says for itself whether it has one. */
    if (index == 0) {
        attr->mmap = attr->mmap2 = attr->comm = attr->comm_exec = attr->task = 1;
        attr->mmap_data = tracking->mmap_data;
        attr->ksymbol = tracking->ksymbol;
        attr->cgroup = tracking->cgroup;
        attr->namespaces = tracking->namespaces;
        attr->context_switch = rs_plan_wants_switches(plan);
    }
    return shown;
}

static int add_header_event(const struct rs_plan *plan, const struct rs_event_list *samples, struct rs_header *header,
                            uint32_t index, struct rs_error *error)
{
    union rs_attr attr = attr_for_header(plan, index);
    int result = rs_header_add_event(header, &attr.attr, plan->events.items[index].name, error);
    if (result >= 0)
        result = rs_header_add_id(header, index, rs_event_id_in_file(index), error);
    /* Counter values keep the kernel's ids, as each is the total of one descriptor. */
    const struct rs_event *event = rs_event_list_at(samples, index);
    bool has_values = event && (attr.attr.sample_type & PERF_SAMPLE_READ);
    for (size_t i = 0; result >= 0 && has_values && i < rs_event_cell_count(event); i++)
        if (rs_event_cell(event, i).id)
            result = rs_header_add_id(header, index, rs_event_cell(event, i).id, error);
    return result;
}

int rs_plan_fill_header(const struct rs_plan *plan, const struct rs_event_list *samples,
                        const char *const *command_line, struct rs_header *header, struct rs_error *error)
{
    bool has_tracepoints = false;
    int result = rs_header_describe_host(header, command_line, error);
    for (uint32_t i = 0; result >= 0 && i < plan->events.count; i++) {
        result = add_header_event(plan, samples, header, i, error);
        has_tracepoints |= plan->events.items[i].attr.attr.type == PERF_TYPE_TRACEPOINT;
    }
    for (uint32_t first = 0, end; result >= 0 && first < plan->events.count; first = end) {
        for (end = first + 1; end < plan->events.count && plan->events.items[end].leader == first; end++) {
        }
        if (end - first > 1)
            result = rs_header_add_group(header, first, end - first, plan->events.items[first].spec->group_name, error);
    }
    if (plan->tracking.attr.use_clockid) {
        rs_header_set_clock(header, plan->tracking.attr.clockid);
        header->clock.time -= rs_time_namespace_offset(plan->tracking.attr.clockid);
    }
    if (result < 0 || !has_tracepoints)
        return RS_MIN(result, 0);
    const char *tracefs = rs_event_parser_tracefs(plan->settings.parser ? plan->settings.parser : plan->parser, NULL);
    return rs_tracing_data_synthesize(header, tracefs, error);
}
