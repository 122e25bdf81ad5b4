/* SPDX-License-Identifier: MIT */
/* Cuts a stretch of a recording into records, as they were written; compressed ones are unpacked on the way. */
#ifndef RS_PERFDATA_FRAMER_H
#define RS_PERFDATA_FRAMER_H

#include "base/cursor.h"
#include "perfdata/input.h"
#include "perfdata/tally.h"
#include "perfdata/unpacker.h"

struct rs_framer {
    struct rs_input input;
    struct rs_unpacker unpacker;
    bool swap, is_pipe_form;
    struct rs_tally *tally; /* gets the compressed records and the AUX bytes, which are never shown */
    const char *damage;     /* why the records ended early, or NULL */
};

struct rs_raw_record {
    uint32_t type;
    uint16_t misc;
    bool was_packed;
    const uint8_t *bytes; /* from its header on; not aligned, and in the file's byte order */
    size_t size;          /* in a pipe, with the tracing data that follows a TRACING_DATA record */
};

/*
 * Shows the next record without stepping over it. 1; 0 at the end or at damage; or a negative errno, which is -EFBIG
 * for a stream that unpacks past the limit. The bytes stay until the next call.
 */
int rs_framer_peek(struct rs_framer *framer, struct rs_raw_record *record);
/* The same, but shows a compressed record as it is. */
int rs_framer_peek_outer(struct rs_framer *framer, struct rs_raw_record *record);
/* Steps over the record that was shown, and over any AUX data after it. 0 or a negative errno. */
int rs_framer_take(struct rs_framer *framer, const struct rs_raw_record *record);

/* What follows the record's header. */
static inline struct rs_cursor rs_raw_record_body(const struct rs_raw_record *record, bool swap)
{
    return rs_cursor_over(record->bytes + sizeof(struct perf_event_header),
                          record->size - sizeof(struct perf_event_header), swap);
}

#endif
