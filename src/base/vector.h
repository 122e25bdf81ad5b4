/* SPDX-License-Identifier: MIT */
/* A typed growable array. All zeroes is empty. The macros evaluate `vector` more than once. */
#ifndef RS_BASE_VECTOR_H
#define RS_BASE_VECTOR_H

#include <stdlib.h>

#include "base/util.h"

#define RS_VECTOR(type)                                                                                                \
    struct {                                                                                                           \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                                          \
        size_t count, capacity;                                                                                        \
    }

/* Returns the moved items and raises *capacity, or returns `items` and leaves *capacity when out of memory. */
void *rs_vector_grow(void *items, size_t *capacity, size_t count, size_t extra, size_t item_size);

/* A zeroed array, which may be empty, for free(). NULL only when out of memory. */
void *rs_array_new(size_t count, size_t item_size);

#define rs_vector_has_room(vector, extra) ((vector)->capacity - (vector)->count >= (size_t)(extra))

/* Makes room for `extra` more items. False when out of memory, with the vector unchanged. */
#define rs_vector_reserve(vector, extra)                                                                               \
    (RS_LIKELY(rs_vector_has_room(vector, extra)) ||                                                                   \
     ((vector)->items =                                                                                                \
          rs_vector_grow((vector)->items, &(vector)->capacity, (vector)->count, extra, sizeof *(vector)->items),       \
      rs_vector_has_room(vector, extra)))

/* Appends a value. False when out of memory. */
#define rs_vector_push(vector, ...)                                                                                    \
    (rs_vector_reserve(vector, 1) && ((vector)->items[(vector)->count] = (__VA_ARGS__), (vector)->count++, true))

#define rs_vector_sort(vector, compare)                                                                                \
    ((vector)->count > 1 ? qsort((vector)->items, (vector)->count, sizeof *(vector)->items, compare) : (void)0)

/* Hands the items of `from` to the empty `to`, which may be another RS_VECTOR of the same item type. */
#define rs_vector_move(to, from)                                                                                       \
    ((to)->items = (from)->items, (to)->count = (from)->count, (to)->capacity = (from)->capacity,                      \
     (from)->items = NULL, (void)((from)->count = (from)->capacity = 0))

#define rs_vector_free(vector)                                                                                         \
    (free((void *)(vector)->items), (vector)->items = NULL, (void)((vector)->count = (vector)->capacity = 0))

#endif
