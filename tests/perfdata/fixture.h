/* SPDX-License-Identifier: MIT */
/* Makes recordings, and reads them back. Each call fails the test if it cannot do its job. */
#ifndef RS_TESTS_PERFDATA_FIXTURE_H
#define RS_TESTS_PERFDATA_FIXTURE_H

#include "base/buffer.h"
#include "perfdata/writer.h"
#include "stream/source.h"
#include "support/unit.h"

#define USUAL_FIELDS                                                                                                   \
    (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN)
#define FIRST_ID 100

/* Group set-up and teardown: the tests run in a folder of their own. */
int enter_scratch_folder(void **state);
int leave_scratch_folder(void **state);

struct perf_event_attr usual_attr(void);
/* Event N gets the id FIRST_ID + N. */
void add_event(struct rs_header *header, struct perf_event_attr attr, const char *name);

/* A sample of the first event, with `depth` frames. Tests number their samples in the ip. */
void add_sample(struct rs_buffer *records, const struct rs_header *header, uint64_t time, uint64_t ip, uint32_t depth);
void add_comm(struct rs_buffer *records, const struct rs_header *header, uint64_t time, const char *name);
void add_round(struct rs_buffer *records);
/* Any record, with no padding. */
void add_raw(struct rs_buffer *records, uint32_t type, const void *body, size_t size);

enum form {
    FILE_FORM = 0,
    PIPE_FORM = 1,
    COMPRESSED = 2,
};

/* Through the writer. `form` is a set of enum form. */
void write_recording(const char *path, const struct rs_header *header, const struct rs_buffer *records, int form);
/* A file form that holds these bytes as its records, whatever they are, and at most one feature. */
void forge_recording(const char *path, const struct rs_header *header, const struct rs_buffer *records,
                     unsigned feature, const struct rs_buffer *section);

struct rs_buffer load_file(const char *path);
void save_file(const char *path, const void *data, size_t size);

struct seen {
    uint32_t type, event;
    uint64_t time, ip, period;
};

struct reading {
    struct rs_source *source; /* still open, for its header and tally */
    RS_VECTOR(struct seen) items;
    size_t samples;
    struct rs_buffer warnings;
    int feeder, fd; /* for a real pipe */
};

/* `piped` sends the file through a real pipe. False, with the error, if it does not open. */
bool start_reading(struct reading *reading, const char *path, bool piped, size_t memory, struct rs_error *error);
/* Holds several batches at once, as the workers of an analysis do. The last result of rs_source_next. */
int read_rest(struct reading *reading, struct rs_error *error);
/* Both of those, which must succeed. */
void read_recording(struct reading *reading, const char *path, bool piped, size_t memory);
const char *warnings_of(struct reading *reading);
void end_reading(struct reading *reading);

#endif
