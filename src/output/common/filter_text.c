/* SPDX-License-Identifier: MIT */
#include "output/common/filter_text.h"

#include <ctype.h>

#include "output/common/labels.h"
#include "output/common/nearest.h"
#include "output/common/number.h"
#include "perfdata/header.h"
#include "profile/dropped.h"
#include "symbol/plain_name.h"

enum {
    MOST_LISTED = 5
};

static void put_word(struct rs_buffer *out, const char *text, size_t length)
{
    bool is_bare = true;
    for (size_t i = 0; i < length; i++)
        is_bare &= isalnum((unsigned char)text[i]) || strchr("_.,:/%@+-", text[i]);
    rs_buffer_text(out, is_bare ? "" : "'");
    for (size_t i = 0; i < length; i++)
        rs_buffer_add(out, text[i] == '\'' ? "'\\''" : text + i, text[i] == '\'' ? 4 : 1);
    rs_buffer_text(out, is_bare ? "" : "'");
}

/* A flag for each line of `value`, which may be NULL. Spaces part it from all that follows `start`. */
static void put_flag(struct rs_buffer *out, size_t start, const char *name, const char *value)
{
    for (size_t length; value && *(value += strspn(value, "\r\n")); value += length) {
        length = strcspn(value, "\r\n");
        rs_buffer_printf(out, "%s--%s ", out->size > start ? " " : "", name);
        put_word(out, value, length);
    }
}

bool rs_put_filter_flags(struct rs_buffer *out, const struct rs_profile *profile)
{
    const struct rs_filter_options *filter = profile->filter;
    size_t start = out->size;
    if (!filter)
        return false;
    const char *const flags[][2] = {
        {"comms", filter->comms},     {"pid", filter->pids},    {"tid", filter->tids},
        {"cpu", filter->cpus},        {"time", filter->time},   {"dsos", filter->dsos},
        {"symbols", filter->symbols}, {"focus", filter->focus}, {"ignore", filter->ignore},
    };
    for (size_t i = 0; i < RS_COUNT_OF(flags); i++)
        put_flag(out, start, flags[i][0], flags[i][1]);
    if (filter->parent && filter->excludes_other) {
        put_flag(out, start, "parent", filter->parent);
        rs_buffer_text(out, " -x");
    }
    return out->size > start;
}

bool rs_put_filter_account(struct rs_buffer *out, const struct rs_profile *profile, uint32_t event)
{
    if (!rs_put_filter_flags(out, profile))
        return false;
    const struct rs_profile_event *sums = &profile->events.items[event];
    if (sums->all_period >= RS_MAX(sums->period, 1))
        rs_buffer_printf(out, ", which keeps %s of %s", rs_share_text(sums->period, sums->all_period).text, sums->name);
    return true;
}

static bool keeps_nothing(const struct rs_profile *profile)
{
    bool had_some = false;
    for (size_t i = 0; i < profile->events.count; i++) {
        const struct rs_profile_event *event = &profile->events.items[i];
        if (event->role != RS_ROLE_MEASURE && event->role != RS_ROLE_WALL)
            continue;
        if (event->samples || event->period)
            return false;
        had_some |= event->all_samples || event->all_period;
    }
    return had_some;
}

static bool put_nearest(struct rs_buffer *out, const struct rs_nearest *nearest, const char *opening)
{
    for (size_t i = 0; i < nearest->count; i++)
        rs_buffer_printf(out, "%s'%.*s'", i ? ", " : opening, (int)RS_MIN(nearest->items[i].length, 100),
                         nearest->items[i].name);
    return nearest->count;
}

static struct rs_nearest nearest_functions(const struct rs_profile *profile, const char *typed)
{
    struct rs_nearest nearest = rs_nearest_to(typed);
    for (size_t i = 0; i < profile->functions.count; i++) {
        struct rs_plain_name name = rs_plain_name(profile->functions.items[i].name);
        rs_nearest_offer(&nearest, name.text, name.length);
    }
    return nearest;
}

static void advise_on_pattern(struct rs_buffer *out, const struct rs_profile *profile, const char *flag,
                              const char *pattern)
{
    put_flag(out, out->size, flag, pattern);
    rs_buffer_text(out, " matches no function on any stack");
    struct rs_nearest nearest = nearest_functions(profile, pattern);
    put_nearest(out, &nearest, "; the nearest: ");
    for (size_t i = 0; strcmp(flag, "focus") == 0 && i < profile->modules.count; i++) {
        if (strcmp(profile->modules.items[i].name, pattern) == 0) {
            rs_buffer_text(out, "; a file has that name, which --dsos takes, and --comms takes a thread's");
            return;
        }
    }
}

