/* SPDX-License-Identifier: MIT */
/* `ringside report` and `ringside info`, as text and as JSON. Any thread, each with its own sink. */
#ifndef RS_OUTPUT_TEXT_REPORT_H
#define RS_OUTPUT_TEXT_REPORT_H

#include "output/common/findings.h"
#include "output/common/sink.h"
#include "output/text/table.h"
#include "output/text/tree_text.h"

struct rs_report_options {
    struct rs_sort_keys keys;
    struct rs_columns fields; /* none: the layout's own */
    bool children;
    bool order_by_total;   /* in the overview, which otherwise puts the hottest code first */
    bool has_default_keys; /* the overview may then add tables, and leave out a column */
    bool folds_idle;       /* the overview leaves idle threads out of wall time */
    bool shows_all;        /* the overview has every row and frame */
    bool show_samples, show_period;
    bool relative;        /* shares are of what passed the filter */
    double percent_limit; /* rows below it are left out */
    unsigned max_rows;    /* of each table; 0 for all, or in the overview for what fits */
    const char *event;    /* show only the event of this name */
    const char *separator;
    bool quiet; /* no warnings, and perf's layout without its comments */
    unsigned label_flags;
    struct rs_graph_options graph;
    struct rs_text_style style;
};

/* All borrowed. */
struct rs_report {
    const char *path;
    const struct rs_profile *profile;
    const struct rs_tally *tally;
    const struct rs_findings *findings;
    const struct rs_report_options *options;
};

/* A write that fails ends these early with 0: the sink has the error. */
typedef int rs_report_fn(const struct rs_report *report, struct rs_sink *sink, struct rs_error *error);

/* What was recorded and lost, the hottest rows and a call tree, made to fit a terminal or a ticket. */
rs_report_fn rs_report_overview;
/* The layout of perf report --stdio. */
rs_report_fn rs_report_classic;
rs_report_fn rs_report_json;
/* Counts of records, as perf report --stats. */
rs_report_fn rs_report_stats;
rs_report_fn rs_info_text, rs_info_json;

/* The header as comment lines; `extended` adds topology and the like. */
void rs_put_header(struct rs_buffer *out, const struct rs_header *header, bool extended);

/* Fails, naming the events that there are, when options->event matches none. */
int rs_report_check_event(const struct rs_report *report, struct rs_error *error);
/* Fails when it would show too many events. */
int rs_report_check_breadth(const struct rs_report *report, struct rs_error *error);
bool rs_report_shows_event(const struct rs_report *report, uint32_t index);
/* One that our recorder added for --off-cpu. In anyone else's file the same events were asked for by name. */
bool rs_event_serves_wall_time(const struct rs_profile *profile, uint32_t event);

/* The entries of an event, in order, that reach the percent limit. The caller frees them. */
struct rs_breakdown *rs_report_breakdown(const struct rs_report *report, uint32_t event, enum rs_order order,
                                         struct rs_error *error);
/* The period that is 100%. */
uint64_t rs_report_whole(const struct rs_report *report, uint32_t event);

#endif
