/* SPDX-License-Identifier: MIT */
/* The last step of the commands that write a view of a recording. Main thread only. */
#ifndef RS_CLI_READ_SHOW_H
#define RS_CLI_READ_SHOW_H

#include "cli/read/input.h"
#include "output/text/report.h"

enum cli_header_detail {
    CLI_HEADER_NONE,
    CLI_HEADER_BRIEF,
    CLI_HEADER_EXTENDED
};

/* Writes a loaded recording to stdout. With a NULL `write` it needs only to be open, and gives just the header. */
int cli_show(const struct rs_loaded *recording, enum cli_header_detail header, rs_report_fn *write,
             const struct rs_report_options *options, struct rs_error *error);

/* All of a command that loads a recording and writes one view of it; gives the exit status. See rs_profile_tidy. */
int cli_load_and_show(const struct cli_input *input, const struct rs_analysis_options *analysis, bool tidies,
                      rs_report_fn *write, const struct rs_report_options *options);

#endif
