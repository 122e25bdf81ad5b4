/* SPDX-License-Identifier: MIT */
/* The facts that `report` and `info` both tell. Any thread, each with its own buffer. */
#ifndef RS_OUTPUT_TEXT_SUMMARY_H
#define RS_OUTPUT_TEXT_SUMMARY_H

#include "output/text/report.h"

/* Not escaped. What was profiled: the command if the recording tells, else the recorder's own command line. */
void rs_put_subject(struct rs_buffer *out, const struct rs_header *header);
/* "at 999 Hz", "every 10,000", or nothing. */
void rs_put_rate(struct rs_buffer *out, const struct rs_profile *profile, uint32_t event);
uint64_t rs_recorded_duration(const struct rs_profile *profile);
/* Without those that only serve wall time. */
uint64_t rs_count_samples(const struct rs_profile *profile);
/* Those that have samples. False when out of memory. */
bool rs_count_tasks(const struct rs_profile *profile, size_t *processes, size_t *threads);

void rs_put_finding(struct rs_buffer *out, const struct rs_text_style *style, const struct rs_finding *finding);

/* The members "samples", "lost", "duration", "events" and "findings". */
void rs_summary_json(const struct rs_report *report, struct rs_json *json);

#endif
