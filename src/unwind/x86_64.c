/* SPDX-License-Identifier: MIT */
#include <elf.h>

#include "unwind/arch.h"

enum {
    RAX,
    RDX,
    RCX,
    RBX,
    RSI,
    RDI,
    RBP,
    RSP,
    RIP = 16,
    NONE = RS_NO_REGISTER
};

/* The length of `call r/m64` from its opcode on, given the two bytes after that. 0 when they make another instruction.
 */
static unsigned indirect_call_length(uint8_t modrm, uint8_t sib)
{
    unsigned mode = modrm >> 6, base = modrm & 7;
    if ((modrm >> 3 & 7) != 2)
        return 0;
    if (mode == 3)
        return 2;
    bool has_sib = base == 4, has_no_base = mode == 0 && (has_sib ? sib & 7 : base) == 5;
    return 2 + has_sib + (mode == 2 || has_no_base ? 4 : mode);
}

static enum rs_call call_before(struct rs_code *code, uint64_t offset, uint64_t *target)
{
    uint8_t bytes[8];
    const uint8_t *end = bytes + 7;
    if (!rs_code_copy(code, offset - 7, bytes, sizeof bytes))
        return RS_CALL_NONE;
    if (end[-5] == 0xe8) {
        struct rs_instruction call;
        rs_x86_64_decode(code, offset - 5, &call);
        *target = call.target;
        return RS_CALL_DIRECT;
    }
    for (int length = 2; length <= 7; length++)
        if (end[-length] == 0xff && indirect_call_length(end[1 - length], end[2 - length]) == (unsigned)length)
            return RS_CALL_INDIRECT;
    return RS_CALL_NONE;
}

static bool is_signal_trampoline(struct rs_code *code, uint64_t offset)
{
    static const uint8_t trampoline[] = {0x48, 0xc7, 0xc0, 15, 0, 0, 0, 0x0f, 0x05}; /* mov $15, %rax; syscall */
    return rs_code_matches(code, offset, trampoline, sizeof trampoline) ||
           rs_code_matches(code, offset - 7, trampoline, sizeof trampoline) ||
           rs_code_matches(code, offset - 9, trampoline, sizeof trampoline);
}

static bool ends_thread(struct rs_code *code, uint64_t offset)
{
    static const uint8_t exit_long[] = {0xb8, 60, 0, 0, 0, 0x0f, 0x05}, exit_short[] = {0xb0, 60, 0x0f, 0x05};
    uint8_t bytes[16];
    if (!rs_code_copy(code, offset - 1, bytes, sizeof bytes))
        return false;
    /* Go starts each goroutine as if called from the middle of goexit: nop; call; nop. */
    if (bytes[0] == 0x90 && bytes[1] == 0xe8 && bytes[6] == 0x90)
        return true;
    /* A thread's start routine returns to one move of the status, and then to the exit system call. */
    return memmem(bytes + 1, 5 + sizeof exit_long, exit_long, sizeof exit_long) ||
           memmem(bytes + 1, 5 + sizeof exit_short, exit_short, sizeof exit_short);
}

/* glibc ends the unwind data of clone and clone3 before the system call, since it would be wrong in the child. */
static bool follows_clone(struct rs_code *code, uint64_t offset)
{
    static const uint8_t test[] = {0x0f, 0x05, 0x48, 0x85, 0xc0, 0x7c}; /* syscall; test %rax, %rax; jl */
    return rs_code_matches(code, offset - 2, test, sizeof test) ||
           rs_code_matches(code, offset - 5, test, sizeof test) || rs_code_matches(code, offset - 7, test, sizeof test);
}

static bool is_clone_child(const struct rs_registers *registers)
{
    return rs_register_known(registers, RAX) && !registers->values[RAX];
}

/* `syscall` leaves its return address in %rcx. Its number is not sampled, but the code has just put it in a register.
 */
static bool may_drop_memory(const struct rs_registers *registers, struct rs_code *code, uint64_t offset)
{
    enum {
        EXECVE = 59,
        EXIT = 60,
        EXIT_GROUP = 231,
        EXECVEAT = 322
    };
    if (!rs_register_known(registers, RCX) || registers->values[RCX] != registers->pc)
        return false;
    for (unsigned back = 7; code && back <= 64; back++) {
        uint8_t move[5];
        rs_code_copy(code, offset - back, move, sizeof move);
        unsigned number = move[1] | move[2] << 8;
        if ((move[0] & 0xf8) == 0xb8 && !move[3] && !move[4] &&
            (number == EXECVE || number == EXIT || number == EXIT_GROUP || number == EXECVEAT))
            return true;
    }
    return !code;
}

/* Its DWARF numbers are those that instructions use. */
static const struct rs_arch x86_32 = {
    .elf_machine = EM_386,
    .sp = 4,
    .fp = 5,
    .return_register = 8,
    .is_32_bit = true,
    .lost_in_kernel = 1 << 3,
    .perf_pc = 8,
    .dwarf_of_perf = {0,    3,    1,    2,    6,    7,    5,    4,    NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE,
                      NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE},
    .call_before = call_before,
};

const struct rs_arch rs_arch_x86_64 = {
    .elf_machine = EM_X86_64,
    .sp = RSP,
    .fp = RBP,
    .return_register = RIP,
    .goroutine_register = 14,
    .compat = &x86_32,
    .exception_registers = 1 << RAX | 1 << RDX,
    .lost_in_kernel = 1 << RBX | 0xf << 12,
    .perf_mask = 0xff01ff,
    .perf_frame_mask = 3 << 7 | 1 << 22,
    .perf_pc = 8,
    /* The flags and segment registers lie between the two halves. */
    .dwarf_of_perf = {RAX, RBX, RCX, RDX, RSI, RDI, RBP, RSP, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE,
                      8,   9,   10,  11,  12,  13,  14,  15,  NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE},
    .signal_registers = 40,
    .signal_register_count = 16,
    .dwarf_of_signal = {8, 9, 10, 11, 12, 13, 14, 15, RDI, RSI, RBP, RBX, RDX, RAX, RCX, RSP},
    .decode = rs_x86_64_decode,
    .call_before = call_before,
    .is_signal_trampoline = is_signal_trampoline,
    .ends_thread = ends_thread,
    .follows_clone = follows_clone,
    .is_clone_child = is_clone_child,
    .may_drop_memory = may_drop_memory,
};
