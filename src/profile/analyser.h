/* SPDX-License-Identifier: MIT */
/*
 * An analyser sees every record and sample in time order, with stacks already interned. It can label samples, add
 * events and rows to the totals, and keep results of its own. All calls come on the analysis's thread.
 */
#ifndef RS_PROFILE_ANALYSER_H
#define RS_PROFILE_ANALYSER_H

#include "profile/totals.h"

struct rs_analysed_sample {
    const struct rs_pipeline_item *item;
    uint32_t stack;  /* a node of the totals' tree; RS_NONE when the filter drops the sample (see `every_stack`) */
    uint32_t labels; /* the set that its row gets; see rs_totals_label */
    uint8_t end;     /* an enum rs_stack_end */
    bool is_claimed; /* set it to keep the sample out of its own event's rows and counts */
    bool is_sample;  /* the analysis's own */
    uint64_t period; /* what it counts for; at first the item's */
};

/* From indexes in the totals to those in the profile. */
struct rs_renumbering {
    const uint32_t *stacks; /* plus one, for those given to rs_totals_keep_stack */
    const uint32_t *threads;
    const uint32_t *rows; /* only with `renumbers_rows`; RS_NONE for one that the filter drops */
};

static inline uint32_t rs_renumbered_stack(const struct rs_renumbering *numbers, uint32_t stack)
{
    return stack == RS_NONE ? RS_NONE : numbers->stacks[stack] - 1;
}

/* Every operation may be NULL. Those that give a bool give false when out of memory. */
struct rs_analyser {
    size_t state_size; /* each analysis gives it this much, zeroed */
    /* 1 to take part, 0 to stay out of this recording, or a negative errno. `settings` are those of its use. */
    int (*start)(void *state, struct rs_totals *totals, const void *settings, struct rs_error *error);
    /* Any record but a sample, whether the filter keeps it or not. */
    bool (*record)(void *state, struct rs_totals *totals, const struct rs_pipeline_item *item);
    /* Any sample; `item->kept` tells whether the filter keeps it. */
    bool (*sample)(void *state, struct rs_totals *totals, struct rs_analysed_sample *sample);
    /*
     * Counts what is still open, before a profile is taken. A live view takes many: after each, the totals' rows and
     * threads start afresh, and with `forget_stacks` so do their stacks. Label sets last.
     */
    bool (*finish)(void *state, struct rs_totals *totals, bool forget_stacks);
    /* Once the profile has its names: the place for rs_profile_attach. */
    bool (*publish)(void *state, struct rs_profile *profile, const struct rs_renumbering *numbers);
    /* Frees what the state holds, even after `start` has failed or declined. */
    void (*release)(void *state);
    /* Does what `sample` would do for each in turn. It is used while no other analyser wants samples. */
    bool (*samples)(void *state, struct rs_totals *totals, const struct rs_analysed_sample *samples, size_t count);
};

/* Those that are offered every recording, in the order in which they see a sample. NULL ends the list. */
extern const struct rs_analyser *const rs_standard_analysers[];

/* Labels each sample with its "mode": user, kernel and so on. */
extern const struct rs_analyser rs_mode_analyser;

#endif
