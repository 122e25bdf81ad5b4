/* SPDX-License-Identifier: MIT */
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/parse.h"
#include "cli/message.h"

const struct cli_command *cli_command_at(size_t position)
{
    static const struct cli_command *const *const groups[] = {
        cli_record_commands, cli_flight_commands,  cli_read_commands,
        cli_export_commands, cli_explore_commands, cli_count_commands,
    };
    for (size_t i = 0; i < RS_COUNT_OF(groups); i++)
        for (const struct cli_command *const *command = groups[i]; *command; command++)
            if (position-- == 0)
                return *command;
    return NULL;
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

static int dispatch(char **words)
{
    bool wants_help = !words[0] || !strcmp(words[0], "help") || !strcmp(words[0], "--help") || !strcmp(words[0], "-h");
    if (wants_help && (!words[0] || !words[1])) {
        cli_print_overview();
        return words[0] ? CLI_SUCCESS : CLI_WRONG_USAGE;
    }
    if (!strcmp(words[0], "--version") || !strcmp(words[0], "version")) {
        puts("ringside " RS_VERSION);
        return CLI_SUCCESS;
    }

    struct rs_suggestion suggestion = {.typed = words[wants_help]};
    const struct cli_command *command;
    for (size_t i = 0; (command = cli_command_at(i)); i++) {
        if (strcmp(command->name, suggestion.typed) != 0) {
            rs_suggestion_offer(&suggestion, command->name);
        } else if (wants_help) {
            cli_print_help(command);
            return CLI_SUCCESS;
        } else {
            return command->run(command, words + 1);
        }
    }
    if (suggestion.nearest)
        return cli_wrong_usage(NULL, "unknown command '%s'; did you mean '%s'?", suggestion.typed, suggestion.nearest);
    return cli_wrong_usage(NULL, "unknown command '%s'", suggestion.typed);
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
