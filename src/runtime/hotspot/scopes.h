/* SPDX-License-Identifier: MIT */
/*
 * Which method, inlined into which, a place in compiled code belongs to. The compilers record that for calls and
 * safepoints, and for all code only with -XX:+DebugNonSafepoints. One thread at a time.
 */
#ifndef RS_RUNTIME_HOTSPOT_SCOPES_H
#define RS_RUNTIME_HOTSPOT_SCOPES_H

#include "runtime/hotspot/code_cache.h"
#include "runtime/hotspot/methods.h"

#define RS_JVM_MAX_INLINED 128

/* The scope that is recorded for just that address; 0 for none. */
uint32_t rs_jvm_scope_at(const struct rs_jvm_vm *vm, const struct rs_jvm_blob *blob, uint64_t pc);
/* For any instruction: the inlined methods that hold the whole loop that it is in, at the line of the next place. */
uint32_t rs_jvm_scope_around(struct rs_jvm_vm *vm, struct rs_jvm_methods *methods, struct rs_jvm_blob *blob,
                             uint64_t pc);
/* False if `pc` is within an instruction, which shows that other code was there when it was sampled. */
bool rs_jvm_may_be_instruction(const struct rs_jvm_vm *vm, struct rs_jvm_blob *blob, uint64_t pc);

/* The numbers of its frames, innermost first, and how many; 0 if it fails a check. Scope 0 is the method, with no line.
 */
size_t rs_jvm_scope_frames(struct rs_jvm_vm *vm, struct rs_jvm_methods *methods, const struct rs_jvm_blob *blob,
                           uint32_t scope, uint32_t numbers[RS_JVM_MAX_INLINED]);

#endif
