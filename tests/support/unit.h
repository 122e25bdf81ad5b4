/* SPDX-License-Identifier: MIT */
/* cmocka, and the few things that every unit test adds to it. */
#ifndef RS_TESTS_UNIT_H
#define RS_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#ifdef __clang_analyzer__
/* A failed cmocka assertion does not return, which its header does not say. */
#undef assert_true
#undef assert_false
#undef assert_non_null
#undef assert_int_equal
#undef fail
#define assert_true(condition) ((condition) ? (void)0 : abort())
#define assert_false(condition) assert_true(!(condition))
#define assert_non_null(pointer) assert_true((pointer) != NULL)
#define assert_int_equal(a, b) assert_true((uintmax_t)(a) == (uintmax_t)(b))
#define fail() abort()
#endif

#define TEST(name) static void name(void **state __attribute__((unused)))

/* Reports the test as skipped, with the reason. */
#define skip_because(...)                                                                                              \
    do {                                                                                                               \
        printf("# skipped %s: ", __func__);                                                                            \
        printf(__VA_ARGS__);                                                                                           \
        printf("\n");                                                                                                  \
        skip();                                                                                                        \
        abort();                                                                                                       \
    } while (0)

/* For a call that gives a negative errno and fills `error`. */
#define assert_ok(call, error)                                                                                         \
    do {                                                                                                               \
        if ((call) < 0)                                                                                                \
            fail_msg("%s: %s", #call, (error).message);                                                                \
    } while (0)

#define assert_contains(text, part)                                                                                    \
    do {                                                                                                               \
        if (!strstr(text, part))                                                                                       \
            fail_msg("\"%s\" lacks \"%s\"", text, part);                                                               \
    } while (0)

/* Seeded randomness (splitmix64), so that a failure repeats. */
static inline uint64_t next_random(uint64_t *seed)
{
    uint64_t value = *seed += 0x9e3779b97f4a7c15;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
}

#endif
