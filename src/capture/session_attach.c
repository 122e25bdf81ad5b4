/* SPDX-License-Identifier: MIT */
/* Turning a session's plan into open channels and a header. */
#include "capture/session_private.h"

#include <stdio.h>
#include <sys/resource.h>

#include "capture/procfs.h"
#include "event/event.h"
#include "eventname/add.h"
#include "perfdata/tracing.h"

/* For the output, the files that get pinned, and whatever the caller has open. */
#define SPARE_DESCRIPTORS 256
/* The least that these write to the tracking ring, in bytes. */
#define ONE_MAPPING 64
#define ONE_EXEC 256
#define MANY_THREADS 64

static size_t count_threads(const struct rs_capture_target *target)
{
    if (rs_capture_target_is_cpu_wide(target))
        return 1;
    struct rs_threads *threads = rs_threads_new(NULL);
    int count = threads ? rs_capture_target_threads(target, threads, NULL) : 0;
    rs_threads_free(threads);
    return (size_t)RS_MAX(count, 1);
}

static size_t descriptors_needed(const struct rs_session *session, size_t thread_count)
{
    size_t events = session->plan.events.count + 1 + rs_plan_wants_switches(&session->plan);
    return events * thread_count * rs_cpus_count(session->cpus) + SPARE_DESCRIPTORS;
}

static void raise_limits(struct rs_session *session, size_t thread_count)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_MEMLOCK, &limit) == 0)
        setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    if (getrlimit(RLIMIT_NOFILE, &limit) < 0)
        return;
    /* Threads may start meanwhile. Passing the hard limit takes CAP_SYS_RESOURCE. */
    rlim_t needed = descriptors_needed(session, thread_count), ample = RS_MAX(needed + needed / 4, limit.rlim_max);
    bool raised = setrlimit(RLIMIT_NOFILE, &(struct rlimit){ample, ample}) == 0 ||
                  setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max}) == 0;
    if (raised && needed > limit.rlim_cur)
        session->plan.fallbacks |= RS_FALLBACK_MORE_DESCRIPTORS;
}

static int explain_descriptors(const struct rs_session *session, size_t thread_count, struct rs_error *error)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    size_t needed = descriptors_needed(session, thread_count);
    return rs_fail(error, EMFILE,
                   "%zu thread%s on %zu CPUs need up to %zu open files, and the limit is %llu; as root, raise it with "
                   "'ulimit -n %zu', or choose fewer threads with -t",
                   thread_count, thread_count == 1 ? "" : "s", rs_cpus_count(session->cpus), needed,
                   (unsigned long long)limit.rlim_cur, needed);
}

static int add_planned(struct rs_session *session, const struct rs_planned_event *planned, bool at_exec,
                       struct rs_error *error)
{
    struct rs_event_list *list = session->channels[RS_CHANNEL_SAMPLES].list;
    bool leads = planned->leader == rs_event_list_count(list);
    union rs_attr attr = planned->attr;
    attr.attr.enable_on_exec = at_exec && leads && !planned->machine_wide;
    struct rs_event_spec spec = *planned->spec;
    spec.name = planned->name;
    spec.attr = &attr.attr;
    spec.cpus = planned->cpus;
    struct rs_event *leader = leads ? NULL : rs_event_list_at(list, planned->leader);
    uint32_t flags = (planned->writes_trace ? RS_EVENT_AUX : 0) | (planned->machine_wide ? RS_EVENT_SYSTEM_WIDE : 0);
    return rs_event_list_add_spec(list, &spec, leader, flags, error) ? 0 : -ENOMEM;
}

static int add_dummy(struct rs_channel *channel, union rs_attr attr, bool at_exec, struct rs_error *error)
{
    struct rs_event_options options = {.size = sizeof options, .name = "events"};
    attr.attr.enable_on_exec = at_exec;
    return rs_event_list_add(channel->list, &attr.attr, &options, error) ? 0 : -ENOMEM;
}

