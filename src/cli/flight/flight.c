/* SPDX-License-Identifier: MIT */
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/parse.h"
#include "cli/command.h"
#include "cli/export/convert.h"
#include "cli/flight/hook.h"
#include "cli/message.h"
#include "cli/record/target.h"
#include "flight/recorder.h"
#include "output/common/number.h"
#include "output/export/export.h"

#define COMPRESSION_LEVEL 1
#define TABLES_INTERVAL (60 * RS_SECOND)

struct trigger_list {
    struct rs_trigger items[RS_MAX_TRIGGERS + CLI_MAX_TIMED_FUNCTIONS];
    size_t count;
};

struct settings {
    struct cli_target target;
    struct cli_format format;
    struct rs_flight_settings flight;
    struct trigger_list triggers;
    const char *exec;
    const char *tables; /* the directory of a format that is one */
    bool crash, compress;
    struct cli_hook hook;
};

static int store_trigger(void *field, const char *text, struct rs_error *error)
{
    struct trigger_list *triggers = field;
    /* One place is kept for the crash trigger. */
    if (triggers->count == RS_MAX_TRIGGERS - 1)
        return rs_fail(error, EINVAL, "there may be at most %d triggers", RS_MAX_TRIGGERS - 1);
    return rs_trigger_parse(text, &triggers->items[triggers->count++], error);
}

static int refuse_zero(int result, const void *field, struct rs_error *error)
{
    return result == 0 && !*(const uint64_t *)field ? rs_fail(error, EINVAL, "it must be more than 0") : result;
}

static int store_window(void *field, const char *text, struct rs_error *error)
{
    return refuse_zero(rs_parse_duration(text, field, error), field, error);
}

static int store_memory(void *field, const char *text, struct rs_error *error)
{
    return refuse_zero(rs_parse_size(text, field, error), field, error);
}

/* To the recorder 0 is the default, so a 0 that was typed becomes the value that has its effect. */
static int replace_zero(int result, void *field, uint64_t value)
{
    if (!*(uint64_t *)field)
        *(uint64_t *)field = value;
    return result;
}

static int store_burst(void *field, const char *text, struct rs_error *error)
{
    return replace_zero(rs_parse_duration(text, field, error), field, 1);
}

static int store_file_cap(void *field, const char *text, struct rs_error *error)
{
    return replace_zero(rs_parse_number(text, field, error), field, UINT64_MAX);
}

static int store_byte_cap(void *field, const char *text, struct rs_error *error)
{
    return replace_zero(rs_parse_size(text, field, error), field, UINT64_MAX);
}

static int store_ptrace(void *field, const char *text, struct rs_error *error)
{
    bool wanted;
    int result = cli_store_bool(&wanted, text, error);
    *(enum rs_ptrace_use *)field = wanted ? RS_PTRACE_ALWAYS : RS_PTRACE_NEVER;
    return result;
}

#define OPTION(name, argument, member, store, help) CLI_OPTION(0, name, argument, struct settings, member, store, help)

static const struct cli_option options[] = {
    OPTION("dir", "DIR", flight.directory, cli_store_string, "where snapshots go; it is created if absent"),
    CLI_OPTION('o', "output", "DIR", struct settings, tables, cli_store_string,
               "where parquet goes, which many recorders may share (default: --dir)"),
    OPTION("on", "TRIGGER", triggers, store_trigger, "take a snapshot when this happens; may be repeated"),
    OPTION("window", "TIME", flight.window, store_window, "how far back a snapshot goes (30s, or the time of every:)"),
    OPTION("after", "TIME", flight.after, cli_store_duration, "also keep this much after the trigger"),
    OPTION("burst", "TIME", flight.burst, store_burst, "triggers less than this apart give one snapshot (1s)"),
    OPTION("max-memory", "SIZE", flight.max_memory, store_memory, "for the history, even if the window shrinks (64M)"),
    OPTION("max-files", "N", flight.max_files, store_file_cap, "keep this many snapshots (100; 0 for all)"),
    OPTION("max-bytes", "SIZE", flight.max_bytes, store_byte_cap, "and at most this much of them (1G; 0 for any)"),
    OPTION("exec", "COMMAND", exec, cli_store_string, "run this with each snapshot's path; no shell is used"),
    CLI_SWITCH(0, "crash", struct settings, crash, "take a snapshot at a fatal signal (on; --no-crash)"),
    OPTION("ptrace", NULL, flight.ptrace, store_ptrace,
           "trace the program to see any fatal signal; may cut its calls short"),
    CLI_SWITCH('z', "compress", struct settings, compress, "compress snapshots with zstd"),
    CLI_GROUP(struct settings, format, cli_format_options),
    CLI_GROUP(struct settings, target, cli_target_options),
    CLI_GROUP(struct settings, target, cli_latency_options),
    CLI_END,
};

