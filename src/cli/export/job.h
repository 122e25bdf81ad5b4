/* SPDX-License-Identifier: MIT */
/* One recording written in one format: what export, view and the recorders' conversion all do. */
#ifndef RS_CLI_EXPORT_JOB_H
#define RS_CLI_EXPORT_JOB_H

#include "cli/export/convert.h"
#include "cli/read/input.h"

struct cli_export_job {
    struct cli_input input;
    struct cli_format format;
    const char *output; /* NULL or "-" for stdout */
    const char *event;  /* NULL for the main one */
    const char *title;
    bool by_period, with_source;
    /* Optional. Told of each file that is added to a directory. */
    void (*added)(void *context, const char *file);
    void *added_context;
};

/* The flags that export and view share. */
extern const struct cli_option cli_export_job_options[];

/* Exits with a message if the operands or the flags conflict. */
void cli_export_job_check(const struct cli_command *command, struct cli_export_job *job, char **operands);

/* Main thread only, unless the input is quiet. */
int cli_export_job_run(const struct cli_export_job *job, struct rs_error *error);

#endif
