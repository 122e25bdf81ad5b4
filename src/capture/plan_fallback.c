/* SPDX-License-Identifier: MIT */
/* What a plan gives up when the kernel refuses it, and how it says so. */
#include "capture/plan.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "count/fallback.h"
#include "count/probes.h"

/* An older kernel answers EINVAL to what it does not know. The dummy event shows that, as nothing else can upset it. */
static bool drop_newest_feature(struct rs_plan *plan)
{
    switch (plan->dropped_features++) {
    case 0: /* Linux 6.0 */
        plan->tracking.attr.read_format &= ~(uint64_t)PERF_FORMAT_LOST;
        plan->switches.attr.read_format &= ~(uint64_t)PERF_FORMAT_LOST;
        for (size_t i = 0; i < plan->events.count; i++)
            plan->events.items[i].attr.attr.read_format &= ~(uint64_t)PERF_FORMAT_LOST;
        return true;
    case 1: /* Linux 5.12 */
        plan->tracking.attr.build_id = 0;
        for (size_t i = 0; i < plan->events.count; i++)
            if (plan->events.items[i].attr.attr.sample_type & PERF_SAMPLE_WEIGHT_STRUCT)
                plan->events.items[i].attr.attr.sample_type ^= PERF_SAMPLE_WEIGHT_STRUCT | PERF_SAMPLE_WEIGHT;
        return true;
    case 2: /* Linux 5.7 */
        plan->fallbacks |= plan->tracking.attr.cgroup ? RS_FALLBACK_NO_CGROUPS : 0;
        plan->tracking.attr.cgroup = 0;
        for (size_t i = 0; i < plan->events.count; i++)
            plan->events.items[i].attr.attr.sample_type &= ~(uint64_t)PERF_SAMPLE_CGROUP;
        return true;
    case 3: /* Linux 5.1 */
        plan->tracking.attr.ksymbol = 0;
        return true;
    default:
        return false;
    }
}

static void remove_event(struct rs_plan *plan, uint32_t index)
{
    struct rs_planned_event *events = plan->events.items;
    memmove(&events[index], &events[index + 1], (--plan->events.count - index) * sizeof *events);
    for (size_t i = index; i < plan->events.count; i++)
        events[i].leader -= events[i].leader > index;
}

static bool is_cycles(const struct rs_planned_event *event)
{
    /* The high half of config names the PMU of a hybrid CPU. */
    return event->attr.attr.type == PERF_TYPE_HARDWARE && (uint32_t)event->attr.attr.config == PERF_COUNT_HW_CPU_CYCLES;
}

static void name_by_attr(struct rs_planned_event *event, const char *base)
{
    const struct perf_event_attr *attr = &event->attr.attr;
    if (!rs_planned_chose(event, RS_CHOSE_NAME))
        snprintf(event->name, sizeof event->name, "%s%s", base,
                 attr->exclude_kernel ? ":u"
                 : attr->exclude_user ? ":k"
                                      : "");
}

static bool is_same_on_other_cores(const struct rs_planned_event *event, const struct rs_planned_event *other)
{
    const struct perf_event_attr *ours = event->spec->attr, *theirs = other->spec->attr;
    return is_cycles(other) && other->spec->group_size == 1 && ours->config != theirs->config &&
           ours->exclude_user == theirs->exclude_user && ours->exclude_kernel == theirs->exclude_kernel;
}

