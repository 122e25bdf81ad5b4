/* SPDX-License-Identifier: MIT */
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include <ringside/flight.h>

#include "base/file.h"
#include "cli/command.h"
#include "cli/message.h"
#include "output/common/json.h"
#include "output/common/number.h"

struct settings {
    const char *directory, *reason;
    bool status, json;
};

static const struct cli_option options[] = {
    CLI_OPTION(0, "dir", "DIR", struct settings, directory, cli_store_string, "the recorder's directory"),
    CLI_OPTION(0, "reason", "TEXT", struct settings, reason, cli_store_string, "keep this as the snapshot's trigger"),
    CLI_SWITCH(0, "status", struct settings, status, "take no snapshot, and say what the recorder holds"),
    CLI_SWITCH(0, "json", struct settings, json, "answer in JSON, with times in nanoseconds"),
    CLI_END,
};

static void write_status_json(struct rs_buffer *out, const struct rs_flight_status *status)
{
    struct rs_json json = {.out = out};
    rs_json_object(&json, NULL);
    rs_json_unsigned(&json, "pid", status->pid);
    rs_json_unsigned(&json, "uptime", status->uptime);
    rs_json_unsigned(&json, "window", status->window);
    rs_json_unsigned(&json, "wanted_window", status->wanted_window);
    rs_json_unsigned(&json, "memory", status->memory);
    rs_json_unsigned(&json, "max_memory", status->max_memory);
    rs_json_unsigned(&json, "samples", status->samples);
    rs_json_unsigned(&json, "lost_samples", status->lost_samples);
    rs_json_unsigned(&json, "snapshots", status->snapshots);
    rs_json_unsigned(&json, "failed_snapshots", status->failed_snapshots);
    rs_json_unsigned(&json, "suppressed_triggers", status->suppressed_triggers);
    rs_json_unsigned(&json, "longest_gap", status->longest_gap);
    rs_json_close(&json);
}

static void write_status_text(struct rs_buffer *out, const struct rs_flight_status *status)
{
    bool is_short = status->window < RS_MIN(status->wanted_window, status->uptime);
    rs_buffer_printf(out, "recorder   pid %" PRIu64 ", for %s\n", status->pid, rs_duration_text(status->uptime).text);
    rs_buffer_printf(out, "window     %s of %s%s\n", rs_duration_text(status->window).text,
                     rs_duration_text(status->wanted_window).text, is_short ? ", for want of memory" : "");
    rs_buffer_printf(out, "memory     %s of %s\n", rs_size_text(status->memory).text,
                     rs_size_text(status->max_memory).text);
    rs_buffer_printf(out, "samples    %s held, %s lost\n", rs_count_text(status->samples).text,
                     rs_count_text(status->lost_samples).text);
    rs_buffer_printf(out, "snapshots  %s written, %s failed; %s more triggers came in bursts\n",
                     rs_count_text(status->snapshots).text, rs_count_text(status->failed_snapshots).text,
                     rs_count_text(status->suppressed_triggers).text);
    if (status->longest_gap)
        rs_buffer_printf(out, "gap        at most %s, while rings were copied\n",
                         rs_duration_text(status->longest_gap).text);
}

static int ask_status(const struct settings *settings, struct rs_buffer *out, struct rs_error *error)
{
    struct rs_flight_status status = {sizeof status};
    int result = rs_flight_get_status_at(settings->directory, &status, error);
    if (result == 0)
        (settings->json ? write_status_json : write_status_text)(out, &status);
    return result;
}

static int ask_snapshot(const struct settings *settings, struct rs_buffer *out, struct rs_error *error)
{
    char path[PATH_MAX];
    struct rs_json json = {.out = out};
    int result = rs_flight_snapshot_at(settings->directory, settings->reason, path, sizeof path, error);
    if (result == 0 && settings->json) {
        rs_json_object(&json, NULL);
        rs_json_string(&json, "path", path);
        rs_json_close(&json);
    } else if (result == 0) {
        rs_buffer_printf(out, "%s\n", path);
    }
    return result;
}

static int run(const struct cli_command *command, char **argv)
{
    struct settings settings = {0};
    if (cli_parse(command, argv, &settings))
        return cli_wrong_usage(command, "'%s' is not a flag; name the directory with --dir", argv[0]);
    if (!settings.directory)
        return cli_wrong_usage(command, "name the recorder's directory with --dir DIR");
    struct rs_buffer out = {0};
    struct rs_error error;
    int result = (settings.status ? ask_status : ask_snapshot)(&settings, &out, &error);
    if (result == 0 && (result = out.failed ? -ENOMEM : rs_file_write_all(STDOUT_FILENO, out.data, out.size)) < 0)
        rs_error_set(&error, -result, "cannot write the answer: %s", strerror(-result));
    rs_buffer_free(&out);
    return result < 0 ? cli_fail(&error) : CLI_SUCCESS;
}

const struct cli_command cli_snapshot_command = {
    .name = "snapshot",
    .summary = "ask a flight recorder to save its window now",
    .usage = "--dir DIR [--status]",
    .description =
        "Asks the `ringside flight` that owns DIR for a snapshot, waits until the file is whole, and prints\n"
        "its path. The recorder keeps its history, and goes on recording.",
    .examples = "# Look at the last 30 seconds\n"
                "ringside report -i \"$(ringside snapshot --dir /var/lib/ringside)\"\n"
                "# How far back does it really go?\n"
                "ringside snapshot --dir /var/lib/ringside --status",
    .options = options,
    .run = run,
};
