/* SPDX-License-Identifier: MIT */
#include <elf.h>
#include <endian.h>

#include "unwind/arch.h"

enum {
    SYSCALL_NUMBER = 8,
    FP = 29,
    LR = 30,
    SP = 31
};

enum {
    SYSCALL_EXIT = 93,
    SYSCALL_EXIT_GROUP = 94,
    SYSCALL_SIGRETURN = 139,
    SYSCALL_CLONE = 220,
    SYSCALL_EXECVE = 221,
    SYSCALL_EXECVEAT = 281
};

#define SVC 0xd4000001
#define MOV_X8(value) (0xd2800008 | (value) << 5)
#define PLT_HEAD_PUSH 0xa9bf7bf0 /* stp x16, x30, [sp, #-16]! */

/* 0, which is no instruction, outside the file. */
static uint32_t word_at(struct rs_code *code, uint64_t offset)
{
    uint32_t word;
    rs_code_copy(code, offset, &word, sizeof word);
    return le32toh(word);
}

static int64_t signed_field(uint32_t word, unsigned low, unsigned width)
{
    return (int32_t)(word << (32 - low - width)) >> (32 - width);
}

static void transfer(struct rs_instruction *instruction, unsigned number, bool loads, int64_t slot)
{
    enum rs_transfer direction = loads ? RS_TRANSFER_LOAD : RS_TRANSFER_SAVE;
    if (number == FP) {
        instruction->fp = direction;
        instruction->fp_slot = slot;
    } else if (number == LR) {
        instruction->return_address = direction;
        instruction->return_address_slot = slot;
    }
}

/* A load or store whose base is the stack pointer. */
static void decode_stack_access(uint32_t word, struct rs_instruction *instruction)
{
    enum {
        POST_INDEX = 1,
        PRE_INDEX = 3
    };
    bool loads = word >> 22 & 1, is_vector = word >> 26 & 1, is_pair = (word & 0x3a000000) == 0x28000000;
    bool is_64_bit = !is_vector && word >> 30 == (is_pair ? 2 : 3);
    unsigned mode = 0;
    int64_t distance;
    if (is_pair) {
        mode = word >> 23 & 3;
        distance = signed_field(word, 15, 7) * (4 << (is_vector ? word >> 30 : word >> 31));
    } else if ((word & 0x3b200000) == 0x38000000) {
        mode = word >> 10 & 3;
        distance = signed_field(word, 12, 9);
    } else if ((word & 0x3b000000) == 0x39000000) {
        distance = (word >> 10 & 0xfff) * 8;
    } else {
        /* Of the rest, only the post-indexed vector structure accesses write their base. */
        instruction->sp_lost = (word & 0xbe800000) == 0x0c800000;
        return;
    }
    int64_t slot = mode == POST_INDEX ? 0 : distance;
    if (mode == POST_INDEX || mode == PRE_INDEX)
        instruction->sp_change = distance;
    if (is_64_bit)
        transfer(instruction, word & 31, loads, slot);
    if (is_64_bit && is_pair)
        transfer(instruction, word >> 10 & 31, loads, slot + 8);
}

static void decode_add_immediate(uint32_t word, struct rs_instruction *instruction)
{
    unsigned to = word & 31, from = word >> 5 & 31;
    int64_t change = (int64_t)(word >> 10 & 0xfff) << (word >> 22 & 1 ? 12 : 0);
    change = word >> 30 & 1 ? -change : change;
    if (to == SP) {
        instruction->sp_from_fp = from == FP;
        instruction->sp_lost = from != FP && from != SP;
        instruction->sp_change = change;
    } else if (to == FP && from == SP) {
        instruction->fp_from_sp = true;
        instruction->fp_change = change;
    }
}

static void decode_register_branch(struct rs_code *code, uint64_t offset, uint32_t word,
                                   struct rs_instruction *instruction)
{
    unsigned operation = word >> 21 & 7, target = word >> 5 & 31;
    instruction->flow = RS_FLOW_UNKNOWN;
    if (operation == 1) {
        instruction->flow = RS_FLOW_CALL;
    } else if (operation == 2 && target >= LR) { /* ret, retaa, retab */
        instruction->flow = RS_FLOW_LEAVE;
        instruction->returns = true;
    } else if (operation == 0 && (target == 16 || target == 17)) { /* a PLT entry, a veneer or a tail call */
        instruction->flow = RS_FLOW_LEAVE;
        instruction->sp_change = word_at(code, offset - 16) == PLT_HEAD_PUSH ? 16 : 0;
    }
}

static void branch(struct rs_instruction *instruction, enum rs_flow flow, uint64_t offset, int64_t words)
{
    instruction->flow = flow;
    instruction->target = offset + (uint64_t)(words * 4);
}

