/* SPDX-License-Identifier: MIT */
#include "count/fallback.h"

#include <stdlib.h>
#include <string.h>

static enum rs_remedy leave_kernel_out(struct perf_event_attr *attr, uint32_t choices)
{
    /* A count of such an event can be shown as unknown; a recording of it would be empty. */
    if (attr->exclude_kernel || attr->exclude_user || choices & RS_CHOSE_LEVELS ||
        (attr->sample_period && rs_fires_only_in_kernel(attr)))
        return RS_REMEDY_NONE;
    attr->exclude_kernel = attr->exclude_hv = 1;
    attr->exclude_callchain_kernel = (attr->sample_type & PERF_SAMPLE_CALLCHAIN) != 0;
    return RS_REMEDY_USER_ONLY;
}

enum rs_remedy rs_fall_back(struct perf_event_attr *attr, uint32_t choices, struct rs_refusal refusal)
{
    if (rs_code_is_denial(refusal.code))
        return leave_kernel_out(attr, choices);
    switch (refusal.obstacle) {
    case RS_OBSTACLE_GROUP:
        return choices & RS_CHOSE_WEAK_GROUP ? RS_REMEDY_SPLIT_GROUP : RS_REMEDY_NONE;
    case RS_OBSTACLE_INHERITED_READ: /* before Linux 6.12 */
        return RS_REMEDY_NO_INHERIT;
    case RS_OBSTACLE_PRECISION:
        if (!(choices & RS_CHOSE_MOST_PRECISE))
            return RS_REMEDY_NONE;
        attr->precise_ip = refusal.precision & 3;
        return RS_REMEDY_ADJUSTED;
    case RS_OBSTACLE_PMU_TYPE: /* Arm before Linux 6.6 */
        attr->config = (uint32_t)attr->config;
        return RS_REMEDY_BY_CPU;
    case RS_OBSTACLE_GUESTS: /* Apple's cores cannot count in guests, and want to be told not to. */
        attr->exclude_guest = 1;
        return RS_REMEDY_ADJUSTED;
    case RS_OBSTACLE_BRANCHES:
    case RS_OBSTACLE_CLOCK:
    case RS_OBSTACLE_FIELDS:
        return RS_REMEDY_NONE;
    case RS_OBSTACLE_LEVELS:
    case RS_OBSTACLE_SAMPLING:
    case RS_OBSTACLE_NONE:
        break;
    }
    return rs_code_is_unsupported(refusal.code) ? RS_REMEDY_DO_WITHOUT : RS_REMEDY_NONE;
}

struct rs_refusal rs_try_with_fallbacks(const struct rs_event_spec *spec, uint64_t period)
{
    union rs_attr attr = {0};
    memcpy(&attr, spec->attr, spec->attr->size);
    attr.attr.sample_period = period;
    int cpu = spec->cpus ? (int)strtol(spec->cpus, NULL, 10) : -1;
    for (;;) {
        struct rs_refusal refusal = rs_refusal_find(&attr, 0, cpu, false, rs_event_try(&attr, 0, cpu));
        enum rs_remedy remedy = rs_fall_back(&attr.attr, spec->choices, refusal);
        if (remedy != RS_REMEDY_ADJUSTED && remedy != RS_REMEDY_BY_CPU && remedy != RS_REMEDY_USER_ONLY)
            return refusal;
    }
}

const char *rs_user_suffix(const struct rs_event_spec *spec)
{
    const char *last_slash = strrchr(spec->name, '/'), *colon = strrchr(spec->name, ':');
    const char *modifiers = last_slash && (!colon || colon < last_slash) ? last_slash + 1 : colon ? colon + 1 : NULL;
    return modifiers && !modifiers[strspn(modifiers, "GHIpPSDWe")] && !(spec->choices & RS_CHOSE_NAME) ? "u" : ":u";
}

const char *rs_why_no_cycles(struct rs_refusal refusal)
{
    if (refusal.obstacle == RS_OBSTACLE_CLOCK)
        return "hardware counters cannot use the chosen clock";
    if (refusal.obstacle == RS_OBSTACLE_SAMPLING)
        return "the PMU counts but has no interrupt";
    if (refusal.obstacle == RS_OBSTACLE_LEVELS)
        return "the PMU cannot tell user code from the kernel";
    if (refusal.code == EBUSY)
        return "another program has the PMU to itself";
    return refusal.code == EINVAL ? "the kernel rejects cycles as invalid" : "no hardware counters";
}
