/* SPDX-License-Identifier: MIT */
#include "runtime/hotspot/x86_64.h"

#include "unwind/infer.h"

#define MAX_PROLOGUE 32
#define MAX_LOOK_AHEAD 64
#define MAX_RUN 1024
#define MAX_STORES 64

/* An exception leaves a method by a jump to the caller's handler, with the return address in a register. */
enum {
    THROWING_PC_REGISTER = 1,
    HANDLER_REGISTER = 3,
};

/* An entry for on-stack replacement has a prologue of its own, whose end the header does not give. */
static uint64_t end_of_osr_prologue(const struct rs_jvm_blob *blob, struct rs_code *code)
{
    uint64_t pc = blob->osr_entry;
    int64_t size = 8;
    bool has_saved_fp = false;
    for (unsigned i = 0; i < MAX_PROLOGUE && (size < blob->frame_size || !has_saved_fp); i++) {
        struct rs_instruction instruction;
        rs_x86_64_decode(code, pc, &instruction);
        size -= instruction.sp_change;
        has_saved_fp |= instruction.fp == RS_TRANSFER_SAVE;
        pc += instruction.length;
    }
    return pc;
}

/* Reckons from what is still to come, because the VM overwrites the first instruction of code that it retires. */
static struct rs_jvm_extent extent_in_prologue(const struct rs_jvm_blob *blob, struct rs_code *code, uint64_t pc,
                                               uint64_t end)
{
    struct rs_jvm_extent extent = {blob->frame_size, true};
    for (unsigned i = 0; i < MAX_LOOK_AHEAD && pc < end; i++) {
        struct rs_instruction instruction;
        rs_x86_64_decode(code, pc, &instruction);
        if (instruction.flow != RS_FLOW_LEAVE)
            extent.size += (uint32_t)instruction.sp_change;
        extent.has_saved_fp &= instruction.fp != RS_TRANSFER_SAVE;
        pc += instruction.length;
    }
    return extent;
}

/* The code ahead shows an epilogue that has begun, and anything that was pushed and is yet to be popped. */
static struct rs_jvm_extent extent_in_body(const struct rs_jvm_blob *blob, struct rs_code *code, uint64_t pc)
{
    int64_t rise = 0, highest = 0;
    struct rs_instruction instruction = {0};
    for (unsigned i = 0; i < MAX_LOOK_AHEAD + (instruction.sp_change > 0); i++) {
        rs_x86_64_decode(code, pc, &instruction);
        if (instruction.sp_lost || instruction.sp_from_fp)
            break;
        if (instruction.returns)
            return (struct rs_jvm_extent){(uint32_t)rise + 8, false};
        if (instruction.pops && instruction.fp == RS_TRANSFER_LOAD)
            return (struct rs_jvm_extent){(uint32_t)rise + 16, true};
        if (instruction.flow > RS_FLOW_JUMP)
            break;
        rise += instruction.sp_change;
        highest = RS_MAX(highest, rise);
        pc = instruction.flow == RS_FLOW_JUMP ? instruction.target : pc + instruction.length;
    }
    return (struct rs_jvm_extent){blob->frame_size + (uint32_t)highest, true};
}

struct rs_jvm_extent rs_jvm_extent_at(struct rs_jvm_blob *blob, uint64_t pc)
{
    struct rs_code code;
    rs_jvm_blob_code(blob, &code);
    if (!blob->frame_size || pc <= blob->verified_entry || pc == blob->osr_entry)
        return (struct rs_jvm_extent){8, false};
    if (pc < blob->prologue_end)
        return extent_in_prologue(blob, &code, pc, blob->prologue_end);
    uint64_t end = pc - blob->osr_entry < 8 * MAX_PROLOGUE ? end_of_osr_prologue(blob, &code) : 0;
    return pc < end ? extent_in_prologue(blob, &code, pc, end) : extent_in_body(blob, &code, pc);
}

struct rs_jvm_extent rs_jvm_extent_in_stub(struct rs_jvm_blob *blob, uint64_t pc, bool exact)
{
    struct rs_code code;
    struct rs_rule rule = {0};
    rs_jvm_blob_code(blob, &code);
    if (!rs_infer_rule(&rs_arch_x86_64, &code, pc, exact, &rule) || rule.kind != RS_RULE_OFFSETS ||
        rule.return_address_offset != -8 || (rule.fp_offset && rule.fp_offset != -16))
        return (struct rs_jvm_extent){0};
    return (struct rs_jvm_extent){(uint32_t)rule.cfa_offset, rule.fp_offset != 0, rule.cfa_from_fp};
}

