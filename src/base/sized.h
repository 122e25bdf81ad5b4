/* SPDX-License-Identifier: MIT */
/* Public structs begin with `size_t size`, so that a program and the library may come from different releases. */
#ifndef RS_BASE_SIZED_H
#define RS_BASE_SIZED_H

#include "base/error.h"

/*
 * Copies a caller's struct into the library's. What an older caller lacks is zero, and so is everything when `theirs`
 * is NULL. A newer caller that set a member we do not know gets -E2BIG. `name` is the struct's, for messages.
 */
int rs_sized_import(void *ours, size_t our_size, const void *theirs, const char *name, struct rs_error *error);

/* Fills as much of a caller's struct as its `size` allows, and zeroes members that we do not know. */
int rs_sized_export(void *theirs, const void *ours, size_t our_size, const char *name, struct rs_error *error);

#endif
