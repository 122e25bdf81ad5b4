/* SPDX-License-Identifier: MIT */
/* Finds Go's tables in an ELF file, through the runtime's own record of them, its moduledata. For object/go/ only. */
#ifndef RS_OBJECT_GO_MODULE_H
#define RS_OBJECT_GO_MODULE_H

#include "object/elf_file.h"

/* The members between the end of the code and `gofunc` differ by release, even where the table's format does not. */
#define RS_GO_FUNCDATA_CANDIDATES 10

/* A part of the file. */
struct rs_go_span {
    uint64_t offset, size;
};

struct rs_go_module {
    bool is_1_20;    /* or later; otherwise the format is that of 1.18 and 1.19 */
    uint8_t quantum; /* the unit of code offsets in the tables of values */
    uint32_t function_count;
    uint64_t text, start, end; /* addresses: what entries count from, and the bounds of Go's code */
    struct rs_go_span names, units, files, values, functions;
    uint64_t funcdata_candidates[RS_GO_FUNCDATA_CANDIDATES]; /* addresses, of which one is `gofunc` */
};

/* False when the file has none, or it cannot be read. */
bool rs_go_find_module(const struct rs_elf *elf, struct rs_go_module *module);

#endif
