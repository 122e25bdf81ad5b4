/* SPDX-License-Identifier: MIT */
#include "capture/plan.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "capture/procfs.h"
#include "capture/provider.h"
#include "codec/layout.h"
#include "count/resolver.h"
#include "event/system.h"
#include "eventname/parser.h"
#include "eventname/tracer.h"
#include "profile/syscalls.h"
#include "profile/wait_cause.h"
#include "profile/wakings.h"
#include "unwind/unwinder.h"

static struct rs_planned_event *add_event(struct rs_plan *plan, const struct perf_event_attr *attr, const char *name,
                                          enum rs_plan_role role)
{
    if (!rs_vector_reserve(&plan->events, 1))
        return NULL;
    struct rs_planned_event *event = &plan->events.items[plan->events.count];
    *event = (struct rs_planned_event){
        .role = role,
        .call_graph = plan->settings.call_graph,
        .leader = (uint32_t)plan->events.count++,
    };
    memcpy(&event->attr, attr, attr->size ? RS_MIN(attr->size, sizeof event->attr) : sizeof *attr);
    event->attr.attr.size = RS_MAX(attr->size, sizeof *attr);
    snprintf(event->name, sizeof event->name, "%s", name);
    return event;
}

static struct rs_planned_event *add_spec(struct rs_plan *plan, const struct rs_event_spec *spec, enum rs_plan_role role)
{
    struct rs_planned_event *event = add_event(plan, spec->attr, spec->name, role);
    if (event) {
        event->spec = spec;
        event->cpus = spec->cpus;
    }
    return event;
}

const struct rs_event_spec *rs_plan_find_event(struct rs_plan *plan, const char *name, struct rs_error *error)
{
    return rs_event_parser_parse_one(plan->parser, name, error);
}

static bool has_raw_data(const struct rs_planned_event *event)
{
    static const char *const probes[] = {"kprobe", "uprobe", NULL};
    return event->attr.attr.type == PERF_TYPE_TRACEPOINT ||
           (event->spec && event->spec->pmu && rs_starts_with_any(event->spec->pmu, probes));
}

static enum rs_call_graph call_graph_named(const char *name)
{
    if (strcmp(name, "fp") == 0)
        return RS_CALL_GRAPH_FP;
    if (strcmp(name, "dwarf") == 0)
        return RS_CALL_GRAPH_DWARF;
    return strcmp(name, "lbr") == 0 ? RS_CALL_GRAPH_LBR : RS_CALL_GRAPH_NONE;
}

static int add_parsed(struct rs_plan *plan, const struct rs_event_parser *parser, struct rs_error *error)
{
    for (size_t i = 0; i < rs_event_parser_count(parser); i++) {
        const struct rs_event_spec *spec = rs_event_parser_at(parser, i);
        struct rs_planned_event *event = add_spec(plan, spec, RS_PLAN_MEASURE);
        if (!event)
            return rs_fail_memory(error);
        event->leader = (uint32_t)spec->leader;
        event->stack_size = spec->stack_size;
        event->writes_trace = rs_tracer_of(spec->pmu) != RS_TRACER_NONE;
        plan->traces |= event->writes_trace;
        event->machine_wide = spec->machine_wide;
        if (spec->call_graph)
            event->call_graph = call_graph_named(spec->call_graph);
        if (event->writes_trace)
            event->call_graph = RS_CALL_GRAPH_NONE;
    }
    return 0;
}

static int add_measured(struct rs_plan *plan, struct rs_error *error)
{
    if (!rs_plan_has_default_event(plan))
        return add_parsed(plan, plan->settings.parser, error);
    int result = rs_event_parser_parse(plan->parser, "cycles", error);
    return result < 0 ? result : add_parsed(plan, plan->parser, error);
}

/* These fire in any task, or in an interrupt. In an overwrite ring the whole machine's would crowd samples out. */
static struct rs_planned_event *add_scheduling(struct rs_plan *plan, const struct rs_event_spec *spec,
                                               enum rs_plan_role role, const char *name, const char *filter)
{
    struct rs_planned_event *event = add_spec(plan, spec, role);
    if (event) {
        snprintf(event->name, sizeof event->name, "%s", name);
        event->filter = filter;
        event->call_graph = RS_CALL_GRAPH_NONE;
        event->machine_wide = !plan->settings.overwrite;
    }
    return event;
}

