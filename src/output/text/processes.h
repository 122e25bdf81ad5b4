/* SPDX-License-Identifier: MIT */
/* `ringside processes`, from a profile that rs_process_tree_analyser has had a part in. As report.h says. */
#ifndef RS_OUTPUT_TEXT_PROCESSES_H
#define RS_OUTPUT_TEXT_PROCESSES_H

#include "output/text/report.h"

/* Of the options, these use the style and the percent limit, which is of CPU time with descendants. */
rs_report_fn rs_processes_text, rs_processes_json;

#endif
