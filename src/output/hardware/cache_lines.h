/* SPDX-License-Identifier: MIT */
/* `ringside c2c`. The profile needs rs_cache_line_analyser and lines. Any thread, each with its own sink. */
#ifndef RS_OUTPUT_HARDWARE_CACHE_LINES_H
#define RS_OUTPUT_HARDWARE_CACHE_LINES_H

#include "output/text/report.h"
#include "profile/hardware/cache_lines.h"

/* `max_rows` is the number of lines. With 0 all are shown, and all of each one's accesses. */
rs_report_fn rs_cache_lines_text, rs_cache_lines_json;

/* The rest is for those two. These are the accesses of all threads to one offset from one instruction. */
struct rs_line_site {
    const struct rs_line_access *accesses; /* one for each thread */
    size_t count;
    struct rs_access_counts counts;
    const struct rs_profile_function *function; /* the machine function */
    const struct rs_profile_frame *source;      /* the innermost that is not in a system's or a compiler's header */
};

/* Start with a zeroed site. False after the last. */
bool rs_next_line_site(const struct rs_profile *profile, const struct rs_cache_line *line, struct rs_line_site *site);

/* How many lines the options ask for. */
size_t rs_cache_lines_shown(const struct rs_report *report, const struct rs_cache_lines *lines);

#endif
