/* SPDX-License-Identifier: MIT */
/*
 * Inside an event: an attribute and a grid of descriptors, with a row for each CPU and a column for each thread.
 * Lists and the libperf layer both build on this. Thread rules are ringside/event.h's.
 */
#ifndef RS_EVENT_EVENT_H
#define RS_EVENT_EVENT_H

#include <ringside/event.h>
#include <string.h>

#include "base/error.h"
#include "base/vector.h"
#include "event/trial.h"

/* One counter as the kernel gives it. */
struct rs_reading {
    uint64_t value, enabled, running, id, lost;
    uint64_t group_size; /* how many values came with it */
};

static inline void rs_reading_add(struct rs_reading *sum, const struct rs_reading *more)
{
    sum->value += more->value;
    sum->enabled += more->enabled;
    sum->running += more->running;
    sum->lost += more->lost;
}

struct rs_event_cell {
    int fd, cpu;
    pid_t tid;
    bool awaits_cpu;     /* left closed because its CPU was offline */
    bool reopening;      /* chosen by the refresh in progress */
    bool counts_opener;  /* its own ring's control page describes the event's opener */
    uint32_t position;   /* within its group's values */
    uint32_t group_size; /* of the group that it leads */
    uint64_t id;
    struct rs_ring *ring;      /* the list's ring that it writes to */
    struct rs_ring *own_ring;  /* owned: a mapping of this descriptor alone, for its control page */
    struct rs_reading carried; /* what earlier descriptors counted before their CPU went offline */
};

/* An event that keeps the kernel from handing a thread's events to another. */
struct rs_swap_guard {
    pid_t tid;
    int fd; /* or -1 */
};

struct rs_event {
    union rs_attr attr;
    struct rs_layout layout;
    char *name, *filter, *probe;
    struct rs_cpus *pmu_cpus;
    struct rs_event *leader;
    struct rs_event *next_member; /* a group is a chain that starts at its leader */
    uint32_t flags, channel;
    size_t index;
    bool is_uprobe;            /* one that tracefs defines, so that its attribute is a tracepoint's */
    struct rs_refusal refusal; /* why it last failed to open */

    /* While it is open: */
    struct rs_cpus *rows;
    RS_VECTOR(struct rs_event_cell) cells;       /* column by column */
    bool enabled;                                /* as far as we have been told; exec can enable it unseen */
    bool was_disabled;                           /* by rs_event_disable, and not enabled since */
    RS_VECTOR(struct rs_swap_guard) swap_guards; /* by column, with `is_uprobe` */
    struct rs_thread_token *opener;              /* the thread that may read its own cells from their control pages */
};

/* How cells are opened. */
struct rs_opening {
    int cgroup_fd;     /* or -1 */
    bool skip_offline; /* leave a cell closed when its CPU is offline */
    bool hold; /* open leaders disabled: a member that joins a running group may not start, and a ring may be to come */
    struct rs_failure *failure; /* may be NULL */
};

/* An event of its own, in no group. The attribute is copied as it is; `options` may be NULL. */
struct rs_event *rs_event_new(const struct perf_event_attr *attr, const struct rs_event_options *options,
                              struct rs_error *error);
/* Closes it too. Accepts NULL. */
void rs_event_free(struct rs_event *event);

/* By the names that perf gives to the groups of a marker and of a program's function. NULL is fine. */
static inline bool rs_tracepoint_is_uprobe(const char *name)
{
    return name && (strncmp(name, "sdt_", strlen("sdt_")) == 0 || strncmp(name, "probe_", strlen("probe_")) == 0);
}

/* Starts a grid with no columns, and takes a reference to `rows`. */
void rs_event_begin_grid(struct rs_event *event, const struct rs_cpus *rows);
/* Adds a column of closed cells. 0 is the calling thread. */
int rs_event_add_column(struct rs_event *event, pid_t tid, struct rs_error *error);
/* Opens one closed cell. A member needs its leader's cell of the same CPU and column: -ENOTCONN or -EBADF without. */
int rs_event_open_cell(struct rs_event *event, size_t index, const struct rs_opening *opening, struct rs_error *error);
void rs_event_close_cell(struct rs_event_cell *cell);
/* Closes and forgets the grid. */
void rs_event_close(struct rs_event *event);

/* On each open cell; stops at the first failure. `verb` is for the message. */
int rs_event_control(struct rs_event *event, unsigned long request, void *argument, const char *verb,
                     struct rs_error *error);

/* Enables it again after the kernel has disabled it, unless the caller has too. */
void rs_event_resume(struct rs_event *event);

/* The cell of `event` that has this CPU and column, or NULL. */
struct rs_event_cell *rs_event_find_cell(const struct rs_event *event, int cpu, size_t column);

static inline size_t rs_event_column_of(const struct rs_event *event, size_t index)
{
    return index / rs_cpus_count(event->rows);
}

static inline bool rs_event_has_ring(const struct rs_event *event)
{
    return !(event->flags & (RS_EVENT_COUNT_ONLY | RS_EVENT_USER_READ));
}

/* Maps a cell's own ring, and if the cell counts the calling thread, lets that thread read it from there. */
int rs_event_map_cell(struct rs_event *event, struct rs_event_cell *cell, size_t data_size, struct rs_error *error);
/* Reads an open cell, with no system call where that is safe, and adds nothing that it carries. */
int rs_event_read_raw(const struct rs_event *event, const struct rs_event_cell *cell, struct rs_reading *reading,
                      struct rs_error *error);

/* "cycles on CPU 2 for thread 77", for messages. */
struct rs_cell_text {
    char text[192];
};
struct rs_cell_text rs_event_describe(const struct rs_event *event, const struct rs_event_cell *cell);

/* Puts its `refusal` into words, with what would help. `code` is perf_event_open's positive errno. Returns -code. */
int rs_event_explain_refusal(const struct rs_event *event, const struct rs_event_cell *cell, bool in_cgroup, int code,
                             struct rs_error *error);

#endif
