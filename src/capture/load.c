/* SPDX-License-Identifier: MIT */
#include "capture/load.h"

void rs_load_free(struct rs_load *load)
{
    rs_chunks_free(load->first);
    rs_chunks_free(load->spares);
    rs_buffer_free(&load->traces);
    *load = (struct rs_load){0};
}

void *rs_load_room(struct rs_load *load, size_t size)
{
    if (!load->last || size > RS_CHUNK_SIZE - load->last->size) {
        struct rs_chunk *chunk = rs_chunk_take(&load->spares);
        if (!chunk)
            return NULL;
        chunk->link = NULL;
        *(load->last ? &load->last->link : &load->first) = chunk;
        load->last = chunk;
        load->size += RS_CHUNK_SIZE;
    }
    return &load->last->words[load->last->size / 8];
}

struct rs_chunk *rs_load_take_chunk(struct rs_load *load)
{
    struct rs_chunk *chunk = load->first;
    if (chunk) {
        load->first = chunk->link;
        load->last = load->first ? load->last : NULL;
        chunk->link = NULL;
    }
    return chunk;
}

void rs_load_add_trace(struct rs_load *load, struct rs_ring *ring, uint32_t area, uint64_t time)
{
    struct rs_bytes bytes = rs_ring_aux_peek(ring);
    struct rs_aux_piece piece = {
        .parts = {{NULL, bytes.size}},
        .offset = bytes.offset,
        .reference = time,
        .area = area,
        .tid = rs_ring_tid(ring),
        .cpu = rs_ring_cpu(ring),
    };
    if (bytes.size && rs_buffer_room(&load->traces, sizeof piece + bytes.size)) {
        rs_buffer_add(&load->traces, &piece, sizeof piece);
        rs_buffer_add(&load->traces, bytes.parts[0].iov_base, bytes.parts[0].iov_len);
        rs_buffer_add(&load->traces, bytes.parts[1].iov_base, bytes.parts[1].iov_len);
        rs_ring_aux_consume(ring, bytes.size);
        load->size += bytes.size;
    }
    load->traces.failed = false;
}

bool rs_load_next_trace(const struct rs_load *load, size_t *position, struct rs_aux_piece *piece)
{
    if (*position == load->traces.size)
        return false;
    memcpy(piece, load->traces.data + *position, sizeof *piece);
    piece->parts[0].iov_base = load->traces.data + *position + sizeof *piece;
    *position += sizeof *piece + piece->parts[0].iov_len;
    return true;
}
