/* SPDX-License-Identifier: MIT */
/* An evlist that a tool can embed, and mapping with the tool's own rings. One thread at a time. */
#ifndef RS_LIBPERF_INTERNAL_EVLIST_H
#define RS_LIBPERF_INTERNAL_EVLIST_H

#include <internal/evsel.h>
#include <internal/mmap.h>
#include <perf/evlist.h>

LIBPERF_BEGIN_DECLS

struct rs_evlist_mapping;

struct perf_evlist {
    int nr_entries;
    struct perf_cpu_map *user_requested_cpus, *all_cpus; /* the same map */
    struct perf_thread_map *threads;
    int nr_mmaps;                                  /* slots of each direction; set before the first callback */
    size_t mmap_len;                               /* of each ring, with its control page */
    struct perf_mmap *mmap, *mmap_ovw;             /* the arrays that perf_evlist__mmap() made */
    struct perf_mmap *mmap_first, *mmap_ovw_first; /* where the walks start */

    /* Private. */
    struct perf_evsel *first, *last;
    struct rs_evlist_mapping *mapping;
};

/* A slot is a CPU, or with the CPU map {-1} a thread. */
typedef void (*perf_evlist_mmap__cb_idx_t)(struct perf_evlist *evlist, struct perf_evsel *evsel,
                                           struct perf_mmap_param *param, int slot);
typedef struct perf_mmap *(*perf_evlist_mmap__cb_get_t)(struct perf_evlist *evlist, bool overwrite, int slot);
typedef int (*perf_evlist_mmap__cb_mmap_t)(struct perf_mmap *map, struct perf_mmap_param *param, int fd,
                                           struct perf_cpu cpu);

struct perf_evlist_mmap_ops {
    /* Optional: changes the parameters just before a slot is mapped. */
    perf_evlist_mmap__cb_idx_t idx;
    /* Gives the slot's ring, initialized and chained, which stays the caller's. Asked for each descriptor. */
    perf_evlist_mmap__cb_get_t get;
    /* Maps it with perf_mmap__mmap(), or with mmap(2) and sets `base` and `mask`. A negative result unmaps all. */
    perf_evlist_mmap__cb_mmap_t mmap;
};

/*
 * The caller sets param->mask, or leaves it 0 and sets evlist->mmap_len; prot follows each event. 0, -EINVAL, -ENOMEM
 * when `get` fails, or -1 with errno.
 */
LIBPERF_API int perf_evlist__mmap_ops(struct perf_evlist *evlist, struct perf_evlist_mmap_ops *ops,
                                      struct perf_mmap_param *param);

LIBPERF_API void perf_evlist__init(struct perf_evlist *evlist);
/* Unmaps, and drops the list's maps. The evsels are left to the caller. */
LIBPERF_API void perf_evlist__exit(struct perf_evlist *evlist);

LIBPERF_END_DECLS

#endif
