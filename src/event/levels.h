/* SPDX-License-Identifier: MIT */
/* Where an event fires: in user code or in the kernel. Any thread. */
#ifndef RS_EVENT_LEVELS_H
#define RS_EVENT_LEVELS_H

#include <linux/perf_event.h>
#include <stdbool.h>

/* Such an event opens for user code, and then never fires. */
static inline bool rs_fires_only_in_kernel(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_TRACEPOINT ||
           (attr->type == PERF_TYPE_SOFTWARE &&
            (attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES || attr->config == PERF_COUNT_SW_CPU_MIGRATIONS ||
             attr->config == PERF_COUNT_SW_CGROUP_SWITCHES));
}

#endif
