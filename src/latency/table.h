/* SPDX-License-Identifier: MIT */
/*
 * Durations, added up in rows: what every kind of `ringside latency` gives. An analyser keeps a table in its state,
 * adds to it under keys of its own, and names the keys when it publishes. One thread at a time.
 */
#ifndef RS_LATENCY_TABLE_H
#define RS_LATENCY_TABLE_H

#include "base/buffer.h"
#include "profile/analyser.h"

/* Stacks are the totals' while a table is being filled, and the profile's once it is published; or RS_NONE. */
struct rs_latency_worst {
    int32_t pid, tid;
    const char *comm;
    uint64_t time; /* when it began */
    uint32_t stack;
};

struct rs_latency_cause {
    const char *comm;
    uint32_t stack;
    uint64_t total;
};

enum {
    RS_LATENCY_BARS = 65
};

struct rs_latency_row {
    const char *name;
    const char *reason; /* constant text, or NULL */
    uint64_t count, errors, total, min, max;
    uint64_t untimed;  /* those of `count` whose length is not known */
    uint64_t p50, p99; /* within 0.4% */
    struct rs_latency_worst worst;
    RS_VECTOR(struct rs_latency_cause) causes; /* largest first */
    uint64_t key;
    struct rs_map buckets;
};

/* All zeroes is empty. */
struct rs_latency_table {
    RS_VECTOR(struct rs_latency_row) rows; /* by total, largest first */
    RS_VECTOR(const char *) notes;         /* sentences on what the rows lack */
    struct rs_map row_by_key, cause_by_key;
    struct rs_string_table strings;
};

/* One wait or call. */
struct rs_latency_span {
    const struct rs_thread *thread;
    uint64_t start, end;
    uint32_t stack, cpu;
    bool has_failed;
    bool is_untimed; /* it counts, but only one of its ends was seen; set both to that */
};

/* Whether the filter keeps the span's thread and any of its time. */
bool rs_latency_keeps(const struct rs_totals *totals, const struct rs_latency_span *span);

/* These give false when out of memory. The table keeps the stacks that it needs, and copies names. */

/* Adds the whole span, if the filter keeps it. */
bool rs_latency_add(struct rs_latency_table *table, struct rs_totals *totals, uint64_t key,
                    const struct rs_latency_span *span);
/* Lays part of a row's time on a cause. A row that gets no span is left out. */
bool rs_latency_blame(struct rs_latency_table *table, struct rs_totals *totals, uint64_t key,
                      struct rs_latency_cause cause);
bool rs_latency_note(struct rs_latency_table *table, const char *format, ...) RS_PRINTF(2, 3);

/* Writes the name of `row->key`, and may set `row->reason`. The row's stacks are the profile's by now. */
typedef void rs_latency_name_fn(void *context, const struct rs_profile *profile, struct rs_latency_row *row,
                                struct rs_buffer *name);

/* Names the rows, joins those of one name and reason, and moves the table to the profile. */
bool rs_latency_publish(struct rs_latency_table *table, struct rs_profile *profile,
                        const struct rs_renumbering *numbers, rs_latency_name_fn *name, void *context);
void rs_latency_table_free(struct rs_latency_table *table);

/* Lent by the profile; NULL when none was published. Any thread. */
const struct rs_latency_table *rs_latency_of(const struct rs_profile *profile);
/* Bar N counts the lengths below 2^N that no lower bar does. */
void rs_latency_histogram(const struct rs_latency_row *row, uint64_t bars[RS_LATENCY_BARS]);

#endif
