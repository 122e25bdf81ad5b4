/* SPDX-License-Identifier: MIT */
/* An evlist's members, maps and groups. */
#include <perf/threadmap.h>

#include "libperf/libperf.h"

void perf_evlist__init(struct perf_evlist *evlist)
{
    *evlist = (struct perf_evlist){0};
}

struct perf_evlist *perf_evlist__new(void)
{
    return calloc(1, sizeof(struct perf_evlist));
}

static void replace_maps(struct perf_cpu_map **cpus, struct perf_thread_map **threads, struct perf_cpu_map *new_cpus,
                         struct perf_thread_map *new_threads)
{
    perf_cpu_map__get(new_cpus);
    perf_thread_map__get(new_threads);
    perf_cpu_map__put(*cpus);
    perf_thread_map__put(*threads);
    *cpus = new_cpus;
    *threads = new_threads;
}

void perf_evlist__exit(struct perf_evlist *evlist)
{
    perf_evlist__munmap(evlist);
    replace_maps(&evlist->user_requested_cpus, &evlist->threads, NULL, NULL);
    evlist->all_cpus = NULL;
}

void perf_evlist__delete(struct perf_evlist *evlist)
{
    if (!evlist)
        return;
    perf_evlist__exit(evlist);
    for (struct perf_evsel *evsel = evlist->last, *previous; evsel; evsel = previous) {
        previous = evsel->private_previous;
        perf_evsel__delete(evsel);
    }
    free(evlist);
}

void perf_evlist__add(struct perf_evlist *evlist, struct perf_evsel *evsel)
{
    evsel->idx = evlist->nr_entries++;
    evsel->private_previous = evlist->last;
    evsel->private_next = NULL;
    *(evlist->last ? &evlist->last->private_next : &evlist->first) = evsel;
    evlist->last = evsel;
    if (evlist->user_requested_cpus || evlist->threads)
        replace_maps(&evsel->cpus, &evsel->threads, evlist->user_requested_cpus, evlist->threads);
}

void perf_evlist__remove(struct perf_evlist *evlist, struct perf_evsel *evsel)
{
    struct perf_evsel *next = evsel->private_next, *previous = evsel->private_previous;
    if (!previous && evlist->first != evsel)
        return;
    rs_libperf_stop_polling(evlist, evsel);
    *(previous ? &previous->private_next : &evlist->first) = next;
    *(next ? &next->private_previous : &evlist->last) = previous;
    evsel->private_next = evsel->private_previous = NULL;
    evlist->nr_entries--;
}

struct perf_evsel *perf_evlist__next(struct perf_evlist *evlist, struct perf_evsel *previous)
{
    return previous ? previous->private_next : evlist->first;
}

void perf_evlist__set_maps(struct perf_evlist *evlist, struct perf_cpu_map *cpus, struct perf_thread_map *threads)
{
    struct perf_evsel *evsel;
    replace_maps(&evlist->user_requested_cpus, &evlist->threads, cpus, threads);
    evlist->all_cpus = cpus;
    perf_evlist__for_each_evsel (evlist, evsel)
        replace_maps(&evsel->cpus, &evsel->threads, cpus, threads);
}

void perf_evlist__set_leader(struct perf_evlist *evlist)
{
    struct perf_evsel *evsel;
    perf_evlist__for_each_evsel (evlist, evsel) {
        evsel->leader = evlist->first;
        evsel->nr_members = evsel == evlist->first ? evlist->nr_entries : 0;
    }
}

int perf_evlist__nr_groups(struct perf_evlist *evlist)
{
    struct perf_evsel *evsel;
    int groups = 0;
    perf_evlist__for_each_evsel (evlist, evsel)
        groups += evsel->leader == evsel && evsel->nr_members > 1;
    return groups;
}

int perf_evlist__open(struct perf_evlist *evlist)
{
    struct perf_evsel *evsel;
    rs_libperf_stop_polling(evlist, NULL);
    perf_evlist__for_each_evsel (evlist, evsel) {
        int result = perf_evsel__open(evsel, evsel->cpus, evsel->threads);
        if (result < 0) {
            perf_evlist__close(evlist);
            errno = -result;
            return result;
        }
    }
    return 0;
}

void perf_evlist__close(struct perf_evlist *evlist)
{
    rs_libperf_stop_polling(evlist, NULL);
    for (struct perf_evsel *evsel = evlist->last; evsel; evsel = evsel->private_previous)
        perf_evsel__close(evsel);
}

void perf_evlist__enable(struct perf_evlist *evlist)
{
    struct perf_evsel *evsel;
    perf_evlist__for_each_evsel (evlist, evsel)
        perf_evsel__enable(evsel);
}

void perf_evlist__disable(struct perf_evlist *evlist)
{
    struct perf_evsel *evsel;
    perf_evlist__for_each_evsel (evlist, evsel)
        perf_evsel__disable(evsel);
}
