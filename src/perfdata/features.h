/* SPDX-License-Identifier: MIT */
/* Feature sections, between their bytes and an rs_header. A file has them after its data, and a pipe as records. */
#ifndef RS_PERFDATA_FEATURES_H
#define RS_PERFDATA_FEATURES_H

#include "base/buffer.h"
#include "base/cursor.h"
#include "perfdata/header.h"

/* What perf writes for a group that has no name. */
#define RS_UNNAMED_GROUP "{anon_group}"

/* False for a feature whose bytes we have no use for. */
bool rs_feature_is_read(unsigned feature);

/*
 * Adds what one section says to the header. Gives -ENOMEM, or -EBADMSG for a damaged section, of which the part before
 * the damage is kept. The same goes for the functions below that read.
 */
int rs_feature_read(struct rs_header *header, unsigned feature, struct rs_cursor *section);

/* The part of rs_feature_read that fills header->details. */
int rs_feature_read_details(struct rs_header *header, unsigned feature, struct rs_cursor *section);

/* Reads an attribute from a cursor on the room that the file gives it, and steps over as much as it says it fills. */
bool rs_attr_read(struct rs_cursor *cursor, union rs_attr *attr);

/* A counted and padded string, copied to the header's arena. NULL when out of memory; "" if the cursor fails. */
const char *rs_feature_read_string(struct rs_header *header, struct rs_cursor *cursor);

/* The size that holds every event's attribute. */
uint32_t rs_header_attr_size(const struct rs_header *header);
void rs_attr_write(struct rs_buffer *out, const struct rs_header *header, const struct rs_header_event *event,
                   uint32_t attr_size);

/* What the writer knows, beyond the header. */
struct rs_feature_facts {
    uint32_t attr_size;
    bool unfinished;
    uint64_t first_sample_time, last_sample_time;
    uint32_t compression_level, compression_ratio;
    RS_VECTOR(struct rs_file_section) aux_records;
};

/* The most that one of our compressed records unpacks to. */
#define RS_COMPRESSED_SLICE (60 * RS_KIB)

/* Appends one section's bytes. False, with nothing added, if the recording has no such feature. */
bool rs_feature_write(struct rs_buffer *out, unsigned feature, const struct rs_header *header,
                      const struct rs_feature_facts *facts);

#endif
