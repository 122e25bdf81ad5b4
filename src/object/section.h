/* SPDX-License-Identifier: MIT */
/*
 * An ELF section whose bytes are read, or unpacked from zlib or zstd, only as far as they are used: naming a few
 * functions must not cost a gigabyte of debug information. Bytes never move once given. All zeroes is an empty
 * section. One thread at a time.
 */
#ifndef RS_OBJECT_SECTION_H
#define RS_OBJECT_SECTION_H

#include "object/elf_file.h"

struct rs_section {
    const struct rs_elf *elf; /* borrowed */
    uint64_t size;            /* unpacked */
    uint64_t file_offset, file_size;
    uint32_t compression; /* ELFCOMPRESS_*, or 0 */
    bool failed;          /* some read gave nothing: damage, a changed file or no memory */
    uint8_t *data;
    uint64_t ready;        /* all before this offset is in `data` */
    uint8_t *chunk_loaded; /* and so is each chunk marked here */
    struct rs_section_inflater *unpacker;
};

/* Finds ".debug_x" or its old compressed form ".zdebug_x". False, with the section empty, if there is none. */
bool rs_section_open(struct rs_section *section, const struct rs_elf *elf, const char *name);
void rs_section_close(struct rs_section *section);

/* A cursor on `size` bytes at `offset`, or on fewer if the section ends first. It has failed if there are none. */
struct rs_cursor rs_section_cursor(struct rs_section *section, uint64_t offset, uint64_t size);
/* The string at `offset`, or NULL. */
const char *rs_section_string(struct rs_section *section, uint64_t offset);

/* Whether the file has DWARF entries of its own. `elf` may be NULL. */
bool rs_elf_has_dwarf(const struct rs_elf *elf);
/* The small ELF file of symbols that .gnu_debugdata (MiniDebugInfo) holds, or NULL. */
struct rs_elf *rs_elf_mini_debug_info(const struct rs_elf *elf);

#endif
