/* SPDX-License-Identifier: MIT */
/* Filling a struct rs_error. Each form accepts a NULL error and yields the negative code, for `return rs_fail(...)`. */
#ifndef RS_BASE_ERROR_H
#define RS_BASE_ERROR_H

#include <errno.h>

#include <ringside/error.h>

#include "base/util.h"

__attribute__((cold)) int rs_error_set(struct rs_error *error, int code, const char *format, ...) RS_PRINTF(3, 4);
__attribute__((cold)) int rs_error_set_errno(struct rs_error *error, const char *format, ...) RS_PRINTF(2, 3);

/* Puts "CONTEXT: " before the message that is already there. */
void rs_error_prefix(struct rs_error *error, const char *format, ...) RS_PRINTF(2, 3);

/* Lets compilers and analyzers see that a failure is never 0. */
static inline int rs_negative(int result)
{
    return result < 0 ? result : -EINVAL;
}

/* `code` is a positive errno. */
#define rs_fail(error, code, ...) rs_negative(rs_error_set(error, code, __VA_ARGS__))
/* Takes the code from errno, and ends the message with its description. */
#define rs_fail_errno(error, ...) rs_negative(rs_error_set_errno(error, __VA_ARGS__))
#define rs_fail_memory(error) rs_fail(error, ENOMEM, "out of memory")

/* calloc, with that error when it fails. */
void *rs_new(size_t size, struct rs_error *error) __attribute__((malloc));

/* Gives a message to the caller's callback for warnings, which may be NULL. */
void rs_warn(void (*warn)(void *context, const char *message), void *context, const char *format, ...) RS_PRINTF(3, 4);

#endif
