/* SPDX-License-Identifier: MIT */
#include "cli/record/record.h"

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "capture/control.h"
#include "cli/message.h"
#include "output/common/number.h"
#include "profile/heap/records.h"

struct recording {
    struct cli_record_settings *settings;
    struct rs_session *session;
    struct rs_recorder *recorder;
    struct rs_control control;
    uint64_t enable_at; /* or 0 */
    bool asked_to_stop;
};

static void warn(void *context, const char *message)
{
    if (!((const struct cli_record_settings *)context)->target.quiet)
        cli_note("%s", message);
}

static int annotate(void *context, struct rs_header *header, struct rs_error *error)
{
    struct cli_record_settings *settings = context;
    settings->on_loss = rs_advise_on_lost_samples(header);
    int result = settings->target.outlived ? rs_header_set_note_number(header, RS_NOTE_OUTLIVED, 1, error) : 0;
    if (result == 0 && settings->target.heap.interval && settings->has_finished_file)
        result = rs_header_set_note_number(header, RS_NOTE_HEAP_JOINED, 1, error);
    settings->has_finished_file = true;
    if (result == 0 && settings->calls)
        result = rs_timed_calls_annotate(settings->calls, header, error);
    return result < 0 ? result : cli_format_note_labels(&settings->format, header, error);
}

static int convert(void *context, const char *recording, const char *path, struct rs_error *error)
{
    return cli_convert(&((const struct cli_record_settings *)context)->format, recording, path, error);
}

static void announce(void *context, const struct rs_recorded_file *file)
{
    const struct cli_record_settings *settings = context;
    if (settings->target.quiet)
        return;
    char size[48] = "";
    if (!settings->format.format)
        snprintf(size, sizeof size, " (%s)", rs_size_text(file->bytes).text);
    cli_note("wrote %s sample%s to %s%s", rs_count_text(file->samples).text, file->samples == 1 ? "" : "s",
             strcmp(file->path, "-") == 0 ? "standard output" : file->path, size);
    if (file->lost_samples)
        cli_note("lost %s more (%s) to full rings%s%s", rs_count_text(file->lost_samples).text,
                 rs_share_text(file->lost_samples, file->lost_samples + file->samples).text,
                 *settings->on_loss.text ? "; " : "", settings->on_loss.text);
    if (file->lost_records)
        cli_note("lost %s records of mappings, tasks or context switches; some code may have no name",
                 rs_count_text(file->lost_records).text);
}

static void list_events(const struct recording *recording)
{
    const struct rs_plan *plan = rs_session_plan(recording->session);
    for (size_t i = 0; i < plan->events.count; i++) {
        const struct perf_event_attr *attr = &plan->events.items[i].attr.attr;
        cli_note("%s: %s=%" PRIu64, plan->events.items[i].name, attr->freq ? "sample_freq" : "sample_period",
                 (uint64_t)attr->sample_period);
    }
}

/* A command that cannot be done is refused, and the recording goes on. Only a failure to write ends it. */
static int obey(struct recording *recording, const struct rs_control_command *command, struct rs_error *error)
{
    int result = 0;
    if (command->verb == RS_CONTROL_ENABLE || command->verb == RS_CONTROL_DISABLE)
        result = rs_session_enable(recording->session, command->argument, command->verb == RS_CONTROL_ENABLE, error);
    else if (command->verb == RS_CONTROL_SNAPSHOT)
        result = rs_recorder_dump(recording->recorder, error);
    else if (command->verb == RS_CONTROL_STOP)
        recording->asked_to_stop = true;
    else if (command->verb == RS_CONTROL_EVLIST)
        list_events(recording);
    else if (command->verb == RS_CONTROL_UNKNOWN)
        result = rs_fail(error, EINVAL, "'%s' is none of enable, disable, snapshot, stop, ping and evlist",
                         command->argument);
    rs_control_answer(&recording->control, result == 0);
    if (result == 0 || command->verb == RS_CONTROL_SNAPSHOT)
        return result;
    cli_note("--control: %s", error->message);
    return 0;
}

