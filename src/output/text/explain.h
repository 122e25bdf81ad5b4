/* SPDX-License-Identifier: MIT */
/* `ringside explain`, as text and as JSON. The profile has a path. Any thread, each with its own buffer. */
#ifndef RS_OUTPUT_TEXT_EXPLAIN_H
#define RS_OUTPUT_TEXT_EXPLAIN_H

#include "output/common/findings.h"
#include "output/text/style.h"

/* All borrowed. */
struct rs_explain_report {
    const struct rs_profile *profile;
    const struct rs_findings *findings;
    struct rs_text_style style;
    unsigned most_lines;
};

void rs_explain_text(const struct rs_explain_report *report, struct rs_buffer *out);
void rs_explain_json(const struct rs_explain_report *report, struct rs_buffer *out);
/* The first lines alone, for the head of a report. */
void rs_explain_briefly(const struct rs_profile *profile, const struct rs_text_style *style, struct rs_buffer *out);

#endif
