/* SPDX-License-Identifier: MIT */
#include <string.h>

#include "count/counter.h"
#include "count/fallback.h"
#include "count/resolver.h"

/* The counter's row for a CPU, among those from `first` on, which its PMU's earlier instances may have begun. */
static struct rs_stat_row *row_for(struct rs_stat_rows *rows, size_t first, const struct rs_counter *counter, int cpu)
{
    for (size_t i = first; i < rows->rows.count; i++) {
        if (rows->rows.items[i].cpu == cpu && strcmp(rows->rows.items[i].spec->name, counter->spec->name) == 0)
            return &rows->rows.items[i];
    }
    const struct perf_event_attr *attr = &counter->attr.attr;
    struct rs_stat_row row = {
        .spec = counter->spec,
        .cgroup = counter->cgroup,
        .cpu = cpu,
        .name_suffix = counter->fell_back ? rs_user_suffix(counter->spec) : "",
        .excluded_levels = attr->exclude_user | attr->exclude_kernel << 1 | attr->exclude_hv << 2 |
                           attr->exclude_idle << 3 | attr->exclude_host << 4 | attr->exclude_guest << 5,
        .unit = attr->type == RS_TYPE_STOPWATCH ? "ns" : counter->spec->unit,
        .state = counter->refused ? RS_STAT_NOT_SUPPORTED : RS_STAT_NOT_COUNTED,
    };
    return rs_vector_push(&rows->rows, row) ? &rows->rows.items[rows->rows.count - 1] : NULL;
}

static void add_count(struct rs_stat_row *row, uint64_t value, uint64_t enabled, uint64_t running, bool known)
{
    row->enabled += enabled;
    row->running += running;
    row->state = RS_MAX(row->state, known ? RS_STAT_COUNTED : RS_STAT_NOT_COUNTED);
    if (known) {
        row->count.count = 1;
        row->count.value += value;
    }
}

static int read_stopwatch(const struct rs_counter *counter, const struct rs_stat_times *times,
                          struct rs_stat_rows *rows, struct rs_error *error)
{
    uint64_t kind = counter->spec->attr->config;
    uint64_t value = kind == RS_STOPWATCH_USER     ? times->user
                     : kind == RS_STOPWATCH_SYSTEM ? times->system
                                                   : times->elapsed;
    struct rs_stat_row *row = row_for(rows, rows->rows.count, counter, -1);
    if (!row)
        return rs_fail_memory(error);
    if (kind == RS_STOPWATCH_DURATION || times->has_cpu_times)
        add_count(row, value, times->elapsed, times->elapsed, true);
    return 0;
}

/* With -A, an event that is not open still gets a line for each CPU. */
static int add_empty_rows(const struct rs_counters *counters, const struct rs_counter *counter,
                          struct rs_stat_rows *rows, size_t first, struct rs_error *error)
{
    if (!counters->request.per_cpu)
        return row_for(rows, first, counter, -1) ? 0 : rs_fail_memory(error);
    struct rs_cpus *cpus = counter->cpus ? rs_cpus_ref(counter->cpus) : rs_cpus_online(error);
    int result = cpus ? 0 : -EIO;
    for (size_t i = 0; i < rs_cpus_count(cpus) && result == 0; i++)
        result = row_for(rows, first, counter, rs_cpus_at(cpus, i)) ? 0 : rs_fail_memory(error);
    rs_cpus_unref(cpus);
    return result;
}

/* Threads that are counted on some CPUs only. They look multiplexed while they run on the others, and are not. */
static bool is_confined(const struct rs_counter *counter)
{
    return counter->follows_threads && counter->cpus;
}

static int read_change(struct rs_counter *counter, size_t cell, struct rs_count *change, struct rs_error *error)
{
    /* A CPU that comes online for the first time moves the cells after it. */
    size_t key = counter->follows_threads ? cell : (size_t)rs_event_cell(counter->event, cell).cpu;
    while (counter->earlier.count <= key) {
        if (!rs_vector_push(&counter->earlier, (struct rs_count){0}))
            return rs_fail_memory(error);
    }
    struct rs_count now;
    int result = rs_event_read_cell(counter->event, is_confined(counter) ? RS_ALL_CELLS : cell, &now, error);
    if (result < 0)
        return result;
    *change = rs_count_between(&counter->earlier.items[key], &now);
    counter->earlier.items[key] = now;
    if (counter->spec->snapshot)
        change->raw = change->value = now.raw;
    return 0;
}

static int read_cells(const struct rs_counters *counters, struct rs_counter *counter, struct rs_stat_rows *rows,
                      size_t first, struct rs_error *error)
{
    bool scaled = !counters->request.unscaled && !is_confined(counter);
    size_t parts = is_confined(counter) ? 1 : rs_event_cell_count(counter->event);
    for (size_t i = 0; i < parts; i++) {
        struct rs_count change = {0};
        int result = read_change(counter, i, &change, error);
        if (result < 0)
            return result;
        struct rs_cell cell = rs_event_cell(counter->event, i);
        if (counters->request.per_cpu && cell.fd < 0 && !change.enabled)
            continue;
        struct rs_stat_row *row = row_for(rows, first, counter, counters->request.per_cpu ? cell.cpu : -1);
        if (!row)
            return rs_fail_memory(error);
        bool known =
            change.status != RS_COUNT_NEVER_RAN && change.running && (change.raw || !rs_counter_is_blind(counter));
        add_count(row, scaled ? change.value : change.raw, change.enabled, change.running, known);
    }
    return 0;
}

/* Where the rows of the event that `counter` merges with begin. */
static size_t first_merged_row(const struct rs_stat_rows *rows, const struct rs_counter *counter)
{
    size_t first = rows->rows.count;
    if (!counter->spec->merges)
        return first;
    while (first > 0 && strcmp(rows->rows.items[first - 1].spec->name, counter->spec->name) != 0)
        first--;
    if (first == 0)
        return rows->rows.count;
    const struct rs_event_spec *earlier = rows->rows.items[first - 1].spec;
    while (first > 0 && rows->rows.items[first - 1].spec == earlier)
        first--;
    return first;
}

int rs_counters_read(struct rs_counters *counters, const struct rs_stat_times *times, struct rs_stat_rows *rows,
                     struct rs_error *error)
{
    rows->rows.count = 0;
    rows->elapsed = (struct rs_mean){.count = 1, .value = times->elapsed};
    rows->last = *times;
    int result = 0;
    for (size_t i = 0; i < counters->count && result == 0; i++) {
        struct rs_counter *counter = &counters->all[i];
        size_t first = first_merged_row(rows, counter);
        if (counter->spec->attr->type == RS_TYPE_STOPWATCH)
            result = read_stopwatch(counter, times, rows, error);
        else if (counter->event)
            result = read_cells(counters, counter, rows, first, error);
        else
            result = add_empty_rows(counters, counter, rows, first, error);
    }
    return result;
}