static size_t watermark(const struct rs_plan *plan, enum rs_channel_kind kind, size_t thread_count)
{
    if (kind != RS_CHANNEL_TRACKING)
        return kind == RS_CHANNEL_SAMPLES ? rs_plan_watermark(plan) : plan->switch_ring_size / 4;
    /* Each wake-up visits every event of the ring. */
    if (thread_count >= MANY_THREADS)
        return plan->tracking_ring_size / 4;
    /* With overwrite rings no drain comes soon by itself, so even one mapping must bring it. */
    return plan->settings.overwrite ? ONE_MAPPING : ONE_EXEC;
}

static int open_channel(struct rs_session *session, enum rs_channel_kind kind, size_t thread_count,
                        struct rs_error *error)
{
    const struct rs_plan *plan = &session->plan;
    struct rs_channel *channel = &session->channels[kind];
    bool launches = session->settings.target->scope == RS_SCOPE_COMMAND;
    bool samples_at_exec = launches && !session->settings.start_disabled;
    struct rs_map_options sizes = {.size = sizeof sizes};
    int result = rs_channel_init(channel, kind, 0, error);
    if (result < 0)
        return result;

    if (kind == RS_CHANNEL_TRACKING) {
        sizes.ring_size = plan->tracking_ring_size;
        result = add_dummy(channel, plan->tracking, launches, error);
    } else if (kind == RS_CHANNEL_SWITCHES) {
        sizes.ring_size = plan->switch_ring_size;
        result = add_dummy(channel, plan->switches, samples_at_exec, error);
    } else {
        sizes.ring_size = plan->ring_size;
        sizes.aux_size = plan->aux_size;
        sizes.aux_overwrite = plan->settings.aux_overwrite;
        for (size_t i = 0; result == 0 && i < plan->events.count - plan->settings.trigger_count; i++)
            result = add_planned(session, &plan->events.items[i], samples_at_exec, error);
    }
    rs_event_list_set_watermark(channel->list, 0, (uint32_t)watermark(plan, kind, thread_count));
    return result < 0 ? result : rs_channel_attach(channel, session->settings.target, session->cpus, &sizes, error);
}

static bool fall_back(struct rs_session *session, const struct rs_channel *channel)
{
    struct rs_failure failure = rs_event_list_failure(channel->list);
    if (failure.step == RS_STEP_MAP)
        return (failure.code == EPERM || failure.code == ENOMEM) && rs_plan_shrink(&session->plan);
    if (failure.step != RS_STEP_OPEN)
        return false;
    uint32_t event = channel->kind == RS_CHANNEL_SAMPLES ? (uint32_t)rs_event_index(failure.event) : RS_NONE;
    return rs_plan_fall_back(&session->plan, event, failure.event->refusal);
}

static int open_channels(struct rs_session *session, size_t thread_count, struct rs_error *error)
{
    int result = rs_plan_fit(&session->plan, rs_cpus_count(session->cpus), error);
    for (enum rs_channel_kind kind = RS_CHANNEL_TRACKING; result == 0 && kind < RS_CHANNEL_TRIGGER; kind++) {
        if (session->channels[kind].list || (kind == RS_CHANNEL_SWITCHES && !rs_plan_wants_switches(&session->plan)))
            continue;
        result = open_channel(session, kind, thread_count, error);
        if (result < 0 && session->channels[kind].list && fall_back(session, &session->channels[kind])) {
            /* Smaller rings concern every channel; a changed event, only its own. */
            bool all = rs_event_list_failure(session->channels[kind].list).step == RS_STEP_MAP;
            for (size_t i = all ? 0 : kind; i <= kind; i++)
                rs_channel_free(&session->channels[i]);
            return open_channels(session, thread_count, error);
        }
    }
    return result == -EMFILE ? explain_descriptors(session, thread_count, error) : result;
}

