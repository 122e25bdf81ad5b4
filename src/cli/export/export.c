/* SPDX-License-Identifier: MIT */
#include <unistd.h>

#include "cli/command.h"
#include "cli/export/job.h"
#include "cli/message.h"
#include "output/export/export.h"

static const struct cli_option options[] = {
    CLI_OPTION('o', "output", "FILE", struct cli_export_job, output, cli_store_string,
               "where to write, or - for stdout (default); its ending implies the format"),
    CLI_GROUP(struct cli_export_job, format, cli_format_options),
    CLI_SWITCH(0, "period", struct cli_export_job, by_period, "folded stacks add up periods, not samples"),
    {.group = cli_export_job_options},
    CLI_END,
};

static int run(const struct cli_command *command, char **argv)
{
    struct cli_export_job job = {.input = CLI_INPUT_DEFAULTS};
    cli_parse(command, argv, &job);
    cli_export_job_check(command, &job, argv);

    const struct rs_format *folded = rs_format_find("folded", NULL);
    bool to_stdout = !job.output || !strcmp(job.output, "-");
    if (!job.format.format)
        job.format.format = to_stdout ? folded : rs_format_of_path(job.output);
    if (!job.format.format)
        return cli_wrong_usage(command, "the name '%s' implies no format; give --format", job.output);
    if (to_stdout && job.format.format->is_directory)
        return cli_wrong_usage(command, "%s is a directory of files; give -o DIR", job.format.format->name);
    if (to_stdout && job.format.format != folded && isatty(STDOUT_FILENO))
        return cli_wrong_usage(command, "%s is not for a terminal; give -o FILE, such as -o profile%s",
                               job.format.format->name, job.format.format->extension);

    struct rs_error error;
    return cli_export_job_run(&job, &error) < 0 ? cli_fail(&error) : CLI_SUCCESS;
}

const struct cli_command cli_export_command = {
    .name = "export",
    .summary = "write a recording as a page, a flame graph, or for another viewer",
    .usage = "[-i FILE] [--format NAME] [-o FILE] [flags]",
    .description = "Formats, and the endings that imply them:\n"
                   "  html        .html             one page that needs no network: timeline, flame graph, tables\n"
                   "  svg         .svg              a flame graph\n"
                   "  folded      .folded           \"comm;outermost;...;leaf COUNT\" lines (the default on stdout)\n"
                   "  pprof       .pb.gz            go tool pprof, and continuous-profiling stores\n"
                   "  firefox     .firefox.json     the Firefox Profiler\n"
                   "  speedscope  .speedscope.json  speedscope\n"
                   "  trace       .trace.json       Perfetto and Chrome's trace viewers\n"
                   "  parquet     .parquet          adds to tables in a directory, for DuckDB, Spark and ClickHouse",
    .examples = "# A page to attach to a bug report\n"
                "ringside export -o profile.html\n"
                "# A flame graph of wall time, from a recording made with --off-cpu\n"
                "ringside export --wall -o wall.svg\n"
                "# For pprof, with a label\n"
                "ringside export --label service=checkout -o cpu.pb.gz\n"
                "# Into the tables of a fleet\n"
                "ringside export --format parquet --label service=checkout -o /srv/profiles\n",
    .options = options,
    .run = run,
};
