/* SPDX-License-Identifier: MIT */
/* What a source has met so far. All zeroes is empty. */
#ifndef RS_PERFDATA_TALLY_H
#define RS_PERFDATA_TALLY_H

#include "perfdata/format.h"

#define RS_TALLY_SLOTS (RS_FILE_RECORD_END + RS_SIMPLEPERF_RECORD_END - RS_SIMPLEPERF_RECORD_FIRST)

struct rs_tally {
    uint64_t records[RS_TALLY_SLOTS]; /* of each known type, delivered or not; see rs_tally_type */
    uint64_t unknown_records;         /* skipped: of a type that we do not know */
    uint64_t orphan_records;          /* skipped: their id names no event, or they are too short to hold one */
    uint64_t late_records;            /* delivered after a newer one, after a broken round, or for a deferred chain */
    uint64_t aux_bytes;               /* of hardware trace, skipped */
    uint64_t bytes_done, bytes_total; /* progress; the total is 0 when it is not known */
    bool cut_short;                   /* the recording is damaged or unfinished */
};

/* The record type that records[slot] counts; rs_file_record_name names it. */
static inline uint32_t rs_tally_type(size_t slot)
{
    return (uint32_t)(slot < RS_FILE_RECORD_END ? slot : slot - RS_FILE_RECORD_END + RS_SIMPLEPERF_RECORD_FIRST);
}

#endif
