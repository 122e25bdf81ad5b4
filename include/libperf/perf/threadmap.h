/* SPDX-License-Identifier: MIT */
/* Arrays of thread ids, in which 0 is the calling thread and -1 is every thread on a CPU. NULL reads as {-1}. */
#ifndef RS_LIBPERF_THREADMAP_H
#define RS_LIBPERF_THREADMAP_H

#include <stdio.h>
#include <sys/types.h>

#include <perf/core.h>

LIBPERF_BEGIN_DECLS

struct perf_thread_map;

/* These three give the caller a reference. The dummy is {-1}; so is each entry when `ids` is NULL. */
LIBPERF_API struct perf_thread_map *perf_thread_map__new_dummy(void);
LIBPERF_API struct perf_thread_map *perf_thread_map__new_array(int count, pid_t *ids);
LIBPERF_API struct perf_thread_map *perf_thread_map__get(struct perf_thread_map *map);
LIBPERF_API void perf_thread_map__put(struct perf_thread_map *map);

LIBPERF_API int perf_thread_map__nr(struct perf_thread_map *map);
/* An index outside the map is ignored, and reads as -1. */
LIBPERF_API void perf_thread_map__set_pid(struct perf_thread_map *map, int index, pid_t id);
LIBPERF_API pid_t perf_thread_map__pid(struct perf_thread_map *map, int index);
/* -1 when absent. */
LIBPERF_API int perf_thread_map__idx(struct perf_thread_map *map, pid_t id);
/* Always NULL, as in libperf, whose interface has no way to set a name. */
LIBPERF_API char *perf_thread_map__comm(struct perf_thread_map *map, int index);

LIBPERF_END_DECLS

#endif
