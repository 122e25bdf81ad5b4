/* SPDX-License-Identifier: MIT */
/* The general path: a whole row of the call-frame table, and the step that it describes. Any thread. */
#ifndef RS_UNWIND_ROW_H
#define RS_UNWIND_ROW_H

#include "object/frame_table.h"
#include "unwind/arch.h"

/* Where the caller's value of a register is. The CFA is the caller's stack pointer before its call. */
enum rs_register_place {
    RS_PLACE_UNCHANGED,
    RS_PLACE_UNDEFINED,
    RS_PLACE_AT_OFFSET,   /* in memory at CFA + `number` */
    RS_PLACE_IS_OFFSET,   /* it is CFA + `number` */
    RS_PLACE_IN_REGISTER, /* in register `number` */
    RS_PLACE_AT_EXPRESSION,
    RS_PLACE_IS_EXPRESSION,
};

struct rs_row {
    uint64_t cfa_register;
    int32_t cfa_offset, cfa_expression;
    int32_t numbers[RS_REGISTER_COUNT]; /* an expression is kept as its position in the entry */
    uint8_t places[RS_REGISTER_COUNT];
    bool cfa_is_expression;
};

/* Runs the FDE's instructions up to `address`. False when they are damaged. */
bool rs_row_at(const struct rs_fde *fde, uint64_t address, struct rs_row *row);

/* Turns `registers` into the caller's, unless the step fails. */
enum rs_step_outcome rs_row_step(const struct rs_arch *arch, const struct rs_fde *fde, const struct rs_row *row,
                                 const struct rs_stack_copy *stack, struct rs_registers *registers);

#endif
