/* SPDX-License-Identifier: MIT */
/*
 * Rules for code with no unwind data: PLTs, the C run-time's stubs, hand-written assembly. The code is followed
 * forwards until it leaves the function, which shows where it expects its return address. Any thread.
 */
#ifndef RS_UNWIND_INFER_H
#define RS_UNWIND_INFER_H

#include "unwind/rule.h"

/*
 * Sets the rule's kind and offsets. False when no path within reach shows them, which may set has_no_record. Go code,
 * named by rule->in_go, need not keep the stack aligned.
 */
bool rs_infer_rule(const struct rs_arch *arch, struct rs_code *code, uint64_t offset, bool exact, struct rs_rule *rule);

/* `offset` is in the straight run of instructions that begins at a program's entry point. */
bool rs_is_entry_code(const struct rs_arch *arch, struct rs_code *code, uint64_t entry, uint64_t offset);

#endif
