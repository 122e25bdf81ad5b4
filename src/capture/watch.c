/* SPDX-License-Identifier: MIT */
#include "capture/watch.h"

#include <sys/ioctl.h>

#include "capture/drain.h"
#include "capture/event_channel.h"
#include "capture/procfs.h"
#include "count/probes.h"
#include "event/event.h"
#include "runtime/cpython/observer.h"

/* A probe's trap stays within a virtual machine, and its hits may carry long strings. */
#define TIMING_PROBE_COST (2 * RS_MICROSECOND)
#define TIMING_PROBE_RING (256 * RS_KIB)

struct rs_watch {
    struct rs_event_channel channel;
};

static bool is_timing_probe(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_TRACEPOINT && attr->watermark;
}

static union rs_attr attr_for_watch(const struct rs_planned_event *planned, const struct perf_event_attr *changes,
                                    const struct rs_capture_target *target)
{
    union rs_attr watch = planned->attr;
    struct perf_event_attr *attr = &watch.attr;
    if (changes) {
        attr->type = changes->type;
        attr->config = changes->config;
        attr->config1 = changes->config1;
        attr->config2 = changes->config2;
        attr->bp_type = changes->bp_type;
    }
    bool follows_tasks = !rs_capture_target_is_cpu_wide(target);
    attr->disabled = 0;
    attr->watermark = changes && changes->watermark;
    attr->wakeup_events = 1;
    attr->inherit = follows_tasks && !target->no_inherit;
    attr->remove_on_exec = follows_tasks && attr->type == PERF_TYPE_BREAKPOINT;
    return watch;
}

/* `opened` is the result of opening the channel. */
static struct rs_watch *keep_watch(struct rs_session *session, struct rs_event_channel *channel, int opened,
                                   struct rs_error *error)
{
    if (opened < 0) {
        rs_event_channel_free(channel);
        return NULL;
    }
    if (rs_session_python(session))
        channel->tap = rs_cpython_observer_tap(rs_session_python(session), channel->list);
    return rs_drain_add(rs_session_drain(session), &channel->base, error) < 0
               ? NULL
               : RS_CONTAINER_OF(channel, struct rs_watch, channel);
}

static struct rs_watch *open_watch(struct rs_session *session, uint32_t index, union rs_attr attr, const char *filter,
                                   const struct rs_capture_target *target, struct rs_error *error)
{
    struct rs_event_options options = {
        .size = sizeof options, .name = rs_session_plan(session)->events.items[index].name, .filter = filter};
    struct rs_map_options sizes = {.size = sizeof sizes, .ring_size = rs_session_plan(session)->trigger_ring_size};
    if (attr.attr.sample_stack_user < RS_KIB)
        sizes.ring_size = is_timing_probe(&attr.attr) ? TIMING_PROBE_RING : RS_MIN(sizes.ring_size, 64 * RS_KIB);
    for (;;) {
        if (attr.attr.watermark)
            attr.attr.wakeup_watermark = (uint32_t)(sizes.ring_size / 4);
        struct rs_event_channel *channel = rs_event_channel_new(RS_CHANNEL_TRIGGER, index, error);
        struct rs_event *event = channel ? rs_event_list_add(channel->list, &attr.attr, &options, error) : NULL;
        if (!event)
            return keep_watch(session, channel, -ENOMEM, error);
        event->is_uprobe = rs_tracepoint_is_uprobe(options.name);
        int result = rs_event_channel_attach(channel, target, rs_session_cpus(session), &sizes, error);
        if (result == 0)
            return keep_watch(session, channel, 0, error);
        struct rs_failure failure = rs_event_list_failure(channel->list);
        if (failure.step == RS_STEP_MAP && (failure.code == EPERM || failure.code == ENOMEM) &&
            sizes.ring_size > 4 * RS_KIB && sizes.ring_size / 4 > attr.attr.sample_stack_user)
            sizes.ring_size /= 2;
        else if (failure.step == RS_STEP_OPEN && failure.code == EINVAL && attr.attr.remove_on_exec)
            attr.attr.remove_on_exec = 0;
        else
            return keep_watch(session, channel, result, error);
        rs_event_channel_free(channel);
    }
}

static uint32_t event_of(const struct rs_session *session, size_t trigger)
{
    return (uint32_t)(rs_session_plan(session)->events.count - rs_session_plan(session)->settings.trigger_count +
                      trigger);
}

static bool was_left_out(const struct rs_capture_target *target, pid_t pid)
{
    for (size_t i = 0; !target->tree && i < target->descendants.count; i++)
        if (target->descendants.items[i] == pid)
            return true;
    return false;
}

static struct rs_watch *open_on_descendants(struct rs_session *session, uint32_t index, union rs_attr attr,
                                            const char *filter, struct rs_error *error)
{
    const struct rs_capture_target *target = rs_session_target(session);
    struct rs_capture_target present = {.scope = RS_SCOPE_TASKS};
    rs_pid_vector *pids = &present.processes;
    struct rs_watch *watch = NULL;
    if (rs_list_processes(target, true, pids) < 0) {
        rs_fail_memory(error);
    } else {
        size_t kept = 0;
        for (size_t i = 0; i < pids->count; i++)
            if (!was_left_out(target, pids->items[i]))
                pids->items[kept++] = pids->items[i];
        pids->count = kept;
        watch = open_watch(session, index, attr, filter, &present, error);
    }
    rs_vector_free(pids);
    return watch;
}

