/* SPDX-License-Identifier: MIT */
#include "count/access.h"

#include <linux/capability.h>
#include <linux/hw_breakpoint.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>
#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#endif

#include "base/file.h"
#include "base/proc.h"
#include "count/fallback.h"
#include "count/resolver.h"
#include "count/vendor.h"
#include "eventname/pmu.h"

enum {
    CAPABILITY_PERFMON = 38,
    LARGEST_TRIED_RING = 512 * 1024
};

static int try_event(const struct perf_event_attr *attr, pid_t pid, int cpu)
{
    union rs_attr whole = {.words = {0}};
    whole.attr = *attr;
    return rs_event_try(&whole, pid, cpu);
}

static int64_t setting(const char *name)
{
    int64_t value;
    return rs_file_read_number(&value, "/proc/sys/kernel/%s", name) < 0 ? RS_SETTING_UNKNOWN : value;
}

static uint64_t hard_limit(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) < 0 || limit.rlim_max == RLIM_INFINITY ? UINT64_MAX : limit.rlim_max;
}

static int survey_process(struct rs_access *access, struct rs_error *error)
{
    struct rs_buffer status = {0};
    int result = rs_file_load("/proc/self/status", RS_MIB, &status, error);
    uint64_t capabilities, seccomp;
    rs_status_number(rs_buffer_string(&status), "CapEff", 16, &capabilities);
    access->has_seccomp_filter = rs_status_number(rs_buffer_string(&status), "Seccomp", 10, &seccomp) && seccomp;
    rs_buffer_free(&status);

    char map[256];
    access->in_user_namespace =
        rs_file_read_text(map, sizeof map, "/proc/self/uid_map") >= 0 && !strstr(map, "4294967295");
    access->uid = geteuid();
    access->has_perfmon = capabilities >> CAPABILITY_PERFMON & 1;
    access->has_sys_admin = capabilities >> CAP_SYS_ADMIN & 1;
    access->has_ipc_lock = capabilities >> CAP_IPC_LOCK & 1;
    access->has_syslog = capabilities >> CAP_SYSLOG & 1;
    access->has_sys_ptrace = capabilities >> CAP_SYS_PTRACE & 1;
    access->memlock = hard_limit(RLIMIT_MEMLOCK);
    access->descriptors = hard_limit(RLIMIT_NOFILE);
    return result;
}

static bool is_virtual(void)
{
#if defined(__x86_64__) || defined(__i386__)
    unsigned a, b, features, d;
    return __get_cpuid(1, &a, &b, &features, &d) && features >> 31;
#else
    return false;
#endif
}

/* Hidden addresses read as 0, but so do the per-CPU symbols that come first on some kernels. */
static bool sees_kernel_addresses(void)
{
    FILE *symbols = fopen("/proc/kallsyms", "re");
    char line[1024];
    bool seen = false;
    while (symbols && fgets(line, sizeof line, symbols)) {
        char *type;
        seen = strtoull(line, &type, 16) != 0;
        if (seen || strncmp(type, " T ", 3) == 0 || strncmp(type, " t ", 3) == 0)
            break;
    }
    if (symbols)
        fclose(symbols);
    return seen;
}

static void survey_kernel(struct rs_access *access)
{
    struct utsname names = {0};
    uname(&names);
    snprintf(access->release, sizeof access->release, "%s", names.release);
    snprintf(access->machine, sizeof access->machine, "%s", names.machine);
    access->cpu_count = (unsigned)RS_MAX(sysconf(_SC_NPROCESSORS_ONLN), 1);
    access->paranoid = setting("perf_event_paranoid");
    access->kptr_restrict = setting("kptr_restrict");
    access->mlock_kib = setting("perf_event_mlock_kb");
    access->max_sample_rate = setting("perf_event_max_sample_rate");
    access->nmi_watchdog = setting("nmi_watchdog");
    access->knows_perfmon = setting("cap_last_cap") >= CAPABILITY_PERFMON;
    access->is_virtual = is_virtual();
    access->sees_kernel_addresses = sees_kernel_addresses();
    access->has_vendor_names = rs_vendor_available();
    char lockdown[128];
    access->is_locked_down = rs_file_read_text(lockdown, sizeof lockdown, "/sys/kernel/security/lockdown") > 0 &&
                             strstr(lockdown, "[confidentiality]");
}

/* A call with no attribute gets EFAULT from the kernel, or EACCES from its paranoia; anything else is a filter's. */
static int call_without_attribute(void)
{
    syscall(SYS_perf_event_open, NULL, 0, -1, -1, 0);
    return errno == EFAULT || errno == EACCES ? 0 : errno;
}

static int try_system_call(const struct rs_access *access)
{
    pid_t child = access->has_seccomp_filter ? fork() : -1;
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        _exit(call_without_attribute());
    }
    int status;
    if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        return call_without_attribute();
    return WIFEXITED(status) ? WEXITSTATUS(status) : EPERM;
}

/* The kernel checks privilege before it looks for the place, so a probe with no place shows it and sets nothing. */
static int try_probe(const struct rs_pmus *pmus, const char *name)
{
    const struct rs_pmu *pmu = rs_pmus_named(pmus, name);
    if (!pmu)
        return ENOENT;
    int code = try_event(&(struct perf_event_attr){.type = pmu->type}, 0, -1);
    return rs_code_is_denial(code) ? code : 0;
}

