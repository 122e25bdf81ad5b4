/* SPDX-License-Identifier: MIT */
/* The heap's totals, and the stacks that keep growing. Both write nothing for a profile with no heap. Any thread. */
#ifndef RS_OUTPUT_TEXT_HEAP_SUMMARY_H
#define RS_OUTPUT_TEXT_HEAP_SUMMARY_H

#include "output/text/report.h"

void rs_put_heap_summary(const struct rs_report *report, struct rs_buffer *out);
/* The member "heap". */
void rs_heap_summary_json(const struct rs_profile *profile, struct rs_json *json);

#endif
