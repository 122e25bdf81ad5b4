/* SPDX-License-Identifier: MIT */
/* A function's name as its callers write it. Any thread. */
#ifndef RS_SYMBOL_PLAIN_NAME_H
#define RS_SYMBOL_PLAIN_NAME_H

#include <stddef.h>

/* A part of the name that it came from, or a literal. */
struct rs_plain_name {
    const char *text; /* not ended by a NUL */
    size_t length;
};

/* Without its symbol version: "memcpy@@GLIBC_2.14" is "memcpy", and "cfree@GLIBC_2.2.5" is "free". */
struct rs_plain_name rs_plain_name(const char *name);

#endif