struct rs_watch *rs_session_watch(struct rs_session *session, size_t trigger, const struct perf_event_attr *attr,
                                  const char *filter, pid_t process, struct rs_error *error)
{
    struct rs_capture_target target = *rs_session_target(session);
    bool adds_descendants = process == RS_WATCH_DESCENDANTS && !rs_capture_target_is_cpu_wide(&target) &&
                            !target.threads.count && !target.no_inherit;
    process = RS_MAX(process, 0);
    /* A command that is under way may have more threads than its first. */
    process = !process && target.scope == RS_SCOPE_COMMAND ? target.command : process;
    if (process)
        target = (struct rs_capture_target){
            .scope = RS_SCOPE_TASKS, .processes = {&process, 1, 1}, .no_inherit = target.no_inherit};

    uint32_t index = event_of(session, trigger);
    union rs_attr watched = attr_for_watch(&rs_session_plan(session)->events.items[index], attr, &target);
    if (watched.attr.inherit && rs_header_points_at_probe(rs_session_header(session), &watched.attr)) {
        watched.attr.inherit = 0;
        rs_session_warn(session, RS_PROBE_IS_NOT_INHERITED "--own-cgroup, -G or -a",
                        rs_session_plan(session)->events.items[index].name);
    }
    return adds_descendants ? open_on_descendants(session, index, watched, filter, error)
                            : open_watch(session, index, watched, filter, &target, error);
}

void rs_session_unwatch(struct rs_session *session, struct rs_watch *watch)
{
    if (watch)
        rs_drain_remove(rs_session_drain(session), &watch->channel.base);
}

void rs_session_limit_watch(struct rs_session *session, struct rs_watch *watch, struct rs_limiter *limiter)
{
    const struct perf_event_attr *attr = rs_event_attr(rs_event_list_at(watch->channel.list, 0));
    rs_drain_lock(rs_session_drain(session));
    watch->channel.base.limit.limiter = limiter;
    watch->channel.base.limit.hit_cost = (is_timing_probe(attr) ? TIMING_PROBE_COST : RS_HIT_COST) +
                                         (attr->watermark ? 0 : RS_HIT_COST) +
                                         (attr->sample_stack_user < RS_KIB ? 0 : 3 * RS_HIT_COST);
    rs_drain_unlock(rs_session_drain(session));
}

void rs_session_resume_watches(struct rs_session *session, struct rs_limiter *limiter)
{
    struct rs_drain *drain = rs_session_drain(session);
    struct rs_channel *channel;
    rs_drain_lock(drain);
    limiter->stopped_at = 0;
    for (size_t i = 0; (channel = rs_drain_channel(drain, i)); i++) {
        if (channel->limit.limiter == limiter && channel->limit.stopped) {
            channel->limit = (struct rs_channel_limit){limiter, channel->limit.hit_cost};
            rs_channel_set_state(channel, RS_CHANNEL_ON, NULL);
        }
    }
    rs_drain_unlock(drain);
}

void rs_session_end_watches(struct rs_session *session, const struct rs_limiter *limiter)
{
    struct rs_drain *drain = rs_session_drain(session);
    struct rs_channel *channel;
    for (size_t i = 0; (channel = rs_drain_channel(drain, i));) {
        if (channel->limit.limiter == limiter)
            rs_drain_remove(drain, channel);
        else
            i++;
    }
}

static int add_breakpoints(struct rs_event_list *list, const struct rs_planned_event *planned,
                           const uint64_t *addresses, size_t count, struct rs_error *error)
{
    union rs_attr attr = planned->attr;
    attr.attr.inherit = 0;
    for (size_t i = 0; i < count; i++) {
        struct rs_event_options options = {
            .size = sizeof options, .name = planned->name, .leader = rs_event_list_at(list, 0)};
        attr.attr.bp_addr = addresses[i];
        attr.attr.disabled = i == 0;
        if (!rs_event_list_add(list, &attr.attr, &options, error))
            return -ENOMEM;
    }
    return 0;
}

/* Each use takes new events: on some kernels one that has used up a refresh traps again, but never samples. */
static int open_once(struct rs_event_list *list, pid_t tid, struct rs_error *error)
{
    struct rs_threads *threads = rs_threads_new(error);
    int result = threads ? rs_threads_add(threads, tid, error) : -ENOMEM;
    if (result >= 0)
        result = rs_event_list_open(list, &(struct rs_target){sizeof(struct rs_target), .threads = threads}, error);
    rs_threads_free(threads);
    if (result >= 0)
        result = rs_event_list_map(list, &(struct rs_map_options){sizeof(struct rs_map_options), 4 * RS_KIB}, error);
    if (result >= 0 && ioctl(rs_event_cell(rs_event_list_at(list, 0), 0).fd, PERF_EVENT_IOC_REFRESH, 1) < 0)
        return rs_fail_errno(error, "cannot enable a breakpoint");
    return result;
}

struct rs_watch *rs_session_watch_once(struct rs_session *session, size_t trigger, const uint64_t *addresses,
                                       size_t count, pid_t tid, struct rs_error *error)
{
    uint32_t index = event_of(session, trigger);
    struct rs_event_channel *channel = rs_event_channel_new(RS_CHANNEL_TRIGGER, index, error);
    if (!channel)
        return NULL;
    int result =
        add_breakpoints(channel->list, &rs_session_plan(session)->events.items[index], addresses, count, error);
    return keep_watch(session, channel, result < 0 ? result : open_once(channel->list, tid, error), error);
}