static int add_wakings(struct rs_plan *plan, const struct rs_capture_target *target, struct rs_error *error)
{
    const struct rs_event_spec *spec = rs_plan_find_event(plan, "sched:sched_waking", NULL);
    if (!spec) {
        plan->fallbacks |= RS_FALLBACK_NO_WAKERS;
        return 0;
    }
    /* The flags are those of a softirq and of a hard one. Only the kernel's stack tells whose work a softirq does. */
    struct rs_planned_event *event =
        add_scheduling(plan, spec, RS_PLAN_WAKE, spec->name, "!(common_flags & 16) || common_flags & 8");
    if (!event || !(event = add_scheduling(plan, spec, RS_PLAN_SOFTIRQ_WAKE, RS_SOFTIRQ_WAKINGS,
                                           "common_flags & 16 && !(common_flags & 8)")))
        return rs_fail_memory(error);
    event->call_graph = RS_CALL_GRAPH_FP;
    event->attr.attr.exclude_callchain_user = 1;

    if (plan->settings.overwrite || target->scope == RS_SCOPE_MACHINE ||
        !(spec = rs_plan_find_event(plan, "sched:sched_switch", NULL)))
        return 0;
    /* Nobody waits for a CPU that is idle, and most switches are to or from that. */
    event = add_scheduling(plan, spec, RS_PLAN_OTHERS, RS_OTHERS_SWITCHES, "prev_pid != 0 && next_pid != 0");
    return event ? 0 : rs_fail_memory(error);
}

static int add_off_cpu(struct rs_plan *plan, const struct rs_capture_target *target, struct rs_error *error)
{
    /* Wakings give the machine's id of a thread. In a pid namespace only another tracepoint ties that to ours. */
    const struct rs_event_spec *spec =
        rs_in_pid_namespace() && geteuid() == 0 ? rs_plan_find_event(plan, "sched:sched_switch", NULL) : NULL;
    spec = spec ? spec : rs_plan_find_event(plan, "context-switches", NULL);
    struct rs_planned_event *wait = spec ? add_spec(plan, spec, RS_PLAN_WAIT) : NULL;
    if (!wait)
        return rs_fail_memory(error);
    if (wait->call_graph == RS_CALL_GRAPH_LBR)
        wait->call_graph = RS_CALL_GRAPH_FP;
    wait->attr.attr.sample_type |= RS_WAIT_SAMPLE_FIELDS | (plan->settings.sample_type & PERF_SAMPLE_CGROUP);
    /* A stack copy brings all the registers. */
    if (wait->call_graph == RS_CALL_GRAPH_FP &&
        (wait->attr.attr.sample_regs_user = rs_wait_registers(rs_syscall_machine(NULL))))
        wait->attr.attr.sample_type |= PERF_SAMPLE_REGS_USER;

    return add_wakings(plan, target, error);
}

struct rs_planned_event *rs_plan_provide(struct rs_plan *plan, struct rs_provider *provider,
                                         const struct rs_event_spec *spec, const struct perf_event_attr *attr,
                                         const char *name, struct rs_error *error)
{
    struct rs_planned_event *event =
        spec ? add_spec(plan, spec, RS_PLAN_PROVIDED) : add_event(plan, attr, name, RS_PLAN_PROVIDED);
    if (!event) {
        rs_fail_memory(error);
        return NULL;
    }
    event->provider = provider;
    if (event->call_graph == RS_CALL_GRAPH_LBR)
        event->call_graph = RS_CALL_GRAPH_FP;
    return event;
}

static int add_triggers(struct rs_plan *plan, struct rs_error *error)
{
    for (size_t i = 0; i < plan->settings.trigger_count; i++) {
        const struct rs_plan_trigger *trigger = &plan->settings.triggers[i];
        struct rs_planned_event *event = add_event(plan, trigger->attr, trigger->name, RS_PLAN_TRIGGER);
        if (!event)
            return rs_fail_memory(error);
        event->call_graph = trigger->call_graph;
    }
    return 0;
}

static int limit_frequency(struct rs_plan *plan, struct perf_event_attr *attr, struct rs_error *error)
{
    int64_t limit = attr->freq ? rs_perf_sysctl("max_sample_rate", 0) : 0;
    if (limit <= 0 || attr->sample_freq <= (uint64_t)limit)
        return 0;
    if (plan->settings.strict_frequency)
        return rs_fail(error, ERANGE, "%" PRIu64 " Hz is above kernel.perf_event_max_sample_rate, which is %" PRId64,
                       (uint64_t)attr->sample_freq, limit);
    attr->sample_freq = plan->frequency = (uint64_t)limit;
    plan->fallbacks |= RS_FALLBACK_FREQUENCY;
    return 0;
}

