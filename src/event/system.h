/* SPDX-License-Identifier: MIT */
/* What opening events needs to know about the machine. Any thread. */
#ifndef RS_EVENT_SYSTEM_H
#define RS_EVENT_SYSTEM_H

#include "base/error.h"

/* 0 while a CPU is offline; otherwise a number that differs each time that it has come online. */
uint64_t rs_cpu_generation(int cpu);

/* Opens a cgroup's directory, given whole or from the mount point. The caller's descriptor, or -errno. */
int rs_cgroup_open(const char *path, struct rs_error *error);

/* The sysctl kernel.perf_event_NAME, or `fallback` when it cannot be read. */
int64_t rs_perf_sysctl(const char *name, int64_t fallback);

#endif
