/* SPDX-License-Identifier: MIT */
/*
 * Frames that were read at a sample's own moment travel after its last field, where decoders do not look. No file holds
 * them: the stage writes each such sample anew. Any thread.
 */
#ifndef RS_RUNTIME_CPYTHON_TRAILER_H
#define RS_RUNTIME_CPYTHON_TRAILER_H

#include <linux/perf_event.h>
#include <string.h>

#include "base/util.h"
#include "runtime/cpython/messages.h"

/* The last word, with the stack's size in its low 16 bits. */
#define RS_CPYTHON_TRAILER_MARK UINT64_C(0xfa7e5f0e9c710000)

/* The room that a stack of this size takes. */
static inline size_t rs_cpython_trailer_size(size_t stack_size)
{
    return stack_size + sizeof(uint64_t);
}

/* The size of the struct rs_cpython_stack at the start of these bytes, or 0 if it is not all there. */
static inline size_t rs_cpython_stack_size(const void *stack, size_t size)
{
    struct rs_cpython_stack_head head;
    if (size < sizeof head)
        return 0;
    memcpy(&head, stack, sizeof head);
    size_t needed = sizeof head + head.count * sizeof(struct rs_cpython_frame);
    return head.kind == RS_CPYTHON_STACK && head.count <= RS_CPYTHON_MOST_FRAMES && needed <= size ? needed : 0;
}

/* There is memory for it after the sample. False if a record cannot be so long. */
static inline bool rs_cpython_trailer_add(struct perf_event_header *sample, const void *stack, size_t size)
{
    uint64_t mark = RS_CPYTHON_TRAILER_MARK | size;
    if (sample->size + rs_cpython_trailer_size(size) > UINT16_MAX)
        return false;
    memcpy(mempcpy((char *)sample + sample->size, stack, size), &mark, sizeof mark);
    sample->size += (uint16_t)rs_cpython_trailer_size(size);
    return true;
}

/* NULL when it has none. The frames follow the head. */
static inline const struct rs_cpython_stack_head *rs_cpython_trailer_find(const struct perf_event_header *sample)
{
    uint64_t mark;
    const char *end = (const char *)sample + sample->size - sizeof mark;
    memcpy(&mark, end, sizeof mark);
    size_t size = mark & UINT16_MAX;
    return mark - size == RS_CPYTHON_TRAILER_MARK && size && rs_cpython_trailer_size(size) < sample->size &&
                   sample->size % 8 == 0 && rs_cpython_stack_size(end - size, size) == size
               ? (const void *)(end - size)
               : NULL;
}

#endif