static bool use_cpu_clock(struct rs_plan *plan, uint32_t index, struct rs_refusal refusal)
{
    struct rs_planned_event *event = &plan->events.items[index];
    if (!event->spec || !is_cycles(event) || (event->attr.attr.sample_type & PERF_SAMPLE_BRANCH_STACK))
        return false;
    const struct rs_event_spec *clock = rs_plan_find_event(plan, "cpu-clock", NULL);
    if (!clock)
        return false;
    event->attr.attr.type = clock->attr->type;
    event->attr.attr.config = clock->attr->config;
    event->attr.attr.precise_ip = 0;
    name_by_attr(event, clock->name);
    /* One clock covers every kind of core. */
    for (size_t i = plan->events.count; i-- > 0;) {
        if (plan->events.items[i].spec && is_same_on_other_cores(event, &plan->events.items[i])) {
            event->cpus = rs_planned_chose(event, RS_CHOSE_CPUS) ? event->cpus : NULL;
            remove_event(plan, (uint32_t)i);
            event -= event > &plan->events.items[i];
        }
    }
    plan->fallbacks |= RS_FALLBACK_CPU_CLOCK;
    plan->no_cycles = refusal;
    return true;
}

static void mark_user_only(struct rs_plan *plan, struct rs_planned_event *event)
{
    size_t length = strlen(event->name);
    bool is_renamed = !event->spec || strcmp(event->name, event->spec->name) != 0;
    if (!rs_planned_chose(event, RS_CHOSE_NAME))
        snprintf(event->name + length, sizeof event->name - length, "%s",
                 is_renamed ? ":u" : rs_user_suffix(event->spec));
    plan->fallbacks |= RS_FALLBACK_USER_ONLY;
}

static bool split_group(struct rs_plan *plan, uint32_t leader)
{
    if (rs_planned_chose(&plan->events.items[leader], RS_CHOSE_SAMPLE_READ))
        return false;
    for (uint32_t i = leader; i < plan->events.count && plan->events.items[i].leader == leader; i++) {
        plan->events.items[i].leader = i;
        plan->events.items[i].attr.attr.disabled = 1;
    }
    plan->fallbacks |= RS_FALLBACK_GROUP_SPLIT;
    return true;
}

/* A group inherits whole or not at all. */
static void stop_inheriting(struct rs_plan *plan, uint32_t leader, enum rs_fallback why)
{
    for (size_t i = 0; i < plan->events.count; i++)
        if (plan->events.items[i].leader == leader)
            plan->events.items[i].attr.attr.inherit = 0;
    plan->fallbacks |= why;
}

void rs_plan_keep_probes_out_of_forks(struct rs_plan *plan)
{
    for (const struct rs_planned_event *event = plan->events.items; event < plan->events.items + plan->events.count;
         event++)
        if (event->spec && event->spec->probe && event->attr.attr.inherit)
            stop_inheriting(plan, event->leader, RS_FALLBACK_NO_INHERITED_PROBES);
}

/* /proc gives no frame pointer, so it takes a stack copy. The wait limiter does the reading. */
static bool can_read_waits_late(const struct rs_plan *plan, const struct rs_planned_event *event)
{
    const struct perf_event_attr *attr = &event->attr.attr;
    return event->role == RS_PLAN_WAIT && !attr->exclude_kernel && attr->type == PERF_TYPE_SOFTWARE &&
           attr->use_clockid && event->call_graph == RS_CALL_GRAPH_WHOLE && !plan->settings.overwrite;
}

bool rs_plan_fall_back(struct rs_plan *plan, uint32_t index, struct rs_refusal refusal)
{
    if (index == RS_NONE)
        return refusal.code == EINVAL && drop_newest_feature(plan);

    struct rs_planned_event *event = &plan->events.items[index];
    if ((rs_code_is_denial(refusal.code) || rs_code_is_unsupported(refusal.code)) &&
        (event->role == RS_PLAN_WAIT || rs_planned_is_waking(event) || event->role == RS_PLAN_OTHERS)) {
        plan->fallbacks |= event->role == RS_PLAN_WAIT ? RS_FALLBACK_NO_WAIT_STACKS : RS_FALLBACK_NO_WAKERS;
        if (can_read_waits_late(plan, event))
            event->attr.attr.exclude_kernel = event->attr.attr.exclude_callchain_kernel = 1;
        else
            remove_event(plan, index);
        return true;
    }
    switch (rs_fall_back(&event->attr.attr, event->spec ? event->spec->choices : 0, refusal)) {
    case RS_REMEDY_ADJUSTED:
    case RS_REMEDY_BY_CPU:
        return true;
    case RS_REMEDY_USER_ONLY:
        mark_user_only(plan, event);
        return true;
    case RS_REMEDY_SPLIT_GROUP:
        return split_group(plan, event->leader);
    case RS_REMEDY_NO_INHERIT:
        stop_inheriting(plan, event->leader, RS_FALLBACK_NO_INHERITED_READS);
        return true;
    case RS_REMEDY_DO_WITHOUT:
        return use_cpu_clock(plan, index, refusal);
    case RS_REMEDY_NONE:
        break;
    }
    /* The user could have cycles by giving something else up, which matters only if the user asked for them. */
    return rs_plan_has_default_event(plan) && (refusal.obstacle == RS_OBSTACLE_CLOCK || refusal.code == EBUSY) &&
           use_cpu_clock(plan, index, refusal);
}

