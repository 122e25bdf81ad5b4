/* SPDX-License-Identifier: MIT */
#include <limits.h>
#include <stdio.h>

#include "cli/command.h"
#include "cli/export/browser.h"
#include "cli/export/job.h"
#include "cli/message.h"
#include "output/export/export.h"

struct settings {
    struct cli_export_job job;
    bool open;
};

static const struct cli_option options[] = {
    CLI_OPTION('o', "output", "FILE", struct settings, job.output, cli_store_string,
               "where to keep the page (default: the recording's name and .html, here)"),
    CLI_SWITCH(0, "open", struct settings, open, "show it with $BROWSER or xdg-open (default)"),
    CLI_OPTION(0, "label", "KEY=VALUE", struct settings, job.format.labels, cli_store_label,
               "add a line to the page's facts; may be repeated"),
    CLI_GROUP(struct settings, job, cli_export_job_options),
    CLI_END,
};

/* Not /tmp, which a sandboxed browser cannot see, nor beside the recording, where we may not be allowed to write. */
static void name_page(const char *recording, char page[PATH_MAX])
{
    if (!recording || !strcmp(recording, "-"))
        recording = "perf.data";
    size_t end = strlen(recording);
    while (end && recording[end - 1] == '/')
        end--;
    const char *slash = memrchr(recording, '/', end), *start = slash ? slash + 1 : recording;
    snprintf(page, PATH_MAX, "%.*s.html", (int)(recording + end - start), start);
}

static int run(const struct cli_command *command, char **argv)
{
    struct settings settings = {.job = {CLI_INPUT_DEFAULTS, {rs_format_find("html", NULL)}}, .open = true};
    struct cli_export_job *job = &settings.job;
    cli_parse(command, argv, &settings);
    cli_export_job_check(command, job, argv);
    if (job->output && !strcmp(job->output, "-"))
        return cli_wrong_usage(command, "a browser needs a file; 'ringside export --format html' writes to stdout");
    char name[PATH_MAX], path[PATH_MAX];
    if (!job->output) {
        name_page(job->input.path, name);
        job->output = name;
    }

    struct rs_error error;
    if (cli_export_job_run(job, &error) < 0)
        return cli_fail(&error);
    if (!realpath(job->output, path)) {
        rs_error_set_errno(&error, "cannot find %s again", job->output);
        return cli_fail(&error);
    }
    if (settings.open && cli_open_browser(path, &error) < 0)
        cli_note("wrote %s; open it yourself, or copy it to a machine with a browser (%s)", path, error.message);
    else if (!job->input.quiet)
        cli_note("wrote %s", path);
    return CLI_SUCCESS;
}

const struct cli_command cli_view_command = {
    .name = "view",
    .summary = "show a recording in the browser",
    .usage = "[-i FILE] [flags]",
    .description = "Writes one page that needs no network, and opens it: a timeline of every thread, a flame graph,\n"
                   "functions with their callers and callees, hot lines, and what the recording is missing.\n"
                   "Press ? there for the keys.",
    .examples = "# Record a program with its waits, and look\n"
                "ringside record --off-cpu -- ./server && ringside view\n"
                "# A snapshot opens on the moment that fired it\n"
                "ringside view \"$(ringside snapshot --dir /var/lib/flight)\"\n",
    .options = options,
    .run = run,
};
