/* SPDX-License-Identifier: MIT */
/*
 * The sampled allocations that are older than the history and were live at its start. All zeroes is empty, and ignores
 * everything. One thread at a time.
 */
#ifndef RS_FLIGHT_OLD_HEAP_H
#define RS_FLIGHT_OLD_HEAP_H

#include "flight/segment.h"
#include "profile/heap/records.h"

#define RS_KEPT_DEAD_HEAPS 16

struct rs_old_heap {
    const struct rs_header *header; /* NULL when it has no heap */
    struct rs_heap_events events;
    size_t max_bytes, bytes;
    struct rs_map processes; /* by pid: its struct rs_live_set */
    /*
     * A large process may take longer than the window to give its memory back, and only then is its death known. So
     * the last few are kept, and that of `subject` is replayed too.
     */
    struct rs_dead_heap {
        uint32_t pid;
        struct rs_live_set *set; /* or NULL */
    } dead[RS_KEPT_DEAD_HEAPS];
    size_t death_count;
    uint32_t subject; /* the caller sets it: the process whose end the next snapshot is for, or 0 */
    /* Once it has been full: a lighter allocation is kept by chance, and then stands for this many bytes. */
    uint64_t least_weight;
    uint64_t draws;
};

void rs_old_heap_init(struct rs_old_heap *heap, const struct rs_header *header, size_t max_bytes);
void rs_old_heap_free(struct rs_old_heap *heap);

/* Whether the next needs this moment's whole sample. */
bool rs_old_heap_wants(const struct rs_old_heap *heap, const struct rs_moment *moment);
/* Takes each moment as it leaves the history. False when out of memory, as is the next. */
RS_MUST_CHECK bool rs_old_heap_note(struct rs_old_heap *heap, const struct rs_moment *moment);
/* Adds a sample at `time` for each, which is marked as carried and says how old it is. */
RS_MUST_CHECK bool rs_old_heap_replay(const struct rs_old_heap *heap, uint64_t time, struct rs_segment *segment);

void rs_old_heap_visit_tasks(const struct rs_old_heap *heap, void (*visit)(void *context, const struct rs_task *),
                             void *context);

#endif
