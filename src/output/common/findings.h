/* SPDX-License-Identifier: MIT */
/* The account of what a profile is missing, in words, with the fix: the same list for every output. Any thread. */
#ifndef RS_OUTPUT_COMMON_FINDINGS_H
#define RS_OUTPUT_COMMON_FINDINGS_H

#include "base/error.h"
#include "output/common/json.h"
#include "profile/profile.h"

struct rs_tally;

/* The strings live as long as the list and the profile, and quote names, so they need escaping. */
struct rs_finding {
    const char *kind;     /* for programs: "lost_samples", "truncated_stacks", "missing_symbols"... */
    const char *subject;  /* a file's name or the reason that stacks stop; may be NULL */
    const char *text;     /* one sentence with no full stop */
    const char *fix;      /* starts with a verb, in lower case; may be NULL */
    uint64_t part, whole; /* samples or nanoseconds; `whole` is 0 when it is no share of anything */
    bool serious;         /* it may change what a reader concludes: 1% or more, or of unknown size */
};

/* All zeroes is empty. */
struct rs_findings {
    RS_VECTOR(struct rs_finding) list; /* the serious ones first, and of those the largest */
    struct rs_arena arena;
    bool failed;
};

/* `tally` is the source's, and may be NULL. Free the findings after a failure too. */
int rs_findings_gather(struct rs_findings *findings, const struct rs_profile *profile, const struct rs_tally *tally,
                       struct rs_error *error);
void rs_findings_free(struct rs_findings *findings);

/* Such a finding says nothing of waits or of the heap. */
bool rs_is_about_cpu_time(const struct rs_finding *finding);

/* An array of {"kind", "subject", "text", "fix", "count", "share", "serious"}. */
void rs_findings_json(const struct rs_findings *findings, struct rs_json *json, const char *key);

#endif
