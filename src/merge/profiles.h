/* SPDX-License-Identifier: MIT */
/* Adds up the profiles that one analysis gave, for a live view's window. Any thread. */
#ifndef RS_MERGE_PROFILES_H
#define RS_MERGE_PROFILES_H

#include <ringside/error.h>

#include "profile/profile.h"

/*
 * The parts, at least one, have RS_DETAIL_FUNCTIONS and no timeline. The sum is for rs_profile_free, and may outlive
 * them, but not their modules' objects.
 */
struct rs_profile *rs_profile_sum(struct rs_profile *const *parts, size_t count, struct rs_error *error);

/* Copies the strings of its JIT functions into the profile, so that they outlast rs_symbolizer_forget(). */
RS_MUST_CHECK bool rs_profile_keep_jit_names(struct rs_profile *profile);

#endif
