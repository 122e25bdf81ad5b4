/* SPDX-License-Identifier: MIT */
/* What each of a recording's events is for. Any thread. */
#ifndef RS_PROFILE_ROLES_H
#define RS_PROFILE_ROLES_H

#include "perfdata/header.h"
#include "profile/profile.h"

/* The events of --syscalls and --calls. */
#define RS_SYSCALL_ENTRY "raw_syscalls:sys_enter"
#define RS_SYSCALL_RETURN "raw_syscalls:sys_exit"
#define RS_SYSCALL_STACKS "syscall-stacks"
#define RS_CALLS_PREFIX "calls:"

/* The event with its name and role, and no totals. */
struct rs_profile_event rs_describe_event(const struct rs_header *header, size_t index);

bool rs_records_switches(const struct rs_header *header);

bool rs_counts_cycles(const struct perf_event_attr *attr);

/* The nanoseconds on a CPU that samples stand for; 0 for an event that does not tell. */
uint64_t rs_sampled_time(const struct perf_event_attr *attr, uint64_t samples, uint64_t period);

#endif
