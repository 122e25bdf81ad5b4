/* SPDX-License-Identifier: MIT */
#include "profile/profile.h"

#define FEW_EVENTS 64
#define MOST_STEPS (UINT64_C(1) << 30)

int rs_profile_check_breadth(const struct rs_profile *profile, const char *remedy, struct rs_error *error)
{
    size_t events = 0;
    for (size_t i = 0; i < profile->events.count; i++)
        events += profile->events.items[i].all_samples != 0;
    /* Frames and contexts are hashed, where the rest is only stepped over. */
    uint64_t steps = profile->rows.count + profile->stacks.count + profile->moments.count / 4 +
                     16 * (uint64_t)(profile->frames.count + profile->contexts.count);
    if (events <= FEW_EVENTS || steps <= MOST_STEPS / events)
        return 0;
    return rs_fail(error, E2BIG,
                   "%zu events have samples, which is too many to show together in a recording this large; %s", events,
                   remedy);
}

void rs_profile_free(struct rs_profile *profile)
{
    if (!profile)
        return;
    rs_vector_free(&profile->events);
    rs_vector_free(&profile->threads);
    rs_vector_free(&profile->modules);
    rs_vector_free(&profile->functions);
    rs_vector_free(&profile->frames);
    rs_vector_free(&profile->stacks);
    rs_vector_free(&profile->contexts);
    rs_vector_free(&profile->rows);
    rs_vector_free(&profile->moments);
    rs_vector_free(&profile->spans);
    rs_vector_free(&profile->losses);
    rs_string_table_free(&profile->strings);
    free(profile);
}
