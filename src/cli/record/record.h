/* SPDX-License-Identifier: MIT */
/* The settings of `ringside record`. */
#ifndef RS_CLI_RECORD_RECORD_H
#define RS_CLI_RECORD_RECORD_H

#include "capture/recorder.h"
#include "cli/export/convert.h"
#include "cli/record/target.h"
#include "flight/timed_calls.h"
#include "output/common/advice.h"

#define CLI_UNTIL_ENABLED UINT64_MAX

struct cli_record_settings {
    struct cli_target target;
    struct cli_format format;
    struct rs_recorder_settings recorder;
    const char *control;
    uint64_t delay; /* nanoseconds, or CLI_UNTIL_ENABLED */
    uint64_t max_size;
    struct rs_advice on_loss;     /* not a flag: for the file that was last finished */
    struct rs_timed_calls *calls; /* nor is this; NULL without --calls */
    bool has_finished_file;       /* nor this */
    bool switches_output;
    bool ignored; /* for the flags of perf's that ask for what we do anyway */
};

extern const struct cli_option cli_record_options[];
extern const char cli_record_perf_only_flags[];

#endif
