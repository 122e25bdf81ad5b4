/* SPDX-License-Identifier: MIT */
/* The sort keys that choose one frame from each stack: site, line and parent. Any thread. */
#ifndef RS_OUTPUT_COMMON_CHOSEN_FRAMES_H
#define RS_OUTPUT_COMMON_CHOSEN_FRAMES_H

#include "output/common/sort_key.h"

/* For each row its frame, or RS_NONE where a stack has no parent. For free(); NULL when out of memory. */
uint32_t *rs_choose_frames(const struct rs_profile *profile, const struct rs_sort_keys *keys, enum rs_sort_key key);
/* Not a library's or the kernel's, nor others' code that is compiled into the program or runs as its own does. */
bool rs_is_own_code(const struct rs_profile_function *function, const char *file);

#endif
