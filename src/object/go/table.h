/* SPDX-License-Identifier: MIT */
/*
 * The function table of a program built by Go 1.18 or later, its pclntab. The runtime needs it, so stripping leaves it.
 * Bytes are read as they are used. Addresses are the file's own, and strings live as long as the table. Any thread.
 */
#ifndef RS_OBJECT_GO_TABLE_H
#define RS_OBJECT_GO_TABLE_H

#include "object/elf_file.h"

struct rs_go_table;

/* Whether its sections show that Go made it, in any release. */
bool rs_elf_is_go(const struct rs_elf *elf);

/* NULL when the file has no table that can be read, or memory ran out. It borrows `elf`. */
struct rs_go_table *rs_go_table_new(const struct rs_elf *elf);
void rs_go_table_free(struct rs_go_table *table);

/* The values are the runtime's. */
enum rs_go_function_flags {
    RS_GO_TOP_FRAME = 1, /* tracebacks end here */
    RS_GO_WRITES_SP = 2, /* it may move to another stack */
    RS_GO_ASSEMBLY = 4,
};

struct rs_go_function {
    const char *name;
    uint64_t start, size;
    uint32_t index; /* in the order of their addresses */
    uint8_t flags;
    uint32_t largest_frame; /* see rs_go_frame_size() */
    uint32_t record;        /* the table's own */
};

uint32_t rs_go_function_count(const struct rs_go_table *table);
/* These two give false for damage, and for the C functions that Go's linker lists with nothing to bound them. */
bool rs_go_function_at(struct rs_go_table *table, uint32_t index, struct rs_go_function *function);
bool rs_go_find_function(struct rs_go_table *table, uint64_t address, struct rs_go_function *function);

/* How far the function has lowered the stack pointer since its entry, before the instruction at `address`. */
bool rs_go_frame_size(struct rs_go_table *table, const struct rs_go_function *function, uint64_t address,
                      uint32_t *size);

struct rs_go_source {
    const char *name;
    const char *file; /* or NULL */
    uint32_t line;    /* or 0 */
};

/*
 * Fills in the calls inlined at `address`, innermost first, and then the function itself; returns how many that makes.
 * Of more than `room`, which is at least 1, the innermost and the function are kept. Where the inlined calls cannot be
 * read, the function comes alone and has no line.
 */
size_t rs_go_sources(struct rs_go_table *table, const struct rs_go_function *function, uint64_t address,
                     struct rs_go_source *sources, size_t room);

#endif
