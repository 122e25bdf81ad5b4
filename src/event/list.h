/* SPDX-License-Identifier: MIT */
/* Inside an event list. Thread rules are ringside/event.h's. */
#ifndef RS_EVENT_LIST_H
#define RS_EVENT_LIST_H

#include "base/map.h"
#include "event/event.h"

struct rs_list_ring {
    struct rs_ring *ring;
    uint64_t key;
    size_t flush;
    int fd;
    bool owns_fd; /* the cell that mapped it has been reopened, and left its dead descriptor here */
    /*
     * The descriptors that write to it and have not hung up. A ring wakes them all, so only the last is polled: the
     * cost of a poll grows with rings, not with threads.
     */
    RS_VECTOR(int) writers;
};

struct rs_event_list {
    RS_VECTOR(struct rs_event *) events;
    struct rs_failure failure;

    bool open;
    bool follows_threads;
    size_t columns;
    struct rs_opening opening;
    struct rs_map threads;     /* tid -> column */
    struct rs_map ids;         /* id -> event */
    struct rs_map generations; /* CPU -> rs_cpu_generation() when its cells were opened */
    struct rs_event *first_writer;
    size_t writer_count; /* of events that have rings */

    int epoll_fd; /* not negative exactly while the list is mapped */
    struct rs_map_options map_options;
    size_t max_frames;
    RS_VECTOR(struct rs_list_ring) rings;
    struct rs_map ring_indexes; /* key -> index */
    size_t live_rings;          /* those with writers */
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `event` is being declared */
#define RS_FOR_EACH_EVENT(event, list)                                                                                 \
    for (struct rs_event *event = rs_event_list_at(list, 0); event; event = rs_event_list_at(list, event->index + 1))
/* NOLINTEND(bugprone-macro-parentheses) */

/* Cells that are opened together: one thread's column, all that watch whole CPUs, or those reopened on one CPU. */
struct rs_selection {
    size_t column;
    bool whole_cpus;
    bool by_cpu;
    int cpu;
};

/* list_open.c */
/* Opens, connects and starts the selected cells. On failure they are all closed again. */
int rs_list_open_cells(struct rs_event_list *list, struct rs_selection selection, struct rs_error *error);
/* The next selected cell of an event, from `*index` on. */
struct rs_event_cell *rs_list_select(const struct rs_event *event, struct rs_selection selection, size_t *index);

/* list_map.c */
/* Gives the selected cells, or with NULL all, their rings, making those that are missing. */
int rs_list_connect(struct rs_event_list *list, const struct rs_selection *selection, struct rs_error *error);
/* Before a cell is closed: takes it off its ring, which keeps the descriptor if it was mapped through it. */
void rs_list_disconnect(struct rs_event_list *list, struct rs_event *event, size_t index);
/* Unmaps and drops the rings from number `count` on, even those that a hook supplied and still holds. */
void rs_list_undo_rings(struct rs_event_list *list, size_t count);

/* list_poll.c */
int rs_list_add_writer(struct rs_event_list *list, size_t ring, int fd, struct rs_error *error);
void rs_list_remove_writer(struct rs_event_list *list, size_t ring, int fd);

#endif
