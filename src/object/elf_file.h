/* SPDX-License-Identifier: MIT */
/*
 * An open ELF file of any class and byte order. It is read with pread and never mapped, so a file that shrinks cannot
 * fault, and one that is overwritten fails further reads. Immutable and reference-counted; any thread.
 */
#ifndef RS_OBJECT_ELF_FILE_H
#define RS_OBJECT_ELF_FILE_H

#include <elf.h>
#include <stdatomic.h>
#include <sys/stat.h>

#include "base/cursor.h"
#include "base/error.h"
#include "base/vector.h"
#include "object/identity.h"

/* A .debug_info this large would need the 64-bit DWARF format. */
#define RS_ELF_SECTION_LIMIT (UINT64_C(16) << 30)

struct rs_elf_segment {
    uint32_t type, flags;
    uint64_t offset, address, size, alignment; /* `size` is that in the file */
    uint64_t memory_size;
};

struct rs_elf_section {
    const char *name;
    uint32_t type, link;
    uint64_t flags, address, offset, size, alignment;
};

/* What some files hold between them. Each takes its part out when it is freed. */
struct rs_elf_holdings {
    atomic_size_t bytes, descriptors;
};

struct rs_elf {
    atomic_uint references;
    int fd;              /* or -1: then `copy` is read, or else `path` is opened for each read */
    char *path;          /* may be NULL */
    struct stat stamp;   /* as it was when opened; zeroes for an image from memory */
    uint64_t base, size; /* the part of the file that is this ELF file. All other offsets count from `base`. */
    uint16_t type, machine;
    uint8_t address_size;
    bool swap;
    uint64_t entry;
    struct rs_binary_id build_id;
    RS_VECTOR(struct rs_elf_segment) segments;
    RS_VECTOR(struct rs_elf_section) sections; /* by their index in the file */
    char *section_names;
    bool has_no_section_headers;      /* `sections` were made from the segments, and symbols' indexes mean nothing */
    char *copy;                       /* of the whole file, or NULL */
    struct rs_elf_holdings *holdings; /* where `copy` and `fd` are counted, or NULL */
};

/* Takes over `fd`, on failure too. `path`, if given, is an ordinary path that leads to the same file. */
struct rs_elf *rs_elf_adopt(int fd, const char *path, struct rs_error *error);
/* The same for one that lies inside another file, such as an archive. */
struct rs_elf *rs_elf_adopt_part(int fd, const char *path, uint64_t base, uint64_t size, struct rs_error *error);
/* Copies an image that is in memory. */
struct rs_elf *rs_elf_from_memory(const void *image, size_t size, struct rs_error *error);
/* Takes over what a process has loaded of a file, laid out as in the file. It has code from `offset` at `address`. */
struct rs_elf *rs_elf_adopt_loaded(char *image, size_t size, uint64_t address, uint64_t offset);

/* These two are for before another thread has `elf`. This reads all of it, so that reads outlast an overwrite. */
bool rs_elf_keep_copy(struct rs_elf *elf);
/* `holdings` must outlive the file. */
void rs_elf_count_in(struct rs_elf *elf, struct rs_elf_holdings *holdings);

struct rs_elf *rs_elf_retain(struct rs_elf *elf);
void rs_elf_release(struct rs_elf *elf);

/* False when the bytes are not all there, or the file is no longer what was opened. */
bool rs_elf_read(const struct rs_elf *elf, uint64_t offset, void *data, size_t size);
/* The same into memory for free(), with a NUL after the last byte. NULL on failure. */
void *rs_elf_load(const struct rs_elf *elf, uint64_t offset, uint64_t size);
/* Whether reads fail, since the file has changed and there is no copy. */
bool rs_elf_is_lost(const struct rs_elf *elf);
/* Whether the file is no longer known to hold what was opened. A change of its inode counts too. */
bool rs_elf_has_changed(const struct rs_elf *elf);
/* False for a debug file. */
bool rs_elf_has_code(const struct rs_elf *elf);

/* The first section with this name or type that has contents in the file, or NULL. `elf` may be NULL. */
const struct rs_elf_section *rs_elf_section_named(const struct rs_elf *elf, const char *name);
const struct rs_elf_section *rs_elf_section_typed(const struct rs_elf *elf, uint32_t type);

bool rs_elf_address_of(const struct rs_elf *elf, uint64_t offset, uint64_t *address);
bool rs_elf_offset_of(const struct rs_elf *elf, uint64_t address, uint64_t *offset);

/* What loading added to the file's addresses, if the page of `segment` from `offset` is at `address`. */
bool rs_elf_load_bias(const struct rs_elf_segment *segment, uint64_t address, uint64_t offset, uint64_t *bias);

/* Whether this descriptor is among the last that the process may open, which no file is to keep. */
bool rs_descriptor_is_scarce(int fd);

/* Reads a word of the file's class. */
static inline uint64_t rs_elf_word(const struct rs_elf *elf, struct rs_cursor *cursor)
{
    return elf->address_size == 8 ? rs_cursor_u64(cursor) : rs_cursor_u32(cursor);
}

#endif
