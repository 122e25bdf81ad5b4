/* SPDX-License-Identifier: MIT */
/* The event parser as the tool uses it: uprobe symbols come from ELF files, and vendor names from libpfm4. */
#ifndef RS_COUNT_RESOLVER_H
#define RS_COUNT_RESOLVER_H

#include <ringside/event_name.h>

/* The caller frees either with rs_event_parser_free. Any thread. */
struct rs_event_parser *rs_resolver_parser_new(struct rs_error *error);
/* Also knows the times that `stat` takes without the kernel: their attr has this type, and a config from below. */
struct rs_event_parser *rs_resolver_stat_parser_new(struct rs_error *error);

#define RS_TYPE_STOPWATCH UINT32_MAX

enum rs_stopwatch {
    RS_STOPWATCH_DURATION,
    RS_STOPWATCH_USER,
    RS_STOPWATCH_SYSTEM
};

#endif
