/* SPDX-License-Identifier: MIT */
#include "profile/roles.h"

#include "base/clock.h"
#include "profile/wakings.h"

static bool is_software(const struct perf_event_attr *attr, uint64_t config)
{
    return attr->type == PERF_TYPE_SOFTWARE && attr->config == config;
}

static bool is_clock(const struct perf_event_attr *attr)
{
    return is_software(attr, PERF_COUNT_SW_CPU_CLOCK) || is_software(attr, PERF_COUNT_SW_TASK_CLOCK);
}

static bool is_tracepoint(const struct rs_header_event *event, const char *name)
{
    size_t length = strlen(name);
    return event->attr.type == PERF_TYPE_TRACEPOINT && event->name && strncmp(event->name, name, length) == 0 &&
           (!event->name[length] || strchr(":/", event->name[length]));
}

/* The same tracepoints have a period in their samples when a user asks for them by name. */
static bool is_for_timing(const struct rs_header_event *event)
{
    if (is_tracepoint(event, RS_SYSCALL_ENTRY) || is_tracepoint(event, RS_SYSCALL_RETURN))
        return !event->attr.freq && event->attr.sample_period == 1 && !(event->attr.sample_type & PERF_SAMPLE_PERIOD);
    return event->name && (event->attr.sample_type & PERF_SAMPLE_WEIGHT) &&
           (strcmp(event->name, RS_SYSCALL_STACKS) == 0 ||
            strncmp(event->name, RS_CALLS_PREFIX, strlen(RS_CALLS_PREFIX)) == 0);
}

static enum rs_event_role role_beside_switches(const struct rs_header_event *event)
{
    if (is_software(&event->attr, PERF_COUNT_SW_DUMMY))
        return RS_ROLE_SIDE_BAND;
    if (event->attr.freq || event->attr.sample_period != 1)
        return RS_ROLE_MEASURE;
    if (is_tracepoint(event, RS_OTHERS_SWITCHES))
        return RS_ROLE_WAKE;
    if (is_software(&event->attr, PERF_COUNT_SW_CONTEXT_SWITCHES) || is_tracepoint(event, "sched:sched_switch"))
        return RS_ROLE_WAIT;
    return is_tracepoint(event, "sched:sched_waking") ? RS_ROLE_WAKE : RS_ROLE_MEASURE;
}

bool rs_records_switches(const struct rs_header *header)
{
    for (size_t i = 0; i < header->events.count; i++)
        if (header->events.items[i].attr.context_switch)
            return true;
    return false;
}

struct rs_profile_event rs_describe_event(const struct rs_header *header, size_t index)
{
    const struct rs_header_event *event = &header->events.items[index];
    enum rs_event_role role = header->recorder == RS_RECORDED_BY_RINGSIDE && is_for_timing(event)
                                  ? RS_ROLE_TIMING
                                  : role_beside_switches(event);
    if (role == RS_ROLE_WAIT || role == RS_ROLE_WAKE) {
        /* With nothing else to show, or no waits to explain, these are what the user set out to measure. */
        bool beside_measure = false;
        for (size_t i = 0; !beside_measure && i < header->events.count; i++)
            beside_measure = role_beside_switches(&header->events.items[i]) == RS_ROLE_MEASURE;
        if (!beside_measure || !rs_records_switches(header))
            role = RS_ROLE_MEASURE;
    }
    return (struct rs_profile_event){
        .name = event->name ? event->name : "",
        .role = role,
        .whole = (uint32_t)index,
        .period_is_time = is_clock(&event->attr),
        .period_varies = event->attr.freq,
    };
}

bool rs_counts_cycles(const struct perf_event_attr *attr)
{
    /* Where Arm's kinds of core take no generic events, this is asked of each one's own PMU. */
    const uint64_t arm_cpu_cycles = 0x11;
    uint32_t generic = (uint32_t)attr->config;
    if (attr->type == PERF_TYPE_HARDWARE)
        return generic == PERF_COUNT_HW_CPU_CYCLES || generic == PERF_COUNT_HW_REF_CPU_CYCLES;
    return attr->type >= PERF_TYPE_MAX && attr->config == arm_cpu_cycles;
}

uint64_t rs_sampled_time(const struct perf_event_attr *attr, uint64_t samples, uint64_t period)
{
    if (is_clock(attr) && (!attr->freq || (attr->sample_type & PERF_SAMPLE_PERIOD)))
        return period;
    /* At a set frequency, an event that never pauses while a thread runs is a clock too. */
    bool steady = is_clock(attr) || attr->type == PERF_TYPE_HARDWARE || rs_counts_cycles(attr);
    return steady && attr->freq && attr->sample_freq ? samples * (RS_SECOND / attr->sample_freq) : 0;
}
