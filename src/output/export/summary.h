/* SPDX-License-Identifier: MIT */
/* What an export says about a recording besides its stacks. All zeroes is empty. One thread at a time. */
#ifndef RS_OUTPUT_EXPORT_SUMMARY_H
#define RS_OUTPUT_EXPORT_SUMMARY_H

#include "output/common/findings.h"
#include "output/export/export.h"

struct rs_fact {
    const char *key, *value;
};

/* Its strings live as long as it, the profile and the options all do. */
struct rs_summary {
    const char *title;   /* it ends with the filter's flags, if there was one */
    const char *filter;  /* those flags and what they kept; NULL for a whole recording */
    uint64_t start, end; /* on the recording's clock, around every sample, wait and trigger */
    uint64_t date;       /* of `start`, in nanoseconds since 1970; 0 when unknown */
    struct {
        const char *text;     /* NULL unless the recording is a snapshot */
        uint64_t start, time; /* equal, unless the trigger measured something that lasted */
        int64_t tid;          /* -1 when no one thread fired it */
        const char *signal;   /* what killed the program; NULL unless it crashed */
    } trigger;
    RS_VECTOR(struct rs_fact) labels; /* each key once; "host" is among them when known */
    RS_VECTOR(struct rs_fact) facts;  /* for people to read: "Command", "Kernel"... */
    struct rs_findings findings;
    struct rs_arena arena;
};

/* Free it whatever the result. */
int rs_summary_make(struct rs_summary *summary, const struct rs_profile *profile,
                    const struct rs_export_options *options, struct rs_error *error);
void rs_summary_free(struct rs_summary *summary);

/* Labels or facts, as an object. */
void rs_summary_facts_json(struct rs_json *json, const char *key, const struct rs_fact *facts, size_t count);

/* Nanoseconds from the start, which a damaged time cannot make negative. */
static inline uint64_t rs_summary_elapsed(const struct rs_summary *summary, uint64_t time)
{
    return RS_MIN(RS_MAX(time, summary->start), summary->end) - summary->start;
}

#endif
