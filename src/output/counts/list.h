/* SPDX-License-Identifier: MIT */
/* The lines of `list`. One thread at a time. */
#ifndef RS_OUTPUT_COUNTS_LIST_H
#define RS_OUTPUT_COUNTS_LIST_H

#include <ringside/event_name.h>

#include "output/common/json.h"

/* Set `out` and the style, and zero the rest. */
struct rs_list_writer {
    struct rs_buffer *out;
    bool as_json, names_only, descriptions, encodings;
    struct rs_json json;
    unsigned last_kind;
};

void rs_list_begin(struct rs_list_writer *writer);
void rs_list_add(struct rs_list_writer *writer, const struct rs_event_entry *entry, bool supported);
void rs_list_end(struct rs_list_writer *writer);

#endif
