/* SPDX-License-Identifier: MIT */
/* What the layouts of a report share: which events and rows they show. */
#include "output/text/report.h"

#include "output/common/advice.h"
#include "perfdata/header.h"
#include "profile/heap/heap.h"
#include "profile/import/origin.h"

int rs_report_check_event(const struct rs_report *report, struct rs_error *error)
{
    const struct rs_profile *profile = report->profile;
    if (!report->options->event)
        return 0;
    for (size_t i = 0; i < profile->events.count; i++)
        if (rs_event_is_named(&profile->events.items[i], report->options->event))
            return 0;
    struct rs_buffer names = {0};
    for (size_t i = 0; i < profile->events.count; i++)
        if (profile->events.items[i].role != RS_ROLE_PART)
            rs_buffer_printf(&names, "%s%s", i ? ", " : "", profile->events.items[i].name);
    int result = rs_fail_for_event(error, report->options->event, rs_buffer_string(&names));
    rs_buffer_free(&names);
    return result;
}

bool rs_event_serves_wall_time(const struct rs_profile *profile, uint32_t event)
{
    enum rs_event_role role = profile->events.items[event].role;
    return (role == RS_ROLE_WAIT || role == RS_ROLE_WAKE || role == RS_ROLE_TIMING) &&
           profile->header->recorder == RS_RECORDED_BY_RINGSIDE;
}

bool rs_report_shows_event(const struct rs_report *report, uint32_t index)
{
    const struct rs_profile *profile = report->profile;
    const struct rs_profile_event *event = &profile->events.items[index];
    if (report->options->event)
        return rs_event_is_named(event, report->options->event);
    if (profile->wall_event != RS_NONE)
        return index == profile->wall_event;
    /* A pprof profile's types are mostly views of the same samples, and it says which to show. */
    if (rs_origin_of(profile))
        return index == profile->main_event;
    return event->all_samples && !rs_event_serves_wall_time(profile, index) &&
           !rs_heap_counts_objects(rs_heap_of(profile), index);
}

int rs_report_check_breadth(const struct rs_report *report, struct rs_error *error)
{
    bool shows_one = report->options->event || report->profile->wall_event != RS_NONE;
    return shows_one ? 0 : rs_profile_check_breadth(report->profile, "choose one with --event", error);
}

uint64_t rs_report_whole(const struct rs_report *report, uint32_t event)
{
    const struct rs_profile_event *sums = &report->profile->events.items[event];
    return report->options->relative ? sums->period : RS_MAX(sums->all_period, sums->period);
}

struct rs_breakdown *rs_report_breakdown(const struct rs_report *report, uint32_t event, enum rs_order order,
                                         struct rs_error *error)
{
    const struct rs_report_options *options = report->options;
    bool children = options->children && report->profile->events.items[event].has_stacks;
    struct rs_breakdown *breakdown =
        rs_breakdown_new(report->profile, &(struct rs_breakdown_options){event, options->keys, children}, error);
    if (!breakdown)
        return NULL;
    if (order != RS_ORDER_TOTAL)
        rs_breakdown_sort(breakdown, order);
    rs_breakdown_keep(breakdown, options->percent_limit / 100 * (double)rs_report_whole(report, event));
    return breakdown;
}
