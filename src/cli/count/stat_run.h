/* SPDX-License-Identifier: MIT */
/* The part of `stat` that owns the process: its signals, its limits and the command that it launches. */
#ifndef RS_CLI_COUNT_STAT_RUN_H
#define RS_CLI_COUNT_STAT_RUN_H

#include "capture/target.h"
#include "count/counters.h"
#include "count/tasks.h"
#include "output/common/sink.h"
#include "output/counts/stat.h"

struct cli_stat_job {
    struct rs_counters_request request; /* less its threads, which each run finds anew */
    struct rs_stat_style style;
    struct rs_capture_target target; /* of -p and -t, as are `tasks` */
    struct rs_tasks tasks;
    bool whole_cpus;
    char *const *command; /* or NULL */
    const char *subject;
    unsigned repeats, interval_count;
    uint64_t interval, timeout, delay;
    struct rs_sink *sink;
};

/* Counts and prints. The command's exit status, or 0 without one; or a negative errno. */
int cli_stat_run(const struct cli_stat_job *job, struct rs_error *error);

#endif
