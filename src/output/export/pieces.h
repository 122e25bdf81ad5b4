/* SPDX-License-Identifier: MIT */
/*
 * Numbered pieces of output that are rendered once and copied many times, such as escaped names. Add to `text`, then
 * end the piece. All zeroes is empty. One thread at a time.
 */
#ifndef RS_OUTPUT_EXPORT_PIECES_H
#define RS_OUTPUT_EXPORT_PIECES_H

#include "base/buffer.h"
#include "base/vector.h"

struct rs_pieces {
    struct rs_buffer text;
    RS_VECTOR(size_t) ends;
};

/* False when memory ran out, for this piece or an earlier one. */
RS_MUST_CHECK static inline bool rs_pieces_end(struct rs_pieces *pieces)
{
    return rs_buffer_room(&pieces->text, 0) && !pieces->text.failed && rs_vector_push(&pieces->ends, pieces->text.size);
}

static inline size_t rs_pieces_size(const struct rs_pieces *pieces, size_t piece)
{
    return pieces->ends.items[piece] - (piece ? pieces->ends.items[piece - 1] : 0);
}

static inline void rs_pieces_copy(const struct rs_pieces *pieces, size_t piece, struct rs_buffer *out)
{
    size_t size = rs_pieces_size(pieces, piece);
    rs_buffer_add(out, pieces->text.data + pieces->ends.items[piece] - size, size);
}

static inline void rs_pieces_free(struct rs_pieces *pieces)
{
    rs_buffer_free(&pieces->text);
    rs_vector_free(&pieces->ends);
}

#endif
