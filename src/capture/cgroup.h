/* SPDX-License-Identifier: MIT */
/* Finding a cgroup, and making one for a command. Any thread. */
#ifndef RS_CAPTURE_CGROUP_H
#define RS_CAPTURE_CGROUP_H

#include <sys/types.h>

#include "base/error.h"

/* The directory of a cgroup given whole, or from the mount point that has perf events. The caller frees it. */
char *rs_cgroup_directory(const char *name, struct rs_error *error);

/*
 * Makes a cgroup below this process's own, moves `pid` into it, and gives its directory, which the caller frees.
 *
 * An inherited event starts a whole period anew in each child, so a child that lives less than one is never sampled.
 * A cgroup's events belong to the CPUs, and their periods run on from one child to the next.
 */
char *rs_cgroup_make(pid_t pid, struct rs_error *error);
/* Whether this process could make one, and watch it. */
bool rs_cgroup_may_make(void);
/* Moves whatever still runs there back to the parent, and removes it. */
void rs_cgroup_remove(const char *directory);

#endif
