/* SPDX-License-Identifier: MIT */
#include "unwind/row.h"

#include <dwarf.h>

#include "base/cursor.h"
#include "unwind/expression.h"

/* Compilers nest DW_CFA_remember_state one deep. */
#define MAX_REMEMBERED 16
/* Bounds one look-up. The entries of the largest generated functions are some hundreds of kilobytes. */
#define MAX_INSTRUCTION_BYTES (4 * RS_MIB)

struct program {
    const struct rs_fde *fde;
    struct rs_cursor code;
    bool in_cie;
    uint64_t location;
    struct rs_row *row, initial, remembered[MAX_REMEMBERED];
    size_t remembered_count;
};

static int32_t narrow(struct program *program, int64_t value)
{
    if (value != (int32_t)value)
        rs_cursor_fail(&program->code);
    return (int32_t)value;
}

static int64_t read_unsigned(struct program *program)
{
    return (int64_t)rs_cursor_uleb128(&program->code);
}

static int64_t factored(const struct program *program, int64_t value)
{
    return (int64_t)((uint64_t)value * (uint64_t)program->fde->data_alignment);
}

/* Steps over an expression. Its position in the FDE's instructions, or the complement of that in the CIE's. */
static int32_t read_block(struct program *program)
{
    int32_t position = (int32_t)rs_cursor_offset(&program->code);
    rs_cursor_bytes(&program->code, rs_cursor_uleb128(&program->code));
    return program->in_cie ? ~position : position;
}

static struct rs_expression block_at(const struct rs_fde *fde, int32_t position)
{
    struct rs_cursor code = position < 0 ? rs_cursor_over(fde->initial_instructions, fde->initial_size, false)
                                         : rs_cursor_over(fde->instructions, fde->size, false);
    rs_cursor_seek(&code, (uint64_t)(position < 0 ? ~position : position));
    struct rs_cursor block = rs_cursor_slice(&code, rs_cursor_uleb128(&code));
    return (struct rs_expression){block.at, rs_cursor_left(&block)};
}

static void set_place(struct program *program, uint64_t number, enum rs_register_place place, int64_t value)
{
    if (number >= RS_REGISTER_COUNT)
        return;
    program->row->places[number] = (uint8_t)place;
    program->row->numbers[number] = narrow(program, value);
}

static void restore(struct program *program, uint64_t number)
{
    if (number < RS_REGISTER_COUNT)
        set_place(program, number, program->initial.places[number], program->initial.numbers[number]);
}

/* The instructions whose first operand is a register, and which say where it is. */
static void place_register(struct program *program, uint8_t operation)
{
    uint64_t number = rs_cursor_uleb128(&program->code);
    switch (operation) {
    case DW_CFA_offset_extended:
        return set_place(program, number, RS_PLACE_AT_OFFSET, factored(program, read_unsigned(program)));
    case DW_CFA_offset_extended_sf:
        return set_place(program, number, RS_PLACE_AT_OFFSET, factored(program, rs_cursor_sleb128(&program->code)));
    case DW_CFA_GNU_negative_offset_extended:
        return set_place(program, number, RS_PLACE_AT_OFFSET,
                         factored(program, (int64_t)-rs_cursor_uleb128(&program->code)));
    case DW_CFA_val_offset:
        return set_place(program, number, RS_PLACE_IS_OFFSET, factored(program, read_unsigned(program)));
    case DW_CFA_val_offset_sf:
        return set_place(program, number, RS_PLACE_IS_OFFSET, factored(program, rs_cursor_sleb128(&program->code)));
    case DW_CFA_register:
        return set_place(program, number, RS_PLACE_IN_REGISTER, read_unsigned(program));
    case DW_CFA_expression:
        return set_place(program, number, RS_PLACE_AT_EXPRESSION, read_block(program));
    case DW_CFA_val_expression:
        return set_place(program, number, RS_PLACE_IS_EXPRESSION, read_block(program));
    case DW_CFA_undefined:
        return set_place(program, number, RS_PLACE_UNDEFINED, 0);
    case DW_CFA_same_value:
        return set_place(program, number, RS_PLACE_UNCHANGED, 0);
    case DW_CFA_restore_extended:
        return restore(program, number);
    default:
        return rs_cursor_fail(&program->code);
    }
}

