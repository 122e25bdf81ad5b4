/* SPDX-License-Identifier: MIT */
/*
 * Unpacks a file's compressed records, which together are one zstd stream: a record inside may span several of them.
 * It unpacks only as far as it is asked to look. All zeroes is ready. One thread at a time.
 */
#ifndef RS_PERFDATA_UNPACKER_H
#define RS_PERFDATA_UNPACKER_H

#include <sys/types.h>

#include "base/buffer.h"

/* A stream may unpack to this many bytes, and then to this many times its own size. */
#define RS_UNPACK_ALLOWANCE (64 * RS_MIB)
#define RS_UNPACK_MAX_RATIO 4096

struct rs_unpacker {
    struct ZSTD_DCtx_s *context;
    struct rs_buffer packed, plain;
    size_t packed_at, plain_at;
    bool has_more; /* zstd may give more without another record */
    uint64_t packed_total, plain_total;
};

/* Takes one record's bytes, once rs_unpacker_need has come up short. 0 or -ENOMEM. */
int rs_unpacker_feed(struct rs_unpacker *unpacker, const void *data, size_t size);

ssize_t rs_unpacker_fill(struct rs_unpacker *unpacker, size_t size);

/* Brings `size` bytes to rs_unpacker_bytes. Gives how many are there, -EBADMSG, -EFBIG past the limit, or -ENOMEM. */
static inline ssize_t rs_unpacker_need(struct rs_unpacker *unpacker, size_t size)
{
    size_t ready = unpacker->plain.size - unpacker->plain_at;
    return ready >= size || !unpacker->has_more ? (ssize_t)ready : rs_unpacker_fill(unpacker, size);
}

static inline const uint8_t *rs_unpacker_bytes(const struct rs_unpacker *unpacker)
{
    return (const uint8_t *)unpacker->plain.data + unpacker->plain_at;
}

/* Leaves it ready for another stream. */
void rs_unpacker_free(struct rs_unpacker *unpacker);

#endif
