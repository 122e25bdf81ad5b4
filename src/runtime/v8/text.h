/* SPDX-License-Identifier: MIT */
/* V8's strings, in any of their representations. */
#ifndef RS_RUNTIME_V8_TEXT_H
#define RS_RUNTIME_V8_TEXT_H

#include "runtime/v8/heap.h"

/* In UTF-16 units, of an RS_V8_STRING. */
uint32_t rs_v8_string_length(const struct rs_v8_object *string);

typedef void rs_v8_text_sink(void *context, const uint16_t *units, size_t count);

/* Gives the first `limit` units to `sink`, a piece at a time. False, perhaps after some, unless all can be read. */
bool rs_v8_read_string(struct rs_v8_heap *heap, uint64_t value, uint32_t limit, rs_v8_text_sink *sink, void *context);

#define RS_V8_MAX_NAME 1024
#define RS_V8_NAME_SIZE (3 * RS_V8_MAX_NAME + 1)

/* As UTF-8, cut at RS_V8_MAX_NAME units. */
bool rs_v8_read_name(struct rs_v8_heap *heap, uint64_t value, char name[RS_V8_NAME_SIZE]);

#endif
