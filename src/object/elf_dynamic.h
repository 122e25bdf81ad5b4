/* SPDX-License-Identifier: MIT */
/* Sections for an ELF file that has no section headers. For elf_file.c only. */
#ifndef RS_OBJECT_ELF_DYNAMIC_H
#define RS_OBJECT_ELF_DYNAMIC_H

#include "object/elf_file.h"

/*
 * Makes a section of each loaded segment, and of the symbols and strings that the dynamic segment points at. `bias` is
 * what a loader may have added to those pointers. False when out of memory.
 */
bool rs_elf_make_sections(struct rs_elf *elf, uint64_t bias);

#endif
