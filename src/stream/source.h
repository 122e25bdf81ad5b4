/* SPDX-License-Identifier: MIT */
/*
 * Records in time order, from a file or from live rings, a batch at a time.
 *
 * One thread takes and releases batches, and may hold several; any thread may read a batch that is held. A batch holds
 * the kernel's records of known types (perf's imitations too), 8-aligned and in native byte order, and the
 * RS_FILE_RECORD_BUILD_ID records of a pipe (rs_build_id_read). Deferred call chains are already joined to samples.
 */
#ifndef RS_STREAM_SOURCE_H
#define RS_STREAM_SOURCE_H

#include "perfdata/header.h"
#include "perfdata/tally.h"

#define RS_BATCH_ITEMS 2048
#define RS_BATCH_BYTES (512 * RS_KIB)

struct rs_item {
    const struct perf_event_header *record; /* its size is checked, its contents are not */
    uint64_t time;                          /* its own; if it has none, the time that the stream has reached */
    /*
     * A sample that carries counter values (PERF_SAMPLE_READ) comes once for each counter that moved, with that
     * counter's event and its increase here. Otherwise this is 0, and the sample's own period holds.
     */
    uint64_t period;
    uint32_t event;   /* an index into header->events: the event that it counts for */
    uint32_t carrier; /* the event whose layout decodes the record; differs only for counter values */
};

struct rs_item_batch {
    struct rs_item *items; /* about RS_BATCH_ITEMS or RS_BATCH_BYTES at most, and never none */
    size_t count;
};

struct rs_input;
struct rs_repairs;
struct rs_source;

struct rs_source_ops {
    int (*next)(struct rs_source *source, struct rs_item_batch **batch, struct rs_error *error);
    void (*release)(struct rs_source *source, struct rs_item_batch *batch);
    void (*close)(struct rs_source *source);
};

/* The first member of each kind of source. */
struct rs_source {
    const struct rs_source_ops *ops;
    /*
     * Lives as long as the source, and its events never change. A real pipe may bring build ids, notes and sections
     * after its records: they join the header once rs_source_next has given 0 and every batch is released.
     */
    const struct rs_header *header;
    const struct rs_tally *tally; /* so far; for the thread that takes batches */
    struct rs_repairs *repairs;   /* only a live source has them: see pipeline/repairs.h */
    size_t batch_items;           /* its consumer may set this, to ask a file for smaller batches */
};

/* A long file that may hold kernel samples almost surely does. */
static inline bool rs_source_expects_kernel(const struct rs_source *source)
{
    return source->tally->bytes_total >= 8 * RS_MIB && !source->header->events.items[0].attr.exclude_kernel;
}

/* 1 and a batch, 0 at the end, or a negative errno. A live source gives -EAGAIN when nothing is ready yet. */
static inline int rs_source_next(struct rs_source *source, struct rs_item_batch **batch, struct rs_error *error)
{
    return source->ops->next(source, batch, error);
}

/* Ends the loan of a batch and its records. Release batches in the order that they came. */
static inline void rs_source_release(struct rs_source *source, struct rs_item_batch *batch)
{
    source->ops->release(source, batch);
}

/* Also ends the loan of any batch that is still held. NULL is fine. */
static inline void rs_source_close(struct rs_source *source)
{
    if (source)
        source->ops->close(source);
}

struct rs_file_source_settings {
    const char *path; /* a file, a FIFO, a `perf record --threads` directory, or "-" for standard input */
    int fd;           /* used, and left open, when `path` is NULL */
    size_t memory;    /* for records that wait their turn; 0 for the default. The order is right with any figure. */
    bool any_order;   /* for a caller that only counts: skips the wait for earlier records where it can */
    /* Told what was cut short, damaged or skipped, during open and next. May be NULL. */
    void (*warn)(void *context, const char *message);
    void *context;
    bool takes_profiles;      /* for rs_loaded_open: folded stacks and pprof will do too */
    struct rs_input *refused; /* see struct rs_reader_settings */
};

/* Opens a recording in any form. A damaged one gives what is readable, and a warning. */
struct rs_source *rs_file_source_open(const struct rs_file_source_settings *settings, struct rs_error *error);

#endif
