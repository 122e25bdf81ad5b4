/* SPDX-License-Identifier: MIT */
/* What `list` shows: the parser's names, narrowed by the user's words and checked against the kernel. Any thread. */
#ifndef RS_COUNT_CATALOG_H
#define RS_COUNT_CATALOG_H

#include <sys/types.h>

#include <ringside/event_name.h>

struct rs_catalog_query {
    /* Kinds such as "hw" and "tracepoint", globs, or parts of names; ends with NULL. With none, everything. */
    char *const *words;
    const char *pmu; /* only this PMU's events; or NULL */
    /* With one of these, only the markers of that file, or of all that the process has loaded. */
    const char *file;
    pid_t pid;
    bool with_unsupported; /* also the generic events that this machine lacks */
    /* Says why a kind is missing or short. */
    void (*warn)(void *context, const char *message);
    /* Returns 0 to go on, or a negative errno. */
    int (*visit)(void *context, const struct rs_event_entry *entry, bool supported);
    void *context;
};

/* The number of events visited, or a negative errno. */
int rs_catalog_list(const struct rs_catalog_query *query, struct rs_error *error);

/* "hardware", "tracepoint", ... */
const char *rs_catalog_kind_name(enum rs_event_kind kind);

#endif
