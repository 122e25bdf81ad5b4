/* SPDX-License-Identifier: MIT */
/* The last step of an analysis: totals by address become a profile by name. */
#ifndef RS_PROFILE_NAMING_H
#define RS_PROFILE_NAMING_H

#include "profile/totals.h"

/* Fills an empty profile, but for its header and its choice of events. Restart the totals afterwards. */
int rs_name_totals(struct rs_totals *totals, const struct rs_filter *filter, struct rs_profile *profile,
                   struct rs_error *error);

#endif
