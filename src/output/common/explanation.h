/* SPDX-License-Identifier: MIT */
/* A critical path in a few plain sentences, for the terminal and the page. One thread at a time. */
#ifndef RS_OUTPUT_COMMON_EXPLANATION_H
#define RS_OUTPUT_COMMON_EXPLANATION_H

#include "latency/path.h"

/* The parts that read the same. */
struct rs_explanation_line {
    uint64_t duration;
    const struct rs_path_part *largest;
    uint32_t stack;   /* the one to show with it; or RS_NONE */
    bool is_mixed;    /* running time in many functions, most of it below `stack` */
    const char *text; /* not escaped: "backend (7) ran root_cause, while ..." */
};

/* All zeroes is empty. */
struct rs_explanation {
    RS_VECTOR(struct rs_explanation_line) lines; /* largest first */
    uint64_t rest;                               /* of the parts that are too small for a line */
    struct rs_string_table strings;
};

/* Of the path's parts, or of those of its `meanwhile`. False when out of memory. Free it whatever the result. */
bool rs_explanation_make(struct rs_explanation *explanation, const struct rs_profile *profile,
                         const struct rs_path *path, bool of_meanwhile, size_t most_lines);
void rs_explanation_free(struct rs_explanation *explanation);

/* Appends "NAME (TID)", not escaped. */
void rs_explain_thread(struct rs_buffer *out, const struct rs_profile *profile, uint32_t thread);
/* Constant text, such as "waited on a pipe". */
const char *rs_explain_wait(const struct rs_profile *profile, uint32_t stack, enum rs_wait_reason reason,
                            enum rs_futex_use use);

#endif
