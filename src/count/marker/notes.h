/* SPDX-License-Identifier: MIT */
/* The USDT markers that an ELF file declares in .note.stapsdt. Any thread. */
#ifndef RS_COUNT_MARKER_NOTES_H
#define RS_COUNT_MARKER_NOTES_H

#include "object/elf_file.h"

/* One place in the code. A marker that was inlined or written twice has several. */
struct rs_marker_site {
    const char *provider, *name, *operands;
    uint64_t address;
    uint64_t offset, semaphore_offset; /* in the file; the second is 0 when it has no semaphore */
};

/* All zeroes is empty. */
struct rs_marker_notes {
    RS_VECTOR(struct rs_marker_site) sites;
    void *bytes; /* which their strings are in */
};

/* Leaves out notes that are damaged, or point at no code. False when out of memory; free them either way. */
RS_MUST_CHECK bool rs_marker_notes_read(const struct rs_elf *elf, struct rs_marker_notes *notes);
void rs_marker_notes_free(struct rs_marker_notes *notes);

#define RS_MARKER_NAME_SIZE 256

/* Writes "sdt_PROVIDER:NAME", and returns `name`. */
const char *rs_marker_name(const struct rs_marker_site *site, char name[RS_MARKER_NAME_SIZE]);

#endif
