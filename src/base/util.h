/* SPDX-License-Identifier: MIT */
/* Small macros and arithmetic that every layer uses. */
#ifndef RS_BASE_UTIL_H
#define RS_BASE_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RS_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define RS_MIN(a, b) ((a) < (b) ? (a) : (b))
#define RS_MAX(a, b) ((a) > (b) ? (a) : (b))
/* -1, 0 or 1, for qsort. */
#define RS_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define RS_CONTAINER_OF(pointer, type, member) ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

#define RS_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define RS_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define RS_UNUSED __attribute__((unused))
#define RS_MUST_CHECK __attribute__((warn_unused_result))
#define RS_PRINTF(format_index, first_argument) __attribute__((format(printf, format_index, first_argument)))

/* The 32-bit id that names nothing. */
#define RS_NONE UINT32_MAX

#define RS_KIB ((size_t)1 << 10)
#define RS_MIB ((size_t)1 << 20)

/* `alignment` is a power of two. */
static inline uint64_t rs_align_up(uint64_t value, uint64_t alignment)
{
    return (value + alignment - 1) & ~(alignment - 1);
}

#endif
