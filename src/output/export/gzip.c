/* SPDX-License-Identifier: MIT */
#include "output/export/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include "pipeline/worker_pool.h"

#define SLICE_SIZE (512 * RS_KIB)

enum {
    MEMORY_LEVEL = 7
};

/* Each is deflated alone and ends on a whole byte, so they can be joined into one stream. */
struct part {
    size_t number;
    struct rs_buffer made, packed;
    uLong size, crc;
};

struct packer {
    const struct rs_gzip_input *input;
    size_t slice_count;
    int level;
    struct part parts[RS_POOL_MOST_SLOTS];
};

static bool deflate_part(struct part *part, const char *bytes, int level)
{
    z_stream stream = {.next_in = (const Bytef *)bytes, .avail_in = (uInt)part->size};
    if (part->size > INT32_MAX ||
        deflateInit2(&stream, level, Z_DEFLATED, -MAX_WBITS, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        return false;
    /* The best match is nearly always the latest. */
    if (level == Z_BEST_SPEED)
        deflateTune(&stream, 4, 4, 8, 2);
    const uInt room = (uInt)deflateBound(&stream, part->size) + 16;
    stream.next_out = (Bytef *)rs_buffer_room(&part->packed, room);
    stream.avail_out = room;
    bool ok = stream.next_out && deflate(&stream, Z_SYNC_FLUSH) == Z_OK && stream.avail_out;
    part->packed.size = ok ? room - stream.avail_out : 0;
    part->crc = crc32(0, (const Bytef *)bytes, (uInt)part->size);
    deflateEnd(&stream);
    return ok;
}

static void pack(void *context, unsigned worker RS_UNUSED, unsigned slot)
{
    struct packer *packer = context;
    const struct rs_gzip_input *input = packer->input;
    /* A copy, as its neighbours share its cache line. */
    struct part part = packer->parts[slot];
    bool is_slice = part.number < packer->slice_count;
    part.made.size = part.packed.size = 0;
    if (!is_slice)
        input->make_piece(input->context, part.number - packer->slice_count, &part.made);
    part.size = is_slice ? RS_MIN(SLICE_SIZE, input->plain->size - part.number * SLICE_SIZE) : part.made.size;
    const char *bytes = is_slice ? input->plain->data + part.number * SLICE_SIZE : part.made.data;
    part.packed.failed |= part.made.failed || !deflate_part(&part, bytes, packer->level);
    packer->parts[slot] = part;
}

static void put_little_endian(struct rs_buffer *out, uint32_t value)
{
    for (int shift = 0; shift < 32; shift += 8)
        rs_buffer_char(out, (char)(value >> shift));
}

bool rs_gzip(struct rs_buffer *out, const struct rs_gzip_input *input, unsigned threads)
{
    static const unsigned char header[] = {0x1f, 0x8b, Z_DEFLATED, 0, 0, 0, 0, 0, 0, 3}, empty_last_block[] = {3, 0};
    struct packer packer = {input, (input->plain->size + SLICE_SIZE - 1) / SLICE_SIZE};
    size_t count = packer.slice_count + input->piece_count;
    /* Large profiles are mostly ids in no order, on which a deeper search spends seconds to gain a few percent. */
    packer.level = count <= 2 ? Z_DEFAULT_COMPRESSION : Z_BEST_SPEED;
    struct rs_worker_pool *pool = input->plain->failed ? NULL : rs_worker_pool_new(pack, &packer);
    if (!pool)
        return false;
    rs_worker_pool_use(pool, count <= 2 ? 1 : RS_MAX(threads, 1));

    rs_buffer_add(out, header, sizeof header);
    uLong crc = 0, size = 0;
    for (size_t submitted = 0, collected = 0; collected < count && !out->failed; collected++) {
        for (unsigned slot; submitted < count && (slot = rs_worker_pool_free_slot(pool)) != RS_NONE;) {
            packer.parts[slot].number = submitted++;
            rs_worker_pool_submit(pool);
        }
        const struct part *part = &packer.parts[rs_worker_pool_collect(pool)];
        rs_buffer_add(out, part->packed.data, part->packed.size);
        out->failed |= part->packed.failed;
        crc = crc32_combine(crc, part->crc, (z_off_t)part->size);
        size += part->size;
    }
    rs_buffer_add(out, empty_last_block, sizeof empty_last_block);
    put_little_endian(out, (uint32_t)crc);
    put_little_endian(out, (uint32_t)size);

    rs_worker_pool_free(pool);
    for (size_t i = 0; i < RS_COUNT_OF(packer.parts); i++) {
        rs_buffer_free(&packer.parts[i].made);
        rs_buffer_free(&packer.parts[i].packed);
    }
    return !out->failed;
}

static void write_base64(struct rs_sink *sink, const struct rs_buffer *bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const uint8_t *at = (const uint8_t *)bytes->data;
    for (size_t left = bytes->size; left && rs_sink_spill(sink);) {
        char text[4 * RS_KIB], *to = text;
        for (size_t taken; left && to < text + sizeof text; at += taken, left -= taken) {
            taken = RS_MIN(left, 3);
            uint32_t group = (uint32_t)at[0] << 16 | (taken > 1 ? at[1] << 8 : 0) | (taken > 2 ? at[2] : 0);
            *to++ = digits[group >> 18];
            *to++ = digits[group >> 12 & 63];
            *to++ = (char)(taken > 1 ? digits[group >> 6 & 63] : '=');
            *to++ = (char)(taken > 2 ? digits[group & 63] : '=');
        }
        rs_buffer_add(&sink->buffer, text, (size_t)(to - text));
    }
}

bool rs_gzip_base64(struct rs_sink *sink, const struct rs_buffer *plain, unsigned threads)
{
    struct rs_buffer packed = {0};
    bool ok = rs_gzip(&packed, &(struct rs_gzip_input){plain}, threads);
    if (ok)
        write_base64(sink, &packed);
    rs_buffer_free(&packed);
    return ok;
}
