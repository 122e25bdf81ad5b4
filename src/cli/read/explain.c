/* SPDX-License-Identifier: MIT */
#include "cli/read/explain.h"

#include <sys/stat.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/read/show.h"
#include "cli/read/terminal.h"
#include "latency/path.h"
#include "output/common/sink.h"
#include "output/common/tidy.h"
#include "output/text/explain.h"
#include "stream/source.h"

struct settings {
    struct cli_input input;
    struct rs_report_options options;
    unsigned tid;
    const char *time;
    enum cli_color color;
    bool json;
};

#define FLAG(letter, name, argument, member, store, help)                                                              \
    CLI_OPTION(letter, name, argument, struct settings, member, store, help)

static const struct cli_option options[] = {
    CLI_GROUP(struct settings, input, cli_path_options),
    FLAG(0, "tid", "TID", tid, cli_store_unsigned, "the thread (default: that of a snapshot's slow call)"),
    FLAG(0, "time", "START,END", time, cli_store_string,
         "the stretch, in seconds (default: the slow call, or the thread's life)"),
    FLAG(0, "rows", "N", options.max_rows, cli_store_unsigned, "show N parts at most (default: 8)"),
    CLI_SWITCH(0, "json", struct settings, json, "write JSON, with every part"),
    CLI_SWITCH(0, "inline", struct settings, input.inline_frames, "show inlined functions as frames (default)"),
    CLI_SWITCH(0, "interpreter-frames", struct settings, input.interpreter_frames,
               "also show the frames of Python, the JVM or V8 itself"),
    FLAG(0, "color", "[WHEN]", color, cli_store_color, "auto (default), always or never"),
    CLI_GROUP(struct settings, input, cli_naming_options),
    CLI_END,
};

static struct rs_analysis_options plan_analysis(const struct cli_input *input, const struct rs_path_settings *stretch)
{
    struct rs_analysis_options analysis = cli_analysis_settings(input, NULL);
    analysis.wall = analysis.group_unnamed = true;
    analysis.filter = (struct rs_filter_options){0};
    rs_analysis_use(&analysis, &rs_path_analyser, stretch);
    return analysis;
}

static int show_briefly(const struct rs_profile *profile, struct rs_text_style *style, struct rs_error *error)
{
    struct rs_sink sink;
    rs_sink_over(&sink, STDOUT_FILENO);
    rs_explain_briefly(profile, style, &sink.buffer);
    for (size_t i = 0; i < sink.buffer.size && style->lines > 1; i++)
        style->lines -= sink.buffer.data[i] == '\n';
    int result = rs_sink_close(&sink, error);
    rs_sink_abandon(&sink);
    return result;
}

int cli_explain_briefly(const struct rs_loaded *recording, const struct cli_input *input, struct rs_text_style *style,
                        struct rs_error *error)
{
    struct stat status;
    if (!rs_has_slow_call(recording->source->header) || strcmp(recording->path, "-") == 0 ||
        stat(recording->path, &status) < 0 || !S_ISREG(status.st_mode))
        return 0;
    struct cli_input again = *input;
    struct rs_loaded loaded;
    again.quiet = true;
    struct rs_analysis_options analysis = plan_analysis(input, NULL);
    int result = cli_recording_load(&loaded, &again, &analysis, error);
    if (result == 0 && !rs_profile_tidy(loaded.profile, false))
        result = rs_fail_memory(error);
    if (result == 0 && rs_path_of(loaded.profile))
        result = show_briefly(loaded.profile, style, error);
    rs_loaded_close(&loaded);
    return result;
}

static int show(const struct rs_report *report, struct rs_sink *sink, struct rs_error *error)
{
    const struct settings *settings = RS_CONTAINER_OF(report->options, struct settings, options);
    if (!rs_path_of(report->profile))
        return rs_fail(error, ESRCH,
                       "the recording has nothing of that thread%s; 'ringside latency' gives the thread and time of "
                       "the worst waits, and 'ringside script' those of every sample",
                       settings->time ? " in that time" : "");
    struct rs_explain_report explained = {report->profile, report->findings, cli_stdout_style(settings->color),
                                          settings->options.max_rows ? settings->options.max_rows : UINT32_MAX};
    (settings->json ? rs_explain_json : rs_explain_text)(&explained, &sink->buffer);
    return 0;
}

static int run(const struct cli_command *command, char **argv)
{
    struct settings settings = {.input = CLI_INPUT_DEFAULTS, .options.max_rows = 8};
    cli_parse(command, argv, &settings);
    settings.input.filter.time = settings.time;
    cli_input_check(command, &settings.input, argv);
    settings.input.needs_recording = true;
    if (settings.tid > INT32_MAX)
        return cli_wrong_usage(command, "%u is no thread's id", settings.tid);

    struct rs_path_settings stretch = {(int32_t)settings.tid, settings.time};
    struct rs_analysis_options analysis = plan_analysis(&settings.input, &stretch);
    return cli_load_and_show(&settings.input, &analysis, !settings.json, show, &settings.options);
}

const struct cli_command cli_explain_command = {
    .name = "explain",
    .summary = "say why a call was slow",
    .usage = "[-i FILE] [--tid TID] [--time START,END] [--json]",
    .description =
        "Follows a snapshot's slow call, or any stretch of a thread, back through locks, pipes, sockets and\n"
        "other processes to the code that was really running or waiting. The parts add up to the whole.\n"
        "\n"
        "It needs a recording made with --off-cpu, which slow: turns on. Only root sees who woke a thread.",
    .examples = "# Catch a slow request, and explain it\n"
                "ringside flight --dir slow --on slow:handle_request:40ms -- ./server\n"
                "ringside explain -i slow/flight-20270301-142501-123-slow-5e1a9c.data\n"
                "# A tenth of a second of one thread\n"
                "ringside explain --tid 4711 --time 5123.4,5123.5",
    .options = options,
    .run = run,
};
