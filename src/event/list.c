/* SPDX-License-Identifier: MIT */
/* A list's events and groups. While it is open, an attachment has their descriptors and rings. */
#include "base/sized.h"
#include "event/attachment.h"

struct rs_event_list {
    RS_VECTOR(struct rs_event *) events;
    struct rs_failure failure;
    struct rs_attachment *open; /* or NULL */
};

struct rs_event_list *rs_event_list_new(struct rs_error *error)
{
    struct rs_event_list *list = calloc(1, sizeof *list);
    if (!list)
        rs_fail_memory(error);
    return list;
}

void rs_event_list_free(struct rs_event_list *list)
{
    if (!list)
        return;
    rs_event_list_close(list);
    for (size_t i = 0; i < list->events.count; i++)
        rs_event_free(list->events.items[i]);
    rs_vector_free(&list->events);
    free(list);
}

static int check_leader(const struct rs_event_list *list, const struct rs_event_options *options,
                        struct rs_error *error)
{
    const struct rs_event *leader = options->leader;
    if (!leader)
        return 0;
    if (rs_event_list_at(list, leader->index) != leader)
        return rs_fail(error, EINVAL, "the leader %s belongs to another list", leader->name);
    if (options->flags & ~leader->flags & RS_EVENT_SYSTEM_WIDE)
        return rs_fail(error, EINVAL, "a system-wide event cannot join the group of %s, which is not", leader->name);
    return 0;
}

static void join_group(struct rs_event *event, struct rs_event *member)
{
    event->leader = member->leader;
    event->flags |= event->leader->flags & RS_EVENT_SYSTEM_WIDE;
    while (member->next_member)
        member = member->next_member;
    member->next_member = event;
}

struct rs_event *rs_event_list_add(struct rs_event_list *list, const struct perf_event_attr *attr,
                                   const struct rs_event_options *options, struct rs_error *error)
{
    struct rs_event_options wanted;
    if (list->open) {
        rs_fail(error, EBUSY, "cannot add an event to an open list; close it first");
        return NULL;
    }
    if (rs_sized_import(&wanted, sizeof wanted, options, "rs_event_options", error) < 0 ||
        check_leader(list, &wanted, error) < 0)
        return NULL;
    struct rs_event *event = rs_event_new(attr, &wanted, error);
    if (!event)
        return NULL;
    event->index = list->events.count;
    if (!rs_vector_push(&list->events, event)) {
        rs_event_free(event);
        rs_fail_memory(error);
        return NULL;
    }
    if (!(attr->sample_type & PERF_SAMPLE_READ) && !attr->inherit_stat)
        event->attr.attr.read_format |= PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    if (wanted.leader)
        join_group(event, wanted.leader);
    return event;
}

static void leave_group(struct rs_event *event)
{
    struct rs_event *heir = event->next_member;
    if (event->leader != event) {
        struct rs_event *previous = event->leader;
        while (previous->next_member != event)
            previous = previous->next_member;
        previous->next_member = heir;
    } else if (heir) {
        for (struct rs_event *member = heir; member; member = member->next_member)
            member->leader = heir;
        /* The leader decides when its group starts. */
        heir->attr.attr.disabled |= event->attr.attr.disabled;
        heir->attr.attr.enable_on_exec |= event->attr.attr.enable_on_exec;
    }
}

int rs_event_list_remove(struct rs_event_list *list, struct rs_event *event, struct rs_error *error)
{
    if (list->open)
        return rs_fail(error, EBUSY, "cannot remove an event from an open list; close it first");
    if (rs_event_list_at(list, event->index) != event)
        return rs_fail(error, EINVAL, "%s belongs to another list", event->name);
    leave_group(event);
    list->events.count--;
    for (size_t i = event->index; i < list->events.count; i++) {
        list->events.items[i] = list->events.items[i + 1];
        list->events.items[i]->index = i;
    }
    list->failure = (struct rs_failure){0};
    rs_event_free(event);
    return 0;
}

size_t rs_event_list_count(const struct rs_event_list *list)
{
    return list->events.count;
}

struct rs_event *rs_event_list_at(const struct rs_event_list *list, size_t index)
{
    return index < list->events.count ? list->events.items[index] : NULL;
}

struct rs_failure rs_event_list_failure(const struct rs_event_list *list)
{
    return list->failure;
}

int rs_event_list_set_watermark(struct rs_event_list *list, uint32_t channel, uint32_t bytes)
{
    if (list->open)
        return -EBUSY;
    /* The kernel takes a ring's watermark from whichever event maps it. */
    RS_FOR_EACH_EVENT (event, list) {
        if (event->channel == channel) {
            event->attr.attr.watermark = 1;
            event->attr.attr.wakeup_watermark = bytes;
        }
    }
    return 0;
}

