/* SPDX-License-Identifier: MIT */
#include "output/counts/list.h"
#include "cli/message.h"
#include "count/catalog.h"
#include "count/tasks.h"
#include "output/common/sink.h"

struct settings {
    struct rs_list_writer writer;
    struct rs_catalog_query query;
    const char *output;
};

static void warn(RS_UNUSED void *context, const char *message)
{
    cli_note("%s", message);
}

static int visit(void *context, const struct rs_event_entry *entry, bool supported)
{
    rs_list_add(context, entry, supported);
    return 0;
}

static int store_pid(void *field, const char *text, struct rs_error *error)
{
    struct rs_tasks tasks = {0};
    int result = rs_tasks_add(&tasks, text, true, error);
    if (result == 0 && tasks.all.count != 1)
        result = rs_fail(error, EINVAL, "give one process");
    if (result == 0)
        *(pid_t *)field = tasks.all.items[0].id;
    rs_tasks_free(&tasks);
    return result;
}

static int run(const struct cli_command *command, char **argv)
{
    struct rs_sink sink;
    struct settings settings = {.writer = {.out = &sink.buffer, .descriptions = true},
                                .query = {.words = argv, .warn = warn, .visit = visit, .context = &settings.writer}};
    cli_parse(command, argv, &settings);

    struct rs_error error;
    if (rs_sink_open(&sink, settings.output, &error) < 0)
        return cli_fail(&error);
    rs_list_begin(&settings.writer);
    int count = rs_catalog_list(&settings.query, &error);
    rs_list_end(&settings.writer);
    if (count < 0 || rs_sink_close(&sink, &error) < 0) {
        rs_sink_abandon(&sink);
        return cli_fail(&error);
    }
    if (count == 0)
        cli_note("no event matches");
    return CLI_SUCCESS;
}

static const struct cli_option options[] = {
    CLI_SWITCH('a', "all", struct settings, query.with_unsupported, "also events that this machine cannot count"),
    CLI_OPTION(0, "unit", "PMU", struct settings, query.pmu, cli_store_string, "only this PMU's events"),
    CLI_OPTION(0, "file", "FILE", struct settings, query.file, cli_store_string, "only this file's USDT markers"),
    CLI_OPTION('p', "pid", "PID", struct settings, query.pid, store_pid, "only this process's USDT markers"),
    CLI_SWITCH('d', "desc", struct settings, writer.descriptions, "describe each event (the default)"),
    CLI_SWITCH(0, "details", struct settings, writer.encodings, "show the terms that a PMU's event stands for"),
    CLI_SWITCH(0, "raw-dump", struct settings, writer.names_only, "print only the names"),
    CLI_SWITCH('j', "json", struct settings, writer.as_json, "print JSON"),
    CLI_OPTION('o', "output", "FILE", struct settings, output, cli_store_string, "write to FILE"),
    CLI_END,
};

const struct cli_command cli_list_command = {
    .name = "list",
    .summary = "list the events that -e takes on this machine",
    .usage = "[hw|sw|cache|pmu|vendor|tracepoint|sdt|GLOB|TEXT]...",
    .description = "Lists events by kind, by glob, or by a part of their name. -e also takes these forms:\n"
                   "  rNNN                          a raw event, in hexadecimal\n"
                   "  PMU/TERM=VALUE,.../           with the terms in /sys/bus/event_source/devices/PMU/format\n"
                   "  mem:ADDRESS[/LENGTH][:rwx]    a breakpoint\n"
                   "  kprobe:FUNCTION               and kretprobe\n"
                   "  uprobe:FILE:FUNCTION          and uretprobe\n"
                   "  sdt_PROVIDER:NAME[@FILE]      a USDT marker; 'sdt' lists those of running programs\n"
                   "  {EVENT,EVENT}                 a group, counted together\n"
                   "  EVENT:u  EVENT:k              user space or the kernel only",
    .examples = "# The scheduler's tracepoints\n"
                "ringside list 'sched:*'\n"
                "# Everything about faults\n"
                "ringside list fault",
    .options = options,
    .perf_only_flags = "-v --long-desc --debug --deprecated --cputype",
    .run = run,
};
