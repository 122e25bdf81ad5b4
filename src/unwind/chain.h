/* SPDX-License-Identifier: MIT */
/*
 * Call chains as perf stores them: addresses, innermost first, with context markers between them. Three conventions
 * let such a chain say more, while every other reader still takes it as it is:
 *
 *  1. The first address after a marker is exact. Later ones are return addresses, which are named at address - 1. So
 *     PERF_CONTEXT_USER is repeated before a signal trampoline and before the frame that the signal interrupted.
 *  2. A chain that stops short of its root ends with PERF_CONTEXT_HV and then N times PERF_CONTEXT_USER, with no
 *     address. N is the reason, an enum rs_stack_end.
 *  3. PERF_CONTEXT_HV and PERF_CONTEXT_USER before an address say that the sample does not prove the callers from there
 *     outwards, and that some may be missing. That address is a return address, unless it has a marker of its own too.
 */
#ifndef RS_UNWIND_CHAIN_H
#define RS_UNWIND_CHAIN_H

#include <linux/perf_event.h>

#include "base/util.h"

/* The values are stored in recordings: add new ones at the end. */
enum rs_stack_end {
    RS_STACK_WHOLE = 0,
    RS_STACK_COPY_TOO_SMALL = 1, /* the stack is deeper than the copy of it */
    RS_STACK_NO_UNWIND_DATA = 2, /* code with neither unwind data nor a frame pointer */
    RS_STACK_NO_FILE = 3,        /* the code's file is missing, or is another build */
    RS_STACK_UNMAPPED = 4,       /* an address in no known mapping */
    RS_STACK_UNREADABLE = 5,     /* the kernel could not read the stack: its page was not in memory */
    RS_STACK_OTHER_STACK = 6,    /* the callers are on another stack, as below a handler on a sigaltstack */
    RS_STACK_BAD_UNWIND_DATA = 7,
    RS_STACK_UNSUPPORTED = 8,  /* another architecture, or too few registers in the sample */
    RS_STACK_TOO_DEEP = 9,     /* more than RS_MAX_USER_FRAMES, or than the kernel follows */
    RS_STACK_NOT_SAMPLED = 10, /* the way to the caller is in a register or in memory that the sample lacks */
    RS_STACK_LBR_FULL = 11,    /* the CPU's own stack of calls has dropped its oldest */
    RS_STACK_RUNTIME = 12,     /* a frame of a runtime's generated code failed its check */
    RS_STACK_ON_HEAP = 13,     /* a virtual thread has left its outer frames on the heap */
    RS_STACK_END_COUNT
};

#define RS_MAX_USER_FRAMES 4096
/* Stands for a frame that is there, but whose code is not known. */
#define RS_CHAIN_UNKNOWN_FRAME 0

/*
 * A sample that fell in one of the recorder's own traps has this address, in hypervisor mode, so that no reader takes
 * it for the program's. Its chain is unchanged.
 */
#define RS_PROBE_ADDRESS UINT64_C(0x65626f7270)

static inline bool rs_is_probe_cost(uint16_t misc, uint64_t ip)
{
    return ip == RS_PROBE_ADDRESS && (misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_HYPERVISOR;
}

static inline bool rs_chain_is_marker(uint64_t entry)
{
    return entry >= (uint64_t)PERF_CONTEXT_MAX;
}

/* `count` entries begin with the mark of inferred callers. */
static inline bool rs_chain_at_inferred(const uint64_t *entries, size_t count)
{
    return count > 2 && entries[0] == (uint64_t)PERF_CONTEXT_HV && entries[1] == (uint64_t)PERF_CONTEXT_USER;
}

/* How many of the entries come before any such mark. */
static inline size_t rs_chain_proven_count(const uint64_t *entries, size_t count)
{
    size_t at = 0;
    while (at < count && !rs_chain_at_inferred(entries + at, count - at))
        at++;
    return at;
}

/* Adds that mark to `count` entries. Returns the new count. */
static inline size_t rs_chain_put_inferred(uint64_t *entries, size_t count)
{
    entries[count++] = (uint64_t)PERF_CONTEXT_HV;
    entries[count++] = (uint64_t)PERF_CONTEXT_USER;
    return count;
}

/* Why a chain stops, taking the ending off *count. A chain with no ending, as other recorders write, is "whole". */
static inline enum rs_stack_end rs_chain_take_end(const uint64_t *entries, size_t *count)
{
    size_t at = *count;
    while (at && entries[at - 1] == (uint64_t)PERF_CONTEXT_USER)
        at--;
    size_t reason = *count - at;
    if (!reason || !at || entries[at - 1] != (uint64_t)PERF_CONTEXT_HV)
        return RS_STACK_WHOLE;
    *count = at - 1;
    return reason < RS_STACK_END_COUNT ? (enum rs_stack_end)reason : RS_STACK_UNSUPPORTED;
}

/* Adds the ending to `count` entries, after which there is room for RS_STACK_END_COUNT more. Returns the new count. */
static inline size_t rs_chain_put_end(uint64_t *entries, size_t count, enum rs_stack_end end)
{
    if (end != RS_STACK_WHOLE)
        entries[count++] = (uint64_t)PERF_CONTEXT_HV;
    for (unsigned i = 0; i < (unsigned)end; i++)
        entries[count++] = (uint64_t)PERF_CONTEXT_USER;
    return count;
}

/* Constant text for an ending. Any thread. */
struct rs_stack_end_text {
    const char *key;   /* for JSON: "copy_too_small" */
    const char *cause; /* follows "N% of stacks stop short: " */
};

const struct rs_stack_end_text *rs_stack_end_text(enum rs_stack_end end);

#endif
