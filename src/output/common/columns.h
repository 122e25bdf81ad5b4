/* SPDX-License-Identifier: MIT */
/* Fitting names into a terminal's columns. Needs no locale. Any thread, each with its own buffer. */
#ifndef RS_OUTPUT_COMMON_COLUMNS_H
#define RS_OUTPUT_COMMON_COLUMNS_H

#include "base/buffer.h"

/* The columns that valid UTF-8 with no control characters takes. */
size_t rs_columns_of(const char *text, size_t length);

/*
 * Adds `name`, escaped for a terminal, in at most `limit` columns, and returns how many it took. A long name first
 * loses its template arguments, innermost first, and then its qualifiers or its middle; each gap is marked "...".
 */
size_t rs_put_fitted(struct rs_buffer *out, const char *name, size_t limit);

#endif
