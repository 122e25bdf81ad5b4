/* SPDX-License-Identifier: MIT */
/* Which of a dead process's last acts, if any, is its crash. One thread at a time. */
#ifndef RS_FLIGHT_CRASH_STACK_H
#define RS_FLIGHT_CRASH_STACK_H

#include "flight/raise_sites.h"

struct rs_crash_stack {
    const char *source; /* constant, for the note trigger.stack; NULL when no stack is known */
    uint64_t time;
    pid_t tid;
    uint32_t cpu;
    RS_VECTOR(uint64_t) chain; /* from PERF_CONTEXT_USER on */
};

/* Keeps the user's frames of a chain. False when out of memory. */
RS_MUST_CHECK bool rs_crash_stack_set_chain(struct rs_crash_stack *stack, const uint64_t *chain, size_t count);

/* After a stack overflow, adds the callers of the thread's last sample that was in the same recursion. */
void rs_crash_stack_infer_recursion(const struct rs_surroundings *around, struct rs_crash_stack *stack);

/*
 * Takes the process's acts out of the log, once the records up to its death have been taken. The caller frees the
 * chain. Without proof, or without memory, the result is all zeroes.
 */
struct rs_crash_stack rs_crash_stack_find(struct rs_raise_sites *sites, pid_t pid, int signal_number);

#endif
