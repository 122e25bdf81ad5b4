/* SPDX-License-Identifier: MIT */
/* A recording made up record by record, and its analysis. Each record comes at `now`, which then moves on by 1 ns. */
#ifndef RS_TESTS_STORY_H
#define RS_TESTS_STORY_H

#include "base/buffer.h"
#include "profile/analysis.h"
#include "stream/queue.h"
#include "support/unit.h"

enum {
    CLOCK_EVENT,
    WAIT_EVENT,
    CLOCK_PERIOD = 1000
};

struct story {
    struct rs_header header;
    struct rs_buffer records;
    uint64_t now;
    struct rs_queue *queue;
    struct rs_objects *objects;
    struct rs_symbolizer *symbolizer;
    struct rs_analysis *analysis;
    struct rs_profile *profile;
    struct rs_buffer text;
};

/* `flags` gives the clock event's flags and read format. */
void story_begin(struct story *story, struct perf_event_attr flags);
void story_end(struct story *story);

void story_record(struct story *story, uint32_t pid, uint32_t tid, struct rs_record record);
void story_comm(struct story *story, uint32_t pid, uint32_t tid, const char *name, uint16_t misc);
void story_map(struct story *story, uint32_t pid, uint64_t start, uint64_t length, const char *path);
void story_fork(struct story *story, uint32_t pid, uint32_t tid, uint32_t parent);
void story_exit(struct story *story, uint32_t pid, uint32_t tid);
/* `chain` has no leading marker. */
void story_chain(struct story *story, unsigned event, uint32_t pid, uint32_t tid, const uint64_t *chain, size_t length);

#define story_sample(story, event, pid, tid, ...)                                                                      \
    story_chain(story, event, pid, tid, (const uint64_t[]){__VA_ARGS__}, RS_COUNT_OF(((const uint64_t[]){__VA_ARGS__})))

/* The profile of all records so far, until the next call. Unnamed code is grouped by file. */
const struct rs_profile *story_analyze(struct story *story, struct rs_analysis_options options);
int story_try_analyze(struct story *story, struct rs_analysis_options options, struct rs_error *error);
void story_end_analysis(struct story *story);
/* A line "comm;[outermost];...;[leaf] N" for each row: samples of the clock, or else nanoseconds of wall time. */
const char *story_rows(struct story *story, struct rs_analysis_options options);

#endif