static void set_rate(const struct rs_plan *plan, struct rs_planned_event *event)
{
    struct perf_event_attr *attr = &event->attr.attr;
    bool occurs = has_raw_data(event) || attr->type == PERF_TYPE_BREAKPOINT;
    if (rs_planned_chose(event, RS_CHOSE_RATE))
        return;
    attr->freq = 0;
    if (event->writes_trace) {
        /* No tracer takes a frequency. */
        attr->sample_period = plan->settings.period ? plan->settings.period : RS_MAX(attr->sample_period, 1);
    } else if (event->role != RS_PLAN_MEASURE || (occurs && !plan->settings.period && !plan->settings.frequency)) {
        attr->sample_period = 1;
    } else if (plan->settings.period) {
        attr->sample_period = plan->settings.period;
    } else {
        attr->freq = 1;
        attr->sample_freq = plan->settings.frequency ? plan->settings.frequency : RS_DEFAULT_FREQUENCY;
    }
}

static void set_call_graph(struct rs_planned_event *event)
{
    struct perf_event_attr *attr = &event->attr.attr;
    uint64_t registers = rs_unwind_register_mask(rs_unwind_arch_named(NULL));
    if (event->call_graph == RS_CALL_GRAPH_WHOLE && (!registers || attr->exclude_user))
        event->call_graph = RS_CALL_GRAPH_FP;
    if (event->call_graph == RS_CALL_GRAPH_NONE)
        return;

    attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
    attr->exclude_callchain_kernel = attr->exclude_kernel;
    if (event->call_graph == RS_CALL_GRAPH_LBR) {
        attr->sample_type |= PERF_SAMPLE_BRANCH_STACK;
        attr->branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK |
                                   PERF_SAMPLE_BRANCH_NO_CYCLES | PERF_SAMPLE_BRANCH_NO_FLAGS;
    } else if (event->call_graph != RS_CALL_GRAPH_FP) {
        attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
        attr->sample_regs_user |= registers;
        /* perf would show the frame-pointer chain and then its own. */
        attr->exclude_callchain_user = event->call_graph == RS_CALL_GRAPH_DWARF;
    }
}

/* What every event shares, so that any record's trailer reads the same. */
static void set_common(const struct rs_plan *plan, const struct rs_capture_target *target, bool with_cpu,
                       struct perf_event_attr *attr)
{
    attr->sample_type |= PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
    attr->sample_type &= ~(uint64_t)(PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU);
    attr->sample_type |= with_cpu ? PERF_SAMPLE_CPU : 0;
    attr->sample_id_all = 1;
    attr->read_format |= PERF_FORMAT_LOST;
    attr->disabled = 1;
    attr->inherit = !target->no_inherit && !rs_capture_target_is_cpu_wide(target);
    /* A hardware trace is stamped with the kernel's own clock. */
    attr->use_clockid = plan->settings.has_clock || !plan->traces;
    attr->clockid = !attr->use_clockid ? 0 : plan->settings.has_clock ? plan->settings.clock : CLOCK_MONOTONIC;
}

static void set_measured(const struct rs_plan *plan, struct rs_planned_event *event)
{
    const struct rs_plan_settings *settings = &plan->settings;
    struct perf_event_attr *attr = &event->attr.attr;
    attr->sample_type |= settings->sample_type;
    if (settings->branch_sample_type) {
        attr->sample_type |= PERF_SAMPLE_BRANCH_STACK;
        attr->branch_sample_type = settings->branch_sample_type;
    }
    if (!rs_planned_chose(event, RS_CHOSE_LEVELS) && settings->user_only)
        attr->exclude_kernel = attr->exclude_hv = 1;
    if (!rs_planned_chose(event, RS_CHOSE_LEVELS) && settings->kernel_only)
        attr->exclude_user = 1;
    if (rs_planned_chose(event, RS_CHOSE_INHERIT))
        attr->inherit &= event->spec->attr->inherit;
}

/* With :S the leader's samples carry the members' counts, and the members take no samples. */
static void set_group(const struct rs_plan *plan, struct rs_planned_event *event)
{
    const struct rs_planned_event *leader = &plan->events.items[event->leader];
    struct perf_event_attr *attr = &event->attr.attr;
    if (leader != event)
        attr->disabled = 0;
    if (!rs_planned_chose(leader, RS_CHOSE_SAMPLE_READ))
        return;
    attr->sample_type |= PERF_SAMPLE_READ;
    attr->read_format |= PERF_FORMAT_ID | (leader->spec->group_size > 1 ? PERF_FORMAT_GROUP : 0);
    if (leader != event) {
        attr->freq = 0;
        attr->sample_period = 0;
        attr->sample_type |= leader->attr.attr.sample_type & PERF_SAMPLE_PERIOD;
    }
}

