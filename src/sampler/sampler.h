/* SPDX-License-Identifier: MIT */
/*
 * The parts of libringside-heap.so, which is preloaded into other people's programs. Any thread may call them, even in
 * a signal handler or just after a fork: unless they say otherwise they take no lock, never call malloc, and leave
 * errno and the floating-point state alone.
 */
#ifndef RS_SAMPLER_SAMPLER_H
#define RS_SAMPLER_SAMPLER_H

#include <dlfcn.h>
#include <stdatomic.h>

#include "base/util.h"
#include "sampler/protocol.h"

/* The name differs from the symbol so that neither the C library's headers nor the compiler take it for theirs. */
#define RS_INTERPOSE(type, name, symbol, parameters)                                                                   \
    __attribute__((visibility("default"))) type name parameters __asm__(symbol);                                       \
    type name parameters

#define RS_CALLER ((uintptr_t)__builtin_return_address(0))
#define RS_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/*
 * A failed dlsym leaves a message that the program would take for its own, and one that succeeds drops it. dlerror
 * would call realloc, which a program with a malloc of its own may lack.
 */
static inline void rs_forget_failed_lookup(void)
{
    RS_UNUSED void *volatile found = dlsym(RTLD_NEXT, "getppid");
}

#pragma GCC visibility push(hidden)

/* choice.c: which allocations are sampled ------------------------------------------------------------------------- */

extern RS_THREAD_LOCAL size_t rs_bytes_to_sample;

/* Counts an allocation. If that is false, make it and then call rs_sample_allocation, whether it failed or not. */
static inline bool rs_skips(size_t size)
{
    size_t left = rs_bytes_to_sample;
    if (RS_UNLIKELY(size >= left))
        return false;
    rs_bytes_to_sample = left - size;
    return true;
}

/* `address` is NULL after a failure, and is returned. */
void *rs_sample_allocation(enum rs_heap_kind kind, void *address, size_t size, uintptr_t caller);
/* 0 while the loader, or a sanitizer, is at work before the C library has started. Nothing is sampled then. */
uint64_t rs_sampler_interval(void);
/* In the child of a fork, which would otherwise make its parent's choices. */
void rs_choose_anew(void);

/* message.c -------------------------------------------------------------------------------------------------------- */

extern _Atomic uint64_t rs_last_serial;

/* Maps the watched page if need be. False when it cannot be had. */
bool rs_can_announce(void);
/* The program is about to unmap or replace this range, which may hold that page. */
void rs_yield_page(uintptr_t address, size_t size);
void rs_announce(struct rs_sampler_message message);

static inline uint64_t rs_serial_now(void)
{
    return atomic_load(&rs_last_serial);
}

/* sampled.c: what was sampled and is not yet freed. Those that add give false when out of memory. ----------------- */

#define RS_BUCKET_BITS 16

extern _Atomic uint16_t rs_bucket_sizes[1 << RS_BUCKET_BITS];

static inline size_t rs_bucket_of(const void *block)
{
    return (size_t)((uintptr_t)block * UINT64_C(0x9e3779b97f4a7c15) >> (64 - RS_BUCKET_BITS));
}

static inline bool rs_may_be_sampled(const void *block)
{
    return RS_UNLIKELY(atomic_load_explicit(&rs_bucket_sizes[rs_bucket_of(block)], memory_order_relaxed));
}

enum rs_page_set {
    RS_SAMPLED_PAGES,
    RS_ANONYMOUS_PAGES, /* sampled or not; mremap is not told what it moves */
    RS_PAGE_SETS
};

bool rs_add_block(const void *block);
bool rs_take_block(const void *block);
bool rs_add_pages(enum rs_page_set set, uintptr_t address, size_t size);
/* True if any of them was there. */
bool rs_take_pages(enum rs_page_set set, uintptr_t address, size_t size);
/* Zeroed pages that no wrapper sees, at `hint` if that is free. NULL on failure. */
void *rs_map_own(uintptr_t hint, size_t size, int protection);
void rs_unmap_own(void *address, size_t size);

/* malloc.c and operators.c ----------------------------------------------------------------------------------------- */

/* In the library of an allocator that replaces the C library's. What it asks for itself is not the program's. */
bool rs_is_in_allocator(uintptr_t address);
bool rs_is_in_operator_new(uintptr_t address);
/* Call it before the block is freed. */
void rs_announce_free(const void *block);
/* These run before main, and call the loader. Only the last may allocate. */
void rs_find_allocator(void);
void rs_find_allocator_code(void);
void rs_find_operators(void);

/* python.c --------------------------------------------------------------------------------------------------------- */

/* It calls dlsym, and may allocate. */
void rs_find_python(void);
/* With the thread's Python frames, if it has any. */
void rs_announce_allocation(struct rs_sampler_message message);

#pragma GCC visibility pop

#endif
