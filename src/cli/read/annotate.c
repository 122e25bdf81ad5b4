/* SPDX-License-Identifier: MIT */
#include <stdio.h>

#include "cli/command.h"
#include "cli/message.h"
#include "cli/read/input.h"
#include "cli/read/terminal.h"
#include "output/annotate/annotation.h"
#include "output/common/escape.h"
#include "output/export/export.h"

struct settings {
    struct cli_input input;
    struct rs_annotate_options annotate;
    const char *event;
    enum cli_color color;
    bool json, stdio;
};

static int store_syntax(void *field, const char *text, struct rs_error *error)
{
    *(bool *)field = !strcmp(text, "intel");
    return *(bool *)field || !strcmp(text, "att") ? 0 : rs_fail(error, EINVAL, "'%s' is neither att nor intel", text);
}

#define FLAG(letter, name, argument, member, store, help)                                                              \
    CLI_OPTION(letter, name, argument, struct settings, member, store, help)

static const struct cli_option options[] = {
    FLAG('s', "symbol", "FUNCTION", annotate.name, cli_store_string, "perf's way to name the function"),
    FLAG(0, "pick", "N", annotate.pick, cli_store_unsigned, "of several functions that the name fits, take number N"),
    FLAG('e', "event", "NAME", event, cli_store_string, "annotate with this event, not the first"),
    FLAG(0, "asm", NULL, annotate.no_instructions, cli_store_inverse_bool, "show instructions (default)"),
    FLAG('M', "disassembler-style", "STYLE", annotate.intel_syntax, store_syntax, "att (default) or intel, for x86"),
    FLAG('a', "all", NULL, annotate.all, cli_store_bool, "also show what is far from any sample"),
    FLAG(0, "source-dir", "DIR", annotate.source_folder, cli_store_string, "look for source files under DIR"),
    FLAG(0, "trust-source", NULL, annotate.trusts_source, cli_store_bool, "show source that is newer than the build"),
    FLAG(0, "json", NULL, json, cli_store_bool, "write JSON"),
    FLAG(0, "stdio", NULL, stdio, cli_store_bool, "accepted as in perf; the output is always text"),
    FLAG(0, "color", "[WHEN]", color, cli_store_color, "auto (default), always or never"),
    CLI_GROUP(struct settings, input, cli_input_options),
    CLI_END,
};

static int show(const struct settings *settings, const struct rs_annotation *annotation, struct rs_error *error)
{
    struct rs_sink sink;
    int result = rs_sink_open(&sink, NULL, error);
    if (result < 0)
        return result;
    struct rs_text_style style = cli_stdout_style(settings->color);
    if (settings->json)
        rs_annotation_json(annotation, &sink.buffer);
    else
        rs_annotation_text(annotation, &style, &sink.buffer);
    return rs_sink_close(&sink, error);
}

static void list_candidates(const struct rs_annotation *annotation)
{
    struct rs_buffer text = {0};
    for (size_t i = 0; i < annotation->candidates.count; i++) {
        rs_buffer_text(&text, "  ");
        rs_escape(&text, RS_ESCAPE_TERMINAL, annotation->candidates.items[i]);
        rs_buffer_char(&text, '\n');
    }
    fputs(rs_buffer_string(&text), stderr);
    rs_buffer_free(&text);
}

static int annotate(const struct settings *settings, const struct rs_profile *profile)
{
    struct rs_error error;
    int event = settings->event ? rs_export_find_event(profile, settings->event, &error)
                                : (int)(settings->input.wall ? profile->wall_event : profile->main_event);
    if (event < 0)
        return cli_fail(&error);
    struct rs_annotation annotation = {profile, settings->annotate};
    annotation.options.event = (uint32_t)event;
    bool ok = rs_annotate(&annotation, &error) == 0 && show(settings, &annotation, &error) == 0;
    int status = ok ? CLI_SUCCESS : cli_fail(&error);
    list_candidates(&annotation);
    rs_annotation_free(&annotation);
    return status;
}

static int run(const struct cli_command *command, char **argv)
{
    struct settings settings = {.input = CLI_INPUT_DEFAULTS};
    if (cli_parse(command, argv, &settings) && !settings.annotate.name)
        settings.annotate.name = *argv++;
    cli_input_check(command, &settings.input, argv);
    settings.input.needs_recording = true;
    if (settings.annotate.name && !*settings.annotate.name)
        return cli_wrong_usage(command, "the function's name is empty");

    struct rs_analysis_options analysis = cli_analysis_settings(&settings.input, settings.event);
    analysis.detail = RS_DETAIL_LINES;
    struct rs_loaded recording;
    struct rs_error error;
    int status = cli_recording_load(&recording, &settings.input, &analysis, &error) < 0
                     ? cli_fail(&error)
                     : annotate(&settings, recording.profile);
    rs_loaded_close(&recording);
    return status;
}

const struct cli_command cli_annotate_command = {
    .name = "annotate",
    .summary = "show a function's source lines and instructions, with their shares",
    .usage = "[flags] [FUNCTION [FILE]]",
    .description = "FUNCTION may be inlined, and its scope and template arguments may be left out. With none, the\n"
                   "hottest is shown. Lines come from the recording; their text needs the source, and instructions\n"
                   "need the very build that was recorded.",
    .examples = "# The hottest function\n"
                "ringside annotate\n"
                "# Only the source of one, from a checkout elsewhere\n"
                "ringside annotate --no-asm --source-dir ~/src/server --trust-source parse_header",
    .options = options,
    .perf_only_flags =
        "-l --print-line -P --full-paths --tui --gtk --stdio2 --asm-raw --source --no-source --objdump "
        "--prefix --prefix-strip --skip-missing --group --percent-type --percent-limit --data-type -n "
        "--show-nr-samples --show-total-period -m --modules -D --dump-raw-trace -v --verbose "
        "--addr2line --code-with-type --demangle --demangle-kernel --ignore-vmlinux --insn-stat --itrace "
        "--skip-empty --stdio-color --type-stat",
    .run = run,
};
