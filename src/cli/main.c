/* SPDX-License-Identifier: MIT */
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/parse.h"
#include "base/system.h"
#include "cli/message.h"

const struct cli_command *cli_command_at(size_t position)
{
    static const struct cli_command *const commands[] = {
        &cli_record_command,  &cli_flight_command, &cli_snapshot_command, &cli_report_command,    &cli_explain_command,
        &cli_latency_command, &cli_script_command, &cli_info_command,     &cli_processes_command, &cli_view_command,
        &cli_export_command,  &cli_top_command,    &cli_annotate_command, &cli_c2c_command,       &cli_diff_command,
        &cli_merge_command,   &cli_stat_command,   &cli_list_command,     &cli_doctor_command,
    };
    return position < RS_COUNT_OF(commands) ? commands[position] : NULL;
}

static void do_nothing(int number RS_UNUSED)
{
}

/* Makes a write fail rather than kill us. A handler, unlike SIG_IGN, does not pass on to a program that we launch. */
static void survive(int number)
{
    struct sigaction inherited;
    if (sigaction(number, NULL, &inherited) == 0 && inherited.sa_handler == SIG_DFL)
        sigaction(number, &(struct sigaction){.sa_handler = do_nothing, .sa_flags = SA_RESTART}, NULL);
}

static bool is(const char *word, const char *text)
{
    return word && strcmp(word, text) == 0;
}

/* What to tell someone who typed a command of perf, or NULL. */
static const char *advice_on_perf_command(const char *name)
{
    static const char *const advice[][2] = {
        {"archive", "a recording carries its own names"},
        {"buildid-list", "'ringside info' names the files that are missing"},
        {"evlist", "'ringside info' lists a recording's events"},
        {"inject", "jitdumps are read directly"},
        {"lock", "use 'ringside record --off-cpu', then 'ringside latency --by lock'"},
        {"mem",
         "use 'ringside record -d -W' with an event from 'ringside c2c --help', then 'ringside report --mem-mode'"},
        {"probe", "-e takes kprobe:FUNCTION and uprobe:FILE:FUNCTION"},
        {"sched", "use 'ringside record --off-cpu', then 'ringside latency --by runnable' or '--by wait'"},
        {"trace", "use 'ringside record --syscalls', then 'ringside latency --by syscall'"},
    };
    static const char *const others[] = {"ftrace", "kmem", "kvm", "timechart"};
    for (size_t i = 0; i < RS_COUNT_OF(advice); i++)
        if (is(name, advice[i][0]))
            return advice[i][1];
    for (size_t i = 0; i < RS_COUNT_OF(others); i++)
        if (is(name, others[i]))
            return "see ringside-from-perf(7)";
    return NULL;
}

/* Says so when there is none. */
static const struct cli_command *find_command(const char *name)
{
    struct rs_suggestion suggestion = {.typed = name};
    const struct cli_command *command;
    for (size_t i = 0; (command = cli_command_at(i)); i++) {
        if (is(name, command->name))
            return command;
        rs_suggestion_offer(&suggestion, command->name);
    }
    const char *advice = advice_on_perf_command(name);
    if (advice)
        cli_wrong_usage(NULL, "'%s' is a command of perf that ringside does not have; %s", name, advice);
    else if (suggestion.nearest)
        cli_wrong_usage(NULL, "unknown command '%s'; did you mean '%s'?", name, suggestion.nearest);
    else
        cli_wrong_usage(NULL, "unknown command '%s'", name);
    return NULL;
}

/* help [--manual] [COMMAND], or help --completion SHELL. */
static int help(char **words)
{
    if (is(words[0], "--completion")) {
        if (!is(words[1], "bash") && !is(words[1], "zsh"))
            return cli_wrong_usage(NULL, "--completion takes bash or zsh");
        (is(words[1], "bash") ? cli_print_bash_completion : cli_print_zsh_completion)();
        return CLI_SUCCESS;
    }
    bool manual = is(words[0], "--manual");
    const struct cli_command *command = NULL;
    if (words[manual] && !(command = find_command(words[manual])))
        return CLI_WRONG_USAGE;
    if (manual)
        cli_print_manual(command);
    else if (command)
        cli_print_help(command);
    else
        cli_print_overview();
    return CLI_SUCCESS;
}

/* A recording may name thousands of files. A command that runs the user's program must leave that the limit it had. */
static void allow_many_files(void)
{
    rs_set_descriptor_limit(SIZE_MAX);
}

/* Memory that is given back must be faulted in again, and each munmap interrupts every thread. */
static void keep_freed_memory(void)
{
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, RS_MIB);
    mallopt(M_TRIM_THRESHOLD, 64 * RS_MIB);
    mallopt(M_TOP_PAD, 4 * RS_MIB);
#endif
}

static int dispatch(char **words)
{
    if (!words[0]) {
        cli_print_overview();
        return CLI_WRONG_USAGE;
    }
    if (is(words[0], "help") || is(words[0], "--help") || is(words[0], "-h"))
        return help(words + 1);
    if (is(words[0], "version") || is(words[0], "--version")) {
        puts("ringside " RS_VERSION);
        return CLI_SUCCESS;
    }
    const struct cli_command *command = find_command(words[0]);
    if (command && !command->launches_program) {
        allow_many_files();
        keep_freed_memory();
    }
    return command ? command->run(command, words + 1) : CLI_WRONG_USAGE;
}

int main(int argc, char **argv)
{
    survive(SIGPIPE);
    survive(SIGXFSZ);
    int status = dispatch(argv + (argc > 0));
    if (fflush(stdout) != 0 && status == CLI_SUCCESS) {
        struct rs_error error;
        rs_error_set_errno(&error, "cannot write the output");
        return cli_fail(&error);
    }
    return status;
}
