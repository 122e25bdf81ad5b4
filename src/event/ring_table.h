/* SPDX-License-Identifier: MIT */
/*
 * The rings of a mapped list, and the descriptors that write to each. The first cell to need a ring maps it, and the
 * others are redirected there. Thread rules are ringside/event.h's.
 */
#ifndef RS_EVENT_RING_TABLE_H
#define RS_EVENT_RING_TABLE_H

#include "event/event.h"

struct rs_ring_table;

/* Stores a table with no rings yet, for the caller to free. `options` may be NULL. */
int rs_ring_table_new(struct rs_ring_table **made, const struct rs_map_options *options, struct rs_error *error);
/* The caller clears the cells' `ring`. NULL is fine. */
void rs_ring_table_free(struct rs_ring_table *table);

/* Gives a cell its ring, making that if it is missing. A closed cell is passed over. */
int rs_ring_table_connect(struct rs_ring_table *table, struct rs_event *event, size_t index, struct rs_failure *failure,
                          struct rs_error *error);
/* Before a cell is closed: takes it off its ring, if any, which keeps the descriptor if it was mapped through it. */
void rs_ring_table_disconnect(struct rs_ring_table *table, struct rs_event *event, size_t index);

/* These take NULL for an empty table. */
size_t rs_ring_table_count(const struct rs_ring_table *table);
/* Borrowed; NULL past the last. */
struct rs_ring *rs_ring_table_at(const struct rs_ring_table *table, size_t index);
/* Unmaps and drops the rings from number `count` on, even those that a hook supplied and still holds. */
void rs_ring_table_undo(struct rs_ring_table *table, size_t count);
/* A ring that nothing writes to must give up its records, however few. */
void rs_ring_table_hold_back(struct rs_ring_table *table, bool is_active);

/* As rs_event_list_poll and rs_event_list_poll_fd. */
int rs_ring_table_poll(struct rs_ring_table *table, int timeout_ms, struct rs_error *error);
int rs_ring_table_descriptor(const struct rs_ring_table *table);

#endif
