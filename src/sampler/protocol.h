/* SPDX-License-Identifier: MIT */
/*
 * How the heap sampler speaks to a recorder: it puts a message in registers and reads a word that the recorder watches.
 * With no recorder that is all that happens. A service may run for years with an old sampler, so a change here needs a
 * new magic number.
 */
#ifndef RS_SAMPLER_PROTOCOL_H
#define RS_SAMPLER_PROTOCOL_H

#include <stdint.h>

#define RS_SAMPLER_FILE "libringside-heap.so"
/* In the environment: the mean gap between samples, in bytes. */
#define RS_SAMPLER_VARIABLE "RINGSIDE_HEAP_INTERVAL"
#define RS_SAMPLER_DEFAULT_INTERVAL (UINT64_C(512) << 10)
#define RS_SAMPLER_LONGEST_INTERVAL (UINT64_C(1) << 30)

/*
 * A watchpoint outlives an exec, so its address is the same in every process. This one is below where linkers put a
 * program, outside the sanitizers' shadows, and the start of a page of any size.
 */
#define RS_SAMPLER_PAGE 0x1d0000
/* The kernel sets a whole stack copy aside for each hit, so messages that need none have a word of their own. */
#define RS_SAMPLER_ALLOCATION_WORD (RS_SAMPLER_PAGE + 0x7d8)
#define RS_SAMPLER_CHANGE_WORD (RS_SAMPLER_PAGE + 0xbd8)

#define RS_SAMPLER_MAGIC UINT64_C(0x3170616548735200)

/* Recordings hold these values. */
enum rs_heap_kind {
    RS_HEAP_BLOCK = 1,   /* `size` bytes at `address`, from the allocator */
    RS_HEAP_MAPPING,     /* the same from mmap, which may be given back in parts */
    RS_HEAP_FREE,        /* of the block at `address` */
    RS_HEAP_UNMAP,       /* of whatever was in `size` bytes from `address` */
    RS_HEAP_START,       /* the sampler is loaded; `size` is its interval, and `address` has the flags below */
    RS_HEAP_RESIDENT,    /* from the recorder: the process has `size` bytes in memory */
    RS_HEAP_PYTHON_CODE, /* in no recording: the attachment is `size` bytes of struct rs_cpython_description */
};

enum {
    RS_HEAP_OWN_ALLOCATOR = 1, /* the program has a malloc of its own, which comes before the sampler's */
};

/* In the order of RS_SAMPLER_REGISTERS, which has the numbers of asm/perf_regs.h. */
struct rs_sampler_message {
    uint64_t kind; /* with RS_SAMPLER_MAGIC */
    uint64_t address, size;
    /*
     * Allocations count up from 1. A free has the count from before it began: it may be told after another thread has
     * been given the same address.
     */
    uint64_t serial;
    struct rs_sampler_rate {
        uint64_t interval : 31;
        uint64_t in_operator : 1; /* the caller is the C++ library's operator new */
        uint64_t thinning : 32;   /* one in this many of the site's samples is told */
    } rate;
    uint64_t attachment; /* an address on the stack, or 0. An allocation's is a struct rs_cpython_stack. */
};

#if defined(__x86_64__)
#define RS_SAMPLER_REGISTERS 0x1003d /* ax, cx, dx, si, di, r8 */
#define RS_SAMPLER_STACK_POINTER 7
#else
#define RS_SAMPLER_REGISTERS 0x3f /* x0 to x5 */
#define RS_SAMPLER_STACK_POINTER 31
#endif

#endif
