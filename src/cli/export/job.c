/* SPDX-License-Identifier: MIT */
#include "cli/export/job.h"

#include <sys/stat.h>

#include "api/profile.h"
#include "base/directory.h"
#include "cli/message.h"
#include "output/common/filter_text.h"
#include "output/export/export.h"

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

static bool is_same_file(const char *path, const char *other)
{
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && S_ISREG(a.st_mode) && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

/* Folded stacks have no place to say so themselves. */
static void note_filter(const struct rs_profile *profile, uint32_t chosen)
{
    struct rs_buffer account = {0};
    if (profile->events.items[chosen].period && rs_put_filter_account(&account, profile, chosen))
        cli_note("this is filtered by %s", rs_buffer_string(&account));
    rs_buffer_free(&account);
}

static void note_omissions(const struct cli_export_job *job, const struct rs_profile *profile, uint32_t chosen)
{
    if (job->input.wall && !profile->account.has_switches)
        cli_note("the recording has no context switches, so this is only time on the CPU; record with 'ringside record "
                 "--off-cpu'");
    else if (!profile->events.items[chosen].samples && !profile->events.items[chosen].period)
        cli_note("%s has no samples%s", profile->events.items[chosen].name,
                 profile->events.items[chosen].all_samples ? " that pass the filters" : "");
    note_filter(profile, chosen);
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

static int write_profile(const struct cli_export_job *job, struct rs_profile *profile, struct rs_sink *sink,
                         struct rs_error *error)
{
    const char *labels[CLI_MAX_REPEATS + 1] = {0};
    memcpy(labels, job->format.labels.items, job->format.labels.count * sizeof *labels);
    struct rs_profile_export_options options = {
        .size = sizeof options,
        .flags = (job->by_period ? RS_EXPORT_PERIODS : 0) | (job->with_source ? RS_EXPORT_SOURCE : 0),
        .title = job->title,
        .labels = labels,
    };
    struct rs_export_directory directory = {job->output, job->added, job->added_context};
    int result = job->format.format->is_directory ? rs_profile_export_to_directory(profile, &directory, &options, error)
                                                  : rs_profile_export_to_sink(profile, sink, &options, error);
    if (result >= 0 && !job->input.quiet)
        note_omissions(job, profile, rs_public_profile_of(profile)->event);
    return result < 0 ? result : rs_sink_close(sink, error);
}

int cli_export_job_run(const struct cli_export_job *job, struct rs_error *error)
{
    if (job->output && is_same_file(job->output, cli_input_path(&job->input)))
        return rs_fail(error, EINVAL, "%s is the recording itself; name another output", job->output);
    /* Before the long part, so that a bad path costs no wait. */
    struct rs_sink sink = {0};
    int result = job->format.format->is_directory ? rs_make_directories(job->output, error)
                                                  : rs_sink_open(&sink, job->output, error);
    struct rs_profile *profile =
        result < 0 ? NULL : cli_profile_load(&job->input, job->event, job->format.format->name, error);
    if (result >= 0)
        result = profile ? write_profile(job, profile, &sink, error) : rs_negative(-error->code);
    rs_sink_abandon(&sink);
    rs_profile_close(profile);
    return result;
}
