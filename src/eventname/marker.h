/* SPDX-License-Identifier: MIT */
/* How a parser learns of USDT markers, which takes more than libc. See count/marker/source.h. */
#ifndef RS_EVENTNAME_MARKER_H
#define RS_EVENTNAME_MARKER_H

#include <string.h>

#include <ringside/event_name.h>

/* The kind of their entries in a listing. rs_event_parser_list has none. */
#define RS_EVENT_MARKER ((enum rs_event_kind)(RS_EVENT_ALL_KINDS + 1))

/* "sdt_PROVIDER:NAME", and not a C++ function in a namespace that begins alike. */
static inline bool rs_names_marker(const char *text)
{
    const char *colon = strchr(text, ':');
    return strncmp(text, "sdt_", strlen("sdt_")) == 0 && colon && colon[1] != ':';
}

/* A tracepoint for all of a marker's sites, or a breakpoint for one. */
struct rs_marker_event {
    const char *name;
    uint64_t tracepoint;
    uint64_t address; /* 0 for a tracepoint */
    size_t site;
};

struct rs_marker_request {
    const char *pattern;
    const char *file; /* or NULL */
    bool no_arguments, no_text;
    /* Gives 0, or a negative errno with the error filled. */
    int (*add)(void *context, const struct rs_marker_event *event);
    void *context;
};

struct rs_marker_source {
    /* Adds at least one event, or fails. */
    int (*find)(struct rs_marker_source *source, const struct rs_marker_request *request, struct rs_error *error);
    void (*free)(struct rs_marker_source *source);
};

#endif
