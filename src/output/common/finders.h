/* SPDX-License-Identifier: MIT */
/* What the files that look for findings share. */
#ifndef RS_OUTPUT_COMMON_FINDERS_H
#define RS_OUTPUT_COMMON_FINDERS_H

#include "output/common/advice.h"
#include "output/common/findings.h"
#include "output/common/number.h"
#include "perfdata/header.h"

#define COUNT(number) rs_count_text(number).text
#define SHARE(part, whole) rs_share_text(part, whole).text
#define DURATION(nanoseconds) rs_duration_text(nanoseconds).text
#define PLURAL(number) ((number) == 1 ? "" : "s")

static inline bool rs_is_serious(uint64_t part, uint64_t whole)
{
    return whole && (double)part >= 0.01 * (double)whole;
}

/* Copies the fix, unless it is empty, and gives the finding its text. */
RS_PRINTF(3, 4) void rs_findings_add(struct rs_findings *findings, struct rs_finding finding, const char *format, ...);

void rs_find_stack_gaps(struct rs_findings *findings, const struct rs_profile *profile);
void rs_find_heap_gaps(struct rs_findings *findings, const struct rs_profile *profile);

#endif
