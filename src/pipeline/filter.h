/* SPDX-License-Identifier: MIT */
/* Which samples an analysis keeps. Once made, a filter may be used from any thread. */
#ifndef RS_PIPELINE_FILTER_H
#define RS_PIPELINE_FILTER_H

#include "base/error.h"

/* Comma-separated lists as perf takes them; NULL keeps everything. A name list may hold file://PATH, a name a line. */
struct rs_filter_options {
    const char *comms, *dsos, *symbols;
    const char *pids, *tids;
    const char *cpus; /* "0,2-3" */
    /* "START,END" in seconds with either side optional, several separated by spaces; or "10%/2", "0%-10%,50%-60%". */
    const char *time;
    /* Regular expressions, one a line. A stack is kept if a frame matches `focus` and none matches `ignore`. */
    const char *focus, *ignore;
    const char *parent;  /* the functions that the sort key of that name shows */
    bool excludes_other; /* keeps only stacks that have one */
};

#define RS_DEFAULT_PARENT "^sys_|^do_page_fault" /* as in perf */

enum rs_frame_match {
    RS_MATCH_FOCUS = 1,
    RS_MATCH_IGNORE = 2,
    RS_MATCH_PARENT = 4,
};

static inline bool rs_filter_reads_stacks(const struct rs_filter_options *options)
{
    return options->focus || options->ignore || options->parent;
}

/* Whether any rule goes by names, which are known only after the samples have been added up. */
static inline bool rs_filter_picks_rows(const struct rs_filter_options *options)
{
    return options->dsos || options->symbols || options->focus || options->ignore || options->excludes_other;
}

/* Whether any rule goes by a sample's task or time, and not by where it fell. */
static inline bool rs_filter_picks_samples(const struct rs_filter_options *options)
{
    return options->comms || options->pids || options->tids || options->cpus || options->time;
}

struct rs_filter;

/* Percentages of time count from `first_time` to `last_time`, and are refused when those are equal (unknown). */
struct rs_filter *rs_filter_new(const struct rs_filter_options *options, uint64_t first_time, uint64_t last_time,
                                struct rs_error *error);
void rs_filter_free(struct rs_filter *filter);

bool rs_filter_keeps_task(const struct rs_filter *filter, const char *comm, int32_t pid, int32_t tid, uint32_t cpu);
bool rs_filter_keeps_time(const struct rs_filter *filter, uint64_t time);
/* Narrows [*start, *end) to its first part that the filter keeps. False when there is none. */
bool rs_filter_clip_time(const struct rs_filter *filter, uint64_t *start, uint64_t *end);

/* These concern where the sample itself fell, which is known only once it is named. `symbol` may be NULL. */
bool rs_filter_has_code_rule(const struct rs_filter *filter);
bool rs_filter_keeps_code(const struct rs_filter *filter, const char *dso, const char *symbol);

/* The enum rs_frame_match of one name; see frame_matcher.h. A stack has those of all its frames. */
unsigned rs_filter_match(const struct rs_filter *filter, const char *name);
bool rs_filter_keeps_stack(const struct rs_filter *filter, unsigned matches);

#endif
