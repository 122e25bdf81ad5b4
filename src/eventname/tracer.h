/* SPDX-License-Identifier: MIT */
/* The PMUs that write a trace into an AUX area. Any thread. */
#ifndef RS_EVENTNAME_TRACER_H
#define RS_EVENTNAME_TRACER_H

struct rs_event_parser;
struct rs_parsed_event;

enum rs_tracer_kind {
    RS_TRACER_NONE,
    RS_TRACER_INTEL_PT,
    RS_TRACER_ARM_SPE,
    RS_TRACER_OTHER,
};

/* By the PMU's name, which may be NULL. */
enum rs_tracer_kind rs_tracer_of(const char *pmu);

/* Sets the terms that perf implies for a tracer, which those in the text then override. */
int rs_tracer_apply_defaults(struct rs_event_parser *parser, struct rs_parsed_event *event);

#endif
