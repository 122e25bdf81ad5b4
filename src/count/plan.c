/* SPDX-License-Identifier: MIT */
#include "count/plan.h"

#include <string.h>

#include "count/resolver.h"

#define USUAL_EVENTS "context-switches,cpu-migrations,page-faults,cycles,instructions,branches,branch-misses"

static const char *const detailed_events[] = {
    "L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
    "L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,iTLB-loads,iTLB-load-misses",
    "L1-dcache-prefetches,L1-dcache-prefetch-misses",
};

void rs_stat_plan_free(struct rs_stat_plan *plan)
{
    rs_event_parser_free(plan->events);
    rs_vector_free(&plan->cgroups);
    rs_arena_free(&plan->arena);
}

static size_t event_count(const struct rs_stat_plan *plan)
{
    return plan->events ? rs_event_parser_count(plan->events) : 0;
}

int rs_stat_plan_add_events(struct rs_stat_plan *plan, const char *text, struct rs_error *error)
{
    if (!plan->events && (!(plan->events = rs_resolver_stat_parser_new(error)) ||
                          rs_markers_offer(plan->events, &plan->markers, error) < 0))
        return -ENOMEM;
    int result = rs_event_parser_parse(plan->events, text, error);
    return RS_MIN(result, 0);
}

int rs_stat_plan_add_filter(struct rs_stat_plan *plan, const char *filter, struct rs_error *error)
{
    if (!plan->events)
        return rs_fail(error, EINVAL, "--filter must follow the -e that it is for");
    return rs_event_parser_filter(plan->events, filter, error);
}

static int assign(struct rs_stat_plan *plan, const char *cgroup, size_t up_to, struct rs_error *error)
{
    while (plan->cgroups.count < up_to) {
        if (!rs_vector_push(&plan->cgroups, cgroup))
            return rs_fail_memory(error);
    }
    return 0;
}

int rs_stat_plan_add_cgroups(struct rs_stat_plan *plan, const char *names, struct rs_error *error)
{
    size_t count = event_count(plan);
    if (count == 0 && !plan->pending_cgroups) {
        plan->pending_cgroups = names;
        return 0;
    }
    char *rest = rs_arena_string(&plan->arena, names, strlen(names));
    if (!rest)
        return rs_fail_memory(error);
    bool is_list = strchr(rest, ',');
    int result = 0;
    for (const char *name; result == 0 && (name = strsep(&rest, ","));) {
        if (plan->cgroups.count == count)
            return rs_fail(error, EINVAL, "no event is left for the cgroup '%s'; repeat the event for each cgroup",
                           name);
        result = assign(plan, *name ? name : NULL, is_list ? plan->cgroups.count + 1 : count, error);
    }
    return result < 0 ? result : assign(plan, NULL, count, error);
}

int rs_stat_plan_finish(struct rs_stat_plan *plan, unsigned detail, bool whole_cpus, struct rs_error *error)
{
    int result = 0;
    if (event_count(plan) == 0)
        result =
            rs_stat_plan_add_events(plan, whole_cpus ? "cpu-clock," USUAL_EVENTS : "task-clock," USUAL_EVENTS, error);
    for (size_t i = 0; i < detail && i < RS_COUNT_OF(detailed_events) && result == 0; i++)
        result = rs_stat_plan_add_events(plan, detailed_events[i], error);
    if (result == 0 && plan->pending_cgroups)
        result = rs_stat_plan_add_cgroups(plan, plan->pending_cgroups, error);
    if (result < 0 || plan->cgroups.count == 0)
        return result;

    /* As in perf, a cgroup that is the only one named is for every event. */
    const char *only = plan->cgroups.items[0];
    return assign(plan, only == plan->cgroups.items[plan->cgroups.count - 1] ? only : NULL, event_count(plan), error);
}
