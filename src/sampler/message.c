/* SPDX-License-Identifier: MIT */
#include <string.h>
#include <sys/mman.h>

#include "sampler/sampler.h"

#define PAGE_BYTES 4096

enum {
    UNMAPPED,
    MAPPED,
    GIVEN_UP,
};

_Atomic uint64_t rs_last_serial;
static atomic_int page_state;

bool rs_can_announce(void)
{
    int state = atomic_load(&page_state);
    if (state != UNMAPPED || !atomic_compare_exchange_strong(&page_state, &state, GIVEN_UP))
        return state == MAPPED;
    void *page = rs_map_own(RS_SAMPLER_PAGE, PAGE_BYTES, PROT_READ);
    if ((uintptr_t)page == RS_SAMPLER_PAGE)
        atomic_store(&page_state, MAPPED);
    else if (page)
        rs_unmap_own(page, PAGE_BYTES);
    return (uintptr_t)page == RS_SAMPLER_PAGE;
}

void rs_yield_page(uintptr_t address, size_t size)
{
    if (address <= RS_SAMPLER_PAGE && size > RS_SAMPLER_PAGE - address)
        atomic_store(&page_state, GIVEN_UP);
}

/*
 * A read can harm nothing, whatever lies there. x86 traps after it and arm64 before it, so it leaves the message's
 * registers as they are.
 */
void rs_announce(struct rs_sampler_message message)
{
    if (!rs_can_announce())
        return;
    bool needs_stack = message.kind <= RS_HEAP_MAPPING || message.attachment;
    uintptr_t word = needs_stack ? RS_SAMPLER_ALLOCATION_WORD : RS_SAMPLER_CHANGE_WORD;
    uint64_t rate;
    memcpy(&rate, &message.rate, sizeof rate);
#if defined(__x86_64__)
    register uint64_t r8 __asm__("r8") = message.attachment;
    __asm__ volatile("cmpq $0, (%0)"
                     :
                     : "r"(word), "a"(RS_SAMPLER_MAGIC | message.kind), "c"(message.address), "d"(message.size),
                       "S"(message.serial), "D"(rate), "r"(r8)
                     : "cc", "memory");
#elif defined(__aarch64__)
    register uint64_t x0 __asm__("x0") = RS_SAMPLER_MAGIC | message.kind, x1 __asm__("x1") = message.address;
    register uint64_t x2 __asm__("x2") = message.size, x3 __asm__("x3") = message.serial, x4 __asm__("x4") = rate;
    register uint64_t x5 __asm__("x5") = message.attachment;
    __asm__ volatile("ldr xzr, [%0]" : : "r"(word), "r"(x0), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5) : "memory");
#else
    (void)word;
#endif
}
