/* SPDX-License-Identifier: MIT */
/* A private file that is written out of sight, and then takes a path in one step. One thread at a time. */
#ifndef RS_BASE_NEW_FILE_H
#define RS_BASE_NEW_FILE_H

/* All zeroes holds nothing. The descriptor is the caller's to close. */
struct rs_new_file {
    char *temporary; /* its hidden name; NULL while it has none, and once it is in place */
};

/* Creates it, 0600, in the folder of `path`. The descriptor or -errno. */
int rs_new_file_create(struct rs_new_file *file, const char *path);
/* Gives it a hidden name if it has none, after which `fd` may be closed. 0 or -errno. */
int rs_new_file_link(struct rs_new_file *file, int fd, const char *path);
/* After that: replaces whatever is at `path`. 0 or -errno, with errno set too. */
int rs_new_file_publish(struct rs_new_file *file, const char *path);
/* Removes it, unless it is in place. */
void rs_new_file_discard(struct rs_new_file *file);

#endif
