/* SPDX-License-Identifier: MIT */
/* Building libperf objects that sample page faults. */
#ifndef RS_TESTS_LIBPERF_FIXTURES_H
#define RS_TESTS_LIBPERF_FIXTURES_H

#include <perf/cpumap.h>
#include <perf/event.h>
#include <perf/evlist.h>
#include <perf/evsel.h>
#include <perf/mmap.h>
#include <perf/threadmap.h>

#include "core/kernel.h"

static inline struct perf_event_attr backward_sampler(void)
{
    struct perf_event_attr attr = fault_sampler();
    attr.write_backward = 1;
    return attr;
}

static inline struct perf_thread_map *one_thread(pid_t tid)
{
    return perf_thread_map__new_array(1, &tid);
}

static inline struct perf_evsel *evsel_of(struct perf_event_attr attr)
{
    struct perf_evsel *evsel = perf_evsel__new(&attr);
    assert_non_null(evsel);
    return evsel;
}

static inline struct perf_evlist *evlist_of(struct perf_event_attr attr, struct perf_cpu_map *cpus, pid_t tid)
{
    struct perf_evlist *evlist = perf_evlist__new();
    struct perf_thread_map *threads = one_thread(tid);
    assert_non_null(evlist);
    perf_evlist__add(evlist, evsel_of(attr));
    perf_evlist__set_maps(evlist, cpus, threads);
    perf_thread_map__put(threads);
    return evlist;
}

static inline struct perf_evlist *mapped_evlist(struct perf_event_attr attr, pid_t tid, int pages)
{
    struct perf_cpu_map *any = perf_cpu_map__new_any_cpu();
    struct perf_evlist *evlist = evlist_of(attr, any, tid);
    perf_cpu_map__put(any);
    assert_int_equal(perf_evlist__open(evlist), 0);
    assert_int_equal(perf_evlist__mmap(evlist, pages), 0);
    return evlist;
}

struct pass {
    size_t records, hits;
    long first_page, last_page;
};

/* One pass of at most `limit` records from a fault_sampler(), whose fourth word is the address. */
static inline struct pass read_pass(struct perf_mmap *map, const struct pages *pages, size_t limit)
{
    struct pass pass = {0};
    assert_int_equal(perf_mmap__read_init(map), 0);
    for (union perf_event *event; pass.records < limit && (event = perf_mmap__read_event(map)); pass.records++) {
        long page = event->header.type == PERF_RECORD_SAMPLE ? page_number(pages, event->sample.array[3]) : -1;
        if (page >= 0) {
            pass.first_page = pass.hits++ ? pass.first_page : page;
            pass.last_page = page;
        }
        perf_mmap__consume(map);
    }
    perf_mmap__read_done(map);
    return pass;
}

#endif
