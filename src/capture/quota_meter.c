/* SPDX-License-Identifier: MIT */
#include "capture/quota_meter.h"

#include <limits.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/proc.h"

#define CGROUP_ROOT "/sys/fs/cgroup"
/* Half of the usual period. */
#define READING_INTERVAL (50 * RS_MILLISECOND)
/* A launcher may move itself into its cgroup, and a quota may be set at any time. */
#define LONGEST_SEARCH_INTERVAL (5 * RS_SECOND)
#define MOST_READINGS 16384

static pid_t first_task(const struct rs_capture_target *target)
{
    if (target->scope == RS_SCOPE_MACHINE)
        return 0;
    if (target->processes.count)
        return target->processes.items[0];
    return target->threads.count ? target->threads.items[0] : target->command;
}

static bool find_directory(const struct rs_capture_target *target, char *directory, size_t size)
{
    char text[2 * PATH_MAX];
    bool is_unified;
    if (!first_task(target))
        return target->cgroup && snprintf(directory, size, "%s", target->cgroup) < (int)size;
    rs_file_read_text(text, sizeof text, "/proc/%d/cgroup", first_task(target));
    const char *path = rs_cgroup_path(text, "cpu", &is_unified);
    return path && snprintf(directory, size, CGROUP_ROOT "%s%s", is_unified ? "" : "/cpu", path) < (int)size;
}

static bool has_quota(const char *directory)
{
    char text[64];
    return (rs_file_read_text(text, sizeof text, "%s/cpu.max", directory) > 0 ||
            rs_file_read_text(text, sizeof text, "%s/cpu.cfs_quota_us", directory) > 0) &&
           strtoll(text, NULL, 10) > 0;
}

static void search(struct rs_quota_meter *meter, const struct rs_capture_target *target)
{
    char directory[PATH_MAX];
    struct rs_buffer found = {0};
    if (!find_directory(target, directory, sizeof directory))
        return;
    for (char *slash; strlen(directory) >= strlen(CGROUP_ROOT) && (slash = strrchr(directory, '/')); *slash = '\0')
        if (slash[1] && has_quota(directory))
            rs_buffer_add(&found, directory, strlen(directory) + 1);
    if (found.size != meter->directories.size ||
        (found.size && memcmp(found.data, meter->directories.data, found.size) != 0))
        meter->last = (struct rs_throttling){0};
    rs_buffer_free(&meter->directories);
    meter->directories = found;
}

static bool read_counters(const struct rs_quota_meter *meter, struct rs_throttling *sum)
{
    for (size_t at = 0; at < meter->directories.size; at += strlen(meter->directories.data + at) + 1) {
        char text[1024];
        if (rs_file_read_text(text, sizeof text, "%s/cpu.stat", meter->directories.data + at) <= 0)
            return false;
        sum->periods += rs_keyed_number(text, "nr_throttled");
        sum->time += rs_keyed_number(text, "throttled_time") + rs_keyed_number(text, "throttled_usec") * RS_MICROSECOND;
    }
    return meter->directories.size;
}

/* Joins the older half in pairs, so the history is bounded and its recent part stays fine. */
static void thin_out(rs_throttlings *history)
{
    size_t kept = 0;
    for (size_t i = 0; i < history->count; i++) {
        struct rs_throttling one = history->items[i];
        if (i < history->count / 2 && i % 2) {
            struct rs_throttling *last = &history->items[kept - 1];
            *last = (struct rs_throttling){last->from, one.until, last->periods + one.periods, last->time + one.time};
        } else {
            history->items[kept++] = one;
        }
    }
    history->count = kept;
}

void rs_quota_meter_read(struct rs_quota_meter *meter, const struct rs_capture_target *target, uint64_t time,
                         bool is_forced)
{
    if (time >= meter->next_search) {
        search(meter, target);
        meter->search_interval = RS_MIN(2 * meter->search_interval + RS_MILLISECOND, LONGEST_SEARCH_INTERVAL);
        meter->next_search = time + meter->search_interval;
    }
    struct rs_throttling now = {.until = time}, last = meter->last;
    if (time < last.until + (is_forced ? 1 : READING_INTERVAL) || !read_counters(meter, &now))
        return;
    if (meter->history.count == MOST_READINGS)
        thin_out(&meter->history);
    struct rs_throttling rise = {last.until, time, now.periods - RS_MIN(last.periods, now.periods),
                                 now.time - last.time};
    if (!last.until || now.time <= last.time || rs_vector_push(&meter->history, rise))
        meter->last = now;
}

void rs_quota_meter_free(struct rs_quota_meter *meter)
{
    rs_vector_free(&meter->history);
    rs_buffer_free(&meter->directories);
}