static void set_dummies(struct rs_plan *plan, const struct rs_capture_target *target, bool with_cpu)
{
    struct perf_event_attr *tracking = &plan->tracking.attr, *switches = &plan->switches.attr;
    *tracking = rs_dummy_attr();
    set_common(plan, target, with_cpu, tracking);
    *switches = *tracking;
    tracking->mmap = tracking->mmap2 = tracking->comm = tracking->comm_exec = tracking->task = 1;
    tracking->build_id = tracking->ksymbol = 1;
    tracking->mmap_data = (plan->settings.sample_type & PERF_SAMPLE_ADDR) != 0;
    tracking->cgroup = (plan->settings.sample_type & PERF_SAMPLE_CGROUP) != 0;
    tracking->namespaces = plan->settings.namespaces;

    switches->context_switch = 1;
    switches->write_backward = plan->settings.overwrite;
}

static int set_attributes(struct rs_plan *plan, const struct rs_capture_target *target, struct rs_error *error)
{
    bool with_cpu = target->cpus || rs_capture_target_is_cpu_wide(target) || rs_plan_wants_switches(plan) ||
                    (plan->settings.sample_type & PERF_SAMPLE_CPU);
    for (size_t i = 0; i < plan->events.count; i++)
        with_cpu |= has_raw_data(&plan->events.items[i]);

    for (size_t i = 0; i < plan->events.count; i++) {
        struct rs_planned_event *event = &plan->events.items[i];
        struct perf_event_attr *attr = &event->attr.attr;
        set_common(plan, target, with_cpu, attr);
        attr->inherit &= !event->machine_wide;
        if (event->role == RS_PLAN_MEASURE)
            set_measured(plan, event);
        if (event->role != RS_PLAN_TRIGGER && !rs_planned_chose(event, RS_CHOSE_OVERWRITE))
            attr->write_backward = plan->settings.overwrite && !event->writes_trace;
        set_rate(plan, event);
        set_call_graph(event);
        if (event->call_graph == RS_CALL_GRAPH_FP && !attr->sample_max_stack)
            attr->sample_max_stack = (uint16_t)RS_MIN(plan->settings.max_frames, UINT16_MAX);
        attr->sample_type |= has_raw_data(event) ? PERF_SAMPLE_RAW : 0;
        /* With this bit a software event ignores a fixed period, and samples every time. */
        attr->sample_type |= attr->freq || (has_raw_data(event) && attr->sample_period == 1 && !event->omits_period)
                                 ? PERF_SAMPLE_PERIOD
                                 : 0;
        set_group(plan, event);
        if (limit_frequency(plan, attr, error) < 0)
            return -ERANGE;
    }
    set_dummies(plan, target, with_cpu);
    rs_plan_keep_probes_out_of_forks(plan);
    return 0;
}

int rs_plan_init(struct rs_plan *plan, const struct rs_plan_settings *settings, const struct rs_capture_target *target,
                 struct rs_error *error)
{
    *plan = (struct rs_plan){.settings = *settings, .parser = rs_resolver_parser_new(error)};
    int result = plan->parser ? add_measured(plan, error) : -ENOMEM;
    if (result == 0 && settings->off_cpu)
        result = add_off_cpu(plan, target, error);
    for (size_t i = 0; result == 0 && i < settings->provider_count; i++)
        if (settings->providers[i]->ops->plan)
            result = settings->providers[i]->ops->plan(settings->providers[i], plan, target, error);
    if (result == 0)
        result = add_triggers(plan, error);
    if (result == 0)
        result = set_attributes(plan, target, error);
    if (result < 0)
        rs_plan_free(plan);
    return result;
}

void rs_plan_free(struct rs_plan *plan)
{
    rs_vector_free(&plan->events);
    rs_event_parser_free(plan->parser);
    plan->parser = NULL;
}

bool rs_plan_hides_kernel(const struct rs_plan *plan)
{
    for (size_t i = 0; i < plan->events.count; i++)
        if (plan->events.items[i].role == RS_PLAN_MEASURE && !plan->events.items[i].attr.attr.exclude_kernel)
            return false;
    return true;
}

uint32_t rs_plan_wait_event(const struct rs_plan *plan)
{
    for (uint32_t i = 0; i < plan->events.count; i++)
        if (plan->events.items[i].role == RS_PLAN_WAIT)
            return i;
    return RS_NONE;
}
