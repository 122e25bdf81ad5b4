/* SPDX-License-Identifier: MIT */
/*
 * One self-contained recording being written: the records, and at the end the names and build ids of the code that
 * they use. One thread at a time, which need not be the stage's; files that are open together are independent.
 */
#ifndef RS_CAPTURE_FILE_H
#define RS_CAPTURE_FILE_H

#include "capture/stage.h"

struct rs_capture_file;

struct rs_capture_file_settings {
    const struct rs_header *header;   /* copied; usually the stage's */
    struct rs_symbolizer *symbolizer; /* outlives the file; NULL leaves the names out */
    struct rs_writer_settings writer;
    bool names_in_background; /* look names up while records arrive, not all at the end */
    uint64_t names_since;     /* JIT code that was gone by this time is left out */
};

struct rs_capture_file *rs_capture_file_open(const struct rs_capture_file_settings *settings, struct rs_error *error);
/* An unfinished file stays as rs_writer_close leaves it. NULL is fine. */
void rs_capture_file_close(struct rs_capture_file *file);
/* The same for a recording that never began: see rs_writer_discard. */
void rs_capture_file_discard(struct rs_capture_file *file);

/* The file's own header, for notes, and its writer, for flushes, totals and AUX data. Borrowed. */
struct rs_header *rs_capture_file_header(struct rs_capture_file *file);
struct rs_writer *rs_capture_file_writer(struct rs_capture_file *file);
/* As a report counts them: without those that only serve wall time. */
uint64_t rs_capture_file_samples(struct rs_capture_file *file);

/* Adds a record, in time order, and notes the code that a sample uses. */
int rs_capture_file_take(struct rs_capture_file *file, const struct rs_staged *staged, struct rs_error *error);

/* The two halves of that, for a caller that keeps stacks interned. `offset` is as rs_chain_next gives it. */
int rs_capture_file_add(struct rs_capture_file *file, const struct perf_event_header *record, uint64_t time,
                        struct rs_error *error);
int rs_capture_file_use(struct rs_capture_file *file, struct rs_object *object, uint64_t offset,
                        struct rs_error *error);
/* Keeps the name of the lock that this sample waits on, if it does. */
int rs_capture_file_use_lock(struct rs_capture_file *file, const struct rs_task *task, const struct rs_sample *sample,
                             struct rs_error *error);

/* Adds records, with time 0, for the live threads and mappings of `machine`; only on the machine's own thread. */
int rs_capture_file_describe(struct rs_capture_file *file, const struct rs_machine *machine, struct rs_error *error);

/* Writes names, build ids and the header. Only the accessors and rs_capture_file_close may follow. */
int rs_capture_file_finish(struct rs_capture_file *file, struct rs_error *error);

/*
 * For a sweep while the file is open, after the machine's marks: marks the objects that the file uses, but for those
 * that are gone for good, of which it keeps only the names.
 */
void rs_capture_file_mark(struct rs_capture_file *file);

#endif
