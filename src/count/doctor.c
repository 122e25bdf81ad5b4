/* SPDX-License-Identifier: MIT */
#include "count/doctor.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "count/fallback.h"

enum {
    /* Debian and Ubuntu close perf events altogether above this. */
    PARANOID_OWN_PROGRAMS = 2,
    PARANOID_KERNEL = 1,
    PARANOID_WHOLE_CPU = 0,
    PARANOID_NEVER_ENOUGH = -2,
    ROOMY_RING = 2 * 1024 * 1024,
    LOW_SAMPLE_RATE = 4000
};

struct examination {
    const struct rs_access *access;
    const char *program;
    struct rs_diagnosis *finding;
};

#define say_cause(exam, ...) snprintf((exam)->finding->cause, sizeof(exam)->finding->cause, __VA_ARGS__)
#define say_fix(exam, ...) snprintf((exam)->finding->fix, sizeof(exam)->finding->fix, __VA_ARGS__)

static bool is_privileged(const struct rs_access *access)
{
    return (access->has_perfmon || access->has_sys_admin) && !access->in_user_namespace;
}

static const char *least_capability(const struct rs_access *access)
{
    return access->knows_perfmon ? "perfmon" : "sys_admin";
}

static void prescribe_capability(const struct examination *exam, const char *capability)
{
    if (exam->access->in_user_namespace)
        say_fix(exam, "run as root outside this user namespace");
    else if (exam->access->uid == 0)
        say_fix(exam, "give this container or service cap_%s (docker run --cap-add)", capability);
    else if (strcmp(capability, "perfmon") == 0)
        say_fix(exam, "run as root, or for every user of this file: sudo setcap cap_perfmon+ep %.180s", exam->program);
    else /* On a file, any greater capability would make each of its users as good as root. */
        say_fix(exam, "run as root");
}

/* The kernel said no to what the paranoid level `enough` allows everyone. */
static void explain_denial(const struct examination *exam, int64_t enough)
{
    const struct rs_access *access = exam->access;
    bool by_paranoia = !is_privileged(access) && access->paranoid > enough;
    if (by_paranoia && enough == PARANOID_NEVER_ENOUGH) {
        say_cause(exam, "it needs cap_%s at any paranoid level", least_capability(access));
        prescribe_capability(exam, least_capability(access));
    } else if (by_paranoia) {
        say_cause(exam, "kernel.perf_event_paranoid is %" PRId64 "%s", access->paranoid,
                  access->in_user_namespace ? ", and capabilities in a user namespace do not count" : "");
        say_fix(exam, "%ssudo sysctl kernel.perf_event_paranoid=%" PRId64,
                access->in_user_namespace || access->uid == 0 ? "on the host: " : "", enough);
    } else if (access->paranoid > PARANOID_OWN_PROGRAMS && !access->has_sys_admin) {
        say_cause(exam, "at paranoid level %" PRId64 " this kernel takes only cap_sys_admin", access->paranoid);
        say_fix(exam, "sudo sysctl kernel.perf_event_paranoid=%d", PARANOID_OWN_PROGRAMS);
    } else if (access->is_locked_down) {
        say_cause(exam, "the kernel is locked down for confidentiality");
        say_fix(exam, "boot with lockdown=integrity");
    } else {
        say_cause(exam, "the settings allow it, so a security module (SELinux, AppArmor) or a filter refuses it");
        say_fix(exam, "look for perf_event in the audit log, and allow it in the policy");
    }
}

/* True when the trial succeeded. `absent` says what any failure but a denial means. */
static bool judge_trial(const struct examination *exam, int code, int64_t enough, const char *absent)
{
    exam->finding->verdict = code ? RS_VERDICT_NO : RS_VERDICT_YES;
    if (rs_code_is_denial(code))
        explain_denial(exam, enough);
    else if (code == ENOENT || code == EOPNOTSUPP || code == ENODEV)
        say_cause(exam, "%s", absent);
    else if (code)
        say_cause(exam, "the kernel answers: %s", strerror(code));
    return code == 0;
}

static void explain_unreachable(const struct examination *exam)
{
    const struct rs_access *access = exam->access;
    if (access->has_seccomp_filter && access->paranoid != RS_SETTING_UNKNOWN) {
        say_cause(exam, "a seccomp filter blocks perf_event_open");
        say_fix(exam, "docker run --cap-add PERFMON; in a systemd unit, SystemCallFilter=perf_event_open");
    } else if (access->trials.system_call == ENOSYS) {
        say_cause(exam, "this kernel, or the sandbox that stands in for it, has no perf events");
        say_fix(exam, "run on a kernel built with CONFIG_PERF_EVENTS");
    } else {
        explain_denial(exam, PARANOID_OWN_PROGRAMS);
    }
}

static void judge_own_programs(const struct examination *exam)
{
    if (exam->access->trials.system_call == 0) {
        judge_trial(exam, exam->access->trials.user, PARANOID_OWN_PROGRAMS, "this kernel has no software clock");
        return;
    }
    exam->finding->verdict = RS_VERDICT_NO;
    explain_unreachable(exam);
}