static void decode(struct rs_code *code, uint64_t offset, struct rs_instruction *instruction)
{
    uint32_t word = word_at(code, offset);
    *instruction = (struct rs_instruction){.length = 4};
    if (word < 0x10000 || (word & 0xffe00000) == 0xd4200000) /* udf, brk */
        instruction->flow = RS_FLOW_TRAP;
    else if ((word & 0x7c000000) == 0x14000000) /* b, bl */
        branch(instruction, word >> 31 ? RS_FLOW_CALL : RS_FLOW_JUMP, offset, signed_field(word, 0, 26));
    else if ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000) /* b.cond, cbz, cbnz */
        branch(instruction, RS_FLOW_BRANCH, offset, signed_field(word, 5, 19));
    else if ((word & 0x7e000000) == 0x36000000) /* tbz, tbnz */
        branch(instruction, RS_FLOW_BRANCH, offset, signed_field(word, 5, 14));
    else if ((word & 0xfe000000) == 0xd6000000)
        decode_register_branch(code, offset, word, instruction);
    else if ((word & 0xbf800000) == 0x91000000)
        decode_add_immediate(word, instruction);
    else if ((word & 0x0a000000) == 0x08000000 && (word >> 5 & 31) == SP)
        decode_stack_access(word, instruction);
    else /* add and sub of a register, and, and the additions of SVE's vector length */
        instruction->sp_lost =
            (word & 31) == SP && ((word & 0xbfe00000) == 0x8b200000 || (word & 0xff800000) == 0x92000000 ||
                                  (word & 0xffa0f800) == 0x04205000);
}

static enum rs_call call_before(struct rs_code *code, uint64_t offset, uint64_t *target)
{
    struct rs_instruction instruction;
    decode(code, offset - 4, &instruction);
    *target = instruction.target;
    if (offset % 4 || instruction.flow != RS_FLOW_CALL)
        return RS_CALL_NONE;
    return instruction.target ? RS_CALL_DIRECT : RS_CALL_INDIRECT;
}

static bool calls_system(struct rs_code *code, uint64_t offset, uint32_t number)
{
    return word_at(code, offset) == MOV_X8(number) && word_at(code, offset + 4) == SVC;
}

static bool is_signal_trampoline(struct rs_code *code, uint64_t offset)
{
    return calls_system(code, offset, SYSCALL_SIGRETURN) || calls_system(code, offset - 4, SYSCALL_SIGRETURN) ||
           calls_system(code, offset - 8, SYSCALL_SIGRETURN);
}

static bool ends_thread(struct rs_code *code, uint64_t offset)
{
    return calls_system(code, offset, SYSCALL_EXIT) || calls_system(code, offset + 4, SYSCALL_EXIT);
}

static bool follows_clone(struct rs_code *code, uint64_t offset)
{
    return calls_system(code, offset - 8, SYSCALL_CLONE) || calls_system(code, offset - 12, SYSCALL_CLONE);
}

/* The child of fork also sees 0, but has asked for no stack of its own. */
static bool is_clone_child(const struct rs_registers *registers)
{
    return rs_register_known(registers, 0) && rs_register_known(registers, 1) && !registers->values[0] &&
           registers->values[1] == registers->values[SP];
}

static bool may_drop_memory(const struct rs_registers *registers, struct rs_code *code, uint64_t offset)
{
    (void)code;
    (void)offset;
    uint64_t number = rs_register_known(registers, SYSCALL_NUMBER) ? registers->values[SYSCALL_NUMBER] : 0;
    return number == SYSCALL_EXIT || number == SYSCALL_EXIT_GROUP || number == SYSCALL_EXECVE ||
           number == SYSCALL_EXECVEAT;
}

#define IN_ORDER                                                                                                       \
    0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, FP, LR, SP

const struct rs_arch rs_arch_arm64 = {
    .elf_machine = EM_AARCH64,
    .sp = SP,
    .fp = FP,
    .return_register = LR,
    .goroutine_register = 28,
    .has_link_register = true,
    .signs_return_addresses = true,
    .exception_registers = 0xf,
    .perf_mask = (UINT64_C(1) << 33) - 1,
    .perf_frame_mask = UINT64_C(7) << LR | 1 << 28,
    .perf_pc = 32,
    .dwarf_of_perf = {IN_ORDER},
    .signal_registers = 128 + 176 + 8, /* siginfo, the ucontext up to its mcontext, and the fault address */
    .signal_register_count = 32,
    .dwarf_of_signal = {IN_ORDER},
    .decode = decode,
    .call_before = call_before,
    .is_signal_trampoline = is_signal_trampoline,
    .ends_thread = ends_thread,
    .follows_clone = follows_clone,
    .is_clone_child = is_clone_child,
    .may_drop_memory = may_drop_memory,
};
