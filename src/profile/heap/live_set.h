/* SPDX-License-Identifier: MIT */
/* The sampled allocations that one process has not freed. All zeroes is empty. One thread at a time. */
#ifndef RS_PROFILE_HEAP_LIVE_SET_H
#define RS_PROFILE_HEAP_LIVE_SET_H

#include "base/map.h"
#include "profile/heap/records.h"

/* An allocation, or what is left of a mapping between two holes. */
struct rs_live_piece {
    uint64_t address, size, weight, serial;
    union {
        size_t number;
        void *pointer;
    } owner; /* the caller's */
};

struct rs_live_set {
    RS_VECTOR(struct rs_live_piece) blocks, mappings; /* in no order; by rising address */
    struct rs_map block_at;                           /* by address: its index */
};

/* Told that `weight` of a piece was freed, and that 0, 1 or 2 pieces are left of it. False is "out of memory". */
struct rs_live_listener {
    bool (*freed)(void *context, const struct rs_live_piece *piece, uint64_t weight, unsigned pieces_left);
    void *context;
};

/* All give false when out of memory. Whatever was at a new piece's address has been freed unseen. */
bool rs_live_set_add(struct rs_live_set *set, enum rs_heap_kind kind, struct rs_live_piece piece,
                     struct rs_live_listener listener);
/* Applies a free or an unmapping, and ignores other kinds. */
bool rs_live_set_remove(struct rs_live_set *set, const struct rs_heap_record *record, struct rs_live_listener listener);
/* Frees each piece for which `keeps` is false, or all if it is NULL. It may change a piece's weight. */
bool rs_live_set_filter(struct rs_live_set *set, bool (*keeps)(void *context, struct rs_live_piece *piece),
                        struct rs_live_listener listener);
/* Tells nobody. */
void rs_live_set_free(struct rs_live_set *set);

#endif
