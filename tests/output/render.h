/* SPDX-License-Identifier: MIT */
/* Runs the text outputs into a sink, for the tests and the fuzzer. */
#ifndef RS_TESTS_RENDER_H
#define RS_TESTS_RENDER_H

#include "output/text/report.h"
#include "output/text/script/script.h"

/* Reads the source to its end. No file of this machine is used for names. */
int render_script(struct rs_source *source, const struct rs_script_options *options, struct rs_sink *sink);
int render_report(const struct rs_profile *profile, const struct rs_tally *tally, rs_report_fn *layout,
                  struct rs_text_style style, struct rs_sink *sink);

#endif
