/* SPDX-License-Identifier: MIT */
/* Turns the errno of a failed perf_event_open into its likely cause and the fix. */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/proc.h"
#include "base/system.h"
#include "event/event.h"
#include "event/levels.h"
#include "event/release.h"
#include "event/system.h"

static bool belongs_to_another_user(pid_t tid)
{
    uint64_t owner;
    return tid > 0 && geteuid() != 0 && rs_status_read_number(tid, "Uid", &owner) && owner != geteuid();
}

/* Of the PMUs with a type of their own, many cannot leave the kernel out. */
static bool is_useful_without_kernel(const struct perf_event_attr *attr)
{
    return !attr->exclude_user && attr->type < PERF_TYPE_MAX && !rs_fires_only_in_kernel(attr);
}

static void explain_denial(const struct rs_event *event, const struct rs_event_cell *cell, int code,
                           struct rs_error *error)
{
    const struct perf_event_attr *attr = &event->attr.attr;
    int64_t level = rs_perf_sysctl("paranoid", 2);
    bool kernel_stacks = attr->sample_type & PERF_SAMPLE_CALLCHAIN && !attr->exclude_callchain_kernel;
    const char *what = NULL;
    int needed = 0;

    if (geteuid() == 0) {
        rs_fail(error, code,
                "it is denied even to root; a container needs CAP_PERFMON or CAP_SYS_ADMIN and a seccomp profile that "
                "allows perf_event_open, and kernel lockdown forbids some events");
        return;
    }
    if (event->probe || attr->namespaces) {
        rs_fail(error, code, "%s",
                event->probe ? "probes need root or CAP_PERFMON, and on newer kernels uprobes need CAP_SYS_ADMIN"
                             : "namespace records need root or CAP_PERFMON");
        return;
    }
    if (belongs_to_another_user(cell->tid)) {
        rs_fail(error, code, "the thread belongs to another user; run as that user, as root or with CAP_PERFMON");
        return;
    }
    /* The lowest level that is needed comes first, so that one change is enough. */
    if (attr->type == PERF_TYPE_TRACEPOINT && attr->sample_type & PERF_SAMPLE_RAW && level > -1) {
        what = "raw tracepoint data";
        needed = -1;
    } else if (cell->tid == RS_ANY_THREAD && level > 0) {
        what = "watching whole CPUs";
    } else if ((!attr->exclude_kernel || kernel_stacks) && level > 1) {
        what = attr->exclude_kernel              ? "kernel call chains (set exclude_callchain_kernel to do without)"
               : !is_useful_without_kernel(attr) ? "measuring the kernel"
                                                 : "measuring the kernel (set exclude_kernel, or :u, to do without)";
        needed = 1;
    } else if (attr->sample_type & PERF_SAMPLE_PHYS_ADDR && level > 1) {
        what = "physical addresses";
        needed = 1;
    } else if (level > 2) {
        what = "perf events to ordinary users";
        needed = 2;
    }
    if (what)
        rs_fail(error, code,
                "kernel.perf_event_paranoid is %" PRId64 ", which forbids %s; lower it with `sysctl "
                "kernel.perf_event_paranoid=%d`, or run with CAP_PERFMON",
                level, what, needed);
    else
        rs_fail(error, code,
                "permission is denied; a seccomp profile or a security module may forbid perf_event_open, or the "
                "thread is one that this user may not trace");
}

static const char impossible_breakpoint[] = "the processor has no such breakpoint: it covers 1, 2, 4 or 8 aligned "
                                            "bytes, x86 cannot watch reads alone (use rw), "
                                            "and one on a kernel address cannot exclude the kernel";

static bool explain_old_kernel(const struct rs_event *event, int code, struct rs_error *error)
{
    struct rs_newer_setting newer = rs_setting_newer_than_kernel(&event->attr);
    if (newer.name)
        rs_fail(error, code, "%s needs Linux %u.%u, and this kernel is older", newer.name, newer.major, newer.minor);
    return newer.name != NULL;
}

static const char *explain_obstacle(struct rs_refusal refusal)
{
    static const char *const too_precise[] = {
        "its PMU cannot make it precise; leave out :p, or write :P for the most that there is",
        "its PMU is not that precise; write :p, or :P for the most that there is",
        "its PMU is not that precise; write :pp, or :P for the most that there is",
    };
    switch (refusal.obstacle) {
    case RS_OBSTACLE_INHERITED_READ:
        return "before Linux 6.12 an inherited event cannot put counts in its samples (PERF_SAMPLE_READ)";
    case RS_OBSTACLE_PRECISION:
        return too_precise[refusal.precision];
    case RS_OBSTACLE_BRANCHES:
        return "its PMU records no such branch stacks";
    case RS_OBSTACLE_CLOCK:
        return "its samples cannot be stamped with this clock; a hardware counter takes only monotonic and "
               "monotonic_raw, and cpu-clock takes realtime, boottime and tai too";
    case RS_OBSTACLE_PMU_TYPE:
        return "this kernel takes no PMU type in the high half of config (on Arm that needs Linux 6.6); clear it, and "
               "open the event on the CPUs of its PMU";
    case RS_OBSTACLE_SAMPLING:
        return "its PMU can count it but not sample it like this; count it, or sample cpu-clock";
    case RS_OBSTACLE_GUESTS:
        return "its PMU cannot count in guests; set exclude_guest, or :H";
    case RS_OBSTACLE_LEVELS:
        return "its PMU cannot tell user code, the kernel and guests apart; exclude none (no :u, :k or :H), which "
               "takes CAP_PERFMON or kernel.perf_event_paranoid=1";
    case RS_OBSTACLE_NONE:
    case RS_OBSTACLE_GROUP:
    case RS_OBSTACLE_FIELDS:
        break;
    }
    return NULL;
}

