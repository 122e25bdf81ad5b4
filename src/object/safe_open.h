/* SPDX-License-Identifier: MIT */
/* Opens files whose paths come from a recording, a process or another file. Any thread. */
#ifndef RS_OBJECT_SAFE_OPEN_H
#define RS_OBJECT_SAFE_OPEN_H

#include "base/error.h"

enum rs_open_flags {
    RS_OPEN_NO_LINK = 1, /* the file itself may not be a symbolic link */
};

/*
 * Opens a regular file to read. With a folder's descriptor as `root`, no link and no ".." leads out of that folder;
 * with -1 the path is an ordinary one. FIFOs, devices and the kernel's own pseudo-files are refused without being
 * opened, since opening or reading those can block or act. The descriptor or a negative errno.
 */
int rs_safe_open(int root, const char *path, unsigned flags, struct rs_error *error);

/* What rs_safe_open() does where the kernel has no openat2: an O_PATH descriptor, or -1 and errno. */
int rs_resolve_in_root(int root, const char *path, unsigned flags);

#endif
