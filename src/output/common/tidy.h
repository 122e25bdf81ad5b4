/* SPDX-License-Identifier: MIT */
/*
 * A profile as the views for people show it: the overview, the terminal view, the page and the SVG. perf's layouts,
 * JSON and the formats of other viewers take it as it was. No index changes. One thread at a time.
 */
#ifndef RS_OUTPUT_COMMON_TIDY_H
#define RS_OUTPUT_COMMON_TIDY_H

#include "profile/profile.h"

/*
 * Takes the versions off names, and sets `is_tidy`. Unless `keeps_start_up`, each stack then begins below the frames
 * that start every process and thread. False when out of memory.
 */
bool rs_profile_tidy(struct rs_profile *profile, bool keeps_start_up);

/* The same in a copy, which borrows most of the profile. Free the copy after a failure too. */
bool rs_profile_tidy_copy(struct rs_profile *copy, const struct rs_profile *profile);
void rs_profile_free_tidy_copy(struct rs_profile *copy);

/* What every system call, fault, interrupt or switch passes through, and so tells nothing in a call tree. */
bool rs_is_kernel_boilerplate(const struct rs_profile_function *function);
/* By its name alone. */
bool rs_is_start_up(const struct rs_profile_function *function);

#endif