static void define_cfa(struct program *program, uint8_t operation)
{
    struct rs_row *row = program->row;
    if (operation == DW_CFA_def_cfa_expression) {
        row->cfa_is_expression = true;
        row->cfa_expression = read_block(program);
        return;
    }
    if (operation == DW_CFA_def_cfa || operation == DW_CFA_def_cfa_sf || operation == DW_CFA_def_cfa_register) {
        row->cfa_is_expression = false;
        row->cfa_register = rs_cursor_uleb128(&program->code);
    }
    if (operation == DW_CFA_def_cfa || operation == DW_CFA_def_cfa_offset)
        row->cfa_offset = narrow(program, read_unsigned(program));
    else if (operation != DW_CFA_def_cfa_register)
        row->cfa_offset = narrow(program, factored(program, rs_cursor_sleb128(&program->code)));
}

static void advance(struct program *program, uint64_t delta)
{
    program->location += delta * program->fde->code_alignment;
}

static void execute(struct program *program, uint8_t operation)
{
    struct rs_cursor *code = &program->code;
    switch (operation) {
    case DW_CFA_advance_loc ... DW_CFA_advance_loc + 0x3f:
        return advance(program, operation & 0x3f);
    case DW_CFA_offset ... DW_CFA_offset + 0x3f:
        return set_place(program, operation & 0x3f, RS_PLACE_AT_OFFSET, factored(program, read_unsigned(program)));
    case DW_CFA_restore ... DW_CFA_restore + 0x3f:
        return restore(program, operation & 0x3f);
    case DW_CFA_advance_loc1:
        return advance(program, rs_cursor_u8(code));
    case DW_CFA_advance_loc2:
        return advance(program, rs_cursor_u16(code));
    case DW_CFA_advance_loc4:
        return advance(program, rs_cursor_u32(code));
    case DW_CFA_set_loc:
        /* In .eh_frame its operand is encoded, but no assembler writes it there. */
        program->location = rs_cursor_u64(code);
        return program->fde->in_debug_frame ? (void)0 : rs_cursor_fail(code);
    case DW_CFA_def_cfa:
    case DW_CFA_def_cfa_sf:
    case DW_CFA_def_cfa_register:
    case DW_CFA_def_cfa_offset:
    case DW_CFA_def_cfa_offset_sf:
    case DW_CFA_def_cfa_expression:
        return define_cfa(program, operation);
    case DW_CFA_remember_state:
        if (program->remembered_count == MAX_REMEMBERED)
            return rs_cursor_fail(code);
        program->remembered[program->remembered_count++] = *program->row;
        return;
    case DW_CFA_restore_state:
        if (!program->remembered_count)
            return rs_cursor_fail(code);
        *program->row = program->remembered[--program->remembered_count];
        return;
    case DW_CFA_GNU_args_size:
        return (void)rs_cursor_uleb128(code);
    case DW_CFA_nop:
    /* arm64 says with these two whether the return address is signed. The unwinder can tell from the address. */
    case DW_CFA_GNU_window_save:
    case DW_CFA_GNU_window_save - 1:
        return;
    default:
        return place_register(program, operation);
    }
}

static bool run(struct program *program, const uint8_t *instructions, size_t size, uint64_t address)
{
    program->code = rs_cursor_over(instructions, size, program->fde->swap);
    if (size > MAX_INSTRUCTION_BYTES)
        return false;
    while (rs_cursor_left(&program->code) && program->location <= address)
        execute(program, rs_cursor_u8(&program->code));
    return !program->code.failed;
}

bool rs_row_at(const struct rs_fde *fde, uint64_t address, struct rs_row *row)
{
    struct program program; /* not zeroed: the remembered rows are most of it */
    program.fde = fde;
    program.in_cie = true;
    program.location = fde->start;
    program.row = row;
    program.remembered_count = 0;
    program.initial = *row = (struct rs_row){.cfa_register = UINT64_MAX};
    if (fde->return_register >= RS_REGISTER_COUNT ||
        !run(&program, fde->initial_instructions, fde->initial_size, address))
        return false;
    program.initial = *row;
    program.in_cie = false;
    return run(&program, fde->instructions, fde->size, address);
}

