/* SPDX-License-Identifier: MIT */
/* What this process may measure: the settings that bear on it, and what the kernel answers when asked. Any thread. */
#ifndef RS_COUNT_ACCESS_H
#define RS_COUNT_ACCESS_H

#include <sys/types.h>

#include "base/error.h"
#include "event/trial.h"

/* A setting that this kernel lacks, or hides. */
#define RS_SETTING_UNKNOWN INT64_MIN

/* Each number is 0, or the errno that the kernel gave. */
struct rs_access_trials {
    int system_call; /* whether a call reaches the kernel at all */
    int user, kernel, whole_cpu;
    struct rs_refusal counters, counter_sampling; /* of cycles, after the fall-backs */
    int tracepoints, kprobes, uprobes, breakpoints;
    int ring; /* of the size that the settings allow each CPU */
};

struct rs_access {
    char release[65], machine[65];
    uid_t uid;
    bool has_perfmon, has_sys_admin, has_ipc_lock, has_syslog, has_sys_ptrace;
    bool knows_perfmon;     /* Linux 5.8 */
    bool in_user_namespace; /* where capabilities do not count for perf events */
    bool has_seccomp_filter;
    bool is_locked_down; /* for confidentiality */
    bool is_virtual;
    bool sees_kernel_addresses;
    bool has_vendor_names;
    bool tracefs_readable;
    char tracefs[256]; /* where it is mounted, or "" */
    char pmus[512];    /* the names, less instance numbers */
    int64_t paranoid, kptr_restrict, mlock_kib, max_sample_rate, nmi_watchdog;
    uint64_t memlock, descriptors; /* the hard limits; UINT64_MAX for none */
    uint64_t ring_size;            /* the most for each CPU at once; UINT64_MAX for any */
    unsigned cpu_count;
    struct rs_access_trials trials;
};

/* Opens only stopped events, and changes nothing. It forks once if there is a seccomp filter, which may kill. */
int rs_access_survey(struct rs_access *access, struct rs_error *error);

#endif
