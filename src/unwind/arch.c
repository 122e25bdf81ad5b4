/* SPDX-License-Identifier: MIT */
#include "unwind/arch.h"

#include <ringside/record.h>

enum rs_unwind_arch rs_unwind_arch_named(const char *machine)
{
    if (!machine) {
#if defined(__x86_64__)
        return RS_UNWIND_X86_64;
#elif defined(__aarch64__) && !defined(__AARCH64EB__)
        return RS_UNWIND_ARM64;
#else
        return RS_UNWIND_OTHER;
#endif
    }
    if (!strcmp(machine, "x86_64") || !strcmp(machine, "amd64"))
        return RS_UNWIND_X86_64;
    return !strcmp(machine, "aarch64") || !strcmp(machine, "arm64") ? RS_UNWIND_ARM64 : RS_UNWIND_OTHER;
}

const struct rs_arch *rs_arch_of(enum rs_unwind_arch arch)
{
    /* Both are little-endian, and a stack copy is read in this machine's byte order. */
    if (__BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__)
        return NULL;
    return arch == RS_UNWIND_X86_64 ? &rs_arch_x86_64 : arch == RS_UNWIND_ARM64 ? &rs_arch_arm64 : NULL;
}

uint64_t rs_unwind_register_mask(enum rs_unwind_arch arch)
{
    return rs_arch_of(arch) ? rs_arch_of(arch)->perf_mask : 0;
}

bool rs_arch_read_registers(const struct rs_arch *arch, const struct rs_regs *sampled, struct rs_registers *registers)
{
    const uint64_t *value = sampled->values;
    registers->known = 0;
    registers->exact = true;
    for (uint32_t mask = (uint32_t)sampled->mask; mask; mask &= mask - 1, value++) {
        unsigned number = arch->dwarf_of_perf[__builtin_ctz(mask)];
        if (number != RS_NO_REGISTER)
            rs_register_set(registers, number, *value);
    }
    return rs_regs_get(sampled, arch->perf_pc, &registers->pc) && rs_register_known(registers, arch->sp);
}
