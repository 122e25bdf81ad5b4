/* SPDX-License-Identifier: MIT */
/* What tools that build on libperf's internal headers take for granted. */
#ifndef RS_LIBPERF_INTERNAL_LIB_H
#define RS_LIBPERF_INTERNAL_LIB_H

#include <linux/types.h>
#include <stdint.h>

#include <perf/core.h>

/* The same types as in the headers of the kernel's tools, so that a program may include those too. */
typedef __u8 u8;
typedef __s8 s8;
typedef __u16 u16;
typedef __s16 s16;
typedef __u32 u32;
typedef __s32 s32;
typedef uint64_t u64;
typedef int64_t s64;

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#endif

LIBPERF_BEGIN_DECLS

/* 0 until libperf_init() sets it. The library itself asks the system. */
LIBPERF_API extern unsigned int page_size;

LIBPERF_END_DECLS

#endif
