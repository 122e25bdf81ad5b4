/* SPDX-License-Identifier: MIT */
/* The last step of `report` and `info`. Main thread only. */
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

#endif
