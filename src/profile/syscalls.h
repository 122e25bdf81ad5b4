/* SPDX-License-Identifier: MIT */
/* The names of system calls on x86-64 and arm64, whichever machine asks. All results are constant text. Any thread. */
#ifndef RS_PROFILE_SYSCALLS_H
#define RS_PROFILE_SYSCALLS_H

#include "perfdata/header.h"

/* EM_X86_64 and so on: the recording's, or with NULL this machine's. */
uint32_t rs_syscall_machine(const struct rs_header *header);

/* These give NULL for a call that we do not know. */
const char *rs_syscall_name(uint32_t elf_machine, uint64_t number);
const char *rs_syscall_find(const char *name, size_t length);

#endif
