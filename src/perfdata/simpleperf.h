/* SPDX-License-Identifier: MIT */
/* What Android's simpleperf adds to the format: symbol tables, meta info and records of its own. */
#ifndef RS_PERFDATA_SIMPLEPERF_H
#define RS_PERFDATA_SIMPLEPERF_H

#include "base/buffer.h"
#include "base/cursor.h"
#include "perfdata/header.h"

/* Reads its file and meta info features. 0, or a negative errno. */
int rs_simpleperf_read_feature(struct rs_header *header, unsigned feature, struct rs_cursor *section);

/* Whether simpleperf wrote a file, given its features. */
bool rs_simpleperf_wrote(const struct rs_header *header);

/* What one record leaves for later ones. All zeroes to start. */
struct rs_simpleperf_records {
    struct rs_buffer split;    /* the pieces so far of a record that was too long */
    struct rs_map file_by_dso; /* an index into header->files */
};

/* Adds what one of its own records says to the header. `body` follows the record's header. 0, or a negative errno. */
int rs_simpleperf_read_record(struct rs_simpleperf_records *records, struct rs_header *header, uint32_t type,
                              struct rs_cursor *body);
void rs_simpleperf_records_free(struct rs_simpleperf_records *records);

/* Names the events that its meta info lists. 0 or -ENOMEM. */
int rs_simpleperf_name_events(struct rs_header *header);

#endif
