/* SPDX-License-Identifier: MIT */
#include "stream/spill.h"

#include <unistd.h>

#include "base/file.h"
#include "perfdata/scratch.h"
#include "stream/heap.h"

/* A chunk's records and then its entries, with room for the most there can be. The unused part is a hole. */
#define SLOT_SIZE (RS_CHUNK_SIZE + RS_CHUNK_SIZE / 8 * sizeof(struct rs_chunk_entry))

RS_DEFINE_HEAP(rs_spilled_chunk)

static int write_slot(struct rs_spill *spill, const struct rs_chunk *chunk, struct rs_spilled_chunk *stored,
                      struct rs_error *error)
{
    if (!spill->has_scratch) {
        spill->scratch = rs_scratch_open(error);
        if (spill->scratch < 0)
            return spill->scratch;
        spill->has_scratch = true;
    }
    stored->fd = spill->scratch;
    if (spill->free_slots.count) {
        stored->offset = spill->free_slots.items[--spill->free_slots.count];
    } else {
        stored->offset = spill->scratch_size;
        spill->scratch_size += SLOT_SIZE;
    }
    int result = rs_scratch_write(stored->fd, chunk->words, chunk->size, stored->offset, error);
    if (result < 0)
        return result;
    return rs_scratch_write(stored->fd, chunk->entries.items, chunk->entries.count * sizeof *chunk->entries.items,
                            stored->offset + chunk->size, error);
}

int rs_spill_put(struct rs_spill *spill, const struct rs_chunk *chunk, struct rs_error *error)
{
    struct rs_spilled_chunk stored = {
        .first = chunk->entries.items[0],
        .offset = chunk->offset,
        .fd = chunk->fd,
        .size = (uint32_t)chunk->size,
        .entry_count = (uint32_t)chunk->entries.count,
        .first_sequence = chunk->first_sequence,
    };
    int result = chunk->fd < 0 ? write_slot(spill, chunk, &stored, error) : 0;
    if (result < 0)
        return result;
    if (!rs_vector_push(&spill->heap, stored))
        return rs_fail_memory(error);
    heap_rise(spill->heap.items, spill->heap.count - 1);
    return 0;
}

static int read_exactly(int fd, void *data, size_t size, uint64_t offset)
{
    ssize_t got = rs_file_read_at(fd, data, size, offset);
    return got < 0 ? (int)got : (size_t)got < size ? -EBADMSG : 0;
}

static int read_slot_entries(struct rs_spill *spill, const struct rs_spilled_chunk *stored, struct rs_chunk *chunk)
{
    if (!rs_vector_reserve(&chunk->entries, stored->entry_count) || !rs_vector_push(&spill->free_slots, stored->offset))
        return -ENOMEM;
    chunk->entries.count = stored->entry_count;
    return read_exactly(stored->fd, chunk->entries.items, stored->entry_count * sizeof *chunk->entries.items,
                        stored->offset + stored->size);
}

static int index_again(const struct rs_header *header, const struct rs_spilled_chunk *stored, struct rs_chunk *chunk)
{
    struct rs_indexer indexer = {.header = header, .sequence = stored->first_sequence};
    chunk->fd = stored->fd;
    chunk->offset = stored->offset;
    int result = rs_chunk_index(chunk, &indexer);
    bool is_same = chunk->entries.count == stored->entry_count && chunk->entries.items[0].time == stored->first.time;
    return result < 0 ? result : is_same ? 0 : -EBADMSG;
}

int rs_spill_get(struct rs_spill *spill, const struct rs_header *header, struct rs_chunk *chunk, struct rs_error *error)
{
    struct rs_spilled_chunk stored = spill->heap.items[0];
    spill->heap.items[0] = spill->heap.items[--spill->heap.count];
    heap_sink(spill->heap.items, spill->heap.count, 0);

    chunk->size = stored.size;
    int result = read_exactly(stored.fd, chunk->words, stored.size, stored.offset);
    if (!result && spill->has_scratch && stored.fd == spill->scratch)
        result = read_slot_entries(spill, &stored, chunk);
    else if (!result)
        result = index_again(header, &stored, chunk);
    if (result == -EBADMSG)
        return rs_fail(error, EBADMSG, "the recording changed while it was being read");
    return result < 0 ? rs_fail(error, -result, "cannot read the recording: %s", strerror(-result)) : 0;
}

void rs_spill_free(struct rs_spill *spill)
{
    if (spill->has_scratch)
        close(spill->scratch);
    rs_vector_free(&spill->heap);
    rs_vector_free(&spill->free_slots);
}
