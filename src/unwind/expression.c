/* SPDX-License-Identifier: MIT */
#include "unwind/expression.h"

#include <dwarf.h>

#include "base/cursor.h"

#define MAX_DEPTH 32
#define MAX_OPERATIONS 256

struct evaluation {
    struct rs_cursor code;
    const struct rs_registers *registers;
    const struct rs_stack_copy *memory;
    uint64_t stack[MAX_DEPTH];
    size_t depth;
    enum rs_step_outcome outcome;
};

static uint64_t fail(struct evaluation *run, enum rs_step_outcome outcome)
{
    if (run->outcome == RS_STEP_DONE)
        run->outcome = outcome;
    return 0;
}

static void push(struct evaluation *run, uint64_t value)
{
    if (run->depth < MAX_DEPTH)
        run->stack[run->depth++] = value;
    else
        fail(run, RS_STEP_BAD);
}

static uint64_t pick(struct evaluation *run, size_t from_top)
{
    return from_top < run->depth ? run->stack[run->depth - 1 - from_top] : fail(run, RS_STEP_BAD);
}

static uint64_t pop(struct evaluation *run)
{
    return run->depth ? run->stack[--run->depth] : fail(run, RS_STEP_BAD);
}

static uint64_t register_plus_offset(struct evaluation *run, uint64_t number)
{
    uint64_t offset = (uint64_t)rs_cursor_sleb128(&run->code);
    if (!rs_register_known(run->registers, number))
        return fail(run, RS_STEP_UNKNOWN_REGISTER);
    return run->registers->values[number] + offset;
}

static uint64_t load(struct evaluation *run, uint64_t address, size_t size)
{
    uint64_t value = 0;
    if (size > sizeof value)
        return fail(run, RS_STEP_BAD);
    if (!rs_stack_holds(run->memory, address, size))
        return fail(run, rs_stack_miss(run->memory, address));
    for (size_t i = 0; i < size; i++)
        value |= (uint64_t)run->memory->bytes[address - run->memory->start + i] << 8 * i;
    return value;
}

static void jump(struct evaluation *run, bool taken)
{
    int16_t distance = (int16_t)rs_cursor_u16(&run->code);
    if (taken)
        rs_cursor_seek(&run->code, rs_cursor_offset(&run->code) + (uint64_t)distance);
}

/* Moves the top of the stack down to place `count`. */
static void rotate(struct evaluation *run, size_t count)
{
    if (run->depth < count) {
        fail(run, RS_STEP_BAD);
        return;
    }
    uint64_t *first = &run->stack[run->depth - count], top = first[count - 1];
    memmove(first + 1, first, (count - 1) * sizeof *first);
    *first = top;
}

static uint64_t binary(struct evaluation *run, uint8_t operation)
{
    uint64_t b = pop(run), a = pop(run);
    switch (operation) {
    case DW_OP_and:
        return a & b;
    case DW_OP_or:
        return a | b;
    case DW_OP_xor:
        return a ^ b;
    case DW_OP_plus:
        return a + b;
    case DW_OP_minus:
        return a - b;
    case DW_OP_mul:
        return a * b;
    case DW_OP_div:
        if (!b)
            return fail(run, RS_STEP_BAD);
        return (int64_t)b == -1 ? -a : (uint64_t)((int64_t)a / (int64_t)b);
    case DW_OP_mod:
        return b ? a % b : fail(run, RS_STEP_BAD);
    case DW_OP_shl:
        return b < 64 ? a << b : 0;
    case DW_OP_shr:
        return b < 64 ? a >> b : 0;
    case DW_OP_shra:
        return (uint64_t)((int64_t)a >> RS_MIN(b, 63));
    case DW_OP_eq:
        return a == b;
    case DW_OP_ne:
        return a != b;
    case DW_OP_ge:
        return (int64_t)a >= (int64_t)b;
    case DW_OP_gt:
        return (int64_t)a > (int64_t)b;
    case DW_OP_le:
        return (int64_t)a <= (int64_t)b;
    case DW_OP_lt:
        return (int64_t)a < (int64_t)b;
    default:
        return fail(run, RS_STEP_BAD);
    }
}

/* The operations that leave one new value on the stack. */
static uint64_t compute(struct evaluation *run, uint8_t operation)
{
    struct rs_cursor *code = &run->code;
    uint64_t value;
    switch (operation) {
    case DW_OP_lit0 ... DW_OP_lit31:
        return operation - DW_OP_lit0;
    case DW_OP_breg0 ... DW_OP_breg31:
        return register_plus_offset(run, operation - DW_OP_breg0);
    case DW_OP_bregx:
        return register_plus_offset(run, rs_cursor_uleb128(code));
    case DW_OP_const1u:
        return rs_cursor_u8(code);
    case DW_OP_const1s:
        return (uint64_t)(int8_t)rs_cursor_u8(code);
    case DW_OP_const2u:
        return rs_cursor_u16(code);
    case DW_OP_const2s:
        return (uint64_t)(int16_t)rs_cursor_u16(code);
    case DW_OP_const4u:
        return rs_cursor_u32(code);
    case DW_OP_const4s:
        return (uint64_t)(int32_t)rs_cursor_u32(code);
    case DW_OP_const8u:
    case DW_OP_const8s:
        return rs_cursor_u64(code);
    case DW_OP_constu:
        return rs_cursor_uleb128(code);
    case DW_OP_consts:
        return (uint64_t)rs_cursor_sleb128(code);
    case DW_OP_dup:
        return pick(run, 0);
    case DW_OP_over:
        return pick(run, 1);
    case DW_OP_pick:
        return pick(run, rs_cursor_u8(code));
    case DW_OP_deref:
        return load(run, pop(run), rs_stack_word_size(run->memory));
    case DW_OP_deref_size:
        return load(run, pop(run), rs_cursor_u8(code));
    case DW_OP_plus_uconst:
        return pop(run) + rs_cursor_uleb128(code);
    case DW_OP_abs:
        value = pop(run);
        return (int64_t)value < 0 ? -value : value;
    case DW_OP_neg:
        return -pop(run);
    case DW_OP_not:
        return ~pop(run);
    default:
        return binary(run, operation);
    }
}

static void execute(struct evaluation *run, uint8_t operation)
{
    switch (operation) {
    case DW_OP_nop:
        break;
    case DW_OP_drop:
        pop(run);
        break;
    case DW_OP_swap:
        rotate(run, 2);
        break;
    case DW_OP_rot:
        rotate(run, 3);
        break;
    case DW_OP_skip:
        jump(run, true);
        break;
    case DW_OP_bra:
        jump(run, pop(run) != 0);
        break;
    default:
        push(run, compute(run, operation));
    }
}

enum rs_step_outcome rs_expression_evaluate(struct rs_expression expression, const struct rs_registers *registers,
                                            const struct rs_stack_copy *stack, const uint64_t *initial,
                                            uint64_t *result)
{
    struct evaluation run = {rs_cursor_over(expression.bytes, expression.size, false), registers, stack};
    if (initial)
        push(&run, *initial);
    for (unsigned count = 0; rs_cursor_left(&run.code) && run.outcome == RS_STEP_DONE; count++) {
        if (count == MAX_OPERATIONS)
            return RS_STEP_BAD;
        execute(&run, rs_cursor_u8(&run.code));
    }
    *result = pop(&run);
    return run.code.failed ? RS_STEP_BAD : run.outcome;
}
