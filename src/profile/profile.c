/* SPDX-License-Identifier: MIT */
#include "profile/profile.h"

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
