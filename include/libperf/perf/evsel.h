/* SPDX-License-Identifier: MIT */
/* One event, with a descriptor for each index of its CPU map and of its thread map. One thread at a time. */
#ifndef RS_LIBPERF_EVSEL_H
#define RS_LIBPERF_EVSEL_H

#include <linux/types.h>
#include <stdbool.h>
#include <stdint.h>

#include <perf/core.h>

LIBPERF_BEGIN_DECLS

struct perf_cpu_map;
struct perf_event_attr;
struct perf_evsel;
struct perf_thread_map;

struct perf_counts_values {
    __extension__ union {
        struct {
            uint64_t val, ena, run, id, lost;
        };
        uint64_t values[5];
    };
};

/* Copies the attribute. The caller owns the evsel until it joins an evlist. */
LIBPERF_API struct perf_evsel *perf_evsel__new(struct perf_event_attr *attr);
/* Unmaps, closes and frees. Accepts NULL. */
LIBPERF_API void perf_evsel__delete(struct perf_evsel *evsel);

/* 0, or -errno with nothing left open. A NULL map is {-1}. The maps are not kept. Descriptors are close-on-exec. */
LIBPERF_API int perf_evsel__open(struct perf_evsel *evsel, struct perf_cpu_map *cpus, struct perf_thread_map *threads);
/* Both undo perf_evsel__mmap() too, and are harmless when the event is not open. */
LIBPERF_API void perf_evsel__close(struct perf_evsel *evsel);
LIBPERF_API void perf_evsel__close_cpu(struct perf_evsel *evsel, int cpu_index);

/* 0, or -1 with errno. */
LIBPERF_API int perf_evsel__enable(struct perf_evsel *evsel);
LIBPERF_API int perf_evsel__enable_cpu(struct perf_evsel *evsel, int cpu_index);
LIBPERF_API int perf_evsel__enable_thread(struct perf_evsel *evsel, int thread_index);
LIBPERF_API int perf_evsel__disable(struct perf_evsel *evsel);
LIBPERF_API int perf_evsel__disable_cpu(struct perf_evsel *evsel, int cpu_index);

/* What read_format selects, unscaled; with PERF_FORMAT_GROUP, of the group's first event. 0 or -errno. */
LIBPERF_API int perf_evsel__read(struct perf_evsel *evsel, int cpu_index, int thread_index,
                                 struct perf_counts_values *values);
/* With `scale`, extrapolates `val`. *scaled, if given, becomes 1 when it did, -1 when the event never ran, or else 0.
 */
LIBPERF_API void perf_counts_values__scale(struct perf_counts_values *values, bool scale, __s8 *scaled);

/*
 * Maps each descriptor on its own, after which the counted thread reads with no system call where the PMU allows.
 * 0; -EINVAL when the event is not open or is mapped; -1 with errno when the kernel refuses.
 */
LIBPERF_API int perf_evsel__mmap(struct perf_evsel *evsel, int pages);
LIBPERF_API void perf_evsel__munmap(struct perf_evsel *evsel);
/* The struct perf_event_mmap_page, borrowed while it is mapped; or NULL. */
LIBPERF_API void *perf_evsel__mmap_base(struct perf_evsel *evsel, int cpu_index, int thread_index);

/* Borrowed. Only an evlist sets the maps. Changes to the attribute apply to the next open. */
LIBPERF_API struct perf_cpu_map *perf_evsel__cpus(struct perf_evsel *evsel);
LIBPERF_API struct perf_thread_map *perf_evsel__threads(struct perf_evsel *evsel);
LIBPERF_API struct perf_event_attr *perf_evsel__attr(struct perf_evsel *evsel);

LIBPERF_END_DECLS

#endif
