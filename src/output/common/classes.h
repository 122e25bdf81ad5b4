/* SPDX-License-Identifier: MIT */
/*
 * Numbers a profile's contexts or frames so that those which some sort keys cannot tell apart get the same number,
 * densely from 0 in order of first appearance. Each result is for free(), and NULL when out of memory. Any thread.
 */
#ifndef RS_OUTPUT_COMMON_CLASSES_H
#define RS_OUTPUT_COMMON_CLASSES_H

#include "output/common/sort_key.h"
#include "profile/profile.h"

/* Each looks only at the keys of its own kind. RS_KEY_SITE is of neither. */
uint32_t *rs_classify_contexts(const struct rs_profile *profile, const struct rs_sort_keys *keys, uint32_t *count);
uint32_t *rs_classify_frames(const struct rs_profile *profile, const struct rs_sort_keys *keys, uint32_t *count);

#endif
