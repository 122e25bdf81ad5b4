/* SPDX-License-Identifier: MIT */
/* The symbol tables that simpleperf puts in its recordings. For symbol/ only; one thread at a time. */
#ifndef RS_SYMBOL_EMBEDDED_H
#define RS_SYMBOL_EMBEDDED_H

#include "perfdata/header.h"
#include "symbol/answer.h"
#include "symbol/table.h"

/* All zeroes is an object with no table. */
struct rs_embedded_names {
    struct rs_header_file file; /* a shallow copy, since the header's array may move */
    bool read;
    struct rs_symbol_table table;
};

/* Fills a cleared answer. False when out of memory. */
bool rs_embedded_describe(struct rs_embedded_names *embedded, struct rs_object *object, uint64_t offset,
                          struct rs_answer *answer);

#endif
