/* SPDX-License-Identifier: MIT */
#include "stream/chunk.h"

#include <string.h>

#include "perfdata/router.h"

/* A spare chunk keeps an index of at most this many entries. */
#define USUAL_ENTRIES 4096

static size_t run_end(const struct rs_chunk_entry *entries, size_t start, size_t count)
{
    size_t end = RS_MIN(start + 1, count);
    while (end < count && !rs_entry_precedes(&entries[end], &entries[end - 1]))
        end++;
    return end;
}

/* Merges each two neighbouring sorted runs. True if one run is left. */
static bool merge_runs(const struct rs_chunk_entry *from, struct rs_chunk_entry *to, size_t count)
{
    size_t runs = 0;
    for (size_t start = 0, end; start < count; start = end, runs++) {
        size_t middle = run_end(from, start, count), left = start, right = middle;
        end = run_end(from, middle, count);
        while (left < middle || right < end) {
            bool takes_right = left == middle || (right < end && rs_entry_precedes(&from[right], &from[left]));
            *to++ = from[takes_right ? right++ : left++];
        }
    }
    return runs == 1;
}

/* A chunk is a few stretches of rings, each nearly in order, so this is seldom more than a pass or two. */
static int sort_entries(struct rs_chunk *chunk)
{
    size_t count = chunk->entries.count;
    struct rs_chunk_entry *scratch = malloc(count * sizeof *scratch), *from = chunk->entries.items, *to = scratch;
    if (!scratch)
        return -ENOMEM;
    while (!merge_runs(from, to, count)) {
        struct rs_chunk_entry *merged = to;
        to = from;
        from = merged;
    }
    if (to == scratch)
        memcpy(chunk->entries.items, scratch, count * sizeof *scratch);
    free(scratch);
    return 0;
}

int rs_chunk_index(struct rs_chunk *chunk, struct rs_indexer *indexer)
{
    /* A copy can live in registers. */
    struct rs_indexer state = *indexer;
    uint64_t previous_time = 0;
    bool is_sorted = true;
    chunk->entries.count = 0;
    chunk->first_sequence = state.sequence;
    for (size_t word = 0, words = chunk->size / 8, length; word < words; word += length) {
        const struct perf_event_header *record = (const void *)&chunk->words[word];
        length = record->size / 8;
        if (RS_UNLIKELY(!length || record->size % 8 || length > words - word))
            return -EBADMSG;
        if (RS_UNLIKELY(record->type == RS_FILE_RECORD_FINISHED_ROUND)) {
            rs_rounds_end(&state.rounds);
            continue;
        }
        uint32_t event = rs_route_record(state.header, record);
        if (RS_UNLIKELY(event == RS_NONE)) {
            state.orphans++;
            continue;
        }
        uint64_t time = rs_record_time(&state.header->events.items[event].layout, record);
        if (RS_UNLIKELY(!time || time == UINT64_MAX || state.ignores_time)) {
            time = state.rounds.safe;
            chunk->fd = -1; /* its bytes alone would not give this index again */
        }
        state.rounds.newest = RS_MAX(state.rounds.newest, time);
        is_sorted &= time >= previous_time;
        previous_time = time;
        struct rs_chunk_entry entry = {time, state.sequence++, (uint16_t)word, (uint16_t)event};
        if (!rs_vector_push(&chunk->entries, entry))
            return -ENOMEM;
    }
    *indexer = state;
    return is_sorted ? 0 : sort_entries(chunk);
}

struct rs_chunk *rs_chunk_take(struct rs_chunk **spares)
{
    struct rs_chunk *chunk = *spares;
    if (chunk) {
        *spares = chunk->link;
    } else {
        chunk = malloc(sizeof *chunk);
        if (!chunk)
            return NULL;
        memset(chunk, 0, offsetof(struct rs_chunk, words));
    }
    chunk->link = NULL;
    chunk->entries.count = chunk->next = chunk->size = 0;
    chunk->fd = -1;
    return chunk;
}

void rs_chunks_recycle(struct rs_chunk **spares, struct rs_chunk *list)
{
    for (struct rs_chunk *next; list; list = next) {
        next = list->link;
        if (list->entries.capacity > USUAL_ENTRIES)
            rs_vector_free(&list->entries);
        list->link = *spares;
        *spares = list;
    }
}

void rs_chunks_free(struct rs_chunk *list)
{
    for (struct rs_chunk *next; list; list = next) {
        next = list->link;
        rs_vector_free(&list->entries);
        free(list);
    }
}