static int take_first(void *context, const struct rs_event_entry *entry)
{
    snprintf(context, 256, "%s", entry->name);
    return strncmp(entry->name, "sched:", strlen("sched:")) == 0;
}

static int try_tracepoint(struct rs_access *access, struct rs_event_parser *parser)
{
    struct rs_error error = {.code = ENOENT};
    char name[256] = "";
    const char *path = rs_event_parser_tracefs(parser, &error);
    if (path && strncmp(path, "/proc/self/", strlen("/proc/self/")) != 0)
        snprintf(access->tracefs, sizeof access->tracefs, "%s", path);
    if (!path || rs_event_parser_list(parser, RS_EVENT_TRACEPOINT, take_first, name, &error) < 0 || !*name ||
        rs_event_parser_parse(parser, name, &error) < 0)
        return error.code;
    access->tracefs_readable = true;
    return try_event(rs_event_parser_at(parser, 0)->attr, 0, -1);
}

static uint64_t ring_allowance(const struct rs_access *access)
{
    if ((access->has_ipc_lock && !access->in_user_namespace) || access->paranoid == -1 || access->memlock == UINT64_MAX)
        return UINT64_MAX;
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE), size = 0;
    uint64_t allowed = (uint64_t)RS_MAX(access->mlock_kib, 0) * RS_KIB + access->memlock / access->cpu_count;
    for (uint64_t larger = page; larger && larger + page <= allowed; larger *= 2)
        size = larger;
    return size;
}

/* The allowance is shared by all of a user's processes, so another recorder may be holding it. */
static int try_ring(const struct perf_event_attr *attr, uint64_t allowance)
{
    struct perf_event_attr stopped = *attr;
    stopped.size = sizeof stopped;
    stopped.disabled = 1;
    int fd = (int)syscall(SYS_perf_event_open, &stopped, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0)
        return errno;
    size_t length = RS_MIN(allowance, (uint64_t)LARGEST_TRIED_RING) + (size_t)sysconf(_SC_PAGESIZE);
    void *ring = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    int code = ring == MAP_FAILED ? errno : 0;
    if (code == 0)
        munmap(ring, length);
    close(fd);
    return code;
}

/* On every kind of core, as `stat` and `record` would. */
static void try_counters(struct rs_access_trials *trials, struct rs_event_parser *parser)
{
    struct rs_error error;
    size_t position = rs_event_parser_count(parser);
    if (rs_event_parser_parse(parser, "cycles", &error) < 0)
        trials->counters.code = error.code;
    for (const struct rs_event_spec *spec; (spec = rs_event_parser_at(parser, position)); position++) {
        if (!trials->counters.code)
            trials->counters = rs_try_with_fallbacks(spec, 0);
        if (!trials->counter_sampling.code)
            trials->counter_sampling = rs_try_with_fallbacks(spec, 1000000);
    }
}

static void run_trials(struct rs_access *access, const struct rs_pmus *pmus, struct rs_event_parser *parser)
{
    static long watched;
    struct rs_access_trials *trials = &access->trials;
    struct perf_event_attr clock = {.type = PERF_TYPE_SOFTWARE, .sample_period = 1000000};
    trials->kernel = try_event(&clock, 0, -1);
    trials->whole_cpu = try_event(&clock, -1, RS_MAX(sched_getcpu(), 0));
    clock.exclude_kernel = clock.exclude_hv = 1;
    trials->user = try_event(&clock, 0, -1);
    trials->ring = try_ring(&clock, access->ring_size);

    struct perf_event_attr breakpoint = {.type = PERF_TYPE_BREAKPOINT,
                                         .bp_type = HW_BREAKPOINT_W,
                                         .bp_addr = (uintptr_t)&watched,
                                         .bp_len = HW_BREAKPOINT_LEN_4,
                                         .exclude_kernel = 1,
                                         .exclude_hv = 1};
    trials->breakpoints = try_event(&breakpoint, 0, -1);
    trials->tracepoints = try_tracepoint(access, parser);
    try_counters(trials, parser);
    trials->kprobes = try_probe(pmus, "kprobe");
    trials->uprobes = try_probe(pmus, "uprobe");
}

static void name_pmus(struct rs_access *access, const struct rs_pmus *pmus)
{
    size_t used = 0;
    for (size_t i = 0; i < pmus->all.count && used < sizeof access->pmus; i++) {
        const char *stem = pmus->all.items[i].stem;
        if (i == 0 || strcmp(stem, pmus->all.items[i - 1].stem) != 0)
            used += (size_t)snprintf(access->pmus + used, sizeof access->pmus - used, "%s%s", i ? " " : "", stem);
    }
}

int rs_access_survey(struct rs_access *access, struct rs_error *error)
{
    *access = (struct rs_access){0};
    struct rs_pmus pmus = {.sysfs = "/sys"};
    struct rs_event_parser *parser = rs_resolver_parser_new(error);
    int result = parser ? survey_process(access, error) : -ENOMEM;
    if (result == 0)
        result = rs_pmus_load(&pmus, error);
    if (result == 0) {
        survey_kernel(access);
        name_pmus(access, &pmus);
        access->ring_size = ring_allowance(access);
        access->trials.system_call = try_system_call(access);
        if (access->trials.system_call == 0)
            run_trials(access, &pmus, parser);
    }
    rs_pmus_free(&pmus);
    rs_event_parser_free(parser);
    return result;
}
