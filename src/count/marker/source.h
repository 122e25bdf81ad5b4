/* SPDX-License-Identifier: MIT */
/* Makes USDT markers events of a parser: sdt_PROVIDER:NAME. The parser's thread rules hold. */
#ifndef RS_COUNT_MARKER_SOURCE_H
#define RS_COUNT_MARKER_SOURCE_H

#include <sys/types.h>

#include <ringside/event_name.h>

/* Where a marker that names no file is looked for. Nothing is read until one is asked for. */
struct rs_marker_scope {
    char *const *command; /* that is about to be run, or NULL; it must outlive the parser */
    const pid_t *tasks;   /* copied */
    size_t task_count;
    bool every_process;
    bool only_counts; /* so strings are not fetched, and no missing argument is worth a warning */
    bool has_others;  /* other processes are watched with the tasks, so an address may mean something else */
    void (*warn)(void *context, const char *message); /* may be NULL */
    void *context;
};

/* Once for a parser, which must then outlive the events that are opened from it. */
int rs_markers_offer(struct rs_event_parser *parser, const struct rs_marker_scope *scope, struct rs_error *error);

/* Whether the parser's markers are probes. Otherwise they are breakpoints at best. */
bool rs_markers_are_probes(struct rs_event_parser *parser);

/* Visits each marker of the scope once, or with a `file` each of that file's. Returns as rs_event_parser_list does. */
int rs_markers_list(const struct rs_marker_scope *scope, const char *file, rs_event_visit_fn *visit, void *context,
                    struct rs_error *error);

#endif
