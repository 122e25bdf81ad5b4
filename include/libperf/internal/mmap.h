/* SPDX-License-Identifier: MIT */
/* A ring that a tool can embed in an object of its own. One thread at a time, except for get and put. */
#ifndef RS_LIBPERF_INTERNAL_MMAP_H
#define RS_LIBPERF_INTERNAL_MMAP_H

#include <stdbool.h>
#include <stddef.h>

#include <internal/lib.h>
#include <perf/cpumap.h>
#include <perf/mmap.h>

#define PERF_SAMPLE_MAX_SIZE (1 << 16)

LIBPERF_BEGIN_DECLS

struct perf_counts_values;
struct rs_ring;

/* Runs once after each mapping is undone. */
typedef void (*libperf_unmap_cb_t)(struct perf_mmap *map);

struct perf_mmap {
    void *base; /* the control page; NULL while not mapped */
    int mask;   /* the size of the data, less 1 */
    int fd;     /* borrowed */
    struct perf_cpu cpu;
    unsigned int refcnt;
    u64 prev;       /* where the reader has got to; in a backward ring, where the next pass stops */
    u64 start, end; /* what is left of this pass */
    bool overwrite;
    u64 flush; /* perf_mmap__read_init() wants this many bytes waiting */
    libperf_unmap_cb_t unmap_cb;
    struct perf_mmap *next;

    struct rs_ring *ring; /* private */
    /* Holds the last record that wrapped. From malloc(); it grows as needed, and is freed on unmapping. */
    union {
        void *event_copy;
        u64 private_padding; /* tools embed this struct, so its size is fixed */
    };
    size_t event_copy_sz;
};

struct perf_mmap_param {
    int prot; /* without PROT_WRITE the kernel overwrites old records */
    int mask; /* a power of two of pages, in bytes, less 1; -1 for the control page alone */
};

/* Makes an unmapped ring with no references, and chains it after `previous` if that is not NULL. */
LIBPERF_API void perf_mmap__init(struct perf_mmap *map, struct perf_mmap *previous, bool overwrite,
                                 libperf_unmap_cb_t unmap_cb);
/* 0, or -1 with errno, which is EBUSY when it is mapped already. */
LIBPERF_API int perf_mmap__mmap(struct perf_mmap *map, struct perf_mmap_param *param, int fd, struct perf_cpu cpu);
/* Whatever its references. Call it before freeing a ring that an evlist mapped. Accepts NULL. */
LIBPERF_API void perf_mmap__munmap(struct perf_mmap *map);
LIBPERF_API void perf_mmap__get(struct perf_mmap *map);
/* The last reference unmaps. */
LIBPERF_API void perf_mmap__put(struct perf_mmap *map);

/* With the control page. */
LIBPERF_API size_t perf_mmap__mmap_len(struct perf_mmap *map);
LIBPERF_API u64 perf_mmap__read_head(struct perf_mmap *map);
/* Only for the thread that the event counts. 0, or -1 when the value needs read(2). */
LIBPERF_API int perf_mmap__read_self(struct perf_mmap *map, struct perf_counts_values *values);

LIBPERF_END_DECLS

#endif
