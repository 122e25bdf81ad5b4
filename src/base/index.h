/* SPDX-License-Identifier: MIT */
/*
 * A hash index over an array that the caller keeps: it stores ids, and the caller compares keys, so any key type
 * works with no callback. All zeroes is empty. Many threads may look up, even while one adds to an index that has
 * room: they may then miss the newest ids, or be given some that do not match.
 *
 *     struct rs_probe probe = rs_index_probe(&index, hash);
 *     for (uint32_t id; (id = rs_index_next(&index, &probe)) != RS_NONE;)
 *         if (same(&items[id], key))
 *             return id;
 */
#ifndef RS_BASE_INDEX_H
#define RS_BASE_INDEX_H

#include "base/prefetch.h"
#include "base/vector.h"

struct rs_index_slot {
    uint32_t hash, id_plus_one;
};

struct rs_index {
    struct rs_index_slot *slots;
    uint32_t mask, count;
};

struct rs_probe {
    uint32_t hash, slot;
};

static inline struct rs_probe rs_index_probe(const struct rs_index *index, uint64_t hash)
{
    return (struct rs_probe){(uint32_t)hash, (uint32_t)hash & index->mask};
}

/* The next id that was added with this hash, or RS_NONE. */
static inline uint32_t rs_index_next(const struct rs_index *index, struct rs_probe *probe)
{
    if (!index->slots)
        return RS_NONE;
    for (;;) {
        const struct rs_index_slot *at = &index->slots[probe->slot];
        struct rs_index_slot slot = {__atomic_load_n(&at->hash, __ATOMIC_RELAXED),
                                     __atomic_load_n(&at->id_plus_one, __ATOMIC_RELAXED)};
        if (!slot.id_plus_one)
            return RS_NONE;
        probe->slot = (probe->slot + 1) & index->mask;
        if (slot.hash == probe->hash)
            return slot.id_plus_one - 1;
    }
}

static inline void rs_index_prefetch(const struct rs_index *index, uint64_t hash)
{
    if (index->slots)
        rs_prefetch(&index->slots[hash & index->mask]);
}

/* Whether one more id can be added with no move of the slots. */
static inline bool rs_index_has_room(const struct rs_index *index)
{
    return index->count < index->mask / 8 * 5;
}

/* False when out of memory. */
RS_MUST_CHECK bool rs_index_make_room(struct rs_index *index);
/* False when out of memory or of ids. */
RS_MUST_CHECK bool rs_index_add(struct rs_index *index, uint64_t hash, size_t id);
/* Appends a value to an RS_VECTOR and indexes it. Its id, or RS_NONE with both unchanged. */
#define rs_index_append(index, hash, vector, ...)                                                                      \
    (rs_vector_reserve(vector, 1) && rs_index_add(index, hash, (vector)->count)                                        \
         ? ((vector)->items[(vector)->count] = (__VA_ARGS__), (uint32_t)(vector)->count++)                             \
         : RS_NONE)

void rs_index_clear(struct rs_index *index);
void rs_index_free(struct rs_index *index);

#endif
