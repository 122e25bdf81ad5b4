/* SPDX-License-Identifier: MIT */
#ifndef RS_BASE_PREFETCH_H
#define RS_BASE_PREFETCH_H

/* gcc takes a function that only prefetches to have no effect, and drops the calls of it. The asm prevents that. */
static inline void rs_prefetch(const void *address)
{
    __builtin_prefetch(address);
    __asm__ volatile("");
}

#endif
