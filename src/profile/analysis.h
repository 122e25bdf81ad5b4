/* SPDX-License-Identifier: MIT */
/* Turns a source into a profile: stacks are interned as they arrive and named at the end. One thread at a time. */
#ifndef RS_PROFILE_ANALYSIS_H
#define RS_PROFILE_ANALYSIS_H

#include "pipeline/filter.h"
#include "profile/profile.h"

struct rs_analyser;
struct rs_objects;
struct rs_source;

enum rs_detail {
    RS_DETAIL_FUNCTIONS, /* a frame for each function, so the stacks are a ready flame graph */
    RS_DETAIL_ADDRESSES, /* a frame for each address */
    RS_DETAIL_LINES,     /* the same, with files and lines */
    RS_DETAIL_SOURCE,    /* files and lines but no offsets, so the addresses of one line may share a frame */
};

enum {
    RS_MOST_ANALYSERS = 8,
    RS_MOST_LABELS = 24,
    RS_LABEL_NAME_SIZE = 64,
};

struct rs_analyser_use {
    const struct rs_analyser *analyser; /* see profile/analyser.h */
    const void *settings;               /* its own; they outlive the analysis */
};

struct rs_analysis_options {
    unsigned threads; /* 0 for every usable CPU */
    enum rs_detail detail;
    bool stacks; /* without it each stack is just where the sample fell, and nothing is unwound */
    bool inline_frames;
    bool interpreter_frames; /* keeps the native frames that a program's own stand for */
    /* Code with no symbol is one function for each module, "[libfoo.so]", not one for each address, as perf has it. */
    bool group_unnamed;
    unsigned max_stack; /* keeps this many innermost addresses; 0 for all */
    bool wall;          /* adds the wall-time event */
    bool timeline;      /* keeps each sample's time, at 24 bytes a sample */
    bool by_cpu, by_cgroup;
    /* The rows of threads that share a name may all go to the first of them. Each still has a context. */
    bool threads_by_name;
    bool cores_apart;      /* keeps an event for each kind of core, as recorded */
    uint64_t time_quantum; /* splits rows by time; 0 for no split */
    struct rs_filter_options filter;
    /* These see each sample before the standard ones do. Both lists end at the first empty entry. */
    struct rs_analyser_use analysers[RS_MOST_ANALYSERS + 1];
    char labels[RS_MOST_LABELS + 1][RS_LABEL_NAME_SIZE]; /* the names of the labels that split rows */
};

/* These add to the lists above, once only. False when one is full. */
bool rs_analysis_use(struct rs_analysis_options *options, const struct rs_analyser *analyser, const void *settings);
bool rs_analysis_keep_label(struct rs_analysis_options *options, const char *name);

struct rs_analysis;

/* The source, the objects and the symbolizer must outlive the analysis, and the analysis its profiles. */
struct rs_analysis *rs_analysis_new(struct rs_source *source, struct rs_objects *objects,
                                    struct rs_symbolizer *symbolizer, const struct rs_analysis_options *options,
                                    struct rs_error *error);
void rs_analysis_free(struct rs_analysis *analysis);

/*
 * Reads one more batch, so that the caller can show progress between calls. 1 while there is more, 0 at the end, and
 * -EAGAIN when a live source has nothing yet.
 */
int rs_analysis_step(struct rs_analysis *analysis, struct rs_error *error);

/*
 * Hands over all that was read since the last call, as a profile that the caller frees. Process state is kept, so a
 * live view takes one for each refresh. Waits that are still going are counted up to the last record.
 */
struct rs_profile *rs_analysis_take(struct rs_analysis *analysis, struct rs_error *error);

/*
 * For a live view, straight after a take: frees the objects that no process maps any more. First mark (rs_object_mark)
 * the modules of each profile that is still held. Waits that are under way go on without their stacks.
 */
int rs_analysis_sweep(struct rs_analysis *analysis, struct rs_error *error);

#endif
