/* SPDX-License-Identifier: MIT */
/* Walks the formats in tracing data. Any thread. */
#ifndef RS_PERFDATA_TRACING_FORMATS_H
#define RS_PERFDATA_TRACING_FORMATS_H

#include "base/cursor.h"
#include "perfdata/header.h"

struct rs_formats {
    struct rs_cursor cursor;
    bool big_endian;
    uint8_t long_size;
    uint32_t page_size;
    uint32_t systems_left, events_left;
    bool past_ftrace;
    const char *system;
    struct rs_cursor text; /* of the current format */
};

/* False if the data is absent or damaged. */
bool rs_formats_open(struct rs_formats *formats, const struct rs_blob *data);
/* False past the last format, with the cursor at what follows them. Do not call it again then. */
bool rs_formats_next(struct rs_formats *formats);
/* Copies the next line of a text, cut to fit. False at its end. */
bool rs_formats_line(struct rs_cursor *text, char *line, size_t size);

#endif
