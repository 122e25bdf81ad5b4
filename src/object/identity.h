/* SPDX-License-Identifier: MIT */
/* What tells one file from another of the same name. Plain data; any thread. */
#ifndef RS_OBJECT_IDENTITY_H
#define RS_OBJECT_IDENTITY_H

#include "base/util.h"

/* A build id. Recordings have room for 20 bytes, so longer ones are cut to that. */
struct rs_binary_id {
    uint8_t bytes[20];
    uint8_t size; /* 0: there is none */
};

struct rs_file_identity {
    struct rs_binary_id build_id;
    uint32_t major, minor;
    uint64_t inode, generation; /* inode 0: not known */
};

#define RS_BINARY_ID_TEXT_SIZE 41

struct rs_binary_id rs_binary_id_from(const void *bytes, size_t size);
/* False when either is absent. Old recordings pad short ids with zeroes, which do not count. */
bool rs_binary_id_equal(const struct rs_binary_id *a, const struct rs_binary_id *b);
/* Lower-case hexadecimal. Returns `text`. */
char *rs_binary_id_format(const struct rs_binary_id *id, char text[RS_BINARY_ID_TEXT_SIZE]);

/* The id among ELF notes whose parts are padded to `alignment`. */
struct rs_binary_id rs_binary_id_in_notes(const void *notes, size_t size, bool swap, size_t alignment);
/* Of the ELF file open at `fd`, of the running kernel, and of a loaded module ("ext4"). */
struct rs_binary_id rs_binary_id_of_file(int fd);
struct rs_binary_id rs_binary_id_of_kernel(void);
struct rs_binary_id rs_binary_id_of_module(const char *name);

#endif
