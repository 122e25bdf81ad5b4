/* SPDX-License-Identifier: MIT */
/* An evsel that a tool can embed, and whose group it can assign. One thread at a time. */
#ifndef RS_LIBPERF_INTERNAL_EVSEL_H
#define RS_LIBPERF_INTERNAL_EVSEL_H

#include <linux/perf_event.h>

#include <internal/lib.h>
#include <perf/evsel.h>

LIBPERF_BEGIN_DECLS

struct rs_event;

/* The members that are not private are where Linux 7.2 has them, for programs that were built against its header. */
struct perf_evsel {
    struct perf_evsel *private_next, *private_previous;
    union {
        struct perf_event_attr attr;
        __u64 private_attr_room[18];
    };
    struct perf_cpu_map *cpus;
    struct rs_event *private_event; /* while it is open */
    struct perf_thread_map *threads;
    void *private_unused[5];
    /* Itself, or an evsel that is opened before it, on at least the same CPUs and threads. Read when it is opened. */
    struct perf_evsel *leader;
    void *private_unused_too[2];
    /* Of a leader: the size of its group. A read with PERF_FORMAT_GROUP gives -ENOSPC while this is too small. */
    int nr_members;
    bool private_mapped;
    int idx; /* its place in its evlist when it was added */
};

LIBPERF_API void perf_evsel__init(struct perf_evsel *evsel, struct perf_event_attr *attr, int index);
/* Unmaps, closes and drops its maps. */
LIBPERF_API void perf_evsel__exit(struct perf_evsel *evsel);
/* 0, or -1 with errno. */
LIBPERF_API int perf_evsel__apply_filter(struct perf_evsel *evsel, const char *filter);

LIBPERF_END_DECLS

#endif
