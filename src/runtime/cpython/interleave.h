/* SPDX-License-Identifier: MIT */
/* Puts Python's frames in their places among the native frames of the same moment. Any thread. */
#ifndef RS_RUNTIME_CPYTHON_INTERLEAVE_H
#define RS_RUNTIME_CPYTHON_INTERLEAVE_H

#include "runtime/cpython/layout.h"
#include "runtime/runtime.h"

struct rs_cpython_named_frame {
    uint32_t number, anchor; /* see rs_runtime_add, and struct rs_cpython_frame */
};

struct rs_cpython_interleaving {
    const struct rs_cpython_interpreter *python;
    const struct rs_object *library;
    struct rs_runtime_stack *stack;
};

/* With -X perf, each function has a native frame of its own, which a perf map names. That needs nothing of us. */
bool rs_cpython_has_trampolines(const struct rs_cpython_interleaving *self);
/* `frames` are innermost first, and there is one at least. */
void rs_cpython_interleave(const struct rs_cpython_interleaving *self, const struct rs_cpython_named_frame *frames,
                           size_t count);
/* For a sample whose Python frames are not known: marks each call of the interpreter's loop, if it has any. */
void rs_cpython_mark_unread(const struct rs_cpython_interleaving *self);

#endif