static int take_requests(struct recording *recording, struct rs_error *error)
{
    struct cli_record_settings *settings = recording->settings;
    bool wants_file = false;
    for (int number; (number = cli_target_take_signal(&settings->target));)
        wants_file |= number == SIGUSR2;
    int result = 0;
    if (wants_file)
        result = (settings->switches_output ? rs_recorder_switch : rs_recorder_dump)(recording->recorder, error);

    struct rs_control_command command;
    for (int i = 0; result == 0 && i < RS_CONTROL_LINE_SIZE && rs_control_next(&recording->control, &command); i++)
        result = obey(recording, &command, error);
    if (result == 0 && recording->enable_at && rs_now() >= recording->enable_at) {
        recording->enable_at = 0;
        result = rs_session_enable(recording->session, NULL, true, error);
    }
    if (settings->max_size && rs_recorder_totals(recording->recorder).bytes >= settings->max_size) {
        warn(settings, "the file has reached --max-size");
        recording->asked_to_stop = true;
    }
    return result;
}

static int record_until_end(struct recording *recording, struct rs_error *error)
{
    struct cli_target *target = &recording->settings->target;
    struct rs_timed_calls *calls = recording->settings->calls;
    for (;;) {
        int wait = rs_recorder_step(recording->recorder, error);
        int result = wait >= 0 && calls ? rs_timed_calls_step(calls, &wait, error) : wait;
        if (result < 0)
            return result;
        if (recording->enable_at)
            wait = (int)RS_MIN((uint64_t)wait,
                               (recording->enable_at - RS_MIN(recording->enable_at, rs_now())) / RS_MILLISECOND + 1);
        struct pollfd waits[] = {
            {.fd = rs_session_descriptor(recording->session), .events = POLLIN},
            {.fd = target->signals, .events = POLLIN},
            {.fd = recording->control.commands, .events = POLLIN},
            {.fd = calls ? rs_timed_calls_descriptor(calls) : -1, .events = POLLIN},
        };
        poll(waits, RS_COUNT_OF(waits), wait);
        result = take_requests(recording, error);
        if (result < 0 || recording->asked_to_stop || target->interrupted ||
            cli_target_ended(target, recording->session))
            return result;
    }
}

static int explain_failure(const struct recording *recording, const struct rs_error *error)
{
    const struct cli_target *target = &recording->settings->target;
    struct rs_recorded_file file = rs_recorder_totals(recording->recorder);
    int status = cli_fail(error);
    if (status != CLI_SUCCESS && file.bytes && strcmp(file.path, "-") != 0)
        cli_note("recording stopped; %s is valid, and holds the first %" PRIu64 " samples%s", file.path, file.samples,
                 target->released && !rs_launch_ended(target->launch) ? "; the command runs on" : "");
    return status;
}

static int record(struct recording *recording)
{
    struct cli_record_settings *settings = recording->settings;
    struct cli_target *target = &settings->target;
    struct rs_error error;
    if ((target->calls.count &&
         !(settings->calls = rs_timed_calls_new(target->calls.items, target->calls.count, &target->session, &error))) ||
        !(recording->session = cli_target_open(target, &error)) ||
        !(recording->recorder = rs_recorder_new(recording->session, &settings->recorder, &error)) ||
        (settings->calls &&
         rs_timed_calls_attach(settings->calls, recording->session, recording->recorder, &error) < 0) ||
        cli_target_start(target, recording->session, &error) < 0)
        return cli_target_fail(target, &error);
    if (settings->delay && settings->delay != CLI_UNTIL_ENABLED)
        recording->enable_at = rs_now() + settings->delay;

    if (record_until_end(recording, &error) < 0)
        return explain_failure(recording, &error);
    cli_target_tell_if_outlived(target, recording->session);
    if (rs_recorder_finish(recording->recorder, &error) < 0)
        return explain_failure(recording, &error);
    if (!target->interrupted)
        cli_target_end_command(target);
    return CLI_SUCCESS;
}

