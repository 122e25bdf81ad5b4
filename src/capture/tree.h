/* SPDX-License-Identifier: MIT */
/* The processes that descend from others, as /proc shows them now. Any thread. */
#ifndef RS_CAPTURE_TREE_H
#define RS_CAPTURE_TREE_H

#include "capture/target.h"

/* Appends every process that descends from one of `pids`, or is one. 0 or -ENOMEM. */
int rs_add_descendants(rs_pid_vector *pids);

/*
 * Appends the living descendants of the target's processes and known descendants, and those too, in rising order. The
 * caller's own process and its descendants are left out. So are those that it may not watch, which `closed` counts
 * unless it is NULL. 0 or -ENOMEM.
 */
int rs_tree_list(const struct rs_capture_target *target, rs_pid_vector *pids, size_t *closed);

#endif
