/* SPDX-License-Identifier: MIT */
/*
 * Another process's memory, as nearly at one moment as can be had without stopping it: what the last few walks of a
 * thread needed is copied in one system call. One thread at a time.
 */
#ifndef RS_RUNTIME_CPYTHON_PAGES_H
#define RS_RUNTIME_CPYTHON_PAGES_H

#include <sys/uio.h>

#include "runtime/cpython/walk.h"

#define RS_CPYTHON_PAGE_SIZE 4096
#define RS_CPYTHON_MOST_PAGES 48

/* What one thread's walks have needed. All zeroes to start. */
struct rs_cpython_footprint {
    struct rs_cpython_page {
        uint64_t address;
        uint16_t start, end;
        uint16_t age; /* in walks */
    } pages[RS_CPYTHON_MOST_PAGES];
    uint32_t count;
};

/* Copies each piece in turn, until one fails. The bytes copied, or -errno. */
typedef ssize_t rs_cpython_copy_fn(void *context, const struct iovec *ours, const struct iovec *theirs, size_t count);

/* Set `copy` and `context`, and call rs_cpython_pages_init. */
struct rs_cpython_pages {
    rs_cpython_copy_fn *copy;
    void *context;
    struct rs_cpython_memory direct, snapshot;
    int failure; /* the last errno */

    struct rs_cpython_footprint *footprint;
    uint32_t uses;
    struct {
        bool is_copied;
        uint32_t first_use; /* 0 for none in this walk */
    } states[RS_CPYTHON_MOST_PAGES];
    uint8_t bytes[RS_CPYTHON_MOST_PAGES][RS_CPYTHON_PAGE_SIZE];
};

void rs_cpython_pages_init(struct rs_cpython_pages *pages);
/* `snapshot` serves between these two. */
void rs_cpython_pages_begin(struct rs_cpython_pages *pages, struct rs_cpython_footprint *footprint);
void rs_cpython_pages_end(struct rs_cpython_pages *pages);

#endif
