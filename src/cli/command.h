/* SPDX-License-Identifier: MIT */
/* A command is a table: the parser, --help, the manual pages and shell completion all read it. */
#ifndef RS_CLI_COMMAND_H
#define RS_CLI_COMMAND_H

#include "cli/options.h"

enum {
    CLI_SUCCESS = 0,
    CLI_FAILURE = 1,
    CLI_WRONG_USAGE = 2
};

struct cli_command {
    const char *name;
    const char *summary;     /* one line, lower case, no full stop */
    const char *usage;       /* what follows "ringside NAME" */
    const char *description; /* lines of at most 100 columns */
    const char *examples;    /* shell lines, each under a "# comment" line */
    const struct cli_option *options;
    /* The flags of perf's command of this name that we lack, as "-b --branch-any", so that the message can say so. */
    const char *perf_only_flags;
    /* The first operand starts another program's command line, so flags end there. */
    bool launches_program;
    /* `argv` holds what follows the command's name, and ends with NULL. Returns the exit status. */
    int (*run)(const struct cli_command *command, char **argv);
};

extern const struct cli_command cli_record_command, cli_flight_command, cli_snapshot_command, cli_report_command,
    cli_script_command, cli_info_command, cli_view_command, cli_export_command, cli_top_command, cli_annotate_command,
    cli_diff_command, cli_merge_command, cli_stat_command, cli_list_command, cli_doctor_command, cli_latency_command,
    cli_processes_command, cli_explain_command, cli_c2c_command;

/* Every command, in the order of the help; NULL past the last. */
const struct cli_command *cli_command_at(size_t position);

void cli_print_overview(void);
void cli_print_help(const struct cli_command *command);
/* NULL gives the page of the tool itself. */
void cli_print_manual(const struct cli_command *command);
void cli_print_bash_completion(void);
void cli_print_zsh_completion(void);

#endif
