/* SPDX-License-Identifier: MIT */
/*
 * The frame that says what a wait is for. A program's innermost function is often a helper through which all its waits
 * go, so that an idle worker would share a row with one that waits for a lock. One thread at a time.
 */
#ifndef RS_LATENCY_WAIT_PLACES_H
#define RS_LATENCY_WAIT_PLACES_H

#include "base/map.h"
#include "profile/profile.h"

/* Set the profile and zero the rest. */
struct rs_wait_places {
    const struct rs_profile *profile;
    struct rs_map callers; /* by function: its one caller plus one, or UINT64_MAX for several */
};

/* Give it the stack of every wait first. False when out of memory. */
bool rs_wait_places_learn(struct rs_wait_places *places, uint32_t stack);
/* A node on the way from `stack` to its root. */
uint32_t rs_wait_place(const struct rs_wait_places *places, uint32_t stack);
void rs_wait_places_free(struct rs_wait_places *places);

#endif
