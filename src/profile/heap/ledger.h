/* SPDX-License-Identifier: MIT */
/* The allocations of a recording, and when they were freed. All zeroes is empty. One thread at a time. */
#ifndef RS_PROFILE_HEAP_LEDGER_H
#define RS_PROFILE_HEAP_LEDGER_H

#include "profile/analyser.h"
#include "profile/heap/heap.h"
#include "profile/heap/live_set.h"

struct rs_heap_allocation {
    struct rs_circumstances when; /* it holds the thread */
    uint64_t born;                /* earlier than `when` if it was carried into a snapshot */
    uint64_t size, weight;
    uint32_t stack, process;
};

/* Of an allocation, or of a part of one. */
struct rs_heap_free {
    size_t allocation;
    uint64_t time, weight;
};

struct rs_heap_process {
    struct rs_live_set set;
    uint64_t live, resident;
    uint64_t exit_time; /* 0 while it runs */
    uint64_t exec_time; /* 0 unless its sampler has yet to speak */
    char name[16];
};

struct rs_heap_ledger {
    /* In time order. One that was freed before the next came, and set no peak, is left out. */
    RS_VECTOR(struct rs_heap_allocation) allocations;
    RS_VECTOR(struct rs_heap_free) frees;
    RS_VECTOR(struct rs_heap_process) processes;
    struct rs_map process_of_pid;
    uint64_t now;
    uint64_t live, resident; /* of the processes that run */
    struct {
        size_t allocations, frees; /* how many there were by then */
        uint64_t time, bytes;
        bool was_set_by_last; /* of those allocations, which then stands for itself alone */
    } peak;
};

/* These take effect at `now`. NULL and false are "out of memory". A process that speaks has not exited. */
struct rs_heap_process *rs_ledger_process(struct rs_heap_ledger *ledger, uint32_t pid);
bool rs_ledger_allocate(struct rs_heap_ledger *ledger, struct rs_heap_process *process,
                        const struct rs_heap_record *record, struct rs_heap_allocation allocation);
bool rs_ledger_free_some(struct rs_heap_ledger *ledger, struct rs_heap_process *process,
                         const struct rs_heap_record *record);
bool rs_ledger_free_all(struct rs_heap_ledger *ledger, struct rs_heap_process *process);
/* Sees whether now is the peak, as the calls above and below do. */
void rs_ledger_look(struct rs_heap_ledger *ledger);
/* What it has not freed stays in `allocations`, and counts no more towards the level. */
void rs_ledger_exit(struct rs_heap_ledger *ledger, struct rs_heap_process *process);

/* For free(): by allocation, its weight after the first `frees` frees. */
uint64_t *rs_ledger_weights(const struct rs_heap_ledger *ledger, size_t frees);
void rs_ledger_free(struct rs_heap_ledger *ledger);

/* growth.c. `live` is what is left of each allocation at the end, and `start` is that of the recording. */
bool rs_find_growing_stacks(const struct rs_heap_ledger *ledger, const uint64_t *live, uint64_t start,
                            const struct rs_renumbering *numbers, struct rs_heap *heap);

#endif
