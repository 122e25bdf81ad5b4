/* SPDX-License-Identifier: MIT */
/* From an attribute back to a name, for recordings that store none. */
#include <inttypes.h>
#include <linux/hw_breakpoint.h>
#include <stdio.h>

#include "eventname/generic.h"

static void name_event(const struct perf_event_attr *attr, char *name, size_t size)
{
    uint64_t config = attr->config;
    /* On a hybrid CPU, the upper half says which kind of core. */
    bool may_name_pmu = attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
    if (rs_generic_name((struct rs_generic_event){attr->type, may_name_pmu ? (uint32_t)config : config}, name))
        return;
    if (attr->type == PERF_TYPE_RAW)
        snprintf(name, size, "raw 0x%" PRIx64, config);
    else if (attr->type == PERF_TYPE_TRACEPOINT)
        snprintf(name, size, "tracepoint %" PRIu64, config);
    else if (attr->type == PERF_TYPE_BREAKPOINT)
        snprintf(name, size, "mem:0x%" PRIx64 ":%s%s%s", (uint64_t)attr->bp_addr,
                 attr->bp_type & HW_BREAKPOINT_R ? "r" : "", attr->bp_type & HW_BREAKPOINT_W ? "w" : "",
                 attr->bp_type & HW_BREAKPOINT_X ? "x" : "");
    else
        snprintf(name, size, "type %" PRIu32 " config 0x%" PRIx64, attr->type, config);
}

static void name_modifiers(const struct perf_event_attr *attr, char *letters)
{
    bool some_levels = attr->exclude_kernel || attr->exclude_user || attr->exclude_hv;
    if (some_levels && !attr->exclude_kernel)
        *letters++ = 'k';
    if (some_levels && !attr->exclude_user)
        *letters++ = 'u';
    if (some_levels && !attr->exclude_hv)
        *letters++ = 'h';
    for (unsigned i = 0; i < attr->precise_ip; i++)
        *letters++ = 'p';
    /* perf excludes guests unasked, so only the opposite tells what was typed. */
    if (attr->exclude_host && !attr->exclude_guest)
        *letters++ = 'G';
    *letters = '\0';
}

int rs_event_attr_name(const struct perf_event_attr *attr, char *name, size_t size)
{
    char event[RS_GENERIC_NAME_SIZE + 16], modifiers[8];
    name_event(attr, event, sizeof event);
    name_modifiers(attr, modifiers);
    return snprintf(name, size, "%s%s%s", event, *modifiers ? ":" : "", modifiers);
}
