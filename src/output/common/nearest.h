/* SPDX-License-Identifier: MIT */
/* The few names that are most like a pattern or a list that found none. One thread at a time. */
#ifndef RS_OUTPUT_COMMON_NEAREST_H
#define RS_OUTPUT_COMMON_NEAREST_H

#include <stddef.h>

enum {
    RS_MOST_NEAREST = 3,
    RS_NEAREST_TEXT_SIZE = 128,
};

struct rs_near_name {
    const char *name; /* borrowed, and not ended by a NUL */
    size_t length;
    size_t distance; /* 0 for the very name */
};

struct rs_nearest {
    char typed[RS_NEAREST_TEXT_SIZE];
    struct rs_near_name items[RS_MOST_NEAREST]; /* the nearest first */
    size_t count;
};

/* Goes by the first alternative or item of `typed`, less its anchors and wildcards. */
struct rs_nearest rs_nearest_to(const char *typed);
void rs_nearest_offer(struct rs_nearest *nearest, const char *name, size_t length);

#endif
