/* SPDX-License-Identifier: MIT */
/* A list of events that share CPUs, threads and rings. One thread at a time. */
#ifndef RS_LIBPERF_EVLIST_H
#define RS_LIBPERF_EVLIST_H

#include <stdbool.h>
#include <stddef.h>

#include <perf/core.h>

LIBPERF_BEGIN_DECLS

struct perf_cpu_map;
struct perf_evlist;
struct perf_evsel;
struct perf_mmap;
struct perf_thread_map;

LIBPERF_API struct perf_evlist *perf_evlist__new(void);
/* Unmaps, closes and frees the list and its evsels. Accepts NULL. */
LIBPERF_API void perf_evlist__delete(struct perf_evlist *evlist);

/* The list owns an evsel from when it is added until it is removed. */
LIBPERF_API void perf_evlist__add(struct perf_evlist *evlist, struct perf_evsel *evsel);
LIBPERF_API void perf_evlist__remove(struct perf_evlist *evlist, struct perf_evsel *evsel);
/* In the order of adding; start and end with NULL. */
LIBPERF_API struct perf_evsel *perf_evlist__next(struct perf_evlist *evlist, struct perf_evsel *previous);

/* For every evsel, present or future. The list takes references of its own. Either may be NULL. */
LIBPERF_API void perf_evlist__set_maps(struct perf_evlist *evlist, struct perf_cpu_map *cpus,
                                       struct perf_thread_map *threads);
/* Makes the list one group under its first evsel. */
LIBPERF_API void perf_evlist__set_leader(struct perf_evlist *evlist);
/* Counts the groups of more than one event. */
LIBPERF_API int perf_evlist__nr_groups(struct perf_evlist *evlist);

/* 0, or -errno with nothing left open. */
LIBPERF_API int perf_evlist__open(struct perf_evlist *evlist);
/* Rings stay mapped and readable. */
LIBPERF_API void perf_evlist__close(struct perf_evlist *evlist);
LIBPERF_API void perf_evlist__enable(struct perf_evlist *evlist);
LIBPERF_API void perf_evlist__disable(struct perf_evlist *evlist);

/* A ring of `pages`, a power of two, for each CPU or else each thread. 0, -ENOMEM, or -1 with errno. */
LIBPERF_API int perf_evlist__mmap(struct perf_evlist *evlist, int pages);
LIBPERF_API void perf_evlist__munmap(struct perf_evlist *evlist);
/* Walks the forward or the backward rings, which are borrowed until the list is unmapped; start and end with NULL. */
LIBPERF_API struct perf_mmap *perf_evlist__next_mmap(struct perf_evlist *evlist, struct perf_mmap *previous,
                                                     bool overwrite);

/* poll(2) on the descriptors of a mapped list that are not retired. With none, and no time limit, it returns 0. */
LIBPERF_API int perf_evlist__poll(struct perf_evlist *evlist, int timeout_ms);
/* Retires the descriptors whose last result has a bit of `mask`, such as POLLHUP. Returns how many remain. */
LIBPERF_API int perf_evlist__filter_pollfd(struct perf_evlist *evlist, short mask);

LIBPERF_END_DECLS

#define perf_evlist__for_each_evsel(evlist, each)                                                                      \
    for ((each) = NULL; ((each) = perf_evlist__next(evlist, each)) != NULL;)

#define perf_evlist__for_each_mmap(evlist, each, overwrite)                                                            \
    for ((each) = NULL; ((each) = perf_evlist__next_mmap(evlist, each, overwrite)) != NULL;)

#endif