static const char *why_unsupported(const struct rs_event *event)
{
    const struct perf_event_attr *attr = &event->attr.attr;
    struct rs_refusal refusal = event->refusal;
    bool hardware = attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE || attr->type == PERF_TYPE_RAW;
    if (attr->type == PERF_TYPE_BREAKPOINT && (refusal.code == EINVAL || refusal.code == EOPNOTSUPP) &&
        (refusal.obstacle == RS_OBSTACLE_NONE || refusal.obstacle == RS_OBSTACLE_LEVELS))
        return impossible_breakpoint;
    if (explain_obstacle(refusal))
        return explain_obstacle(refusal);
    if (refusal.obstacle == RS_OBSTACLE_GROUP)
        return "it opens alone, but not in its group";
    if (refusal.obstacle == RS_OBSTACLE_FIELDS)
        return "the kernel rejects a field or a register that its samples or counts are to hold";
    if (refusal.code == EINVAL)
        return "the kernel rejects its settings; its PMU may lack such an event or be unable to follow a thread, or "
               "a setting may be newer than this kernel";
    if (hardware)
        return "this machine has no such hardware counter (virtual machines often have none); software events such as "
               "cpu-clock work everywhere";
    return "this kernel has no such event";
}

static void explain_invalid(const struct rs_event *event, const struct rs_event_cell *cell, struct rs_error *error)
{
    const struct perf_event_attr *attr = &event->attr.attr;
    int64_t max_rate = rs_perf_sysctl("max_sample_rate", INT64_MAX);
    if (attr->freq && attr->sample_freq > (uint64_t)max_rate)
        rs_fail(error, EINVAL,
                "%llu Hz is above the kernel's limit of %" PRId64 "; sample less often, or raise the sysctl "
                "kernel.perf_event_max_sample_rate",
                (unsigned long long)attr->sample_freq, max_rate);
    else if (cell->cpu >= 0 && !rs_cpu_generation(cell->cpu))
        rs_fail(error, EINVAL, "this machine has no such CPU online");
    else if (cell->cpu < 0 && cell->tid < 0)
        rs_fail(error, EINVAL, "an event needs a CPU or a thread");
    else if (attr->sample_type & PERF_SAMPLE_STACK_USER &&
             (attr->sample_stack_user % 8 || attr->sample_stack_user > RS_RECORD_MAX_SIZE))
        rs_fail(error, EINVAL, "the stack size must be a multiple of 8, up to %d", RS_RECORD_MAX_SIZE);
    else if (event->refusal.obstacle == RS_OBSTACLE_GROUP)
        rs_fail(error, EINVAL,
                "it does not fit the group of %.100s, which may need more counters than the PMU has, or mix PMUs or "
                "clocks; try it outside the group",
                event->leader->name);
    else if (explain_obstacle(event->refusal) || !explain_old_kernel(event, EINVAL, error))
        rs_fail(error, EINVAL, "%s", why_unsupported(event));
}

static void explain_descriptor_limit(struct rs_error *error)
{
    rs_fail(error, EMFILE,
            "the limit of %llu open files is reached, as each event takes one for each CPU and thread; raise "
            "`ulimit -n`",
            (unsigned long long)rs_descriptor_limit());
}

static const char *fixed_explanation(const struct rs_event *event, const struct rs_event_cell *cell, int code)
{
    if (code == ENODEV && cell->cpu >= 0 && !rs_cpu_generation(cell->cpu))
        return "that CPU is offline";
    if (code == ENOENT && event->probe)
        return "the probe's file or function does not exist";
    switch (code) {
    case ENOENT:
    case ENODEV:
    case EOPNOTSUPP:
        return why_unsupported(event);
    case ESRCH:
        return "there is no such thread, or it has exited";
    case ENOSPC:
        return event->attr.attr.type == PERF_TYPE_BREAKPOINT ? "every hardware breakpoint is in use; set fewer" : NULL;
    case EBUSY:
        return "another program has its PMU to itself";
    case E2BIG:
        return "it uses a setting that is newer than this kernel, or its group is too large";
    case EOVERFLOW:
        return "its call chains are longer than the sysctl kernel.perf_event_max_stack allows";
    case ENOSYS:
        return "the kernel lacks perf events (CONFIG_PERF_EVENTS), or a sandbox hides them";
    default:
        return NULL;
    }
}

int rs_event_explain_refusal(const struct rs_event *event, const struct rs_event_cell *cell, bool in_cgroup, int code,
                             struct rs_error *error)
{
    if (!error)
        return -code;
    const char *explanation = fixed_explanation(event, cell, code);
    if (rs_code_is_denial(code))
        explain_denial(event, cell, code, error);
    else if (code == EINVAL)
        explain_invalid(event, cell, error);
    else if (code == EMFILE)
        explain_descriptor_limit(error);
    else if (code != E2BIG || !explain_old_kernel(event, code, error))
        rs_fail(error, code, "%s", explanation ? explanation : strerror(code));
    if (code == ENOENT && in_cgroup)
        rs_fail(error, code,
                "either the cgroup lacks the perf_event controller (enable any controller in its parent's "
                "cgroup.subtree_control), or %s",
                error->message);
    rs_error_prefix(error, "cannot open %s", rs_event_describe(event, cell).text);
    return -code;
}
