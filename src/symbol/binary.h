/* SPDX-License-Identifier: MIT */
/*
 * The symbols and debug information of one ELF file, each read on first use. Copies of a binary under several paths
 * share one. For symbol/ only; any thread.
 */
#ifndef RS_SYMBOL_BINARY_H
#define RS_SYMBOL_BINARY_H

#include "object/files.h"
#include "symbol/answer.h"

struct rs_binary;

struct rs_binaries {
    pthread_mutex_t lock;
    struct rs_map by_contents;
};

/* A new reference to the tables of a file and its debug file, which may be NULL. NULL when out of memory. */
struct rs_binary *rs_binary_acquire(struct rs_binaries *binaries, struct rs_elf *elf, struct rs_elf *debug);
void rs_binary_release(struct rs_binaries *binaries, struct rs_binary *binary);

bool rs_binary_is_of(const struct rs_binary *binary, const struct rs_elf *elf);

/*
 * Fills a cleared answer for one of the file's own addresses; `start` is such an address too. The function stays
 * unnamed if only its lines are known. `search` finds split DWARF and dwz's files.
 */
void rs_binary_describe(struct rs_binary *binary, const struct rs_search *search, uint64_t address, bool with_source,
                        struct rs_answer *answer);
/* The raw name of the variable that holds one of the file's addresses, and how far into it that is; or NULL. */
const char *rs_binary_variable_at(struct rs_binary *binary, uint64_t address, uint64_t *offset);
/* The address of the symbol with this name, or 0. */
uint64_t rs_binary_address_of(struct rs_binary *binary, const char *name);
/* What could not be read, as rs_symbolizer_problem() puts it, or NULL. */
const char *rs_binary_problem(struct rs_binary *binary);

#endif
