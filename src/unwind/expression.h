/* SPDX-License-Identifier: MIT */
/* The DWARF expressions that call-frame data may hold. Any thread. */
#ifndef RS_UNWIND_EXPRESSION_H
#define RS_UNWIND_EXPRESSION_H

#include "unwind/frame.h"

struct rs_expression {
    const uint8_t *bytes;
    size_t size;
};

/* Runs it with `initial` pushed first, unless that is NULL. An expression that loops is cut off as RS_STEP_BAD. */
enum rs_step_outcome rs_expression_evaluate(struct rs_expression expression, const struct rs_registers *registers,
                                            const struct rs_stack_copy *stack, const uint64_t *initial,
                                            uint64_t *result);

#endif
