/* SPDX-License-Identifier: MIT */
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/message.h"
#include "output/common/sink.h"
#include "output/counts/doctor.h"

struct settings {
    bool json;
};

static int run(const struct cli_command *command, char **argv)
{
    struct settings settings = {0};
    if (cli_parse(command, argv, &settings) > 0)
        return cli_wrong_usage(command, "unexpected '%s'", argv[0]);

    struct rs_error error;
    struct rs_access access;
    if (rs_access_survey(&access, &error) < 0)
        return cli_fail(&error);
    char path[PATH_MAX];
    struct rs_diagnosis findings[RS_ABILITY_COUNT];
    rs_doctor_judge(&access, realpath("/proc/self/exe", path) ? path : "ringside", findings);

    struct rs_sink sink;
    rs_sink_over(&sink, STDOUT_FILENO);
    (settings.json ? rs_doctor_write_json : rs_doctor_write_text)(&sink.buffer, &access, findings);
    if (rs_sink_close(&sink, &error) < 0)
        return cli_fail(&error);
    return findings[RS_ABILITY_OWN_PROGRAMS].verdict == RS_VERDICT_YES ? CLI_SUCCESS : CLI_FAILURE;
}

static const struct cli_option options[] = {
    CLI_SWITCH(0, "json", struct settings, json, "print JSON"),
    CLI_END,
};

const struct cli_command cli_doctor_command = {
    .name = "doctor",
    .summary = "say what this user can measure here, and what would allow more",
    .usage = "[--json]",
    .description = "Asks the kernel for each kind of event, and gives the cause of each refusal with the smallest\n"
                   "change that lifts it. It changes nothing. The exit status is 1 when nothing can be measured.",
    .examples = "# Why does my profile lack the kernel?\n"
                "ringside doctor",
    .options = options,
    .run = run,
};
