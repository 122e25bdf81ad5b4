/* SPDX-License-Identifier: MIT */
#include "output/text/script/script.h"

#include <fcntl.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/read/input.h"
#include "cli/read/progress.h"
#include "output/text/report.h"
#include "stream/source.h"

struct settings {
    struct cli_input input;
    struct rs_script_options script;
    bool header, header_only, show_info, relative_time, delta_time;
    bool tasks, mappings, switches, namespaces, losses, cgroups, bpf;
};

static int store_fields(void *field, const char *text, struct rs_error *error)
{
    return rs_field_choice_parse(text, field, error);
}

#define SWITCH(letter, name, member, help) CLI_SWITCH(letter, name, struct settings, member, help)

static const struct cli_option options[] = {
    CLI_OPTION('F', "fields", "FIELDS", struct settings, script.fields, store_fields,
               "show these fields, or change the default ones: +pid,-period"),
    SWITCH(0, "json", script.json, "write JSON Lines: an object for each sample"),
    SWITCH('G', "hide-call-graph", script.hide_stacks, "show only where each sample fell"),
    SWITCH(0, "ns", script.nanoseconds, "show times to the nanosecond"),
    SWITCH(0, "reltime", relative_time, "count time from the first line"),
    SWITCH(0, "deltatime", delta_time, "count time from the previous line"),
    SWITCH(0, "full-source-path", script.full_paths, "show the whole path of source files"),
    SWITCH(0, "old-layout", script.old_layout, "space as perf 6.1 does, with file offsets in stacks"),
    SWITCH(0, "header", header, "begin with the recording's header"),
    SWITCH(0, "header-only", header_only, "show the header, and no more"),
    SWITCH('I', "show-info", show_info, "add topology and the like to the header"),
    SWITCH(0, "show-task-events", tasks, "also show forks, exits and renames"),
    SWITCH(0, "show-mmap-events", mappings, "also show mappings"),
    SWITCH(0, "show-switch-events", switches, "also show context switches"),
    SWITCH(0, "show-namespace-events", namespaces, "also show namespaces"),
    SWITCH(0, "show-lost-events", losses, "also show where records were lost"),
    SWITCH(0, "show-cgroup-events", cgroups, "also show new cgroups"),
    SWITCH(0, "show-bpf-events", bpf, "also show BPF programs and other generated kernel code"),
    CLI_GROUP(struct settings, input, cli_input_options),
    CLI_END,
};

static void warn(void *context RS_UNUSED, const char *message)
{
    cli_progress_note(message);
}

#define BIT(type) (1U << PERF_RECORD_##type)

static void settle(struct settings *settings)
{
    struct rs_script_options *script = &settings->script;
    script->filter = settings->input.filter;
    script->threads = settings->input.threads;
    script->max_stack = settings->input.max_stack;
    script->inline_frames = settings->input.inline_frames;
    script->interpreter_frames = settings->input.interpreter_frames;
    script->warn = settings->input.quiet ? NULL : warn;
    script->time_base = settings->relative_time ? RS_TIME_FROM_FIRST
                        : settings->delta_time  ? RS_TIME_FROM_PREVIOUS
                                                : RS_TIME_ABSOLUTE;
    script->records = (settings->tasks ? BIT(COMM) | BIT(FORK) | BIT(EXIT) : 0) |
                      (settings->mappings ? BIT(MMAP) | BIT(MMAP2) : 0) |
                      (settings->switches ? BIT(SWITCH) | BIT(SWITCH_CPU_WIDE) : 0) |
                      (settings->namespaces ? BIT(NAMESPACES) : 0) | (settings->losses ? BIT(LOST) : 0) |
                      (settings->cgroups ? BIT(CGROUP) : 0) | (settings->bpf ? BIT(KSYMBOL) | BIT(BPF_EVENT) : 0);
}

