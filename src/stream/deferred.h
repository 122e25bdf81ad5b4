/* SPDX-License-Identifier: MIT */
/*
 * Joins deferred call chains to their samples. The kernel writes the user half of such a chain when the thread next
 * leaves it, so a sample and all that follows are held back until then. If the thread stays too long, or maps code
 * meanwhile, the rest go on and the sample comes late. One whose chain never comes ends with PERF_CONTEXT_USER_DEFERRED
 * and no cookie.
 */
#ifndef RS_STREAM_DEFERRED_H
#define RS_STREAM_DEFERRED_H

#include "stream/item_list.h"

/* All zeroes to start. */
struct rs_deferred {
    struct rs_held_item *head, *tail; /* in the order that they will leave */
    size_t queued_bytes, waiting_bytes;
    RS_VECTOR(struct rs_held_item *) waiting; /* samples that lack their chain, oldest first */
};

bool rs_chains_are_deferred(const struct rs_header *header);

/* Replaces the list's items by those that can leave now. `is_end`: no more will come. False when out of memory. */
bool rs_deferred_join(struct rs_deferred *deferred, const struct rs_header *header, struct rs_tally *tally,
                      struct rs_item_list *list, bool is_end);
void rs_deferred_free(struct rs_deferred *deferred);

#endif