static void add_clause(struct rs_buffer *line, const char *format, ...) RS_PRINTF(2, 3);
static void add_clause(struct rs_buffer *line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    rs_buffer_text(line, line->size ? "; " : "");
    rs_buffer_vprintf(line, format, arguments);
    va_end(arguments);
}

char *rs_plan_describe_fallbacks(const struct rs_plan *plan, char *text, size_t size)
{
    struct rs_buffer line = {0};
    unsigned taken = plan->fallbacks;
    if (taken & RS_FALLBACK_CPU_CLOCK)
        add_clause(&line, "%s, so sampling cpu-clock%s", rs_why_no_cycles(plan->no_cycles),
                   plan->settings.period ? " with the period in nanoseconds" : "");
    if (taken & RS_FALLBACK_USER_ONLY)
        add_clause(&line, "user code only (the kernel needs CAP_PERFMON or kernel.perf_event_paranoid=1)");
    if (taken & RS_FALLBACK_FREQUENCY)
        add_clause(&line, "%" PRIu64 " Hz (kernel.perf_event_max_sample_rate)", plan->frequency);
    if (taken & RS_FALLBACK_SMALLER_RING)
        add_clause(&line, "smaller rings of %zu KiB (ulimit -l)", plan->ring_size / RS_KIB);
    if (taken & RS_FALLBACK_SMALLER_STACK)
        add_clause(&line, "stack copies of %zu KiB to suit the ring and the rate", plan->stack_size / RS_KIB);
    bool reads_late = false;
    for (size_t i = 0; i < plan->events.count; i++)
        reads_late |= rs_planned_is_read_late(&plan->events.items[i]);
    if (reads_late)
        add_clause(
            &line,
            "only waits of some milliseconds have stacks (the rest need CAP_PERFMON or kernel.perf_event_paranoid=1)");
    else if (taken & RS_FALLBACK_NO_WAIT_STACKS)
        add_clause(&line, "waits have lengths but no stacks (those need CAP_PERFMON or kernel.perf_event_paranoid=1)");
    else if (taken & RS_FALLBACK_NO_WAKERS)
        add_clause(&line, "wakers are not named (that needs the sched:sched_waking tracepoint)");
    if (taken & RS_FALLBACK_GROUP_SPLIT)
        add_clause(&line, "a weak group was opened as separate events");
    if (taken & RS_FALLBACK_NO_CGROUPS)
        add_clause(&line, "samples have no cgroup (that needs Linux 5.7)");
    if (taken & RS_FALLBACK_NO_INHERITED_READS)
        add_clause(&line, "events with :S do not follow new threads and children (that needs Linux 6.12)");
    if (taken & RS_FALLBACK_NO_INHERITED_PROBES)
        add_clause(&line, RS_PROBE_IS_NOT_INHERITED "--own-cgroup, -G or -a", "a probe");
    if (taken & RS_FALLBACK_MORE_DESCRIPTORS)
        add_clause(&line, "raised the limit on open files");
    snprintf(text, size, "%s", rs_buffer_string(&line));
    rs_buffer_free(&line);
    return text;
}
