/* SPDX-License-Identifier: MIT */
/* A program that runs one instruction at a time: an x86-64 one under ptrace, or an arm64 one under qemu-user. */
#ifndef RS_TESTS_TRACEE_H
#define RS_TESTS_TRACEE_H

#include <sys/types.h>

#include "unwind/unwinder.h"

struct tracee_mapping {
    uint64_t start, end, offset;
    char path[512];
};

struct tracee {
    enum rs_unwind_arch arch;
    pid_t pid;
    int connection, pending_signal;
    const char *program;

    /* After each step. */
    uint64_t pc, sp, fp;
    uint64_t sampled[33]; /* as a sample with rs_unwind_register_mask() holds them */
    uint64_t dwarf[32];
    bool entered_handler, left_kernel;

    bool (*step)(struct tracee *tracee); /* false once the program has ended */
    size_t (*read)(struct tracee *tracee, uint64_t address, void *bytes, size_t size);
    size_t (*list_code)(struct tracee *tracee, struct tracee_mapping *mappings, size_t room);
};

/* These stop at the first instruction, and exit with a message on failure. */
void tracee_start_native(struct tracee *tracee, char **argv);
void tracee_start_arm64(struct tracee *tracee, char **argv);

#endif
