/* SPDX-License-Identifier: MIT */
#include "cli/export/job.h"

#include <sys/stat.h>

#include "cli/message.h"
#include "output/export/export.h"
#include "perfdata/header.h"
#include "stream/source.h"

const struct cli_option cli_export_job_options[] = {
    CLI_OPTION('e', "event", "NAME", struct cli_export_job, event, cli_store_string,
               "the event to show (default: the first that has samples)"),
    CLI_OPTION(0, "title", "TEXT", struct cli_export_job, title, cli_store_string,
               "what the viewer calls it (default: the busiest process)"),
    CLI_SWITCH(0, "source", struct cli_export_job, with_source, "quote the hottest lines of source code in the page"),
    CLI_GROUP(struct cli_export_job, input, cli_input_options),
    CLI_END,
};

void cli_export_job_check(const struct cli_command *command, struct cli_export_job *job, char **operands)
{
    cli_input_check(command, &job->input, operands);
    if (job->event && job->input.wall)
        exit(cli_wrong_usage(command, "--wall and --event each choose what is counted; give one of them"));
}

static void warn(void *context RS_UNUSED, const char *message)
{
    cli_note("%s", message);
}

static bool has_switches(const struct rs_header *header)
{
    for (size_t i = 0; i < header->events.count; i++)
        if (header->events.items[i].attr.context_switch)
            return true;
    return false;
}

static int load(const struct cli_export_job *job, struct cli_recording *recording, struct rs_error *error)
{
    struct rs_analysis_options options = cli_analysis_settings(&job->input, job->event);
    rs_format_prepare(job->format.format, &options);
    options.wall |= job->format.format->shows_waits && has_switches(recording->source->header);
    return cli_recording_analyze(recording, &job->input, &options, error);
}

static bool is_same_file(const char *path, const char *other)
{
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && S_ISREG(a.st_mode) && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static void note_omissions(const struct cli_export_job *job, const struct rs_profile *profile, uint32_t chosen)
{
    if (job->input.wall && !profile->account.has_switches)
        cli_note("the recording has no context switches, so this is only time on the CPU; record with --off-cpu");
    else if (!profile->events.items[chosen].samples && !profile->events.items[chosen].period)
        cli_note("%s has no samples%s", profile->events.items[chosen].name,
                 profile->events.items[chosen].all_samples ? " that pass the filters" : "");
    if (job->event || job->input.wall || job->format.format->holds_every_event)
        return;
    for (uint32_t event = 0; event < profile->events.count; event++) {
        if (event != chosen && event != profile->wall_event && rs_export_shows_event(profile, event)) {
            cli_note("this is %s alone; --event chooses another, such as %s", profile->events.items[chosen].name,
                     profile->events.items[event].name);
            return;
        }
    }
}

static int write_profile(const struct cli_export_job *job, const struct cli_recording *recording, struct rs_sink *sink,
                         struct rs_error *error)
{
    const struct rs_profile *profile = recording->profile;
    int event = job->event ? rs_export_find_event(profile, job->event, error)
                           : (int)(job->input.wall ? profile->wall_event : profile->main_event);
    if (event < 0)
        return event;
    struct rs_export_options options = {
        .event = (uint32_t)event,
        .by_period = job->by_period,
        .with_source = job->with_source,
        .title = job->title,
        .labels = job->format.labels.items,
        .label_count = job->format.labels.count,
        .tally = recording->source->tally,
        .warn = job->input.quiet ? NULL : warn,
    };
    int result = rs_export(job->format.format, profile, &options, sink, error);
    if (result >= 0 && !job->input.quiet)
        note_omissions(job, profile, options.event);
    return result;
}

int cli_export_job_run(const struct cli_export_job *job, struct rs_error *error)
{
    struct cli_recording recording;
    struct rs_sink sink = {0};
    int result = cli_recording_open(&recording, &job->input, error);
    if (result >= 0 && job->output && is_same_file(job->output, recording.path))
        result = rs_fail(error, EINVAL, "%s is the recording itself; name another output", job->output);
    /* Before the long part, so that a bad path costs no wait. */
    if (result >= 0)
        result = rs_sink_open(&sink, job->output, error);
    if (result >= 0)
        result = load(job, &recording, error);
    if (result >= 0)
        result = write_profile(job, &recording, &sink, error);
    if (result >= 0)
        result = rs_sink_close(&sink, error);
    rs_sink_abandon(&sink);
    cli_recording_close(&recording);
    return result;
}