struct step {
    const struct rs_arch *arch;
    const struct rs_fde *fde;
    const struct rs_row *row;
    const struct rs_stack_copy *stack;
    const struct rs_registers *callee;
    uint64_t cfa;
};

static enum rs_step_outcome from_register(const struct step *step, uint64_t number, uint64_t *value)
{
    if (!rs_register_known(step->callee, number))
        return RS_STEP_UNKNOWN_REGISTER;
    *value = step->callee->values[number];
    return RS_STEP_DONE;
}

static enum rs_step_outcome from_memory(const struct step *step, unsigned number, uint64_t address, uint64_t *value)
{
    if (rs_stack_read_word(step->stack, address, value))
        return RS_STEP_DONE;
    if (rs_slot_was_popped(step->stack, step->callee, address) && number != step->fde->return_register)
        return from_register(step, number, value);
    return rs_stack_miss(step->stack, address);
}

static enum rs_step_outcome recover(const struct step *step, unsigned number, uint64_t *value)
{
    int32_t operand = step->row->numbers[number];
    enum rs_register_place place = step->row->places[number];
    switch (place) {
    case RS_PLACE_UNCHANGED:
        return from_register(step, number, value);
    case RS_PLACE_IN_REGISTER:
        return from_register(step, (uint64_t)operand, value);
    case RS_PLACE_AT_OFFSET:
        return from_memory(step, number, step->cfa + (uint64_t)operand, value);
    case RS_PLACE_IS_OFFSET:
        *value = step->cfa + (uint64_t)operand;
        return RS_STEP_DONE;
    case RS_PLACE_AT_EXPRESSION:
    case RS_PLACE_IS_EXPRESSION: {
        enum rs_step_outcome outcome =
            rs_expression_evaluate(block_at(step->fde, operand), step->callee, step->stack, &step->cfa, value);
        if (outcome != RS_STEP_DONE || place == RS_PLACE_IS_EXPRESSION)
            return outcome;
        return from_memory(step, number, *value, value);
    }
    default:
        return RS_STEP_UNKNOWN_REGISTER;
    }
}

static enum rs_step_outcome find_cfa(struct step *step)
{
    const struct rs_row *row = step->row;
    if (row->cfa_is_expression)
        return rs_expression_evaluate(block_at(step->fde, row->cfa_expression), step->callee, step->stack, NULL,
                                      &step->cfa);
    if (row->cfa_register >= RS_REGISTER_COUNT)
        return RS_STEP_BAD;
    enum rs_step_outcome outcome = from_register(step, row->cfa_register, &step->cfa);
    step->cfa += (uint64_t)row->cfa_offset;
    return outcome;
}

enum rs_step_outcome rs_row_step(const struct rs_arch *arch, const struct rs_fde *fde, const struct rs_row *row,
                                 const struct rs_stack_copy *stack, struct rs_registers *registers)
{
    unsigned return_register = (unsigned)fde->return_register;
    if (row->places[return_register] == RS_PLACE_UNDEFINED)
        return RS_STEP_ROOT;
    /* A call overwrites the link register, so only the innermost frame can still have its return address there. */
    if (row->places[return_register] == RS_PLACE_UNCHANGED && return_register == arch->return_register &&
        !(arch->has_link_register && registers->exact))
        return RS_STEP_BAD;

    struct rs_registers callee = *registers, caller = {.exact = fde->is_signal_frame};
    if (!arch->has_link_register)
        rs_register_set(&callee, arch->return_register, callee.pc); /* a PLT's expression reads it */
    struct step step = {arch, fde, row, stack, &callee};
    enum rs_step_outcome outcome = find_cfa(&step);
    if (outcome == RS_STEP_DONE)
        outcome = recover(&step, return_register, &caller.pc);
    if (outcome != RS_STEP_DONE)
        return outcome;

    for (unsigned number = 0; number < RS_REGISTER_COUNT; number++) {
        uint64_t value;
        if (recover(&step, number, &value) == RS_STEP_DONE)
            rs_register_set(&caller, number, value);
    }
    if (row->places[arch->sp] == RS_PLACE_UNCHANGED)
        rs_register_set(&caller, arch->sp, step.cfa);
    *registers = caller;
    return RS_STEP_DONE;
}
