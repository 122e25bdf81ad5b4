/* SPDX-License-Identifier: MIT */
#include "perfdata/unpacker.h"

#include <errno.h>
#include <zstd.h>
#include <zstd_errors.h>

#define STEP (128 * RS_KIB)

int rs_unpacker_feed(struct rs_unpacker *unpacker, const void *data, size_t size)
{
    if (!unpacker->context)
        unpacker->context = ZSTD_createDCtx();
    unpacker->packed.size = unpacker->packed_at = 0;
    rs_buffer_add(&unpacker->packed, data, size);
    unpacker->packed_total += size;
    unpacker->has_more = unpacker->context && !unpacker->packed.failed;
    return unpacker->has_more ? 0 : -ENOMEM;
}

ssize_t rs_unpacker_fill(struct rs_unpacker *unpacker, size_t size)
{
    struct rs_buffer *plain = &unpacker->plain;
    if (unpacker->plain_at) {
        plain->size -= unpacker->plain_at;
        memmove(plain->data, plain->data + unpacker->plain_at, plain->size);
        unpacker->plain_at = 0;
    }
    while (plain->size < size && unpacker->has_more) {
        ZSTD_inBuffer in = {unpacker->packed.data, unpacker->packed.size, unpacker->packed_at};
        ZSTD_outBuffer out = {rs_buffer_room(plain, STEP), STEP, 0};
        if (!out.dst)
            return -ENOMEM;
        size_t result = ZSTD_decompressStream(unpacker->context, &out, &in);
        if (ZSTD_isError(result))
            return ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation ? -ENOMEM : -EBADMSG;
        unpacker->packed_at = in.pos;
        unpacker->has_more = in.pos < in.size || out.pos == out.size;
        unpacker->plain_total += out.pos;
        plain->size += out.pos;
        if (unpacker->plain_total > RS_UNPACK_ALLOWANCE + unpacker->packed_total * RS_UNPACK_MAX_RATIO)
            return -EFBIG;
    }
    return (ssize_t)plain->size;
}

void rs_unpacker_free(struct rs_unpacker *unpacker)
{
    ZSTD_freeDCtx(unpacker->context);
    rs_buffer_free(&unpacker->packed);
    rs_buffer_free(&unpacker->plain);
    *unpacker = (struct rs_unpacker){0};
}
