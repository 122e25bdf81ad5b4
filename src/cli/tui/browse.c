/* SPDX-License-Identifier: MIT */
#include "cli/tui/browse.h"

#include <poll.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/read/terminal.h"
#include "cli/tui/screen.h"
#include "output/export/export.h"
#include "output/text/summary.h"
#include "stream/source.h"

static int browse(const struct rs_loaded *recording, uint32_t event, bool by_total, bool shows_idle, bool shows_all,
                  struct rs_error *error)
{
    struct rs_buffer title = {0};
    rs_buffer_printf(&title, "%s: ", recording->path);
    rs_put_subject(&title, recording->profile->header);
    struct cli_view view = {
        .title = rs_buffer_string(&title),
        .tally = recording->source->tally,
        .style = cli_stdout_style(CLI_COLOR_AUTO),
        .event = event,
        .by_total = by_total,
        .shows_idle = shows_idle,
        .shows_all = shows_all,
        .span = rs_recorded_duration(recording->profile),
    };
    int result = cli_view_show(&view, recording->profile, error);
    if (result == 0)
        result = cli_screen_open(error);
    /* The time limit is for a resize that comes just before the poll. */
    for (bool is_new = true; result == 0 && (result = cli_screen_serve(&view, is_new, error)) == 0; is_new = false)
        poll(&(struct pollfd){.fd = cli_screen_descriptor(), .events = POLLIN}, 1, 500);
    cli_screen_close();
    cli_view_free(&view);
    rs_buffer_free(&title);
    return result;
}

int cli_browse_recording(const struct cli_command *command, const struct cli_input *input, const char *event,
                         bool by_total, bool shows_idle, bool shows_all)
{
    if (!cli_is_capable_terminal(STDOUT_FILENO))
        return cli_wrong_usage(command, "--tui needs a terminal; leave it out to get text");
    struct rs_analysis_options analysis = cli_analysis_settings(input, event);
    analysis.group_unnamed = true;
    rs_idle_prepare(&analysis);
    struct rs_loaded recording;
    struct rs_error error;
    int result = cli_recording_load(&recording, input, &analysis, &error);
    if (result >= 0 && event)
        result = rs_export_find_event(recording.profile, event, &error);
    if (result >= 0)
        result = browse(&recording, event ? (uint32_t)result : RS_NONE, by_total, shows_idle, shows_all, &error);
    rs_loaded_close(&recording);
    return result < 0 ? cli_fail(&error) : CLI_SUCCESS;
}
