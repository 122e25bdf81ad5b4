/* SPDX-License-Identifier: MIT */
/* Every sample of a recording, in perf script's layout or as JSON Lines. One thread at a time. */
#ifndef RS_OUTPUT_TEXT_SCRIPT_SCRIPT_H
#define RS_OUTPUT_TEXT_SCRIPT_SCRIPT_H

#include "output/common/sink.h"
#include "output/text/script/fields.h"
#include "pipeline/filter.h"

struct rs_objects;
struct rs_source;
struct rs_symbolizer;

enum rs_time_base {
    RS_TIME_ABSOLUTE,
    RS_TIME_FROM_FIRST,
    RS_TIME_FROM_PREVIOUS,
};

struct rs_script_options {
    struct rs_field_choice fields;
    struct rs_filter_options filter;
    unsigned threads;   /* 0 for every usable CPU */
    unsigned max_stack; /* 0 for all */
    uint32_t records;   /* a bit for each PERF_RECORD_* type to show between the samples */
    enum rs_time_base time_base;
    bool json;
    bool hide_stacks, inline_frames, interpreter_frames, nanoseconds, full_paths;
    bool old_layout;                                  /* perf 6.1's: narrower ids, and file offsets in call chains */
    void (*warn)(void *context, const char *message); /* may be NULL; called on the caller's thread */
    void *warn_context;
};

struct rs_script;

/* Borrows everything but the options until it is freed. */
struct rs_script *rs_script_new(struct rs_source *source, struct rs_objects *objects, struct rs_symbolizer *symbolizer,
                                const struct rs_script_options *options, struct rs_sink *sink, struct rs_error *error);
void rs_script_free(struct rs_script *script);

/* Reads one more batch. 1 while there is more; 0 at the end, with everything given to the sink. */
int rs_script_step(struct rs_script *script, struct rs_error *error);
/* At the end: whether the filter dropped every sample, or had frames to ignore and found none. */
bool rs_script_filter_missed(const struct rs_script *script);

#endif
