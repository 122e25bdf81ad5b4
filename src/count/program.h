/* SPDX-License-Identifier: MIT */
#ifndef RS_COUNT_PROGRAM_H
#define RS_COUNT_PROGRAM_H

#include <limits.h>

#include "base/error.h"

/* The file that a shell would run for this word. Any thread. */
int rs_find_program(const char *name, char path[PATH_MAX], struct rs_error *error);

/* Replaces the path of a script with that of its interpreter, or with "" if that is not found. */
void rs_follow_script(char path[PATH_MAX]);

#endif
