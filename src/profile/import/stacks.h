/* SPDX-License-Identifier: MIT */
/* All that an imported file holds, as its parser leaves it. A call that gives an index gives RS_NONE on failure. */
#ifndef RS_PROFILE_IMPORT_STACKS_H
#define RS_PROFILE_IMPORT_STACKS_H

#include "profile/import/import.h"
#include "profile/import/origin.h"
#include "profile/label_sets.h"
#include "profile/tables.h"

/* What the names of a file's labels begin with, as their sort keys do. */
#define RS_IMPORTED_LABEL "label:"

/* Totals stay below this, so that any two can be added. */
#define RS_LARGEST_IMPORTED_TOTAL ((uint64_t)INT64_MAX)

enum {
    RS_DEEPEST_IMPORTED_STACK = 1 << 16,
    /* A few bytes can name many frames, so size alone does not bound these. */
    RS_MOST_IMPORTED_NODES = 1 << 26,
    RS_MOST_IMPORTED_ROWS = 1 << 25,
};

/* One address: a run of `frames`, from the function that holds it inwards. */
struct rs_imported_location {
    uint32_t first, count;
};

struct rs_import {
    struct rs_source source;
    struct rs_header header;
    struct rs_tally tally;
    const char *name; /* for messages */
    void (*warn)(void *context, const char *message);
    void *context;

    struct rs_origin origin;
    bool skips_roots; /* they name threads, and are no functions */
    uint32_t main_event;
    struct rs_string_table strings;
    RS_VECTOR(struct rs_profile_event) events;
    RS_VECTOR(struct rs_profile_thread) threads;
    struct rs_index thread_index;
    RS_VECTOR(struct rs_profile_module) modules;
    RS_VECTOR(struct rs_profile_function) functions;
    RS_VECTOR(struct rs_profile_frame) frames;
    RS_VECTOR(struct rs_imported_location) locations;
    struct rs_stack_tree tree; /* of locations */
    struct rs_row_table table;
    struct rs_label_sets labels;

    struct rs_filter_options filter; /* of the last selection */
};

/* The import's copy of some bytes, up to any NUL. NULL when out of memory. */
const char *rs_import_text(struct rs_import *import, const char *text, size_t length);
/* Its names are the import's own. */
uint32_t rs_import_thread(struct rs_import *import, struct rs_profile_thread thread);
/* Adds to a row and to its event's totals, which the caller keeps within bounds. */
uint32_t rs_import_add(struct rs_import *import, struct rs_profile_context context, uint32_t stack, uint64_t samples,
                       uint64_t period);
/* A marker for "[truncated]" and its like, and otherwise `usual`. */
enum rs_code_kind rs_import_kind(const char *name, enum rs_code_kind usual);
/* 0, or -E2BIG when the file has given too many stacks. */
int rs_import_check_size(const struct rs_import *import, struct rs_error *error);

#endif
