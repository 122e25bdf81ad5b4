/* SPDX-License-Identifier: MIT */
/* Binary min-heaps, for an array of any struct whose `first` member is an rs_chunk_entry. */
#ifndef RS_STREAM_HEAP_H
#define RS_STREAM_HEAP_H

#include "stream/chunk.h"

/* Defines heap_rise and heap_sink, which move items[at] to its place. Once in a source file. */
#define RS_DEFINE_HEAP(type)                                                                                           \
    static void heap_rise(struct type *items, size_t at)                                                               \
    {                                                                                                                  \
        struct type item = items[at];                                                                                  \
        for (; at && rs_entry_precedes(&item.first, &items[(at - 1) / 2].first); at = (at - 1) / 2)                    \
            items[at] = items[(at - 1) / 2];                                                                           \
        items[at] = item;                                                                                              \
    }                                                                                                                  \
    static inline void heap_sink(struct type *items, size_t count, size_t at)                                          \
    {                                                                                                                  \
        struct type item = items[at];                                                                                  \
        for (size_t child; (child = 2 * at + 1) < count; at = child) {                                                 \
            child += child + 1 < count && rs_entry_precedes(&items[child + 1].first, &items[child].first);             \
            if (!rs_entry_precedes(&items[child].first, &item.first))                                                  \
                break;                                                                                                 \
            items[at] = items[child];                                                                                  \
        }                                                                                                              \
        items[at] = item;                                                                                              \
    }

#endif
