/* SPDX-License-Identifier: MIT */
/* What the BPF program and its loader share. */
#ifndef RS_RUNTIME_CPYTHON_BPF_MAPS_H
#define RS_RUNTIME_CPYTHON_BPF_MAPS_H

#include "runtime/cpython/layout.h"

/* The kinds of event that take a program. One kind can interrupt another, so each has its own scratch space. */
enum rs_bpf_hook {
    RS_BPF_OVERFLOW, /* counters, clocks, software events and breakpoints */
    RS_BPF_TRACEPOINT,
    RS_BPF_PROBE,
    RS_BPF_HOOK_COUNT
};

/* How many event lists may have the program at once. The rings of list N are at N * the count of CPUs + the CPU. */
#define RS_BPF_MOST_LISTS 64

/* A stub leaves this for the program: the first ring of its list, and this flag if the list follows tasks. */
#define RS_BPF_FOLLOWS_TASKS (UINT32_C(1) << 31)

/* Names an address space. Unlike a pid it is the same in every namespace, holds for a forked child, and ends at exec.
 */
struct rs_bpf_space_key {
    uint64_t start_code, start_stack;
};

/* Names a program by its sizes, wherever it is loaded. No stack has the top bit, so both kinds of key share a map. */
static inline struct rs_bpf_space_key rs_bpf_program_key(const struct rs_cpython_bounds *bounds)
{
    return (struct rs_bpf_space_key){(bounds->end_code - bounds->start_code) << 32 |
                                         (uint32_t)(bounds->end_data - bounds->start_data),
                                     UINT64_C(1) << 63 | (bounds->start_data - bounds->start_code)};
}

#endif
