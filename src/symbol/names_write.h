/* SPDX-License-Identifier: MIT */
/* The encoder behind the NAMES builder. For symbol/ only. */
#ifndef RS_SYMBOL_NAMES_WRITE_H
#define RS_SYMBOL_NAMES_WRITE_H

#include "base/buffer.h"
#include "base/vector.h"
#include "symbol/symbolizer.h"

struct rs_used_offsets {
    struct rs_object *object;
    RS_VECTOR(uint64_t) offsets;
};

/* Appends a section. Each object's offsets are sorted and distinct. Any thread. */
int rs_names_encode(struct rs_symbolizer *symbolizer, struct rs_used_offsets *const *used, size_t count, uint64_t since,
                    struct rs_buffer *section, struct rs_error *error);

#endif
