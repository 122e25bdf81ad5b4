/* SPDX-License-Identifier: MIT */
/* What the files of the libperf layer share. A CPU map is an rs_cpus, an open evsel an rs_event, a ring an rs_ring. */
#ifndef RS_LIBPERF_LIBPERF_H
#define RS_LIBPERF_LIBPERF_H

#include <internal/evlist.h>

#include "event/event.h"

static inline struct rs_cpus *rs_libperf_cpus(const struct perf_cpu_map *map)
{
    return (struct rs_cpus *)map;
}

/* Tells the program's logger why a call failed, sets errno, and returns the negative code. */
int rs_libperf_report(const struct rs_error *error);

/* The same for libperf's other convention: -1 with errno. */
static inline int rs_libperf_refuse(int code, const char *message)
{
    struct rs_error error;
    rs_fail(&error, code, "%s", message);
    rs_libperf_report(&error);
    return -1;
}

/* False unless `bytes` is 0 or a power of two of pages. libringside would round it up, where libperf refuses. */
bool rs_libperf_is_ring_size(size_t bytes);

/* Has `*slot` cleared when the ring is unmapped. False when out of memory. */
bool rs_libperf_set_slot(struct perf_mmap *map, struct perf_mmap **slot);

/* Takes a list's descriptors out of its poll set, before they are closed. */
void rs_libperf_stop_polling(struct perf_evlist *evlist, const struct perf_evsel *only);

#endif
