/* SPDX-License-Identifier: MIT */
/* For scripts/test-musl: what a cmocka that was built for glibc asks of it, and musl lacks. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

/* NOLINTBEGIN(bugprone-reserved-identifier, misc-unused-parameters) */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC diagnostic ignored "-Wunused-parameter"

#define PRINT(last, call)                                                                                              \
    va_list arguments;                                                                                                 \
    va_start(arguments, last);                                                                                         \
    int length = call;                                                                                                 \
    va_end(arguments);                                                                                                 \
    return length

int __printf_chk(int flag, const char *format, ...)
{
    PRINT(format, vprintf(format, arguments));
}

int __fprintf_chk(FILE *file, int flag, const char *format, ...)
{
    PRINT(format, vfprintf(file, format, arguments));
}

int __snprintf_chk(char *text, size_t size, int flag, size_t room, const char *format, ...)
{
    PRINT(format, vsnprintf(text, size, format, arguments));
}

int __vsnprintf_chk(char *text, size_t size, int flag, size_t room, const char *format, va_list arguments)
{
    return vsnprintf(text, size, format, arguments);
}

void __longjmp_chk(sigjmp_buf place, int value)
{
    siglongjmp(place, value);
}
/* NOLINTEND(bugprone-reserved-identifier, misc-unused-parameters) */
