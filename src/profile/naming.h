/* SPDX-License-Identifier: MIT */
/* The last step of an analysis: totals by address become a profile by name. */
#ifndef RS_PROFILE_NAMING_H
#define RS_PROFILE_NAMING_H

#include "profile/analyser.h"

/*
 * Fills the empty profile, and takes the totals' timeline. It then calls `done`, while the numbers last. False when
 * out of memory, or when `done` gives that.
 */
bool rs_name_totals(struct rs_totals *totals, struct rs_profile *profile,
                    bool (*done)(void *context, struct rs_profile *profile, const struct rs_renumbering *numbers),
                    void *context);

#endif
