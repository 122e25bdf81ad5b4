/* SPDX-License-Identifier: MIT */
/* `ringside latency`, as text and as JSON. Any thread, each with its own sink. */
#ifndef RS_OUTPUT_TEXT_LATENCY_H
#define RS_OUTPUT_TEXT_LATENCY_H

#include "latency/kinds.h"
#include "output/common/findings.h"
#include "output/common/sink.h"
#include "output/text/style.h"

/* All borrowed. The profile has the kind's table. */
struct rs_latency_report {
    const struct rs_profile *profile;
    const struct rs_latency_kind *kind;
    const struct rs_findings *findings;
    unsigned max_rows; /* 0 for all, or for what fits a terminal */
    unsigned details;  /* how many rows the text gives with their histogram, worst case and causes */
    struct rs_text_style style;
};

void rs_latency_text(const struct rs_latency_report *report, struct rs_sink *sink);
void rs_latency_json(const struct rs_latency_report *report, struct rs_sink *sink);

#endif
