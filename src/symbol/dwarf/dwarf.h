/* SPDX-License-Identifier: MIT */
/*
 * Inline frames, files and lines from DWARF 2 to 5, split or not. Only the units that are hit are read, each once.
 * For symbol/ only; one thread at a time.
 */
#ifndef RS_SYMBOL_DWARF_DWARF_H
#define RS_SYMBOL_DWARF_DWARF_H

#include "object/files.h"
#include "symbol/answer.h"

struct rs_dwarf;

/* Keeps a reference to the file. NULL when out of memory. */
struct rs_dwarf *rs_dwarf_new(struct rs_elf *elf);
void rs_dwarf_free(struct rs_dwarf *dwarf);

/* Fills a cleared answer, whose strings live as long as `dwarf`. `search` finds split DWARF and dwz's files. */
void rs_dwarf_describe(struct rs_dwarf *dwarf, const struct rs_search *search, uint64_t address,
                       struct rs_answer *answer);
/* What could not be read so far, or NULL. */
const char *rs_dwarf_problem(const struct rs_dwarf *dwarf);
/* Part of a problem that leaves names and lines as they should be. */
#define RS_PROBLEM_NO_INLINES "inline frames are missing"

#endif