static void warn(void *context, const char *message)
{
    if (!((const struct settings *)context)->target.quiet)
        cli_note("%s", message);
}

static int add_labels(void *context, struct rs_header *header, struct rs_error *error)
{
    return cli_format_note_labels(&((const struct settings *)context)->format, header, error);
}

static int convert(void *context, const char *recording, const char *path, struct rs_error *error)
{
    return cli_convert(&((const struct settings *)context)->format, recording, path, error);
}

struct addition {
    struct cli_hook *hook;
    char *last_file;
};

static void hand_on(void *context, const char *file)
{
    const struct addition *addition = context;
    snprintf(addition->last_file, PATH_MAX, "%s", file);
    cli_hook_add(addition->hook, file);
}

static int append(void *context, const char *recording, char path[PATH_MAX], struct rs_error *error)
{
    struct settings *settings = context;
    struct addition addition = {&settings->hook};
    addition.last_file = path;
    struct rs_export_directory directory = {settings->tables, hand_on, &addition};
    return cli_convert_into(&settings->format, recording, &directory, error);
}

static void announce(void *context, const struct rs_snapshot_summary *summary)
{
    struct settings *settings = context;
    const struct rs_firing *firing = summary->firing;
    char detail[96] = "";
    if (firing->signal)
        snprintf(detail, sizeof detail, " (%s in process %u%s)", strsignal(firing->signal), firing->pid,
                 firing->stack ? "" : ", stack unknown");
    else if (firing->start)
        snprintf(detail, sizeof detail, " (a call took %s)", rs_duration_text(firing->time - firing->start).text);
    if (!settings->target.quiet)
        cli_note("%s%s: wrote %s, %s sample%s, to %s", firing->text, detail, rs_duration_text(summary->window).text,
                 rs_count_text(summary->samples).text, summary->samples == 1 ? "" : "s", summary->path);
    if (summary->shortened)
        warn(settings, "that is less than the window, for want of memory; raise --max-memory, or lower -F");
    if (!settings->tables)
        cli_hook_add(&settings->hook, summary->path);
}

static bool defer_removal(void *context, const struct rs_kept_file *snapshot)
{
    return cli_hook_keep(&((struct settings *)context)->hook, snapshot);
}

static bool has_trigger(const struct settings *settings, enum rs_trigger_kind kind)
{
    for (size_t i = 0; i < settings->triggers.count; i++)
        if (settings->triggers.items[i].kind == kind)
            return true;
    return false;
}

/* A switch cannot tell "off" from "not given", so the flags are read again with the opposite default. */
static bool turns_off_cpu_off(const struct cli_command *command, char **argv)
{
    size_t count = 0;
    while (argv[count])
        count++;
    struct settings *probe = calloc(1, sizeof *probe);
    char **copy = calloc(count + 1, sizeof *copy);
    bool turned_off = false;
    if (probe && copy) {
        probe->target.session.plan.off_cpu = true;
        cli_parse(command, memcpy(copy, argv, count * sizeof *copy), probe);
        turned_off = !probe->target.session.plan.off_cpu;
    }
    free(probe);
    free(copy);
    return turned_off;
}

static const char *find_conflict(const struct settings *settings)
{
    const struct rs_flight_settings *flight = &settings->flight;
    bool adds_to_tables = cli_format_is_directory(&settings->format);
    if (settings->tables && !adds_to_tables)
        return "-o is for --format parquet; say where snapshots go with --dir DIR";
    if (!flight->directory && !settings->tables)
        return "say where snapshots go with --dir DIR";
    if (settings->tables && !strcmp(settings->tables, "-"))
        return "parquet is a directory of files; give -o DIR";
    if (adds_to_tables && ((flight->max_files && flight->max_files != UINT64_MAX) ||
                           (flight->max_bytes && flight->max_bytes != UINT64_MAX)))
        return "no parquet file is ever removed, so --max-files and --max-bytes do not apply; move them with --exec";
    return NULL;
}

