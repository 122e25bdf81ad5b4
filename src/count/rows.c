/* SPDX-License-Identifier: MIT */
#include "count/rows.h"

#include <math.h>

static void add_to_mean(struct rs_mean *mean, long double value)
{
    long double deviation = value - mean->value;
    mean->value += deviation / (long double)++mean->count;
    mean->squared_deviations += deviation * (value - mean->value);
}

double rs_mean_error(const struct rs_mean *mean)
{
    double count = (double)mean->count;
    return mean->count < 2 ? 0 : sqrt((double)mean->squared_deviations / (count - 1) / count);
}

double rs_mean_error_percent(const struct rs_mean *mean)
{
    return mean->value > 0 ? 100 * rs_mean_error(mean) / (double)mean->value : 0;
}

void rs_stat_rows_free(struct rs_stat_rows *rows)
{
    rs_vector_free(&rows->rows);
    *rows = (struct rs_stat_rows){0};
}

/* Runs have the same rows in the same order, unless a CPU came or went between them. */
static struct rs_stat_row *find_same(const struct rs_stat_rows *total, const struct rs_stat_row *row, size_t likely)
{
    for (size_t i = 0; i < total->rows.count; i++) {
        struct rs_stat_row *other = &total->rows.items[(likely + i) % total->rows.count];
        if (other->spec == row->spec && other->cpu == row->cpu)
            return other;
    }
    return NULL;
}

int rs_stat_rows_add_run(struct rs_stat_rows *total, const struct rs_stat_rows *run, struct rs_error *error)
{
    for (size_t i = 0; i < run->rows.count; i++) {
        const struct rs_stat_row *row = &run->rows.items[i];
        struct rs_stat_row *sum = total->elapsed.count ? find_same(total, row, i) : NULL;
        if (!sum) {
            if (!rs_vector_push(&total->rows, *row))
                return rs_fail_memory(error);
            continue;
        }
        if (row->state == RS_STAT_COUNTED)
            add_to_mean(&sum->count, row->count.value);
        sum->state = RS_MAX(sum->state, row->state);
        sum->enabled += row->enabled;
        sum->running += row->running;
    }
    add_to_mean(&total->elapsed, run->last.elapsed);
    total->last = run->last;
    return 0;
}