static int print_samples(const struct settings *settings, const struct rs_loaded *recording, struct rs_sink *sink,
                         struct rs_error *error)
{
    const struct rs_tally *tally = recording->source->tally;
    struct rs_script *script =
        rs_script_new(recording->source, recording->objects, recording->symbolizer, &settings->script, sink, error);
    if (!script)
        return rs_negative(-error->code);
    /* A terminal, or a pager at the end of a pipe, has the screen. */
    if (!settings->input.quiet && tally->bytes_total && lseek(STDOUT_FILENO, 0, SEEK_CUR) >= 0 &&
        !isatty(STDOUT_FILENO))
        cli_progress_start("reading");
    /* A larger pipe lets us and its reader each run for longer. Anything else refuses this. */
    fcntl(STDOUT_FILENO, F_SETPIPE_SZ, RS_MIB);
    int result;
    while ((result = rs_script_step(script, error)) > 0) {
        cli_progress_update(tally->bytes_done, tally->bytes_total);
        if (!tally->bytes_total) /* the next read may wait for a live recorder */
            rs_sink_flush(sink);
    }
    cli_progress_stop();
    if (result == 0 && !settings->input.quiet && rs_script_filter_missed(script))
        cli_advise_on_filter(&settings->input);
    rs_script_free(script);
    return result;
}

static int run(const struct cli_command *command, char **argv)
{
    struct settings settings = {.input = CLI_INPUT_DEFAULTS};
    cli_parse(command, argv, &settings);
    cli_input_check(command, &settings.input, argv);
    settings.input.needs_recording = true;
    bool header = settings.header || settings.header_only || settings.show_info;
    if (settings.input.wall)
        return cli_wrong_usage(command, "--wall is for report and export; --show-switch-events lists the switches");
    if (settings.relative_time && settings.delta_time)
        return cli_wrong_usage(command, "give --reltime or --deltatime, not both");
    if (header && settings.script.json)
        return cli_wrong_usage(command, "the header is not JSON; 'ringside info --json' has its facts");
    settle(&settings);

    struct rs_loaded recording;
    struct rs_error error;
    struct rs_sink sink;
    rs_sink_over(&sink, STDOUT_FILENO);
    int result = cli_recording_open(&recording, &settings.input, &error);
    if (result == 0 && header)
        rs_put_header(&sink.buffer, recording.source->header, settings.show_info);
    if (result == 0 && !settings.header_only)
        result = print_samples(&settings, &recording, &sink, &error);
    if (result == 0)
        result = rs_sink_close(&sink, &error);
    rs_sink_abandon(&sink);
    rs_loaded_close(&recording);
    return result < 0 ? cli_fail(&error) : CLI_SUCCESS;
}

const struct cli_command cli_script_command = {
    .name = "script",
    .summary = "list every sample, as perf script does or as JSON Lines",
    .usage = "[-i FILE] [-F FIELDS] [--json]",
    .description = "Lists the samples in time order, in perf script's layout, so that stack collapsers and viewers\n"
                   "take it unchanged.\n"
                   "\n"
                   "Fields: comm, pid, tid, cpu, misc, tod, time, period, event, trace, addr, data_src, weight,\n"
                   "ins_lat, retire_lat, cgroup, ip, sym, symoff, dso, dsoff, srcline, iregs, uregs, brstack,\n"
                   "brstacksym, brstackoff, phys_addr, data_page_size, code_page_size. Put hw:, sw:, trace:, raw: or\n"
                   "break: before the list to mean only that type of event.",
    .examples = "# Feed a tool that reads perf script\n"
                "ringside script -F +pid > profile.txt\n"
                "# One line for each sample, with its source line\n"
                "ringside script -G -F comm,time,ip,sym,srcline\n"
                "# Which threads were switched to?\n"
                "ringside script --json | jq -r '.fields.next_comm // empty' | sort | uniq -c",
    .options = options,
    .perf_only_flags =
        "-D --dump-raw-trace --dump-unsorted-raw-trace -L --Latency -l --list -s --script -g --gen-script "
        "--dlfilter --dlarg --list-dlfilters -a --all-cpus --debug-mode -v --verbose --stop-bt "
        "--show-kernel-path --show-round-events --show-text-poke-events --demangle --no-demangle "
        "--demangle-kernel --addr2line --itrace --no-itrace --max-blocks --per-event-dump --insn-trace "
        "--xed --addr-range --call-trace --call-ret-trace --graph-function --switch-on --switch-off "
        "--show-on-off-events --stitch-lbr --merge-callchains --no-merge-callchains --guestmount "
        "--guestvmlinux --guestkallsyms --guestmodules --guest-code --unwind-style",
    .run = run,
};
