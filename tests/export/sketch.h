/* SPDX-License-Identifier: MIT */
/* Profiles drawn by hand, for the cases that no short recording reaches. */
#ifndef RS_TESTS_EXPORT_SKETCH_H
#define RS_TESTS_EXPORT_SKETCH_H

#include "output/export/export.h"
#include "perfdata/header.h"

enum {
    SKETCH_CLOCK,
    SKETCH_WALL
};

struct sketch {
    struct rs_header header;
    struct rs_profile *profile;
    char warning[512]; /* the last that an export gave */
};

/* One thread, "worker", with the events SKETCH_CLOCK and SKETCH_WALL. */
void sketch_begin(struct sketch *sketch);
void sketch_end(struct sketch *sketch);

/* A row whose stack is `path`, as "main;work". */
uint32_t sketch_row(struct sketch *sketch, uint32_t event, enum rs_thread_state state, const char *path);
void sketch_moment(struct sketch *sketch, uint32_t row, uint64_t time, uint64_t period);

/* The result stays in the sink, which the caller abandons. */
int sketch_export(struct sketch *sketch, const char *format, uint32_t event, struct rs_sink *sink,
                  struct rs_error *error);

#endif