/*
 * Only moves between registers and the stack are carried out, since nothing else ever handles a return address or a
 * stack pointer that is still needed. A value of 0 is one that is not known.
 */
struct machine {
    uint64_t registers[16]; /* by DWARF number */
    const struct rs_stack_copy *stack;
    struct {
        uint64_t address, value;
    } stores[MAX_STORES];
    size_t store_count;
    int last_popped; /* a register, until something is pushed; or -1 */
    uint64_t popped_value;
};

static uint64_t load(const struct machine *machine, uint64_t address)
{
    uint64_t value = 0;
    for (size_t i = 0; i < RS_MIN(machine->store_count, MAX_STORES); i++) {
        size_t at = (machine->store_count - 1 - i) % MAX_STORES;
        if (machine->stores[at].address == address)
            return machine->stores[at].value;
    }
    rs_stack_read(machine->stack, address, &value);
    return value;
}

static void store(struct machine *machine, uint64_t address, uint64_t value)
{
    size_t at = machine->store_count++ % MAX_STORES;
    machine->stores[at].address = address;
    machine->stores[at].value = value;
}

static unsigned dwarf_number(unsigned number)
{
    static const uint8_t low[] = {0, 2, 1, 3, 7, 6, 4, 5};
    return number < 8 ? low[number] : number;
}

/* Carries out a 64-bit mov or lea on registers or the stack, or an alignment of the stack. False for any other. */
static bool move(struct machine *machine, const uint8_t *bytes, size_t length)
{
    struct rs_cursor cursor = rs_cursor_over(bytes, length, false);
    uint8_t rex = rs_cursor_u8(&cursor), opcode = rs_cursor_u8(&cursor), modrm = rs_cursor_u8(&cursor);
    unsigned mode = modrm >> 6, base = dwarf_number((modrm & 7) | (rex & 1) << 3);
    uint64_t *named = &machine->registers[dwarf_number((modrm >> 3 & 7) | (rex & 4) << 1)];
    uint64_t *other = &machine->registers[base];
    if ((rex & 0xf8) != 0x48)
        return false;
    if (opcode == 0x83 && modrm == 0xe4 && base == RS_JVM_SP) {
        *other &= (uint64_t)(int8_t)rs_cursor_u8(&cursor);
        return true;
    }
    if (opcode != 0x89 && opcode != 0x8b && opcode != 0x8d)
        return false;
    if (mode == 3) {
        /* An adapter that calls the VM keeps its stack pointer, one word off alignment, in a register not sampled. */
        if (opcode == 0x8b && named == &machine->registers[RS_JVM_SP] && !*other)
            *other = *named + 8;
        *(opcode == 0x89 ? other : named) = *(opcode == 0x89 ? named : other);
        return true;
    }
    bool on_stack = base == RS_JVM_SP && rs_cursor_u8(&cursor) == 0x24 && !(rex & 2);
    int64_t displacement = mode == 1 ? (int8_t)rs_cursor_u8(&cursor) : mode == 2 ? (int32_t)rs_cursor_u32(&cursor) : 0;
    uint64_t address = *other + (uint64_t)displacement;
    if (opcode == 0x89 && on_stack)
        store(machine, address, *named);
    else if (opcode != 0x89)
        *named = !on_stack ? 0 : opcode == 0x8d ? address : load(machine, address);
    return true;
}

static bool execute(struct machine *machine, const struct rs_instruction *instruction, const uint8_t *bytes)
{
    uint64_t *sp = &machine->registers[RS_JVM_SP];
    if (move(machine, bytes, instruction->length))
        return true;
    if (instruction->sp_lost)
        return false;
    if (instruction->sp_from_fp)
        *sp = machine->registers[RS_JVM_FP];
    if (instruction->pops && instruction->moved) {
        machine->last_popped = instruction->moved - 1;
        machine->registers[machine->last_popped] = machine->popped_value = load(machine, *sp);
    }
    *sp += (uint64_t)instruction->sp_change;
    if (instruction->pushes) {
        machine->last_popped = -1;
        store(machine, *sp, instruction->moved ? machine->registers[instruction->moved - 1] : 0);
    }
    return true;
}

