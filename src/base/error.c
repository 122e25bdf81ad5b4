/* SPDX-License-Identifier: MIT */
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void append_cause(struct rs_error *error, const char *cause)
{
    size_t used = strlen(error->message);
    snprintf(error->message + used, sizeof error->message - used, ": %s", cause);
}

int rs_error_set(struct rs_error *error, int code, const char *format, ...)
{
    if (error) {
        /* An argument may be the old message. */
        struct rs_error fresh = {.code = code};
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
        va_end(arguments);
        *error = fresh;
    }
    return -code;
}

int rs_error_set_errno(struct rs_error *error, const char *format, ...)
{
    int code = errno ? errno : EIO;
    if (error) {
        va_list arguments;
        va_start(arguments, format);
        /* A long path must not push the cause out. */
        vsnprintf(error->message, sizeof error->message - 64, format, arguments);
        va_end(arguments);
        append_cause(error, strerror(code));
        error->code = code;
    }
    return -code;
}

void rs_error_prefix(struct rs_error *error, const char *format, ...)
{
    if (!error)
        return;
    struct rs_error cause = *error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message / 2, format, arguments);
    va_end(arguments);
    append_cause(error, cause.message);
}

void *rs_new(size_t size, struct rs_error *error)
{
    void *object = calloc(1, size);
    if (!object)
        rs_fail_memory(error);
    return object;
}

void rs_warn(void (*warn)(void *context, const char *message), void *context, const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (warn)
        warn(context, message);
}