static void judge_kernel(const struct examination *exam)
{
    judge_trial(exam, exam->access->trials.kernel, PARANOID_KERNEL, "this kernel has no software clock");
}

static void judge_kernel_names(const struct examination *exam)
{
    const struct rs_access *access = exam->access;
    if (access->sees_kernel_addresses)
        return;
    exam->finding->verdict = RS_VERDICT_NO;
    bool privileged = access->has_syslog && !access->in_user_namespace;
    bool restricted = access->kptr_restrict > (privileged ? 1 : 0);
    bool paranoid = !privileged && access->paranoid > PARANOID_KERNEL;
    if (!restricted && !paranoid) {
        say_cause(exam, "/proc/kallsyms is missing or masked");
        say_fix(exam, "give report a copy with --kallsyms");
        return;
    }
    say_cause(exam, "/proc/kallsyms hides addresses: kptr_restrict is %" PRId64 " and perf_event_paranoid %" PRId64,
              access->kptr_restrict, access->paranoid);
    const char *relaxed = privileged ? " kernel.kptr_restrict=1" : " kernel.kptr_restrict=0";
    say_fix(exam, "sudo sysctl%s%s", restricted ? relaxed : "", paranoid ? " kernel.perf_event_paranoid=1" : "");
}

static void judge_whole_machine(const struct examination *exam)
{
    judge_trial(exam, exam->access->trials.whole_cpu, PARANOID_WHOLE_CPU, "this kernel has no software clock");
}

/* Not tried: that would mean opening an event on someone else's process. */
static void judge_other_users(const struct examination *exam)
{
    const struct rs_access *access = exam->access;
    if (access->has_sys_ptrace && !access->in_user_namespace)
        return;
    if (is_privileged(access)) {
        exam->finding->verdict = RS_VERDICT_PARTLY;
        say_cause(exam, "their mappings, and so their names, are closed without cap_sys_ptrace");
    } else {
        exam->finding->verdict = RS_VERDICT_NO;
        say_cause(exam, "-p needs the right to trace the process");
    }
    prescribe_capability(exam, "sys_ptrace");
}

static void judge_counters(const struct examination *exam)
{
    const struct rs_access *access = exam->access;
    int code = access->trials.counters.code;
    const char *absent = access->is_virtual ? "this virtual machine has no PMU; sampling uses cpu-clock instead"
                                            : "the kernel drives no PMU here; sampling uses cpu-clock instead";
    if (access->trials.counters.obstacle == RS_OBSTACLE_LEVELS) {
        exam->finding->verdict = RS_VERDICT_NO;
        explain_denial(exam, PARANOID_KERNEL);
        say_cause(exam, "%s; sampling uses cpu-clock instead", rs_why_no_cycles(access->trials.counters));
    } else if (!judge_trial(exam, code, PARANOID_OWN_PROGRAMS, absent)) {
        if (!rs_code_is_denial(code))
            say_fix(exam, access->is_virtual ? "have the host pass its PMU on (QEMU: -cpu host), or use bare metal"
                                             : "see 'dmesg | grep -i -e pmu -e perf'; a guest needs a virtual PMU");
    } else if (access->trials.counter_sampling.code) {
        exam->finding->verdict = RS_VERDICT_PARTLY;
        say_cause(exam, "%s; sampling uses cpu-clock instead", rs_why_no_cycles(access->trials.counter_sampling));
    } else if (access->nmi_watchdog == 1) {
        say_cause(exam, "the NMI watchdog holds one counter");
        say_fix(exam, "if a group does not fit: sudo sysctl kernel.nmi_watchdog=0");
    }
}

static void judge_tracepoints(const struct examination *exam)
{
    const struct rs_access *access = exam->access;
    if (!access->tracefs_readable && rs_code_is_denial(access->trials.tracepoints)) {
        exam->finding->verdict = RS_VERDICT_NO;
        say_cause(exam, "tracefs, which names them, is closed to this user or not mounted");
        say_fix(exam, "run as root, or mount tracefs with -o gid=GROUP,mode=750%s",
                is_privileged(access) || access->paranoid == -1 ? "" : " and set kernel.perf_event_paranoid=-1");
    } else if (judge_trial(exam, access->trials.tracepoints, PARANOID_KERNEL, "this kernel has no tracepoints")) {
        if (!is_privileged(access) && access->paranoid > -1) {
            exam->finding->verdict = RS_VERDICT_PARTLY;
            say_cause(exam, "they can be counted, but their fields cannot be recorded");
            say_fix(exam, "sudo sysctl kernel.perf_event_paranoid=-1");
        } else if (!*access->tracefs) {
            say_cause(exam, "tracefs is not mounted, so ringside mounts it for itself alone");
        }
    }
}

static void judge_kprobes(const struct examination *exam)
{
    judge_trial(exam, exam->access->trials.kprobes, PARANOID_NEVER_ENOUGH,
                "this kernel has no kprobe PMU (CONFIG_KPROBE_EVENTS)");
}

