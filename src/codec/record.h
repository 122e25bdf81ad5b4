/* SPDX-License-Identifier: MIT */
/* What a record's header alone tells. Any thread. */
#ifndef RS_CODEC_RECORD_H
#define RS_CODEC_RECORD_H

#include <ringside/record.h>

static inline bool rs_is_switch(const struct perf_event_header *record)
{
    return record->type == PERF_RECORD_SWITCH || record->type == PERF_RECORD_SWITCH_CPU_WIDE;
}

static inline bool rs_is_exec(const struct perf_event_header *record)
{
    return record->type == PERF_RECORD_COMM && (record->misc & PERF_RECORD_MISC_COMM_EXEC);
}

#endif
