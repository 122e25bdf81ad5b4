/* SPDX-License-Identifier: MIT */
/* What unwinding works on: one frame's registers, and the copy of the stack. */
#ifndef RS_UNWIND_FRAME_H
#define RS_UNWIND_FRAME_H

#include <string.h>

#include "base/util.h"

/* The general registers, by DWARF number. Vector registers never lead to a caller. */
#define RS_REGISTER_COUNT 32

struct rs_registers {
    uint64_t pc;
    uint64_t values[RS_REGISTER_COUNT];
    uint32_t known; /* a bit for each value */
    bool exact;     /* `pc` is the next instruction to run, not a return address */
};

static inline bool rs_register_known(const struct rs_registers *registers, uint64_t number)
{
    return number < RS_REGISTER_COUNT && (registers->known >> number & 1);
}

static inline void rs_register_set(struct rs_registers *registers, unsigned number, uint64_t value)
{
    registers->values[number] = value;
    registers->known |= UINT32_C(1) << number;
}

struct rs_stack_copy {
    const uint8_t *bytes;
    uint64_t start, size;
};

static inline bool rs_stack_holds(const struct rs_stack_copy *stack, uint64_t address, size_t size)
{
    return stack->size >= size && address - stack->start <= stack->size - size;
}

static inline bool rs_stack_read(const struct rs_stack_copy *stack, uint64_t address, uint64_t *value)
{
    if (!rs_stack_holds(stack, address, sizeof *value))
        return false;
    memcpy(value, stack->bytes + (address - stack->start), sizeof *value);
    return true;
}

/*
 * Compilers leave a register described as saved after the epilogue has popped it. Its slot is then just below the
 * stack pointer, where the copy does not reach, and the register itself has the value.
 */
static inline bool rs_slot_was_popped(const struct rs_stack_copy *stack, const struct rs_registers *registers,
                                      uint64_t address)
{
    const uint64_t red_zone = 128;
    return registers->exact && stack->start - address - 1 < red_zone;
}

/* How a step from a frame to its caller went. */
enum rs_step {
    RS_STEP_DONE,
    RS_STEP_ROOT,
    RS_STEP_OFF_COPY,         /* it needs memory that was not copied */
    RS_STEP_UNKNOWN_REGISTER, /* it needs a register that was not sampled or not tracked */
    RS_STEP_NO_CODE,          /* it gave an address where no code is */
    RS_STEP_BAD,
};

#endif
