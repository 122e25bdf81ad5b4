/* SPDX-License-Identifier: MIT */
#include "output/export/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

enum {
    GZIP_WRAPPER = 16, /* added to the window's bits */
    MEMORY_LEVEL = 9,
};

bool rs_gzip(struct rs_buffer *out, const struct rs_buffer *plain)
{
    /* Large profiles are mostly ids in no order, on which a deeper search spends seconds to gain a few percent. */
    int level = plain->size < RS_MIB ? Z_DEFAULT_COMPRESSION : Z_BEST_SPEED;
    z_stream stream = {.next_in = (const Bytef *)plain->data};
    if (plain->failed ||
        deflateInit2(&stream, level, Z_DEFLATED, MAX_WBITS + GZIP_WRAPPER, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        return false;

    int status = Z_OK;
    for (size_t left = plain->size; status == Z_OK;) {
        const uInt step = 256 * RS_KIB;
        if (!stream.avail_in)
            left -= stream.avail_in = (uInt)RS_MIN(left, step);
        if (!(stream.next_out = (Bytef *)rs_buffer_room(out, step)))
            break;
        stream.avail_out = step;
        status = deflate(&stream, left ? Z_NO_FLUSH : Z_FINISH);
        out->size += step - stream.avail_out;
    }
    deflateEnd(&stream);
    return status == Z_STREAM_END;
}
