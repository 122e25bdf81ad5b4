/* SPDX-License-Identifier: MIT */
/*
 * System calls that pass the C library by. Another preloaded library may have replaced its functions with ones that
 * allocate, or hold a lock while they do. Any thread.
 */
#ifndef RS_SAMPLER_KERNEL_H
#define RS_SAMPLER_KERNEL_H

#include <errno.h>
#include <sys/syscall.h>

#include "base/clock.h"

/* The call's number, and then its arguments. Gives a negative errno on failure. */
#define RS_SYSTEM_CALL(...) rs_system_call((const long[7]){__VA_ARGS__})

static inline long rs_system_call(const long words[7])
{
    long result = -ENOSYS;
#if defined(__x86_64__)
    register long r10 __asm__("r10") = words[4], r8 __asm__("r8") = words[5], r9 __asm__("r9") = words[6];
    __asm__ volatile("syscall"
                     : "=a"(result)
                     : "a"(words[0]), "D"(words[1]), "S"(words[2]), "d"(words[3]), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
#elif defined(__aarch64__)
    register long x8 __asm__("x8") = words[0], x0 __asm__("x0") = words[1], x1 __asm__("x1") = words[2];
    register long x2 __asm__("x2") = words[3], x3 __asm__("x3") = words[4], x4 __asm__("x4") = words[5];
    register long x5 __asm__("x5") = words[6];
    __asm__ volatile("svc #0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5) : "memory");
    result = x0;
#else
    (void)words;
#endif
    return result;
}

static inline uint64_t rs_kernel_now(void)
{
    struct timespec now = {0};
    RS_SYSTEM_CALL(SYS_clock_gettime, CLOCK_MONOTONIC, (long)&now);
    return (uint64_t)now.tv_sec * RS_SECOND + (uint64_t)now.tv_nsec;
}

#endif
