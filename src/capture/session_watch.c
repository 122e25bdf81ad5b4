/* SPDX-License-Identifier: MIT */
/* Opening and closing a session's triggers while it runs. */
#include "capture/session_private.h"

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

static int open_watch(struct rs_session *session, struct rs_channel *channel, uint32_t index, union rs_attr attr,
                      const char *filter, const struct rs_capture_target *target, struct rs_error *error)
{
    struct rs_event_options options = {
        .size = sizeof options, .name = session->plan.events.items[index].name, .filter = filter};
    struct rs_map_options sizes = {.size = sizeof sizes, .ring_size = session->plan.trigger_ring_size};
    if (attr.attr.sample_stack_user < RS_KIB)
        sizes.ring_size = RS_MIN(sizes.ring_size, 64 * RS_KIB);
    for (;;) {
        if (attr.attr.watermark)
            attr.attr.wakeup_watermark = (uint32_t)(sizes.ring_size / 4);
        int result = rs_channel_init(channel, RS_CHANNEL_TRIGGER, index, error);
        if (result < 0 || !rs_event_list_add(channel->list, &attr.attr, &options, error))
            return -ENOMEM;
        result = rs_channel_attach(channel, target, session->cpus, &sizes, error);
        if (result == 0)
            return 0;
        struct rs_failure failure = rs_event_list_failure(channel->list);
        if (failure.step == RS_STEP_MAP && (failure.code == EPERM || failure.code == ENOMEM) &&
            sizes.ring_size > 4 * RS_KIB && sizes.ring_size / 4 > attr.attr.sample_stack_user)
            sizes.ring_size /= 2;
        else if (failure.step == RS_STEP_OPEN && failure.code == EINVAL && attr.attr.remove_on_exec)
            attr.attr.remove_on_exec = 0;
        else
            return result;
        rs_channel_free(channel);
    }
}

struct rs_watch *rs_session_watch(struct rs_session *session, size_t trigger, const struct perf_event_attr *attr,
                                  const char *filter, pid_t process, struct rs_error *error)
{
    struct rs_capture_target target = *session->settings.target;
    /* A command that is under way may have more threads than its first. */
    process = !process && target.scope == RS_SCOPE_COMMAND ? target.command : process;
    if (process)
        target = (struct rs_capture_target){
            .scope = RS_SCOPE_TASKS, .processes = {&process, 1, 1}, .no_inherit = target.no_inherit};

    uint32_t index = (uint32_t)(session->plan.events.count - session->plan.settings.trigger_count + trigger);
    struct rs_watch *watch = calloc(1, sizeof *watch);
    if (!watch) {
        rs_fail_memory(error);
        return NULL;
    }
    union rs_attr watched = attr_for_watch(&session->plan.events.items[index], attr, &target);
    if (open_watch(session, &watch->channel, index, watched, filter, &target, error) < 0 ||
        rs_drain_add(session->drain, &watch->channel, error) < 0) {
        rs_channel_free(&watch->channel);
        free(watch);
        return NULL;
    }
    watch->next = session->watches;
    return session->watches = watch;
}

void rs_session_unwatch(struct rs_session *session, struct rs_watch *watch)
{
    if (!watch)
        return;
    rs_drain_remove(session->drain, &watch->channel);
    struct rs_watch **link = &session->watches;
    while (*link != watch)
        link = &(*link)->next;
    *link = watch->next;
    rs_channel_free(&watch->channel);
    free(watch);
}