/* The register of `jmp *%reg`, or -1. */
static int jump_register(const uint8_t *bytes)
{
    unsigned rex = (bytes[0] & 0xf0) == 0x40 ? *bytes++ : 0;
    return bytes[0] == 0xff && (bytes[1] & 0xf8) == 0xe0 ? (int)dwarf_number((bytes[1] & 7) | (rex & 1) << 3) : -1;
}

static bool conclude(const struct machine *machine, bool enters_interpreter, struct rs_native_frame *caller)
{
    uint64_t sp = machine->registers[RS_JVM_SP], sender_sp = machine->registers[RS_JVM_BCP_REGISTER];
    *caller = (struct rs_native_frame){load(machine, sp), sp + 8, machine->registers[RS_JVM_FP]};
    if (enters_interpreter && sender_sp > sp && sender_sp - sp < 1 * RS_MIB)
        caller->sp = sender_sp;
    return caller->address;
}

/* A stub's frame is whole when it calls the VM. */
static bool conclude_whole(const struct machine *machine, uint32_t frame_size, struct rs_native_frame *caller)
{
    uint64_t sp = machine->registers[RS_JVM_SP] + frame_size;
    *caller = (struct rs_native_frame){load(machine, sp - 8), sp, load(machine, sp - 16)};
    return caller->address;
}

/* A computed jump enters a method, returns to an address that was popped, or throws. */
static bool conclude_at_jump(const struct machine *machine, const struct rs_jvm_blob *blob, int through,
                             bool between_conventions, struct rs_native_frame *caller)
{
    uint64_t address;
    if (through >= 0 && (through == machine->last_popped ||
                         (blob->kind == RS_JVM_STUB && machine->last_popped == THROWING_PC_REGISTER)))
        address = machine->popped_value;
    else if (through == HANDLER_REGISTER)
        address = machine->registers[THROWING_PC_REGISTER];
    else if (through >= 0 && blob->kind == RS_JVM_INTERPRETER)
        address = machine->registers[through];
    else
        return conclude(machine, between_conventions, caller);
    *caller = (struct rs_native_frame){address, machine->registers[RS_JVM_SP], machine->registers[RS_JVM_FP]};
    return address;
}

bool rs_jvm_run_to_caller(struct rs_jvm_blob *blob, const struct rs_registers *registers,
                          const struct rs_stack_copy *stack, bool between_conventions, struct rs_native_frame *caller)
{
    struct machine machine = {.stack = stack, .last_popped = -1};
    struct rs_code code;
    uint64_t pc = registers->pc;
    for (unsigned i = 0; i < RS_COUNT_OF(machine.registers); i++)
        machine.registers[i] = rs_register_known(registers, i) ? registers->values[i] : 0;
    rs_jvm_blob_code(blob, &code);
    for (unsigned i = 0; i < MAX_RUN; i++) {
        struct rs_instruction instruction;
        uint8_t bytes[16];
        rs_x86_64_decode(&code, pc, &instruction);
        if (!instruction.length || instruction.flow == RS_FLOW_TRAP || !rs_code_copy(&code, pc, bytes, sizeof bytes))
            return false;
        if (instruction.returns)
            return conclude(&machine, false, caller);
        if (instruction.fp_from_sp && blob->kind == RS_JVM_INTERPRETER) {
            machine.registers[RS_JVM_SP] += 8;
            return conclude(&machine, true, caller);
        }
        if (instruction.flow == RS_FLOW_CALL && blob->frame_size)
            return conclude_whole(&machine, blob->frame_size, caller);
        if (instruction.flow == RS_FLOW_UNKNOWN || instruction.flow == RS_FLOW_LEAVE)
            return conclude_at_jump(&machine, blob, jump_register(bytes), between_conventions, caller);
        if (!execute(&machine, &instruction, bytes))
            return false;
        pc = instruction.flow == RS_FLOW_JUMP ? instruction.target : pc + instruction.length;
        if (pc < blob->range.start || pc >= blob->range.end)
            return conclude(&machine, false, caller);
    }
    return false;
}
