/* SPDX-License-Identifier: MIT */
/* Looks up many locations at once, an object to a thread. */
#ifndef RS_PROFILE_SYMBOLS_H
#define RS_PROFILE_SYMBOLS_H

#include "profile/stacks.h"
#include "symbol/symbolizer.h"

/* Fills symbols[i], zeroed by the caller, for each location i that is `wanted`. False when out of memory. */
bool rs_symbolize_locations(const struct rs_stacks *stacks, const bool *wanted, unsigned flags, unsigned threads,
                            struct rs_symbol *symbols);

#endif
