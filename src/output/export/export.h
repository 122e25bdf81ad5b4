/* SPDX-License-Identifier: MIT */
/* Writes a profile in the format of a viewer. Any thread, each with its own sink; the profile is only read. */
#ifndef RS_OUTPUT_EXPORT_EXPORT_H
#define RS_OUTPUT_EXPORT_EXPORT_H

#include "output/common/sink.h"
#include "profile/analysis.h"

struct rs_tally;

/* Where a format that is a directory adds its files. */
struct rs_export_directory {
    const char *path;
    void (*added)(void *context, const char *file); /* optional; told of each, in order, once all are in place */
    void *context;
};

/* Everything is borrowed for the call. */
struct rs_export_options {
    uint32_t event;            /* the one to write, or to open on where a format holds them all */
    bool by_period;            /* folded stacks count periods, not samples */
    bool with_source;          /* the page quotes the hottest lines from their source files */
    const char *title;         /* NULL to name it after the busiest process */
    const char *const *labels; /* each "KEY=VALUE"; they override the recording's own */
    size_t label_count;
    unsigned threads;             /* that may work on it; 0 for one */
    const struct rs_tally *tally; /* the source's, for the account of what is missing; may be NULL */
    /* Optional. Told of anything that the format made us leave out. */
    void (*warn)(void *context, const char *message);
    void *warn_context;
    const struct rs_export_directory *directory; /* in place of the sink, for such a format */
};

struct rs_export;

struct rs_format {
    const char *name;
    const char *extension; /* with its dot */
    bool is_binary, is_directory;
    bool holds_every_event;
    bool is_tidy;     /* see output/common/tidy.h */
    bool shows_waits; /* wants the wall-time event whenever the recording has switches */
    bool timeline, threads_by_name, by_cgroup;
    enum rs_detail detail;
    int (*write)(const struct rs_export *job, struct rs_sink *sink, struct rs_error *error);
};

/* NULL, with a message that lists the formats, when there is none of that name. */
const struct rs_format *rs_format_find(const char *name, struct rs_error *error);
/* The format whose extension ends `path`, or NULL. */
const struct rs_format *rs_format_of_path(const char *path);

/* Sets in `options` what the format needs of an analysis, all but `wall`. */
void rs_format_prepare(const struct rs_format *format, struct rs_analysis_options *options);

/* Whether a format that holds every event holds this one. */
bool rs_export_shows_event(const struct rs_profile *profile, uint32_t event);
/* The index of the event called `name`, with or without its modifiers; or a negative errno. */
int rs_export_find_event(const struct rs_profile *profile, const char *name, struct rs_error *error);

/* Leaves the sink open. */
int rs_export(const struct rs_format *format, const struct rs_profile *profile, const struct rs_export_options *options,
              struct rs_sink *sink, struct rs_error *error);

#endif
