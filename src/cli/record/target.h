/* SPDX-License-Identifier: MIT */
/* The flags that say what to sample and on whom, and the set-up that record, flight and top share. */
#ifndef RS_CLI_RECORD_TARGET_H
#define RS_CLI_RECORD_TARGET_H

#include "capture/heap/heap.h"
#include "capture/launch.h"
#include "capture/syscalls.h"
#include "cli/command.h"
#include "cli/record/sampler.h"
#include "flight/trigger.h"

/* One -e, or a --filter for the -e before it. */
struct cli_event_words {
    struct {
        const char *text;
        bool is_filter;
    } items[CLI_MAX_REPEATS];
    size_t count;
};

/* Each takes at least two of the CPU's few breakpoints. */
#define CLI_MAX_TIMED_FUNCTIONS 8

struct cli_timed_functions {
    struct rs_trigger items[CLI_MAX_TIMED_FUNCTIONS];
    size_t count;
};

/* Start from all zeroes, or set defaults in `session.plan`; add CLI_GROUP(..., cli_target_options) to the table. */
struct cli_target {
    /* From the flags. */
    struct cli_list pids, tids;
    struct cli_event_words events;
    const char *cpus, *cgroup;
    bool all_cpus, no_inherit, tree, own_cgroup, no_command_lines, quiet;
    bool syscalls;
    struct cli_sampler heap;
    struct cli_timed_functions calls; /* the command sees to these */
    bool stdout_is_data;              /* not a flag: the command's standard output goes to standard error */

    /* cli_target_prepare fills these; change `session` as needed before cli_target_open. */
    struct rs_session_settings session;
    struct rs_capture_target target;
    struct rs_syscall_provider syscall_provider;
    struct rs_heap_capture *heap_capture; /* NULL without --heap */
    char **operands;
    struct rs_launch *launch; /* held; NULL without a command */
    int signals;              /* readable when SIGINT, SIGTERM, SIGHUP, SIGUSR2 or SIGCHLD waits */
    uint64_t interrupted;     /* when a signal first asked us to end, or 0 */
    int interruption;         /* that signal */
    bool released, terminated, outlived;
    struct rs_buffer subject, command_text;
    RS_VECTOR(const char *) command_line;
};

/* -p -t -a -C -G -i -e --filter -F -c -g --call-graph --stack-size -m --off-cpu -q and a few more. */
extern const struct cli_option cli_target_options[];
/* --syscalls, --calls and --heap, for the same struct. */
extern const struct cli_option cli_latency_options[];

/*
 * Checks the flags, parses the events, forks `operands` held, and catches signals. With -p, -t, -a, -C or -G a command
 * only sets how long to record. Prints what is wrong, and returns the exit status. Call cli_target_free in any case.
 */
int cli_target_prepare(struct cli_target *target, const struct cli_command *command, char **operands);

/* A parser that finds markers in the target. After cli_target_prepare; the caller frees it after the session. */
struct rs_event_parser *cli_target_parser_new(struct cli_target *target, struct rs_error *error);

/* Opens the session and tells its fall-backs. The caller closes it before cli_target_free. */
struct rs_session *cli_target_open(struct cli_target *target, struct rs_error *error);
/* Starts the session and releases the command. */
int cli_target_start(struct cli_target *target, struct rs_session *session, struct rs_error *error);

/* cli_fail for those two, except that a Ctrl-C which killed the held command is the user's wish, and no failure. */
int cli_target_fail(struct cli_target *target, const struct rs_error *error);

/* The next waiting signal, or 0. One that asks us to end is passed on to the command, unless it got it too. */
int cli_target_take_signal(struct cli_target *target);
/* The command has ended, or every watched task has. */
bool cli_target_ended(const struct cli_target *target, const struct rs_session *session);
/* At the end of a recording: whether children outlive the command, which it says once. */
bool cli_target_tell_if_outlived(struct cli_target *target, struct rs_session *session);
/* Sends SIGTERM to a command that has outlived its purpose. Dying of that is no failure. */
void cli_target_end_command(struct cli_target *target);
/* Waits for the command, passing signals on, and gives its exit status; 0 without a command. */
int cli_target_wait(struct cli_target *target);

void cli_target_free(struct cli_target *target);

#endif
