/* SPDX-License-Identifier: MIT */
/*
 * Frames of a program in a plain call chain. Each is a made-up address, whose low bits say how many of the native
 * frames on either side it stands for; docs/file-format.md has the layout. Any thread.
 */
#ifndef RS_RUNTIME_CHAIN_H
#define RS_RUNTIME_CHAIN_H

#include "base/arena.h"
#include "runtime/runtime.h"
#include "unwind/unwinder.h"

/* Replaces the user part of `chain`, which begins after `kernel_count` entries. False when out of memory. */
bool rs_runtime_chain_write(const struct rs_runtime_stack *stack, size_t kernel_count, struct rs_arena *arena,
                            struct rs_chain *chain);

/*
 * Takes out the native frames that the program's stand for. If *ip was one of them, it becomes the new first frame. A
 * chain with none stays where it is; otherwise the new one is in `arena`. False when out of memory.
 */
bool rs_runtime_chain_hide(const uint64_t **entries, uint32_t *count, uint64_t *ip, struct rs_arena *arena);

#endif