/* Tables get every sample once, with its cgroup. */
static int prepare_tables(struct settings *settings, struct rs_error *error)
{
    static char whole_path[PATH_MAX];
    const char *path = settings->tables ? settings->tables : settings->flight.directory;
    if (rs_make_directories(path, error) < 0)
        return -error->code;
    if (!(settings->tables = realpath(path, whole_path)) || faccessat(AT_FDCWD, path, W_OK | X_OK, AT_EACCESS) < 0)
        return rs_fail_errno(error, "cannot write to %s", path);
    settings->target.session.plan.sample_type |= PERF_SAMPLE_CGROUP;
    if (has_trigger(settings, RS_TRIGGER_EVERY))
        return 0;
    char every[64];
    uint64_t interval = settings->flight.window ? settings->flight.window : TABLES_INTERVAL;
    bool is_whole = interval % RS_SECOND == 0;
    snprintf(every, sizeof every, "every:%" PRIu64 "%s", interval / (is_whole ? RS_SECOND : RS_MILLISECOND),
             is_whole ? "s" : "ms");
    return store_trigger(&settings->triggers, every, error);
}

static void complete_settings(struct settings *settings, bool may_add_waits)
{
    struct rs_flight_settings *flight = &settings->flight;
    if (settings->crash && !has_trigger(settings, RS_TRIGGER_CRASH))
        rs_trigger_parse("crash", &settings->triggers.items[settings->triggers.count++], NULL);
    /* A slow call is as likely to have waited as to have run. */
    if (!settings->target.session.plan.off_cpu && may_add_waits && has_trigger(settings, RS_TRIGGER_SLOW)) {
        settings->target.session.plan.off_cpu = true;
        /* Nobody asked for them, so they get no more than the trigger does. */
        settings->target.session.plan.wait_stack_percent = 1;
    }
    settings->format.wall = settings->target.session.plan.off_cpu;
    for (size_t i = 0; i < settings->target.calls.count; i++)
        settings->triggers.items[settings->triggers.count++] = settings->target.calls.items[i];
    flight->triggers = settings->triggers.items;
    flight->trigger_count = settings->triggers.count;
    flight->form = (struct rs_snapshot_form){settings->compress ? COMPRESSION_LEVEL : 0,
                                             cli_format_extension(&settings->format),
                                             add_labels,
                                             settings->format.format && !settings->tables ? convert : NULL,
                                             settings,
                                             settings->tables ? append : NULL};
    flight->on_snapshot = announce;
    flight->warn = warn;
    flight->defers_removal = defer_removal;
    flight->context = settings;
}

/* Until the target ends, or a signal or a failure ends the recording. */
static struct rs_flight_ending wait_for_end(struct cli_target *target, struct rs_flight *flight)
{
    struct pollfd waits[] = {{target->signals, POLLIN}, {rs_flight_descriptor(flight), POLLIN}};
    while (!target->interrupted && !waits[1].revents && !(target->launch && rs_launch_ended(target->launch))) {
        poll(waits, RS_COUNT_OF(waits), -1);
        for (int number; (number = cli_target_take_signal(target));)
            if (number == SIGUSR2)
                rs_flight_trigger(flight, "SIGUSR2");
    }
    struct rs_flight_ending ending = {target->launch && (target->interrupted || rs_launch_ended(target->launch))};
    struct rs_launch_result result;
    /* A program may well crash on its way down, so it is recorded to its end. */
    if (ending.command_ended && cli_target_wait(target) > 128 && rs_launch_wait(target->launch, &result, NULL) == 0) {
        bool was_asked =
            target->interrupted && (result.signal == SIGINT || result.signal == SIGTERM || result.signal == SIGHUP);
        ending.fatal_signal = was_asked ? 0 : result.signal;
    }
    return ending;
}

