/* SPDX-License-Identifier: MIT */
/* The LOCKS section: the variables that futexes are part of. docs/file-format.md has its layout. Any thread. */
#ifndef RS_LATENCY_LOCK_NAMES_H
#define RS_LATENCY_LOCK_NAMES_H

#include "base/buffer.h"
#include "perfdata/header.h"

struct rs_lock_name {
    uint32_t pid;
    uint64_t address;
    uint64_t offset; /* within the variable */
    const char *variable;
};

/* Sorted by process and address. The names are the header's. */
typedef RS_VECTOR(struct rs_lock_name) rs_lock_names;

/* A writer gathers entries in a buffer, and stores them at the end. */
void rs_lock_names_add(struct rs_buffer *entries, struct rs_lock_name name);
int rs_lock_names_write(struct rs_header *header, const struct rs_buffer *entries, struct rs_error *error);

/* Fills an empty list, up to any damage. False when out of memory. */
bool rs_lock_names_read(const struct rs_header *header, rs_lock_names *names);
/* Lent. NULL when there is none, or the address has had several. */
const struct rs_lock_name *rs_lock_names_find(const rs_lock_names *names, uint32_t pid, uint64_t address);

#endif
