/* SPDX-License-Identifier: MIT */
/* Turns a sample that carries counter values (`perf record -e '{a,b}:S'`) into one item for each counter that moved. */
#ifndef RS_STREAM_COUNTERS_H
#define RS_STREAM_COUNTERS_H

#include "stream/item_list.h"

/* All zeroes to start. */
struct rs_counter_history {
    struct rs_map last_values; /* by id, or by id and thread */
    RS_VECTOR(struct rs_item) scratch;
};

bool rs_counters_are_sampled(const struct rs_header *header);
/* Rewrites the list. */
int rs_counters_expand(struct rs_counter_history *history, const struct rs_header *header, struct rs_tally *tally,
                       struct rs_item_list *list, struct rs_error *error);
void rs_counter_history_free(struct rs_counter_history *history);

#endif
