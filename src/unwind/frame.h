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
    bool is_32_bit;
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

static inline size_t rs_stack_word_size(const struct rs_stack_copy *stack)
{
    return stack->is_32_bit ? 4 : 8;
}

/* As rs_stack_read, for the code that serves 32-bit programs too. */
static inline bool rs_stack_read_word(const struct rs_stack_copy *stack, uint64_t address, uint64_t *value)
{
    uint32_t word;
    if (!stack->is_32_bit)
        return rs_stack_read(stack, address, value);
    if (!rs_stack_holds(stack, address, sizeof word))
        return false;
    memcpy(&word, stack->bytes + (address - stack->start), sizeof word);
    *value = word;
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
enum rs_step_outcome {
    RS_STEP_DONE,
    RS_STEP_ROOT,
    RS_STEP_OFF_COPY,         /* it needs memory beyond the end of the copy */
    RS_STEP_OFF_STACK,        /* it needs memory that no copy would hold */
    RS_STEP_UNKNOWN_REGISTER, /* it needs a register that was not sampled or not tracked */
    RS_STEP_NO_CODE,          /* it gave an address where no code is */
    RS_STEP_BAD,
};

/* Further than this from the stack pointer is another stack, or no stack. */
#define RS_MAX_STACK_SIZE (64 * RS_MIB)

/* The outcome of a step that needs `address`, which is not in the copy. */
static inline enum rs_step_outcome rs_stack_miss(const struct rs_stack_copy *stack, uint64_t address)
{
    return address - stack->start > RS_MAX_STACK_SIZE ? RS_STEP_OFF_STACK : RS_STEP_OFF_COPY;
}

#endif
