/* SPDX-License-Identifier: MIT */
/*
 * The processor vendors' event names, from libpfm4, as hooks for the event parser. The library is loaded on first use,
 * because relocating its tables would slow the start of every command. Without it there are no such names. Any thread.
 */
#ifndef RS_COUNT_VENDOR_H
#define RS_COUNT_VENDOR_H

#include <ringside/event_name.h>

int rs_vendor_find(void *context, const char *pmu, const char *name, struct perf_event_attr *attr);
int rs_vendor_list(void *context, rs_event_visit_fn *visit, void *visit_context);

bool rs_vendor_available(void);

#endif