/* The attribute as a reader should see it: the first event stands in for the dummies. */
static union rs_attr attr_for_header(const struct rs_session *session, size_t index)
{
    union rs_attr shown = session->plan.events.items[index].attr;
    struct perf_event_attr *attr = &shown.attr;
    const struct perf_event_attr *tracking = &session->plan.tracking.attr;
    if (!(attr->sample_type & PERF_SAMPLE_READ))
        attr->read_format = PERF_FORMAT_ID;
    /* A kernel that takes no PMU type there has left the kinds of core looking alike. */
    const struct rs_event_spec *spec = session->plan.events.items[index].spec;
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
        attr->context_switch = rs_plan_wants_switches(&session->plan);
    }
    return shown;
}

static int add_header_event(struct rs_session *session, uint32_t index, struct rs_error *error)
{
    union rs_attr attr = attr_for_header(session, index);
    int result = rs_header_add_event(&session->header, &attr.attr, session->plan.events.items[index].name, error);
    if (result >= 0)
        result = rs_header_add_id(&session->header, index, rs_event_id_in_file(index), error);
    /* Counter values keep the kernel's ids, as each is the total of one descriptor. */
    const struct rs_event *event = rs_event_list_at(session->channels[RS_CHANNEL_SAMPLES].list, index);
    bool has_values = event && (attr.attr.sample_type & PERF_SAMPLE_READ);
    for (size_t i = 0; result >= 0 && has_values && i < rs_event_cell_count(event); i++)
        if (rs_event_cell(event, i).id)
            result = rs_header_add_id(&session->header, index, rs_event_cell(event, i).id, error);
    return result;
}

static int fill_header(struct rs_session *session, struct rs_error *error)
{
    const struct rs_plan *plan = &session->plan;
    bool has_tracepoints = false;
    int result = rs_header_describe_host(&session->header, session->settings.command_line, error);
    for (uint32_t i = 0; result >= 0 && i < plan->events.count; i++) {
        result = add_header_event(session, i, error);
        has_tracepoints |= plan->events.items[i].attr.attr.type == PERF_TYPE_TRACEPOINT;
    }
    for (uint32_t first = 0, end; result >= 0 && first < plan->events.count; first = end) {
        for (end = first + 1; end < plan->events.count && plan->events.items[end].leader == first; end++) {
        }
        if (end - first > 1)
            result = rs_header_add_group(&session->header, first, end - first,
                                         plan->events.items[first].spec->group_name, error);
    }
    if (plan->tracking.attr.use_clockid) {
        session->clock_offset = rs_time_namespace_offset(plan->tracking.attr.clockid);
        rs_header_set_clock(&session->header, plan->tracking.attr.clockid);
        session->header.clock.time -= session->clock_offset;
    }
    if (result < 0 || !has_tracepoints)
        return RS_MIN(result, 0);
    const char *tracefs = rs_event_parser_tracefs(plan->settings.parser ? plan->settings.parser : plan->parser, NULL);
    return rs_tracing_data_synthesize(&session->header, tracefs, error);
}

static int describe_trace(struct rs_session *session, struct rs_error *error)
{
    struct rs_trace_info *info = &session->trace_info;
    int result = rs_trace_info_init(info, &session->plan, session->channels[RS_CHANNEL_SAMPLES].list, error);
    if (result == 0 && info->decoder && !info->is_timed)
        rs_session_warn(session, "%s, so a decoder cannot tell when the trace ran, nor in which thread",
                        session->plan.settings.has_clock ? "the trace has a clock of its own, which -k cannot change"
                                                         : "this kernel does not relate the trace's clock to its own");
    return result;
}

int rs_session_attach(struct rs_session *session, struct rs_error *error)
{
    const struct rs_capture_target *target = session->settings.target;
    session->cpus = target->cpus ? rs_cpus_ref(target->cpus) : rs_cpus_online(error);
    if (!session->cpus)
        return -ENODEV;
    size_t thread_count = count_threads(target);
    if (session->settings.may_raise_limits)
        raise_limits(session, thread_count);
    session->plan.lockable = rs_lockable_for_each_cpu(rs_cpus_count(session->cpus));
    int result = open_channels(session, thread_count, error);
    if (result == 0)
        result = describe_trace(session, error);
    return result < 0 ? result : fill_header(session, error);
}
