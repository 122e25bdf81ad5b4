/* SPDX-License-Identifier: MIT */
/* JavaScript in Node. V8's frames are on the native stack, linked by frame pointers. */
#ifndef RS_RUNTIME_V8_V8_H
#define RS_RUNTIME_V8_V8_H

#include "runtime/runtime.h"
#include "runtime/v8/layout.h"

extern const struct rs_runtime rs_runtime_v8;

/* The state that `open` gives, but from a layout alone, with no table of builtins. NULL when out of memory. */
void *rs_v8_open_with(struct rs_runtime_process *process, const struct rs_v8_layout *layout);

#endif
