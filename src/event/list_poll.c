/* SPDX-License-Identifier: MIT */
/* Waiting for a list's rings. A descriptor whose task has exited is ready for good, so it leaves the poll set. */
#include <string.h>
#include <sys/epoll.h>

#include "event/list.h"

static int polled_writer(const struct rs_list_ring *entry)
{
    return entry->writers.count ? entry->writers.items[entry->writers.count - 1] : -1;
}

static int watch(const struct rs_event_list *list, size_t ring, int fd)
{
    /* Nobody drains an overwrite ring, so only its hang-up matters. */
    struct epoll_event interest = {rs_ring_is_overwrite(list->rings.items[ring].ring) ? 0 : EPOLLIN, {.u64 = ring}};
    return epoll_ctl(list->epoll_fd, EPOLL_CTL_ADD, fd, &interest);
}

static void unwatch(const struct rs_event_list *list, int fd)
{
    epoll_ctl(list->epoll_fd, EPOLL_CTL_DEL, fd, NULL);
}

int rs_list_add_writer(struct rs_event_list *list, size_t ring, int fd, struct rs_error *error)
{
    struct rs_list_ring *entry = &list->rings.items[ring];
    int polled = polled_writer(entry);
    if (!rs_vector_reserve(&entry->writers, 1))
        return rs_fail_memory(error);
    if (polled < 0 && watch(list, ring, fd) < 0)
        return rs_fail_errno(error, "cannot poll a ring");
    entry->writers.items[entry->writers.count++] = polled < 0 ? fd : polled;
    if (polled < 0)
        list->live_rings++;
    else
        entry->writers.items[entry->writers.count - 2] = fd;
    return 0;
}

/* Hands the watch on to the next writer. On failure the old one keeps it, and a later call can try again. */
static int retire_polled_writer(struct rs_event_list *list, size_t ring)
{
    struct rs_list_ring *entry = &list->rings.items[ring];
    size_t count = entry->writers.count;
    if (count > 1 && watch(list, ring, entry->writers.items[count - 2]) < 0)
        return -1;
    unwatch(list, polled_writer(entry));
    if (--entry->writers.count == 0) {
        list->live_rings--;
        rs_ring_set_flush(entry->ring, 0);
    }
    return 0;
}

void rs_list_remove_writer(struct rs_event_list *list, size_t ring, int fd)
{
    struct rs_list_ring *entry = &list->rings.items[ring];
    if (polled_writer(entry) == fd && retire_polled_writer(list, ring) < 0)
        unwatch(list, fd);
    for (size_t i = entry->writers.count; i-- > 0;) {
        int *writer = &entry->writers.items[i];
        if (*writer == fd) {
            memmove(writer, writer + 1, (--entry->writers.count - i) * sizeof *writer);
            break;
        }
    }
}

int rs_event_list_poll(struct rs_event_list *list, int timeout_ms, struct rs_error *error)
{
    if (list->epoll_fd < 0)
        return rs_fail(error, EBADF, "cannot poll a list that is not mapped");
    while (list->live_rings) {
        struct epoll_event ready[64];
        int count = epoll_wait(list->epoll_fd, ready, RS_COUNT_OF(ready), timeout_ms);
        if (count < 0)
            return errno == EINTR ? 1 : rs_fail_errno(error, "cannot poll the rings");
        bool hung_up = false;
        for (int i = 0; i < count; i++) {
            if (!(ready[i].events & (EPOLLHUP | EPOLLERR)))
                continue;
            if (retire_polled_writer(list, (size_t)ready[i].data.u64) < 0)
                return rs_fail_errno(error, "cannot poll a ring");
            hung_up = true;
        }
        if (!hung_up)
            return 1;
        /* The writers that took over may be gone as well. */
        timeout_ms = 0;
    }
    return 0;
}

int rs_event_list_poll_fd(const struct rs_event_list *list)
{
    return list->epoll_fd;
}

ssize_t rs_event_list_drain(struct rs_event_list *list, rs_record_fn *callback, void *context)
{
    ssize_t total = 0;
    for (size_t i = 0; i < list->rings.count; i++) {
        ssize_t count = rs_ring_drain(list->rings.items[i].ring, callback, context);
        if (count < 0)
            return count;
        total += count;
    }
    return total;
}