static int record(struct settings *settings, const struct cli_command *command)
{
    struct cli_target *target = &settings->target;
    struct rs_error error;
    struct rs_session *session = NULL;
    struct rs_flight *flight = NULL;
    int status = CLI_SUCCESS;
    if (!(settings->flight.parser = cli_target_parser_new(target, &error)) ||
        !(flight = rs_flight_new(&settings->flight, &target->session, &error))) {
        status = error.code == EINVAL ? cli_wrong_usage(command, "%s", error.message) : cli_fail(&error);
    } else if (!(session = cli_target_open(target, &error)) || rs_flight_attach(flight, session, &error) < 0 ||
               cli_hook_start(&settings->hook, &error) < 0 || cli_target_start(target, session, &error) < 0 ||
               rs_flight_run(flight, &error) < 0 ||
               rs_flight_finish(flight, wait_for_end(target, flight), &error) < 0) {
        status = cli_target_fail(target, &error);
    } else {
        cli_target_tell_if_outlived(target, session);
    }
    /* With -p, a command only says how long to record. */
    if (target->target.scope == RS_SCOPE_TASKS && !target->interrupted)
        cli_target_end_command(target);
    rs_flight_free(flight);
    rs_session_close(session);
    rs_event_parser_free(settings->flight.parser);
    return status;
}

static int run(const struct cli_command *command, char **argv)
{
    static struct settings settings = {.crash = true};
    struct rs_error error;
    bool may_add_waits = !turns_off_cpu_off(command, argv);
    cli_parse(command, argv, &settings);
    const char *conflict = find_conflict(&settings);
    if (conflict)
        return cli_wrong_usage(command, "%s", conflict);
    if (settings.exec && cli_hook_parse(&settings.hook, settings.exec, &error) < 0)
        return cli_wrong_usage(command, "--exec: %s", error.message);
    static char own_directory[PATH_MAX];
    if ((cli_format_is_directory(&settings.format) && prepare_tables(&settings, &error) < 0) ||
        (!settings.flight.directory && rs_make_scratch_folder(own_directory, &error) < 0))
        return cli_fail(&error);
    settings.flight.directory = *own_directory ? own_directory : settings.flight.directory;
    complete_settings(&settings, may_add_waits);

    int status = cli_target_prepare(&settings.target, command, argv);
    if (status == CLI_SUCCESS)
        status = record(&settings, command);
    if (*own_directory)
        rmdir(own_directory);
    cli_hook_free(&settings.hook);
    int command_status = cli_target_wait(&settings.target);
    cli_target_free(&settings.target);
    return status != CLI_SUCCESS ? status : command_status;
}

const struct cli_command cli_flight_command = {
    .name = "flight",
    .summary = "keep the last seconds in memory, and save them when something happens",
    .usage = "--dir DIR [FLAGS] (-p PID | -G CGROUP | -a | [--] COMMAND [ARGUMENTS])",
    .description = "Samples whole call stacks for as long as the target runs, and writes the last --window of them to\n"
                   "DIR, as perf.data with its names, at `ringside snapshot`, at SIGUSR2, and at each trigger:\n"
                   "\n"
                   "  crash               a fatal signal; its stack, if known, is the last sample (on by default)\n"
                   "  exit                the command or the process ends\n"
                   "  call:FUNCTION       it is called; FUNCTION@FILE names the program or library\n"
                   "  slow:FUNCTION:20ms  one call takes longer; this turns --off-cpu on\n"
                   "  slow:sdt_PROVIDER:FIRST..LAST:20ms  the same between two USDT markers\n"
                   "  cpu:90%:5s          CPU use over that time; 100% is one CPU, or with -a all of them\n"
                   "  rss:2G              a process has that much memory resident; add --heap to see why\n"
                   "  every:60s           at that interval\n"
                   "  event:EVENT         any event occurs, such as a tracepoint with a /filter='...'/\n"
                   "\n"
                   "With --call-graph fp, samples stay in the kernel and the recorder sleeps until a trigger.",
    .examples = "# What a program did before it crashed\n"
                "ringside flight --dir crashes -- ./server\n"
                "# Why one request of a running service was slow\n"
                "ringside flight --dir slow --on slow:handle_request:40ms -p \"$(pidof server)\"\n"
                "# Continuous profiling of the machine\n"
                "ringside flight --dir profiles -a -F 19 --format parquet --label service=shop --exec ./upload",
    .options = options,
    .launches_program = true,
    .run = run,
};
