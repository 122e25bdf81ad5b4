/* SPDX-License-Identifier: MIT */
#include "capture/syscalls.h"

#include <unistd.h>

#include "capture/drain.h"
#include "profile/roles.h"
#include "profile/wait_cause.h"

#define READING_PERCENT 5
#define OTHER_WAY "--off-cpu names the system call of each long wait, and needs no privilege"

/* The provider's events. */
enum {
    ENTRY,
    RETURN,
    STACKS,
};

static struct rs_syscall_provider *self_of(struct rs_provider *provider)
{
    return RS_CONTAINER_OF(provider, struct rs_syscall_provider, provider);
}

static int refuse_user(struct rs_error *error)
{
    return rs_fail(
        error, EACCES,
        "--syscalls needs the kernel's tracepoints, which this user may not use; record as root. Or else " OTHER_WAY);
}

static int add_tracepoint(struct rs_provider *provider, struct rs_plan *plan, const char *name, struct rs_error *error)
{
    struct rs_error why;
    const struct rs_event_spec *spec = rs_plan_find_event(plan, name, &why);
    if (!spec)
        return why.code == ENOMEM ? rs_fail_memory(error)
               : geteuid() != 0   ? refuse_user(error)
                                  : rs_fail(error, why.code, "--syscalls: %s", why.message);
    struct rs_planned_event *event = rs_plan_provide(plan, provider, spec, NULL, NULL, error);
    if (!event)
        return -ENOMEM;
    event->call_graph = RS_CALL_GRAPH_NONE;
    event->omits_period = true;
    return 0;
}

static int plan_events(struct rs_provider *provider, struct rs_plan *plan, const struct rs_capture_target *target,
                       struct rs_error *error)
{
    const struct rs_plan_settings *settings = &plan->settings;
    self_of(provider)->recorder = rs_capture_target_is_cpu_wide(target) ? (uint32_t)getpid() : 0;
    int result = add_tracepoint(provider, plan, RS_SYSCALL_ENTRY, error);
    if (result == 0)
        result = add_tracepoint(provider, plan, RS_SYSCALL_RETURN, error);
    /* Overwrite rings are not drained, and with a trace the records' clock cannot be read. */
    if (result < 0 || settings->off_cpu || settings->overwrite || plan->traces ||
        settings->call_graph == RS_CALL_GRAPH_NONE)
        return result;
    struct perf_event_attr stacks = {.type = PERF_TYPE_SOFTWARE,
                                     .config = PERF_COUNT_SW_DUMMY,
                                     .sample_type = RS_WAIT_SAMPLE_FIELDS,
                                     .exclude_kernel = 1,
                                     .exclude_hv = 1};
    struct rs_planned_event *event = rs_plan_provide(plan, provider, NULL, &stacks, RS_SYSCALL_STACKS, error);
    if (event)
        event->call_graph = RS_CALL_GRAPH_WHOLE;
    return event ? 0 : -ENOMEM;
}

static struct rs_late_stacks *late_of(struct rs_channel *channel)
{
    return RS_CONTAINER_OF(channel, struct rs_late_stacks, channel);
}

static void read_stacks(struct rs_channel *channel, struct rs_load *load)
{
    if (late_of(channel)->round)
        rs_late_stacks_read(late_of(channel), load);
}

static int set_state(struct rs_channel *channel, enum rs_channel_state state, struct rs_error *error RS_UNUSED)
{
    rs_late_stacks_set_rounds(late_of(channel), state == RS_CHANNEL_OFF ? 0 : RS_LATE_STACK_ROUND);
    return 0;
}

static void release(struct rs_channel *channel)
{
    rs_late_stacks_release(late_of(channel));
    late_of(channel)->session = NULL;
}

static int open_events(struct rs_provider *provider, struct rs_session *session, struct rs_event_channel *channel,
                       struct rs_error *error)
{
    static const struct rs_channel_ops ops = {.drain = read_stacks,
                                              .poll = rs_late_stacks_poll,
                                              .set_state = set_state,
                                              .leave_to_parent = rs_late_stacks_leave_to_parent,
                                              .free = release};
    struct rs_late_stacks *late = &self_of(provider)->late;
    /* The plan has fallen back on user code, where these never fire. */
    if (rs_event_attr(rs_event_list_at(channel->list, ENTRY))->exclude_kernel)
        return refuse_user(error);
    if (rs_event_list_count(channel->list) <= STACKS)
        return 0;
    int result = rs_late_stacks_init(late, session, &ops, READING_PERCENT, error);
    late->channel.first_event = channel->base.first_event + STACKS;
    return result < 0 ? result : rs_drain_add(rs_session_drain(session), &late->channel, error);
}

static bool note_call(struct rs_provider *provider, size_t event, const struct rs_layout *layout,
                      struct perf_event_header *sample)
{
    /* To record the recorder's own calls would make it call more. */
    if (self_of(provider)->recorder && rs_record_pid(layout, sample) == self_of(provider)->recorder)
        return false;
    if (self_of(provider)->late.session)
        rs_late_stacks_note(&self_of(provider)->late, layout, sample, event == ENTRY);
    return true;
}

void rs_syscalls_provide(struct rs_syscall_provider *syscalls, struct rs_plan_settings *settings)
{
    static const struct rs_provider_ops ops = {plan_events, open_events, note_call};
    *syscalls = (struct rs_syscall_provider){{&ops}};
    settings->providers[settings->provider_count++] = &syscalls->provider;
}
