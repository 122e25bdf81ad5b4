/* SPDX-License-Identifier: MIT */
#include "latency/kinds.h"

const struct rs_latency_kind rs_latency_kinds[] = {
    {"wait", "Place", "waits", &rs_wait_latency_analyser, .needs_wall = true},
    {"lock", "Lock", "lock waits", &rs_lock_latency_analyser, .needs_wall = true, .causes = "Its holders meanwhile"},
    {"runnable", "Thread", "waits for a CPU", &rs_runnable_latency_analyser, .needs_wall = true,
     .causes = "Who had the CPU"},
    {"syscall", "System call", "system calls", &rs_syscall_latency_analyser},
    {"call", "Function", "calls", &rs_call_latency_analyser},
    {0},
};

const struct rs_latency_kind *rs_latency_kind_named(const char *name, struct rs_error *error)
{
    struct rs_buffer all = {0};
    const struct rs_latency_kind *kind = rs_latency_kinds;
    for (; kind->name && strcmp(kind->name, name) != 0; kind++)
        rs_buffer_printf(&all, "%s%s", !all.size ? "" : kind[1].name ? ", " : " and ", kind->name);
    if (!kind->name)
        rs_error_set(error, EINVAL, "'%s' is none of %s", name, rs_buffer_string(&all));
    rs_buffer_free(&all);
    return kind->name ? kind : NULL;
}

int rs_latency_need_waits(const struct rs_totals *totals, struct rs_error *error)
{
    return totals->account.has_switches ? 0
                                        : rs_fail(error, ENODATA, "the recording has no waits; record with --off-cpu");
}