int rs_event_list_open(struct rs_event_list *list, const struct rs_target *target, struct rs_error *error)
{
    list->failure = (struct rs_failure){0};
    if (list->open)
        return rs_fail(error, EBUSY, "the list is open already");
    /* A thread that is skipped must leave no trace in the caller's error. */
    struct rs_error cause;
    int result =
        rs_attachment_open(&list->open, list->events.items, list->events.count, target, &list->failure, &cause);
    if (result == 0 || list->failure.code != -result)
        list->failure = (struct rs_failure){.code = -result};
    if (result < 0 && error)
        *error = cause;
    return result;
}

void rs_event_list_close(struct rs_event_list *list)
{
    rs_attachment_close(list->open);
    list->open = NULL;
}

int rs_event_list_add_thread(struct rs_event_list *list, pid_t tid, struct rs_error *error)
{
    list->failure = (struct rs_failure){0};
    return list->open ? rs_attachment_add_thread(list->open, tid, error)
                      : rs_fail(error, EBADF, "cannot add a thread to a list that is not open");
}

int rs_event_list_refresh_cpus(struct rs_event_list *list, struct rs_error *error)
{
    list->failure = (struct rs_failure){0};
    return list->open ? rs_attachment_refresh_cpus(list->open, error)
                      : rs_fail(error, EBADF, "cannot refresh a list that is not open");
}

int rs_event_list_map(struct rs_event_list *list, const struct rs_map_options *options, struct rs_error *error)
{
    list->failure = (struct rs_failure){0};
    return list->open ? rs_attachment_map(list->open, options, error)
                      : rs_fail(error, EBADF, "cannot map a list that is not open");
}

void rs_event_list_unmap(struct rs_event_list *list)
{
    if (list->open)
        rs_attachment_unmap(list->open);
}

static struct rs_ring_table *rings_of(const struct rs_event_list *list)
{
    return list->open ? rs_attachment_rings(list->open) : NULL;
}

size_t rs_event_list_ring_count(const struct rs_event_list *list)
{
    return rs_ring_table_count(rings_of(list));
}

struct rs_ring *rs_event_list_ring(const struct rs_event_list *list, size_t index)
{
    return rs_ring_table_at(rings_of(list), index);
}

int rs_event_list_poll(struct rs_event_list *list, int timeout_ms, struct rs_error *error)
{
    return rings_of(list) ? rs_ring_table_poll(rings_of(list), timeout_ms, error)
                          : rs_fail(error, EBADF, "cannot poll a list that is not mapped");
}

int rs_event_list_poll_fd(const struct rs_event_list *list)
{
    return rings_of(list) ? rs_ring_table_descriptor(rings_of(list)) : -1;
}

ssize_t rs_event_list_drain(struct rs_event_list *list, rs_record_fn *callback, void *context)
{
    ssize_t total = 0;
    for (size_t i = 0; i < rs_event_list_ring_count(list); i++) {
        ssize_t count = rs_ring_drain(rs_event_list_ring(list, i), callback, context);
        if (count < 0)
            return count;
        total += count;
    }
    return total;
}

int rs_event_list_enable(struct rs_event_list *list, struct rs_error *error)
{
    int result = list->open ? 0 : rs_fail(error, EBADF, "cannot enable a list that is not open");
    /* Members first: none counts until its leader does, and then all do. */
    RS_FOR_EACH_EVENT (event, list)
        if (result == 0 && event->leader != event && !event->enabled)
            result = rs_event_enable(event, error);
    RS_FOR_EACH_EVENT (event, list)
        if (result == 0 && event->leader == event)
            result = rs_event_enable(event, error);
    rs_ring_table_hold_back(rings_of(list), true);
    return result;
}

int rs_event_list_disable(struct rs_event_list *list, struct rs_error *error)
{
    int result = list->open ? 0 : rs_fail(error, EBADF, "cannot disable a list that is not open");
    RS_FOR_EACH_EVENT (event, list)
        if (result == 0 && event->leader == event)
            result = rs_event_disable(event, error);
    rs_ring_table_hold_back(rings_of(list), false);
    return result;
}

struct rs_event *rs_event_list_find(const struct rs_event_list *list, uint64_t id)
{
    return list->open ? rs_attachment_find(list->open, id) : NULL;
}

struct rs_event *rs_event_list_owner(const struct rs_event_list *list, const struct perf_event_header *record)
{
    return list->open ? rs_attachment_owner(list->open, record) : NULL;
}
