/* SPDX-License-Identifier: MIT */
/* All that the unwinder knows about one instruction set. Constant, so any thread may use it. */
#ifndef RS_UNWIND_ARCH_H
#define RS_UNWIND_ARCH_H

#include "unwind/code.h"
#include "unwind/frame.h"
#include "unwind/unwinder.h"

struct rs_regs;

enum rs_call {
    RS_CALL_NONE,
    RS_CALL_DIRECT,
    RS_CALL_INDIRECT,
};

#define RS_NO_REGISTER 0xff

struct rs_arch {
    uint16_t elf_machine;
    uint8_t sp, fp, return_register; /* DWARF numbers */
    uint8_t goroutine_register;      /* compiled Go code has its goroutine's address here */
    bool has_link_register;          /* a call leaves its return address in a register, and pushes nothing */
    bool signs_return_addresses;
    bool is_32_bit;               /* only unwind data is followed, a whole row at a time */
    const struct rs_arch *compat; /* for the 32-bit programs of the same machine, or NULL */
    uint32_t exception_registers; /* saved only by the functions that hand an exception to its handler */
    uint32_t lost_in_kernel;      /* a sample in the kernel gives these as -1 */

    uint64_t perf_mask;       /* the registers to sample, as asm/perf_regs.h numbers them */
    uint64_t perf_frame_mask; /* just those that place a call: its code, stack, link register and goroutine */
    uint8_t perf_pc;
    uint8_t dwarf_of_perf[RS_REGISTER_COUNT];

    /* Where the kernel keeps the interrupted registers, from the stack pointer at the signal trampoline. */
    uint16_t signal_registers;
    uint8_t signal_register_count; /* the program counter follows them */
    uint8_t dwarf_of_signal[RS_REGISTER_COUNT];

    void (*decode)(struct rs_code *code, uint64_t offset, struct rs_instruction *instruction);
    /* What kind of call returns to `offset`. */
    enum rs_call (*call_before)(struct rs_code *code, uint64_t offset, uint64_t *target);
    /* `offset` is within the few instructions that call rt_sigreturn. */
    bool (*is_signal_trampoline)(struct rs_code *code, uint64_t offset);
    /* Returning to `offset` ends the thread or the goroutine. */
    bool (*ends_thread)(struct rs_code *code, uint64_t offset);
    /* `offset` is just after clone's system call, in code that parent and child share. */
    bool (*follows_clone)(struct rs_code *code, uint64_t offset);

    /* These two take the registers of a sample. */
    bool (*is_clone_child)(const struct rs_registers *registers);
    /* It may be in exec or exit. `code` has its address at `offset`; NULL when nothing is mapped there any more. */
    bool (*may_drop_memory)(const struct rs_registers *registers, struct rs_code *code, uint64_t offset);
};

extern const struct rs_arch rs_arch_x86_64, rs_arch_arm64;

/* NULL for one that cannot be unwound here. */
const struct rs_arch *rs_arch_of(enum rs_unwind_arch arch);

/* False when the sample lacks the program counter or the stack pointer. */
bool rs_arch_read_registers(const struct rs_arch *arch, const struct rs_regs *sampled, struct rs_registers *registers);

void rs_x86_64_decode(struct rs_code *code, uint64_t offset, struct rs_instruction *instruction);

#endif
