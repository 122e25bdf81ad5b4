/* SPDX-License-Identifier: MIT */
/* What a plan gives up when the kernel refuses it, and how it says so. */
#include "capture/plan.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"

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

static bool use_cpu_clock(struct rs_plan *plan, uint32_t index)
{
    struct rs_planned_event *event = &plan->events.items[index];
    if (!is_cycles(event) || (event->attr.attr.sample_type & PERF_SAMPLE_BRANCH_STACK))
        return false;
    bool one_of_several = event->attr.attr.config >> 32 != 0;
    event->attr.attr.type = PERF_TYPE_SOFTWARE;
    event->attr.attr.config = PERF_COUNT_SW_CPU_CLOCK;
    event->attr.attr.precise_ip = 0;
    name_by_attr(event, "cpu-clock");
    /* One clock covers every kind of core. */
    for (size_t i = plan->events.count; one_of_several && i-- > 0;)
        if (is_cycles(&plan->events.items[i]) && plan->events.items[i].spec->group_size == 1)
            remove_event(plan, (uint32_t)i);
    plan->fallbacks |= RS_FALLBACK_CPU_CLOCK;
    return true;
}

/* Such an event would open for user code, and then never fire. */
static bool fires_only_in_kernel(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_TRACEPOINT ||
           (attr->type == PERF_TYPE_SOFTWARE &&
            (attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES || attr->config == PERF_COUNT_SW_CPU_MIGRATIONS));
}

static bool leave_kernel_out(struct rs_plan *plan, struct rs_planned_event *event)
{
    struct perf_event_attr *attr = &event->attr.attr;
    if (attr->exclude_kernel || attr->exclude_user || rs_planned_chose(event, RS_CHOSE_LEVELS) ||
        fires_only_in_kernel(attr))
        return false;
    attr->exclude_kernel = attr->exclude_hv = 1;
    attr->exclude_callchain_kernel = (attr->sample_type & PERF_SAMPLE_CALLCHAIN) != 0;
    size_t length = strlen(event->name);
    if (!rs_planned_chose(event, RS_CHOSE_NAME) && length)
        snprintf(event->name + length, sizeof event->name - length, "%s",
                 strpbrk(event->name, ":/") && attr->type != PERF_TYPE_BREAKPOINT ? "u" : ":u");
    plan->fallbacks |= RS_FALLBACK_USER_ONLY;
    return true;
}

static bool split_group(struct rs_plan *plan, uint32_t index)
{
    uint32_t leader = plan->events.items[index].leader;
    if (leader == index || !rs_planned_chose(&plan->events.items[index], RS_CHOSE_WEAK_GROUP) ||
        rs_planned_chose(&plan->events.items[leader], RS_CHOSE_SAMPLE_READ))
        return false;
    for (uint32_t i = leader; i < plan->events.count && plan->events.items[i].leader == leader; i++) {
        plan->events.items[i].leader = i;
        plan->events.items[i].attr.attr.disabled = 1;
    }
    plan->fallbacks |= RS_FALLBACK_GROUP_SPLIT;
    return true;
}

/* Before Linux 6.12 an inherited event cannot put counts in its samples. A group inherits whole or not at all. */
static bool stop_inheriting_reads(struct rs_plan *plan, const struct rs_planned_event *refused)
{
    if (!refused->attr.attr.inherit || !(refused->attr.attr.sample_type & PERF_SAMPLE_READ))
        return false;
    for (size_t i = 0; i < plan->events.count; i++)
        if (plan->events.items[i].leader == refused->leader)
            plan->events.items[i].attr.attr.inherit = 0;
    plan->fallbacks |= RS_FALLBACK_NO_INHERITED_READS;
    return true;
}

bool rs_plan_fall_back(struct rs_plan *plan, uint32_t index, int code)
{
    bool refused = code == EACCES || code == EPERM;
    bool unsupported = code == ENOENT || code == EOPNOTSUPP || code == ENODEV || code == ENXIO || code == EINVAL;
    if (index == RS_NONE)
        return code == EINVAL && drop_newest_feature(plan);

    struct rs_planned_event *event = &plan->events.items[index];
    if ((refused || unsupported) && (event->role == RS_PLAN_WAIT || event->role == RS_PLAN_WAKE)) {
        plan->fallbacks |= event->role == RS_PLAN_WAIT ? RS_FALLBACK_NO_WAIT_STACKS : RS_FALLBACK_NO_WAKERS;
        remove_event(plan, index);
        return true;
    }
    if (refused)
        return leave_kernel_out(plan, event);
    if (code == EINVAL && stop_inheriting_reads(plan, event))
        return true;
    if (unsupported && rs_planned_chose(event, RS_CHOSE_MOST_PRECISE) && event->attr.attr.precise_ip) {
        event->attr.attr.precise_ip--;
        return true;
    }
    return unsupported && (split_group(plan, index) || use_cpu_clock(plan, index));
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
        add_clause(&line, "no hardware counters, so sampling cpu-clock%s",
                   plan->settings.period ? " with the period in nanoseconds" : "");
    if (taken & RS_FALLBACK_USER_ONLY)
        add_clause(&line, "user code only (the kernel needs CAP_PERFMON or kernel.perf_event_paranoid=1)");
    if (taken & RS_FALLBACK_FREQUENCY)
        add_clause(&line, "%" PRIu64 " Hz (kernel.perf_event_max_sample_rate)", plan->frequency);
    if (taken & RS_FALLBACK_SMALLER_RING)
        add_clause(&line, "smaller rings of %zu KiB (ulimit -l)", plan->ring_size / RS_KIB);
    if (taken & RS_FALLBACK_SMALLER_STACK)
        add_clause(&line, "stack copies of %zu KiB to suit the ring and the rate", plan->stack_size / RS_KIB);
    if (taken & RS_FALLBACK_NO_WAIT_STACKS)
        add_clause(&line, "waits have lengths but no stacks (those need CAP_PERFMON or kernel.perf_event_paranoid=1)");
    else if (taken & RS_FALLBACK_NO_WAKERS)
        add_clause(&line, "wakers are not named (that needs the sched:sched_waking tracepoint)");
    if (taken & RS_FALLBACK_GROUP_SPLIT)
        add_clause(&line, "a weak group was opened as separate events");
    if (taken & RS_FALLBACK_NO_CGROUPS)
        add_clause(&line, "samples have no cgroup (that needs Linux 5.7)");
    if (taken & RS_FALLBACK_NO_INHERITED_READS)
        add_clause(&line, "events with :S do not follow new threads and children (that needs Linux 6.12)");
    if (taken & RS_FALLBACK_MORE_DESCRIPTORS)
        add_clause(&line, "raised the limit on open files");
    snprintf(text, size, "%s", rs_buffer_string(&line));
    rs_buffer_free(&line);
    return text;
}
