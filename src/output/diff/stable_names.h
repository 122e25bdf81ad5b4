/* SPDX-License-Identifier: MIT */
/* Renames what a rebuild renames, so that two profiles can be matched by name. One thread at a time. */
#ifndef RS_OUTPUT_DIFF_STABLE_NAMES_H
#define RS_OUTPUT_DIFF_STABLE_NAMES_H

#include "output/diff/diff.h"

/*
 * Functions lose the suffixes of compiler clones and symbol versions, and code with no symbol is named after its file.
 * When the main program has another name on the second side, it takes that name on the first. False when out of memory.
 */
bool rs_make_names_stable(const struct rs_diff_side sides[RS_SIDES]);

#endif
