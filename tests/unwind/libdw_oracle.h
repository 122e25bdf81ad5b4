/* SPDX-License-Identifier: MIT */
/* libdw's unwinder, on the same registers and stack copy as ours. */
#ifndef RS_TESTS_LIBDW_ORACLE_H
#define RS_TESTS_LIBDW_ORACLE_H

#include "unwind/frame.h"
#include "unwind/tracee.h"

struct oracle;

struct oracle *oracle_new(const struct tracee *tracee);
void oracle_free(struct oracle *oracle);

/* The count of addresses, innermost first. */
size_t oracle_unwind(struct oracle *oracle, const struct rs_stack_copy *stack, uint64_t *addresses, size_t room);

#endif
