/* SPDX-License-Identifier: MIT */
#include "cli/read/show.h"

#include <unistd.h>

#include "cli/message.h"
#include "output/common/tidy.h"
#include "stream/source.h"

int cli_show(const struct rs_loaded *recording, enum cli_header_detail header, rs_report_fn *write,
             const struct rs_report_options *options, struct rs_error *error)
{
    struct rs_sink sink;
    struct rs_findings findings = {0};
    struct rs_report report = {recording->path, recording->profile, recording->source->tally, &findings, options};
    rs_sink_over(&sink, STDOUT_FILENO);
    if (header)
        rs_put_header(&sink.buffer, recording->source->header, header == CLI_HEADER_EXTENDED);
    int result = write ? rs_report_check_event(&report, error) : 0;
    if (write && result == 0)
        result = rs_findings_gather(&findings, report.profile, report.tally, error);
    if (write && result == 0)
        result = write(&report, &sink, error);
    if (result == 0)
        result = rs_sink_close(&sink, error);
    rs_sink_abandon(&sink);
    rs_findings_free(&findings);
    return result;
}

int cli_load_and_show(const struct cli_input *input, const struct rs_analysis_options *analysis, bool tidies,
                      rs_report_fn *write, const struct rs_report_options *options)
{
    struct rs_loaded recording;
    struct rs_error error;
    int result = cli_recording_load(&recording, input, analysis, &error);
    if (result == 0 && tidies && !rs_profile_tidy(recording.profile, false))
        result = rs_fail_memory(&error);
    if (result == 0)
        result = cli_show(&recording, CLI_HEADER_NONE, write, options, &error);
    rs_loaded_close(&recording);
    return result < 0 ? cli_fail(&error) : CLI_SUCCESS;
}
