/* SPDX-License-Identifier: MIT */
/* Caps the files that a recorder leaves, oldest first. It removes only files that it was given. One thread at a time.
 */
#ifndef RS_CAPTURE_RETENTION_H
#define RS_CAPTURE_RETENTION_H

#include <sys/types.h>

#include "base/error.h"
#include "base/vector.h"

struct rs_kept_file {
    char *path;
    uint64_t size;
    dev_t device;
    ino_t inode;
};

/* Removes the file, unless it was replaced or changed. */
void rs_kept_file_remove(const struct rs_kept_file *file);

/* Set the members up to `context`, and zero the rest. A cap of 0 is none. */
struct rs_retention {
    uint64_t max_files, max_bytes;
    /* May be NULL. It is lent each file that is due for removal, and gives true if it will do that itself, later. */
    bool (*defers)(void *context, const struct rs_kept_file *file);
    void *context;
    RS_VECTOR(struct rs_kept_file) files;
    uint64_t bytes;
};

/* Counts the file at `path` as the newest, and removes older ones past the caps. One that was replaced is left. */
int rs_retention_add(struct rs_retention *retention, const char *path, struct rs_error *error);
/* Leaves the files. */
void rs_retention_free(struct rs_retention *retention);

#endif
