/* SPDX-License-Identifier: MIT */
/* Rules from Go's function table, and the steps that its runtime calls for. Any thread. */
#ifndef RS_UNWIND_GO_H
#define RS_UNWIND_GO_H

#include "unwind/climb.h"

/* False when the object has no such table, or that has no function there. */
bool rs_go_rule(const struct rs_arch *arch, struct rs_object *object, uint64_t offset, bool exact,
                struct rs_rule *rule);

/* Finds the code that RS_GO_PREEMPTS interrupted, and moves to its registers. False changes nothing. */
bool rs_go_leave_preemption(struct climb *climb, uint64_t cfa, struct site *interrupted);

/*
 * The frame record that was followed from RS_GO_BORROWS_RECORD to `site` is its caller's, so `site` called that caller.
 * Enters it, if it can be told, and otherwise marks the rest as inferred. False when that ends the walk.
 */
bool rs_go_enter_record_owner(struct climb *climb, const struct site *site);

#endif
