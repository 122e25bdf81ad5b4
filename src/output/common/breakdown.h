/* SPDX-License-Identifier: MIT */
/*
 * One event of a profile, added up by sort keys. An entry's `self` is what fell in it, and its `total` is what has it
 * anywhere on the stack, counted once however deep the recursion. As in perf, a sample in inlined code is the self of
 * the machine function, and inlined functions have only a total. In a tidy profile it is the self of the innermost
 * inlined function. One thread at a time.
 */
#ifndef RS_OUTPUT_COMMON_BREAKDOWN_H
#define RS_OUTPUT_COMMON_BREAKDOWN_H

#include "base/buffer.h"
#include "output/common/sort_key.h"
#include "profile/profile.h"

enum {
    RS_STATE_COUNT = RS_STATE_RUNNABLE + 1,
    RS_CHOOSING_KEYS = RS_KEY_PARENT - RS_KEY_SITE + 1,
};

enum rs_inlining {
    RS_IS_CALLED = 1,
    RS_IS_INLINED = 2,
};

struct rs_weight {
    uint64_t samples, period;
    uint64_t by_state[RS_STATE_COUNT]; /* the period, by enum rs_thread_state */
};

struct rs_entry {
    struct rs_weight self, total;
    /* One of the contexts and frames that it stands for: they agree in what the keys ask about. */
    uint32_t context, frame;
    uint32_t row;        /* likewise */
    uint32_t id;         /* dense, and unchanged by sorting */
    bool has_many_comms; /* in a tidy profile: its self is not all in threads of its context's name */
};

struct rs_breakdown_options {
    uint32_t event;
    struct rs_sort_keys keys;
    bool children; /* without it `total` equals `self`, and callers get no entry */
};

enum rs_order {
    RS_ORDER_SELF,
    RS_ORDER_TOTAL,
};

/* The places in a breakdown's `rows`, up to `end`, that have one entry on their stacks. */
struct rs_stretch {
    uint32_t entry, first, end;
};

struct rs_breakdown {
    const struct rs_profile *profile;
    struct rs_breakdown_options options;
    struct rs_weight whole;
    RS_VECTOR(struct rs_entry) entries; /* by total, until rs_breakdown_sort */

    /* The rest serves the labels and call trees. */
    uint32_t *code_of_frame;                   /* equal where the keys cannot tell two frames apart */
    uint32_t *final_thread;                    /* for each thread, itself under its last name */
    uint32_t *rows, row_count;                 /* of this event, those that agree in the other keys together */
    uint32_t *chosen_frames[RS_CHOOSING_KEYS]; /* by key, from RS_KEY_SITE, and then by row */
    uint8_t *inlining_of_code;                 /* enum rs_inlining, over all its frames */
    uint32_t *group_of_row, code_count, id_count;
    struct rs_stretch *stretches; /* by entry */
    size_t *first_stretch;
    RS_VECTOR(uint32_t) entry_rows;
};

/* Borrows the profile until it is freed. */
struct rs_breakdown *rs_breakdown_new(const struct rs_profile *profile, const struct rs_breakdown_options *options,
                                      struct rs_error *error);
void rs_breakdown_free(struct rs_breakdown *breakdown);

/* Heaviest first; with RS_KEY_TIME, within each time. */
void rs_breakdown_sort(struct rs_breakdown *breakdown, enum rs_order order);

/* Drops the entries whose total period is less than `least`. */
void rs_breakdown_keep(struct rs_breakdown *breakdown, double least);

/* Drops those with no self, or with less than `least`. */
void rs_breakdown_keep_self(struct rs_breakdown *breakdown, double least);
/* Whether a view for people can do without the entry: it is boilerplate, and less than 1% falls in it. */
bool rs_entry_is_boilerplate(const struct rs_breakdown *breakdown, const struct rs_entry *entry);

/* The rows of the profile that count towards an entry's total, lent until the next call. The first call builds an
 * index. NULL when out of memory. */
const uint32_t *rs_breakdown_rows_of(struct rs_breakdown *breakdown, const struct rs_entry *entry, size_t *count);

static inline const struct rs_profile_function *rs_entry_function(const struct rs_breakdown *breakdown,
                                                                  const struct rs_entry *entry)
{
    return &breakdown->profile->functions.items[breakdown->profile->frames.items[entry->frame].function];
}

/* The frame that one of the breakdown's keys chooses from a row; RS_NONE for a row with no parent. */
static inline uint32_t rs_chosen_frame(const struct rs_breakdown *breakdown, enum rs_sort_key key, uint32_t row)
{
    return breakdown->chosen_frames[key - RS_KEY_SITE][row];
}

static inline void rs_weight_add(struct rs_weight *weight, const struct rs_profile_row *row, enum rs_thread_state state)
{
    weight->samples += row->samples;
    weight->period += row->period;
    weight->by_state[state] += row->period;
}

static inline void rs_weight_join(struct rs_weight *weight, const struct rs_weight *part)
{
    weight->samples += part->samples;
    weight->period += part->period;
    for (int state = 0; state < RS_STATE_COUNT; state++)
        weight->by_state[state] += part->by_state[state];
}

static inline void rs_weight_subtract(struct rs_weight *weight, const struct rs_weight *part)
{
    weight->samples -= part->samples;
    weight->period -= part->period;
    for (int state = 0; state < RS_STATE_COUNT; state++)
        weight->by_state[state] -= part->by_state[state];
}

#endif