static void advise_on_symbols(struct rs_buffer *out, const struct rs_profile *profile, const char *symbols)
{
    struct rs_nearest nearest = nearest_functions(profile, symbols);
    if (nearest.count && nearest.items[0].distance == 0)
        rs_buffer_printf(out, "; no sample fell in '%.*s' itself, and --focus would count its callees",
                         (int)RS_MIN(nearest.items[0].length, 100), nearest.items[0].name);
    else
        put_nearest(out, &nearest, "; the nearest functions: ");
}

static void advise_on_files(struct rs_buffer *out, const struct rs_profile *profile, const char *dsos)
{
    struct rs_nearest nearest = rs_nearest_to(rs_base_name(dsos));
    for (size_t i = 0; i < profile->modules.count; i++)
        rs_nearest_offer(&nearest, profile->modules.items[i].name, strlen(profile->modules.items[i].name));
    if (nearest.count && (nearest.items[0].distance || rs_base_name(dsos) != dsos))
        put_nearest(out, &nearest, "; the nearest files: ");
    else
        rs_buffer_text(out, "; 'report --sort dso' lists the files in which samples fell");
}

static void advise_on_threads(struct rs_buffer *out, const struct rs_filter_options *filter,
                              const struct rs_dropped_threads *threads)
{
    struct rs_nearest nearest = rs_nearest_to(filter->comms ? filter->comms : "");
    for (size_t i = 0; i < threads->count; i++)
        rs_nearest_offer(&nearest, threads->items[i].comm, strlen(threads->items[i].comm));
    if (nearest.count && nearest.items[0].distance && put_nearest(out, &nearest, "; the nearest threads: "))
        return;
    for (size_t i = 0; i < RS_MIN(threads->count, MOST_LISTED); i++) {
        const struct rs_dropped_thread *thread = &threads->items[i];
        rs_buffer_printf(out, "%s'%s'", i ? ", " : "; the busiest threads: ", thread->comm);
        if (thread->pid < 0 && thread->tid < 0)
            continue;
        rs_buffer_printf(out, " (pid %d", thread->pid);
        if (thread->tid != thread->pid)
            rs_buffer_printf(out, ", tid %d", thread->tid);
        rs_buffer_char(out, ')');
    }
}

static void advise_on_lists(struct rs_buffer *out, const struct rs_profile *profile)
{
    const struct rs_filter_options *filter = profile->filter;
    const struct rs_dropped_threads *threads = rs_profile_result_of(profile, &rs_dropped_analyser);
    /* Only the samples that pass the rules on threads and time get names. */
    bool has_names = profile->functions.count;
    if (has_names && filter->symbols)
        advise_on_symbols(out, profile, filter->symbols);
    if (has_names && filter->dsos)
        advise_on_files(out, profile, filter->dsos);
    if (!has_names && threads)
        advise_on_threads(out, filter, threads);
    if (!has_names && filter->time && profile->header->last_sample_time) {
        rs_buffer_text(out, "; the samples run from ");
        rs_put_timestamp(out, profile->header->first_sample_time, false, 0);
        rs_buffer_text(out, " to ");
        rs_put_timestamp(out, profile->header->last_sample_time, false, 0);
    }
}

bool rs_put_filter_advice(struct rs_buffer *out, const struct rs_profile *profile)
{
    const struct rs_filter_options *filter = profile->filter;
    if (!filter)
        return false;
    size_t start = out->size;
    unsigned missed = profile->functions.count ? ~profile->matches : 0;
    if (filter->focus && missed & RS_MATCH_FOCUS) {
        advise_on_pattern(out, profile, "focus", filter->focus);
    } else if (filter->parent && missed & RS_MATCH_PARENT) {
        advise_on_pattern(out, profile, "parent", filter->parent);
    } else if (keeps_nothing(profile) && rs_put_filter_flags(out, profile)) {
        rs_buffer_text(out, " keeps no sample");
        advise_on_lists(out, profile);
    } else if (filter->ignore && missed & RS_MATCH_IGNORE) {
        advise_on_pattern(out, profile, "ignore", filter->ignore);
    }
    return out->size > start;
}
