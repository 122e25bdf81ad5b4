/* SPDX-License-Identifier: MIT */
/* The threads whose samples a filter dropped, so that a filter that keeps nothing can be told what there is. */
#ifndef RS_PROFILE_DROPPED_H
#define RS_PROFILE_DROPPED_H

#include "profile/analyser.h"

enum {
    RS_MOST_DROPPED_THREADS = 1024
};

struct rs_dropped_thread {
    int32_t pid, tid;
    char comm[32];
    uint64_t samples;
};

/* The first that were seen, with the busiest in front. */
struct rs_dropped_threads {
    size_t count;
    struct rs_dropped_thread items[RS_MOST_DROPPED_THREADS];
};

/* Sorts them and gives them to the profile, which frees them; or frees them and gives false when out of memory. */
bool rs_dropped_threads_attach(struct rs_profile *profile, struct rs_dropped_threads *threads);

/* Its result is a struct rs_dropped_threads. It takes part when the filter names threads or processes. */
extern const struct rs_analyser rs_dropped_analyser;

#endif
