/* SPDX-License-Identifier: MIT */
#ifndef RS_BASE_DIRECTORY_H
#define RS_BASE_DIRECTORY_H

#include "base/error.h"

/* Creates the directory and its missing parents, 0700. Any thread. */
int rs_make_directories(const char *path, struct rs_error *error);

#endif
