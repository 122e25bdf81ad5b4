/* SPDX-License-Identifier: MIT */
/* What a profile that was read from folded stacks or pprof says of itself. Any thread. */
#ifndef RS_PROFILE_IMPORT_ORIGIN_H
#define RS_PROFILE_IMPORT_ORIGIN_H

#include "profile/profile.h"

enum {
    RS_MOST_IMPORTED_EVENTS = 64
};

/* Such a profile knows of no losses. With `timeline` it has one moment for each row, at time 0. */
struct rs_origin {
    bool is_folded;
    bool has_thread_ids;       /* otherwise every pid and tid is -1 */
    bool roots_name_threads;   /* each stack's outermost frame is all that its thread is named after */
    unsigned decimals;         /* a period of 1 is a count of 10 to the minus this */
    uint64_t unsampled_events; /* a bit for each whose count of samples is only a guess */
    uint32_t count_event;      /* only counts the samples of the others; or RS_NONE */
    const char *remark;        /* a sentence on what the file lacks */
};

/* Lent by the profile. NULL for a recording. */
const struct rs_origin *rs_origin_of(const struct rs_profile *profile);

static inline bool rs_is_folded(const struct rs_profile *profile)
{
    const struct rs_origin *origin = rs_origin_of(profile);
    return origin && origin->is_folded;
}

#endif
