/* SPDX-License-Identifier: MIT */
/* Any thread, each with its own buffers. */
#ifndef RS_OUTPUT_EXPORT_GZIP_H
#define RS_OUTPUT_EXPORT_GZIP_H

#include "output/common/sink.h"

/* What to compress: `plain`, and then any pieces that are made as they are needed. */
struct rs_gzip_input {
    const struct rs_buffer *plain;
    size_t piece_count;
    /* Adds a piece to the empty `out`, or fails that. It runs on any thread. */
    void (*make_piece)(const void *context, size_t piece, struct rs_buffer *out);
    const void *context;
};

/*
 * Adds one gzip member to `out`, which is the same for any number of threads. False when out of memory, now or while
 * `plain` was built.
 */
RS_MUST_CHECK bool rs_gzip(struct rs_buffer *out, const struct rs_gzip_input *input, unsigned threads);
/* The same in base64, for a browser to unpack. False when out of memory; the sink keeps its own errors. */
RS_MUST_CHECK bool rs_gzip_base64(struct rs_sink *sink, const struct rs_buffer *plain, unsigned threads);

#endif
