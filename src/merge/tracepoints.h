/* SPDX-License-Identifier: MIT */
/* Lays a tracepoint's fields out as the output's kernel does, with the output's task ids. One thread at a time. */
#ifndef RS_MERGE_TRACEPOINTS_H
#define RS_MERGE_TRACEPOINTS_H

#include "merge/ids.h"
#include "perfdata/header.h"

struct rs_raw_converter;

static inline bool rs_raw_is_swapped(const struct rs_header *header)
{
    return header->is_big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
}

/* Borrows its arguments. NULL when out of memory. */
struct rs_raw_converter *rs_raw_converter_new(const struct rs_header *from, const struct rs_header *to,
                                              struct rs_id_space *tasks);
void rs_raw_converter_free(struct rs_raw_converter *converter);

/*
 * Replaces the sample's raw bytes with ones that last until the next call. A field that the input lacks is 0, and sets
 * *incomplete. False when out of memory.
 */
bool rs_raw_convert(struct rs_raw_converter *converter, uint64_t from_id, uint64_t to_id, struct rs_sample *sample,
                    bool *incomplete);

#endif
