/* SPDX-License-Identifier: MIT */
/*
 * Stacks that are deeper than their copy. A runtime needs the bytes of its frames, so the copy is lengthened with the
 * thread's stack as it is now, if the outermost frames of the copy are still there. Private to runtime/.
 */
#ifndef RS_RUNTIME_DEEP_H
#define RS_RUNTIME_DEEP_H

#include "runtime/instance.h"
#include "unwind/unwinder.h"

/*
 * Takes a walk that ended as RS_STACK_COPY_TOO_SMALL, and walks again. Gives the stack pointer from which on frames are
 * inferred; or 0, with the walk as it was.
 */
uint64_t rs_runtime_walk_deeper(struct rs_runtime_instance *instance, struct rs_unwinder *unwinder,
                                const struct rs_space *space, const struct perf_event_attr *attr,
                                const struct rs_sample *sample, struct rs_chain *chain);
/* Marks those frames, once the runtime has finished the stack. */
void rs_runtime_mark_deeper(struct rs_runtime_stack *stack, uint64_t sp);

#endif
