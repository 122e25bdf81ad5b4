/* SPDX-License-Identifier: MIT */
/* A buffer of whole records with an index of them: the unit that waits, is set aside and is merged. */
#ifndef RS_STREAM_CHUNK_H
#define RS_STREAM_CHUNK_H

#include "perfdata/header.h"

/* Holds the largest record, and is still in a core's cache when it is indexed. */
#define RS_CHUNK_SIZE (128 * RS_KIB)

struct rs_chunk_entry {
    uint64_t time;
    uint32_t sequence; /* the record's number in its stream, which wraps; it orders records of one time */
    uint16_t word;     /* where the record is, in 8-byte words */
    uint16_t event;
};

_Static_assert(RS_CHUNK_SIZE / 8 <= UINT16_MAX && RS_MAX_EVENTS <= UINT16_MAX, "an entry's members are wide enough");

struct rs_chunk {
    struct rs_chunk *link; /* in a list of spare or used-up chunks */
    RS_VECTOR(struct rs_chunk_entry) entries;
    size_t next; /* the first entry that has not been given out */
    size_t size; /* of the records */
    size_t mean_size;
    bool is_lent; /* batches point into it, and do not copy from it */

    /* Where the records can be read again; `fd` is negative if nowhere. */
    int fd;
    uint64_t offset;
    uint32_t first_sequence;

    uint64_t words[RS_CHUNK_SIZE / 8];
};

static inline bool rs_entry_precedes(const struct rs_chunk_entry *a, const struct rs_chunk_entry *b)
{
    return a->time < b->time || (a->time == b->time && (int32_t)(a->sequence - b->sequence) < 0);
}

static inline const struct perf_event_header *rs_chunk_record(const struct rs_chunk *chunk,
                                                              const struct rs_chunk_entry *entry)
{
    return (const void *)&chunk->words[entry->word];
}

/* What a stream's FINISHED_ROUND records have promised so far. All zeroes to start. */
struct rs_rounds {
    uint64_t newest;       /* the newest time seen */
    uint64_t round_newest; /* the same, when the last round ended */
    uint64_t safe;         /* no record is still to come that is older than this */
};

static inline void rs_rounds_end(struct rs_rounds *rounds)
{
    rounds->safe = RS_MAX(rounds->safe, rounds->round_newest);
    rounds->round_newest = rounds->newest;
}

struct rs_indexer {
    const struct rs_header *header;
    bool ignores_time;
    struct rs_rounds rounds;
    uint32_t sequence;
    uint64_t orphans;
};

/*
 * Makes the chunk's entries, and sorts them. A record with no time gets the safe time, which puts it after all that
 * could have been given out before it was read and ahead of the rest, as in perf. 0, -ENOMEM, or -EBADMSG if the
 * bytes are not whole records.
 */
int rs_chunk_index(struct rs_chunk *chunk, struct rs_indexer *indexer);

/* Chunks are reused, since fresh memory costs a fault a page. `spares` is a list, NULL when empty. */
struct rs_chunk *rs_chunk_take(struct rs_chunk **spares);
/* Moves a whole list to the spares. */
void rs_chunks_recycle(struct rs_chunk **spares, struct rs_chunk *list);
void rs_chunks_free(struct rs_chunk *list);

#endif