static void judge_uprobes(const struct examination *exam)
{
    const struct rs_access *access = exam->access;
    /* Newer kernels no longer take cap_perfmon for them. */
    if (rs_code_is_denial(access->trials.uprobes) && !(access->has_sys_admin && !access->in_user_namespace)) {
        exam->finding->verdict = RS_VERDICT_NO;
        say_cause(exam, "they need cap_sys_admin, or on older kernels cap_perfmon; a breakpoint needs neither");
        prescribe_capability(exam, "sys_admin");
        return;
    }
    judge_trial(exam, access->trials.uprobes, PARANOID_NEVER_ENOUGH,
                "this kernel has no uprobe PMU (CONFIG_UPROBE_EVENTS)");
}

static void judge_breakpoints(const struct examination *exam)
{
    judge_trial(exam, exam->access->trials.breakpoints, PARANOID_OWN_PROGRAMS, "this machine has no debug registers");
}

static void judge_rings(const struct examination *exam)
{
    const struct rs_access *access = exam->access;
    if (access->ring_size == UINT64_MAX && access->trials.ring == 0)
        return;
    if (access->trials.ring || access->ring_size == 0) {
        exam->finding->verdict = RS_VERDICT_NO;
        say_cause(exam, "this user's allowance of locked memory is used up, perhaps by another recorder");
    } else {
        bool is_small = access->ring_size < ROOMY_RING;
        exam->finding->verdict = is_small ? RS_VERDICT_PARTLY : RS_VERDICT_YES;
        say_cause(exam, "up to %" PRIu64 " KiB for each CPU%s", access->ring_size / 1024,
                  is_small ? ", so samples with deep stacks may be lost at high rates" : "");
    }
    if (exam->finding->verdict != RS_VERDICT_YES)
        say_fix(exam, "sudo sysctl kernel.perf_event_mlock_kb=%" PRId64 ", or raise the memlock limit (ulimit -l)",
                RS_MAX(access->mlock_kib, 0) + ROOMY_RING / 1024);
}

static void judge_sample_rate(const struct examination *exam)
{
    int64_t rate = exam->access->max_sample_rate;
    if (rate == RS_SETTING_UNKNOWN)
        return;
    say_cause(exam, "up to %" PRId64 " Hz%s", rate,
              rate < LOW_SAMPLE_RATE ? "; the kernel lowers this by itself when samples take long" : "");
    if (rate < LOW_SAMPLE_RATE) {
        exam->finding->verdict = RS_VERDICT_PARTLY;
        say_fix(exam, "sudo sysctl kernel.perf_event_max_sample_rate=100000");
    }
}

static const struct {
    const char *key, *title;
    void (*judge)(const struct examination *exam);
    bool needs_events;
} abilities[RS_ABILITY_COUNT] = {
    [RS_ABILITY_OWN_PROGRAMS] = {"own_programs", "your own programs, in user space", judge_own_programs, false},
    [RS_ABILITY_KERNEL] = {"kernel", "their time in the kernel, and context switches", judge_kernel, false},
    [RS_ABILITY_KERNEL_NAMES] = {"kernel_names", "the names of kernel functions", judge_kernel_names, false},
    [RS_ABILITY_WHOLE_MACHINE] = {"whole_machine", "whole CPUs and cgroups (-a, -C, -G)", judge_whole_machine, false},
    [RS_ABILITY_OTHER_USERS] = {"other_users", "other users' processes (-p)", judge_other_users, true},
    [RS_ABILITY_COUNTERS] = {"counters", "hardware counters", judge_counters, true},
    [RS_ABILITY_TRACEPOINTS] = {"tracepoints", "tracepoints", judge_tracepoints, true},
    [RS_ABILITY_KPROBES] = {"kprobes", "kprobes", judge_kprobes, true},
    [RS_ABILITY_UPROBES] = {"uprobes", "uprobes", judge_uprobes, true},
    [RS_ABILITY_BREAKPOINTS] = {"breakpoints", "breakpoints (mem:)", judge_breakpoints, true},
    [RS_ABILITY_RINGS] = {"rings", "ring buffers", judge_rings, true},
    [RS_ABILITY_SAMPLE_RATE] = {"sample_rate", "high sampling rates", judge_sample_rate, true},
};

void rs_doctor_judge(const struct rs_access *access, const char *program,
                     struct rs_diagnosis findings[RS_ABILITY_COUNT])
{
    bool unreachable = access->trials.system_call != 0;
    for (size_t i = 0; i < RS_ABILITY_COUNT; i++) {
        struct examination exam = {access, program, &findings[i]};
        findings[i] = (struct rs_diagnosis){abilities[i].key, abilities[i].title, RS_VERDICT_YES};
        bool blocked = unreachable ? i != RS_ABILITY_OWN_PROGRAMS && i != RS_ABILITY_KERNEL_NAMES
                                   : abilities[i].needs_events && access->trials.user;
        if (blocked) {
            findings[i].verdict = RS_VERDICT_NO;
            say_cause(&exam, "unknown until your own programs can be measured");
        } else {
            abilities[i].judge(&exam);
        }
    }
}
