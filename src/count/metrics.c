/* SPDX-License-Identifier: MIT */
/* The ratios that `stat` derives. Their units are spelled as in perf 6.1, because scripts match on them. */
#include <string.h>

#include "count/rows.h"

struct ratio {
    const char *event, *base, *unit;
    bool is_percent;
};

static const struct ratio ratios[] = {
    {"instructions", "cycles", "insn per cycle", false},
    {"branch-misses", "branches", "of all branches", true},
    {"cache-misses", "cache-references", "of all cache refs", true},
    {"stalled-cycles-frontend", "cycles", "frontend cycles idle", true},
    {"stalled-cycles-backend", "cycles", "backend cycles idle", true},
    {"L1-dcache-load-misses", "L1-dcache-loads", "of all L1-dcache accesses", true},
    {"L1-icache-load-misses", "L1-icache-loads", "of all L1-icache accesses", true},
    {"LLC-load-misses", "LLC-loads", "of all LL-cache accesses", true},
    {"dTLB-load-misses", "dTLB-loads", "of all dTLB cache accesses", true},
    {"iTLB-load-misses", "iTLB-loads", "of all iTLB cache accesses", true},
};

/* Whether the row is of this generic event, however it was spelled or named. */
static bool is_event(const struct rs_stat_row *row, const char *generic_name)
{
    struct perf_event_attr plain = {.type = row->spec->attr->type, .config = row->spec->attr->config};
    char name[64];
    rs_event_attr_name(&plain, name, sizeof name);
    return strcmp(name, generic_name) == 0;
}

static bool is_clock(const struct rs_stat_row *row)
{
    return row->spec->attr->type == PERF_TYPE_SOFTWARE && row->spec->attr->config <= PERF_COUNT_SW_TASK_CLOCK;
}

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool may_divide(const struct rs_stat_row *row, const struct rs_stat_row *base)
{
    bool same_cpus =
        !((row->spec->choices | base->spec->choices) & RS_CHOSE_CPUS) || same_text(row->spec->cpus, base->spec->cpus);
    return base->cpu == row->cpu && base->state == RS_STAT_COUNTED && base->count.value > 0 && same_cpus &&
           same_text(base->cgroup, row->cgroup);
}

/* A base in the row's own group was counted over the very same time, so it comes first. */
static const struct rs_stat_row *find_base(const struct rs_stat_rows *rows, const struct rs_stat_row *row,
                                           const char *name)
{
    const struct rs_stat_row *found = NULL;
    for (const struct rs_stat_row *base = rows->rows.items; base < rows->rows.items + rows->rows.count; base++) {
        if (may_divide(row, base) && base->excluded_levels == row->excluded_levels &&
            same_text(base->spec->pmu, row->spec->pmu) && is_event(base, name) &&
            (!found || base->spec->leader == row->spec->leader))
            found = base;
    }
    return found;
}

/* Where the clocks are among the rows, of which a glob with -A makes tens of thousands. */
struct clock_rows {
    const struct rs_stat_row *first, *end;
};

static struct clock_rows find_clock_rows(const struct rs_stat_rows *rows)
{
    struct clock_rows clocks = {0};
    for (size_t i = 0; i < rows->rows.count; i++) {
        if (is_clock(&rows->rows.items[i])) {
            clocks.first = clocks.first ? clocks.first : &rows->rows.items[i];
            clocks.end = &rows->rows.items[i + 1];
        }
    }
    return clocks;
}

static const struct rs_stat_row *find_clock(struct clock_rows clocks, const struct rs_stat_row *row)
{
    for (const struct rs_stat_row *clock = clocks.first; clock != clocks.end; clock++) {
        if (is_clock(clock) && may_divide(row, clock))
            return clock;
    }
    return NULL;
}

static void set_metric(struct rs_stat_row *row, long double value, const char *unit)
{
    row->metric = (double)value;
    row->metric_unit = unit;
}

static bool derive_ratio(const struct rs_stat_rows *rows, struct rs_stat_row *row)
{
    for (const struct ratio *ratio = ratios; ratio < ratios + RS_COUNT_OF(ratios); ratio++) {
        const struct rs_stat_row *base = is_event(row, ratio->event) ? find_base(rows, row, ratio->base) : NULL;
        if (base) {
            set_metric(row, (ratio->is_percent ? 100 : 1) * row->count.value / base->count.value, ratio->unit);
            row->metric_is_percent = ratio->is_percent;
            return true;
        }
    }
    return false;
}

static void derive_rate(struct clock_rows clocks, struct rs_stat_row *row)
{
    static const char *const units[] = {"/sec", "K/sec", "M/sec", "G/sec"};
    /* A rate by CPU time means nothing for a level, for energy, or for what a whole package did. */
    if (*row->unit || row->spec->scale != 1 || row->spec->snapshot || row->spec->machine_wide)
        return;
    const struct rs_stat_row *clock = find_clock(clocks, row);
    if (!clock)
        return;
    long double rate = row->count.value / clock->count.value;
    if (is_event(row, "cycles")) {
        set_metric(row, rate, "GHz");
        return;
    }
    size_t unit = 0;
    for (rate *= 1e9; rate >= 1000 && unit + 1 < RS_COUNT_OF(units); unit++)
        rate /= 1000;
    set_metric(row, rate, units[unit]);
}

void rs_stat_rows_derive(struct rs_stat_rows *rows)
{
    struct clock_rows clocks = find_clock_rows(rows);
    for (struct rs_stat_row *row = rows->rows.items; row && row < rows->rows.items + rows->rows.count; row++) {
        row->metric_unit = NULL;
        row->metric_is_percent = false;
        if (row->state != RS_STAT_COUNTED)
            continue;
        if (is_clock(row) && rows->elapsed.value > 0)
            set_metric(row, row->count.value / rows->elapsed.value, "CPUs utilized");
        else if (!derive_ratio(rows, row))
            derive_rate(clocks, row);
    }
}
