/* SPDX-License-Identifier: MIT */
/* Whether the kernel can have given a pid out again. It gives them out in order, round and round. Any thread. */
#ifndef RS_OBJECT_PID_REUSE_H
#define RS_OBJECT_PID_REUSE_H

#include "base/util.h"

/* How far the kernel has got. All zeroes when unknown. */
struct rs_pid_position {
    uint64_t forks; /* since boot */
    uint32_t last_pid;
};

struct rs_pid_position rs_pid_position_now(void);

/* The most times that `pid` was given out between two positions of one boot; 2 when there is no telling. */
unsigned rs_pid_uses_between(struct rs_pid_position then, struct rs_pid_position now, uint32_t pid);

#endif
