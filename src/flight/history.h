/* SPDX-License-Identifier: MIT */
/* The recent past, as a queue of segments under a memory cap. One thread at a time. */
#ifndef RS_FLIGHT_HISTORY_H
#define RS_FLIGHT_HISTORY_H

#include "flight/old_heap.h"
#include "flight/sleepers.h"
#include "flight/task_table.h"

struct rs_history_settings {
    const struct rs_header *header; /* borrowed */
    uint64_t window;                /* only sizes the segments; the caller retires what is old */
    size_t max_memory;
    uint32_t wait_event; /* the event that samples each switch out, or RS_NONE */
    bool keeps_tasks;    /* keep `tasks` current */
};

/* Set the settings and zero the rest, which is for reading. */
struct rs_history {
    struct rs_history_settings settings;
    RS_VECTOR(struct rs_segment *) segments; /* oldest first */
    size_t position;                         /* in the first segment: all before it is retired */
    size_t sealed_bytes;
    uint64_t newest;
    uint64_t cut_at; /* the cap has dropped records up to this time */
    /* What the retired records leave behind. */
    struct rs_sleepers sleepers;
    struct rs_old_heap heap; /* the caller starts it, with a part of `max_memory` */
    struct rs_task_table tasks;
    struct rs_record_room room;
    struct rs_map cgroups; /* the caller adds the path of each that a sample names, by id; it outlives the history */
};

void rs_history_free(struct rs_history *history);

/* Copies a moment in, and retires the oldest if that takes the memory past its cap. 0 or -ENOMEM. */
int rs_history_add(struct rs_history *history, const struct rs_moment *moment);
/* Retires all that is older than `time`. 0 or -ENOMEM. */
int rs_history_retire(struct rs_history *history, uint64_t time);

/* A record that arrives from now on counts as later than `time`, whatever its own. */
static inline void rs_history_close_at(struct rs_history *history, uint64_t time)
{
    history->newest = RS_MAX(history->newest, time + 1);
}

size_t rs_history_bytes(const struct rs_history *history);
/* Of the first event. */
uint64_t rs_history_samples_since(const struct rs_history *history, uint64_t time);
/* Marks every object that it uses, for a sweep. */
void rs_history_mark_objects(const struct rs_history *history);

/* A history as it was at one moment. It shares the segments, so it is made and freed on the history's thread. */
struct rs_excerpt {
    uint64_t start;
    struct rs_segment *prologue; /* the allocations that are live, and the waits that are under way, at `start` */
    RS_VECTOR(struct rs_segment *) segments;
    size_t position;
    struct rs_map cgroups;
};

/* All from `start` on, which retires what is older. 0 or -ENOMEM; free the excerpt in either case. */
int rs_history_excerpt(struct rs_history *history, uint64_t start, struct rs_excerpt *excerpt);
void rs_excerpt_free(struct rs_excerpt *excerpt);

/* Set `excerpt` and zero the rest. Any thread may read. */
struct rs_excerpt_reader {
    const struct rs_excerpt *excerpt;
    size_t segment, position;
    struct rs_record_room room;
};

/* The moment is valid until the next call. False at the end. */
bool rs_excerpt_read(struct rs_excerpt_reader *reader, struct rs_moment *moment);

#endif
