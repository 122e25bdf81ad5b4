/* SPDX-License-Identifier: MIT */
/* Adds recordings up into one self-contained perf.data, in which they follow each other in time. Any thread. */
#ifndef RS_MERGE_MERGE_H
#define RS_MERGE_MERGE_H

#include "object/object.h"
#include "perfdata/writer.h"

/* Everything here is borrowed for the call, and so are the strings that the callbacks get. */
struct rs_merge_settings {
    const char *const *inputs; /* files, as each is opened twice */
    size_t input_count;
    struct rs_writer_settings output;
    struct rs_objects_options naming; /* where to find the names that an input lacks; its header is ignored */
    const struct rs_header *notes;    /* whose notes the output gets as well; may be NULL */
    unsigned threads;                 /* 0 for every usable CPU */
    /* These may be NULL. `warn` is called from any thread, one call at a time. */
    void (*warn)(void *context, const char *message);
    void (*progress)(void *context, uint64_t bytes_done, uint64_t bytes_total);
    void *context;
};

struct rs_merge_totals {
    uint64_t samples;        /* as a report counts them */
    uint64_t sample_records; /* with those of waits, wakings and frees */
    uint64_t lost, bytes;
    bool has_switches;
};

/* The output appears only when it is whole. */
int rs_merge(const struct rs_merge_settings *settings, struct rs_merge_totals *totals, struct rs_error *error);

#endif
