/* SPDX-License-Identifier: MIT */
/* The names in a sysfs or tracefs folder. */
#ifndef RS_EVENTNAME_FOLDER_H
#define RS_EVENTNAME_FOLDER_H

#include "base/arena.h"
#include "base/error.h"
#include "base/vector.h"

typedef RS_VECTOR(const char *) rs_folder_names;

/*
 * Appends the names, which live in `arena`, in version order (imc_2 before imc_10). A folder that does not exist, or
 * is a file, has none. The caller frees the vector, after a failure too.
 */
int rs_folder_list(struct rs_arena *arena, rs_folder_names *names, struct rs_error *error, const char *path_format, ...)
    RS_PRINTF(4, 5);

#endif