static const char *find_conflict(const struct cli_record_settings *settings)
{
    const struct rs_recorder_settings *recorder = &settings->recorder;
    bool to_stdout = strcmp(recorder->path, "-") == 0;
    if (!*recorder->path)
        return "the output's name is empty";
    if (cli_format_is_directory(&settings->format))
        return "'ringside flight' writes parquet as it records, and 'ringside export' from a recording";
    if (to_stdout && recorder->stamped)
        return "standard output cannot be split into files";
    if (to_stdout && !settings->format.format && isatty(STDOUT_FILENO))
        return "a recording is binary; send standard output to a pipe or a file";
    if (settings->target.calls.count && settings->target.session.plan.overwrite)
        return "--calls does not go with --overwrite; 'ringside flight --calls' keeps the last seconds";
    if (recorder->max_files && !settings->switches_output)
        return "--switch-max-files needs --switch-output";
    return settings->delay == CLI_UNTIL_ENABLED && !settings->control ? "-D -1 needs --control to start sampling"
                                                                      : NULL;
}

static void complete_settings(struct cli_record_settings *settings)
{
    settings->format.wall = settings->target.session.plan.off_cpu;
    settings->target.stdout_is_data = strcmp(settings->recorder.path, "-") == 0;
    settings->target.session.start_disabled = settings->delay != 0;
    settings->target.session.dumps = true;
    settings->recorder.warn = warn;
    settings->recorder.annotate = annotate;
    settings->recorder.convert = settings->format.format ? convert : NULL;
    settings->recorder.finished = announce;
    settings->recorder.context = settings;
}

static int run(const struct cli_command *command, char **argv)
{
    struct cli_record_settings settings = {0};
    cli_parse(command, argv, &settings);
    char default_path[64];
    snprintf(default_path, sizeof default_path, "perf%s", cli_format_extension(&settings.format));
    settings.recorder.path = settings.recorder.path ? settings.recorder.path : default_path;
    const char *conflict = find_conflict(&settings);
    if (conflict)
        return cli_wrong_usage(command, "%s", conflict);
    complete_settings(&settings);

    struct recording recording = {.settings = &settings};
    struct rs_error error;
    if (rs_control_open(&recording.control, settings.control, &error) < 0)
        return cli_wrong_usage(command, "--control: %s", error.message);
    int status = cli_target_prepare(&settings.target, command, argv);
    if (status == CLI_SUCCESS)
        status = record(&recording);
    rs_timed_calls_free(settings.calls);
    rs_recorder_free(recording.recorder);
    rs_session_close(recording.session);
    rs_control_close(&recording.control);

    int command_status = cli_target_wait(&settings.target);
    cli_target_free(&settings.target);
    return status != CLI_SUCCESS ? status : command_status;
}

const struct cli_command cli_record_command = {
    .name = "record",
    .summary = "sample a command, a process or the machine into perf.data",
    .usage = "[FLAGS] (-p PID | -t TID | -G CGROUP | -a | [--] COMMAND [ARGUMENTS])",
    .description = "Records whole call stacks, 999 a second on each busy CPU, with no need for frame pointers. The\n"
                   "file holds the names and lines that it uses, and perf and samply read it too.\n"
                   "\n"
                   "It ends with the command or the process, or at Ctrl-C. With -p, -t, -a, -C or -G, a command\n"
                   "only says how long to record.",
    .examples = "# Profile a command\n"
                "ringside record -- make -j8\n"
                "# Ten seconds of a running service and its workers, with their waits\n"
                "ringside record --off-cpu --tree -p \"$(cat /run/nginx.pid)\" -- sleep 10\n"
                "# Straight to a page\n"
                "ringside record --format html -o profile.html -- ./server\n"
                "# The whole machine, a file a minute, keeping the last hour\n"
                "ringside record -a -F 99 -z --switch-output=1m --switch-max-files=60",
    .options = cli_record_options,
    .perf_only_flags = cli_record_perf_only_flags,
    .launches_program = true,
    .run = run,
};
