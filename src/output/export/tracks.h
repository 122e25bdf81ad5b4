/* SPDX-License-Identifier: MIT */
/*
 * One event's moments, thread by thread, each thread's in time order. Those of wall time do not overlap: running time
 * is laid into the gaps between the waits. Once made, any thread may read it.
 */
#ifndef RS_OUTPUT_EXPORT_TRACKS_H
#define RS_OUTPUT_EXPORT_TRACKS_H

#include "profile/profile.h"

struct rs_tracks {
    RS_VECTOR(struct rs_profile_moment) moments;
    size_t *starts; /* where each thread's begin, and where the last one's end */
};

enum rs_track_rule {
    RS_TRACK_PER_NAME, /* one for each of the profile's threads */
    RS_TRACK_PER_TID,  /* a thread that had several names has all its moments under the one with most samples */
};

/* False when out of memory. Free it whatever the result. */
RS_MUST_CHECK bool rs_tracks_make(struct rs_tracks *tracks, const struct rs_profile *profile, uint32_t event,
                                  enum rs_track_rule rule);
void rs_tracks_free(struct rs_tracks *tracks);

static inline size_t rs_track_length(const struct rs_tracks *tracks, size_t thread)
{
    return tracks->starts[thread + 1] - tracks->starts[thread];
}

static inline const struct rs_profile_moment *rs_track_at(const struct rs_tracks *tracks, size_t thread, size_t index)
{
    return &tracks->moments.items[tracks->starts[thread] + index];
}

#endif
