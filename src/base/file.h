/* SPDX-License-Identifier: MIT */
/* File reads and writes that finish the job, and never block on a path that someone else chose. Any thread. */
#ifndef RS_BASE_FILE_H
#define RS_BASE_FILE_H

#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"

/* Opens a regular file to read, close-on-exec. A FIFO or a device is refused unopened. The descriptor or -errno. */
int rs_file_open_regular(const char *path, struct rs_error *error);

/* Appends all that is left in `fd`. More than `limit` bytes gives -EFBIG. */
int rs_file_read_all(int fd, size_t limit, struct rs_buffer *contents, struct rs_error *error);
/* The same for the regular file at `path`. */
int rs_file_load(const char *path, size_t limit, struct rs_buffer *contents, struct rs_error *error);

/* A short procfs or sysfs value as a C string, less trailing white space. Its length or -errno. */
ssize_t rs_file_read_text(char *text, size_t size, const char *path_format, ...) RS_PRINTF(3, 4);
/* The same for a decimal number. 0 or -errno. */
int rs_file_read_number(int64_t *value, const char *path_format, ...) RS_PRINTF(2, 3);

/* Reads `size` bytes, or fewer only at the end of the file. The count or -errno. */
ssize_t rs_file_read_at(int fd, void *data, size_t size, uint64_t offset);
/* 0 or -errno. */
int rs_file_write_all(int fd, const void *data, size_t size);

/* Makes a folder of our own in TMPDIR or /var/tmp. `path` has PATH_MAX bytes. */
int rs_make_scratch_folder(char *path, struct rs_error *error);

/* Closes *fd unless it is negative, and makes it -1. Keeps errno. */
void rs_file_close(int *fd);

#endif
