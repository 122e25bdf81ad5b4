/* SPDX-License-Identifier: MIT */
/*
 * A stand-in PMU, to preload into the tool; tests/tool/fake_pmu.py sets it up. It serves a written sysfs, refuses what
 * real PMUs refuse, and backs every counter with cpu-clock, so a core runs at 1 GHz and one instruction a cycle. It
 * does not imitate a counter's varying period or a precise event's registers.
 *
 * FAKE_PMU_ROOT       a folder whose sys/ stands for the PMUs and the list of CPUs in /sys
 * FAKE_PMU_CORES      "TYPE:FIRST-LAST ...": each kind of core and its CPUs. Empty for a machine with no PMU.
 * FAKE_PMU_PRECISE    the highest precise_ip
 * FAKE_PMU_QUIRKS     any of needs_exclude_guest, no_extended_type, no_interrupt and no_levels
 * FAKE_PMU_CPUS       how many CPUs there seem to be. The extra ones stay idle, and their rings take no memory.
 * FAKE_PMU_TRACER     "TYPE SHIFT MULT ZERO": a PMU that replays FAKE_PMU_ROOT/trace.CPU into AUX areas, and how its
 *                     ticks become time. Samples of other events that share its rings are dropped.
 * FAKE_PMU_LOG        a file that gets a line for each open, each map and each stretch of trace
 */
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

enum {
    COUNTERS = 8,
    MOST_DESCRIPTORS = 65536,
    MOST_RINGS = 8192
};

struct core {
    unsigned type;
    int first, last;
};

static struct descriptor {
    bool is_event, is_idle, is_tracer;
    const struct core *core;
    int counters; /* of the group that it leads */
    int pid, cpu;
    struct perf_event_mmap_page *page; /* a tracer's */
    char *area;
    bool overwrites, is_stalled;
} descriptors[MOST_DESCRIPTORS];

static struct core cores[4];
static size_t core_count;
static struct {
    void *address;
    size_t size;
} rings[MOST_RINGS];
static size_t locked;
static struct {
    uint64_t type, shift, mult, zero;
} tracer;

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

static long number(const char *name)
{
    return strtol(setting(name), NULL, 10);
}

static bool has_quirk(const char *name)
{
    return strstr(setting("FAKE_PMU_QUIRKS"), name);
}

static __attribute__((constructor)) void start(void)
{
    char *at = (char *)setting("FAKE_PMU_CORES");
    for (; *at && core_count < sizeof cores / sizeof *cores; core_count++) {
        cores[core_count].type = (unsigned)strtol(at, &at, 10);
        cores[core_count].first = (int)strtol(at + 1, &at, 10);
        cores[core_count].last = (int)strtol(at + 1, &at, 10);
    }
    at = (char *)setting("FAKE_PMU_TRACER");
    tracer.type = strtoull(at, &at, 10);
    tracer.shift = strtoull(at, &at, 10);
    tracer.mult = strtoull(at, &at, 10);
    tracer.zero = strtoull(at, &at, 10);
    /* The profiled program sees the real machine. */
    if (strcmp(program_invocation_short_name, "ringside") == 0)
        unsetenv("LD_PRELOAD");
}

static __attribute__((format(printf, 1, 2))) void log_line(const char *format, ...)
{
    FILE *log = fopen(setting("FAKE_PMU_LOG"), "ae");
    if (!log)
        return;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(log, format, arguments);
    va_end(arguments);
    fclose(log);
}

/* sysfs ------------------------------------------------------------------------------------------------------------ */

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static const char *moved(const char *path, char room[PATH_MAX])
{
    const char *cpus = "/sys/devices/system/cpu/";
    bool is_of_cpus = number("FAKE_PMU_CPUS") && starts_with(path, cpus);
    if (is_of_cpus && starts_with(path + strlen(cpus), "cpu"))
        return strstr(path, "/topology") ? "/sys/devices/system/cpu/cpu0/topology" : path;
    if (!is_of_cpus && !starts_with(path, "/sys/bus/event_source/devices"))
        return path;
    snprintf(room, PATH_MAX, "%s%s", setting("FAKE_PMU_ROOT"), path);
    return room;
}

int open64(const char *path, int flags, ...)
{
    char room[PATH_MAX];
    va_list arguments;
    va_start(arguments, flags);
    int mode = va_arg(arguments, int);
    va_end(arguments);
    return REAL(open64)(moved(path, room), flags, mode);
}

int stat64(const char *path, struct stat64 *status)
{
    char room[PATH_MAX];
    return fstatat64(AT_FDCWD, moved(path, room), status, 0);
}

DIR *opendir(const char *path)
{
    char room[PATH_MAX];
    return REAL(opendir)(moved(path, room));
}

int scandir64(const char *path, struct dirent64 ***names, int (*keep)(const struct dirent64 *),
              int (*compare)(const struct dirent64 **, const struct dirent64 **))
{
    char room[PATH_MAX];
    return scandirat64(AT_FDCWD, moved(path, room), names, keep, compare);
}

long sysconf(int name)
{
    bool counts_cpus = name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF;
    if (counts_cpus && number("FAKE_PMU_CPUS"))
        return number("FAKE_PMU_CPUS");
    /* 4 GiB for each. */
    if (name == _SC_PHYS_PAGES && number("FAKE_PMU_CPUS"))
        return number("FAKE_PMU_CPUS") * ((4L << 30) / getpagesize());
    return REAL(sysconf)(name);
}

/* Opening ---------------------------------------------------------------------------------------------------------- */

static bool is_generic(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
}

static bool is_counter(const struct perf_event_attr *attr)
{
    for (size_t i = 0; i < core_count; i++)
        if (cores[i].type == attr->type)
            return true;
    return is_generic(attr) || attr->type == PERF_TYPE_RAW;
}

/* An event that names no PMU goes to the one of type RAW, as on x86, or else to the first that has the CPU. */
static const struct core *find_core(const struct perf_event_attr *attr, int cpu)
{
    unsigned type = is_generic(attr) ? (unsigned)(attr->config >> 32) : attr->type;
    if (is_generic(attr) && type && has_quirk("no_extended_type"))
        return NULL;
    bool any = (!type || type == PERF_TYPE_RAW) && cores[0].type != PERF_TYPE_RAW;
    for (size_t i = 0; i < core_count; i++)
        if ((any || cores[i].type == (type ? type : PERF_TYPE_RAW)) &&
            (cpu < 0 || (cpu >= cores[i].first && cpu <= cores[i].last)))
            return &cores[i];
    return NULL;
}

static int refusal(const struct perf_event_attr *attr, const struct core *core, const struct descriptor *leader)
{
    if (!core || (attr->type == PERF_TYPE_HARDWARE && (uint32_t)attr->config > PERF_COUNT_HW_BRANCH_MISSES))
        return ENOENT;
    if ((has_quirk("needs_exclude_guest") && !attr->exclude_guest) ||
        (has_quirk("no_interrupt") && attr->sample_period) ||
        (has_quirk("no_levels") && (attr->exclude_kernel || attr->exclude_user || attr->exclude_guest)) ||
        attr->precise_ip > number("FAKE_PMU_PRECISE") || attr->sample_type & PERF_SAMPLE_BRANCH_STACK)
        return EOPNOTSUPP;
    /* Only these clocks can be read in a counter's interrupt. */
    if (attr->use_clockid && attr->clockid != CLOCK_MONOTONIC && attr->clockid != CLOCK_MONOTONIC_RAW)
        return EINVAL;
    if (attr->precise_ip && !attr->sample_period)
        return EINVAL;
    return leader && leader->core && (leader->core != core || leader->counters == COUNTERS) ? EINVAL : 0;
}

static struct descriptor *event_of(long fd)
{
    return fd >= 0 && fd < MOST_DESCRIPTORS && descriptors[fd].is_event ? &descriptors[fd] : NULL;
}

static long open_event(const struct perf_event_attr *asked, long pid, int cpu, int group, long flags)
{
    union {
        struct perf_event_attr attr;
        char room[256];
    } backing = {0};
    struct perf_event_attr *attr = &backing.attr;
    memcpy(&backing, asked, asked->size ? asked->size : PERF_ATTR_SIZE_VER0);
    const struct core *core = is_counter(asked) ? find_core(asked, cpu) : NULL;
    struct descriptor *leader = event_of(group);
    bool is_tracer = tracer.type && asked->type == tracer.type;
    bool is_idle = cpu >= REAL(sysconf)(_SC_NPROCESSORS_CONF) && cpu < number("FAKE_PMU_CPUS");
    if (is_counter(asked) || is_idle || is_tracer) {
        attr->type = PERF_TYPE_SOFTWARE;
        attr->config = is_idle || is_tracer ? PERF_COUNT_SW_DUMMY : PERF_COUNT_SW_CPU_CLOCK;
        attr->config1 = attr->config2 = attr->branch_sample_type = 0;
        attr->precise_ip = 0;
        attr->sample_type &= ~(uint64_t)PERF_SAMPLE_BRANCH_STACK;
    }
    /* One kind of core counts only while the task is there; the first of its CPUs stands for them all. */
    int real_cpu = is_idle ? 0 : cpu < 0 && core && core_count > 1 ? core->first : cpu;

    /* The kernel judges the caller's rights before a PMU has its say. */
    long fd = REAL(syscall)(SYS_perf_event_open, attr, pid, real_cpu, group, flags);
    int code = fd < 0 ? errno : is_counter(asked) ? refusal(asked, core, leader) : 0;
    if (!code && is_tracer && asked->freq)
        code = EINVAL;
    log_line("open type=%u config=%llu period=%llu precise_ip=%d stack=%u cpu=%d errno=%d\n", asked->type,
             asked->config, asked->sample_period, (int)asked->precise_ip, attr->sample_stack_user, cpu, code);
    if (code && fd >= 0)
        close((int)fd);
    if (!code && fd < MOST_DESCRIPTORS)
        descriptors[fd] = (struct descriptor){true, is_idle || is_tracer, is_tracer, core, core != NULL, (int)pid, cpu};
    if (!code && leader && core) {
        leader->core = core;
        leader->counters++;
    }
    errno = code;
    return code ? -1 : fd;
}

long syscall(long call, ...)
{
    long words[6];
    va_list arguments;
    va_start(arguments, call);
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(arguments, long);
    va_end(arguments);
    if (call == SYS_perf_event_open && words[0])
        return open_event((const void *)words[0], words[1], (int)words[2], (int)words[3], words[4]);
    return REAL(syscall)(call, words[0], words[1], words[2], words[3], words[4], words[5]);
}

int close(int fd)
{
    if (event_of(fd))
        descriptors[fd].is_event = false;
    return REAL(close)(fd);
}

/* The tracer ------------------------------------------------------------------------------------------------------- */

/* We cannot read the kernel's clock, so these records come before all others. */
static void add_record(int fd, uint32_t type, const uint64_t *words, size_t count)
{
    const struct descriptor *event = &descriptors[fd];
    uint64_t record[8] = {type | (uint64_t)(count + 5) * 8 << 48};
    uint64_t trailer[] = {(uint32_t)event->pid * 0x100000001, 1, (uint64_t)event->cpu, 0};
    REAL(ioctl)(fd, PERF_EVENT_IOC_ID, &trailer[3]);
    memcpy(record + 1, words, count * 8);
    memcpy(record + 1 + count, trailer, sizeof trailer);
    uint64_t *data = (uint64_t *)event->page + event->page->data_offset / 8, head = event->page->data_head;
    for (size_t i = 0; i < count + 5; i++, head += 8)
        data[head % event->page->data_size / 8] = record[i];
    __atomic_store_n(&event->page->data_head, head, __ATOMIC_RELEASE);
}

/* Fills the area, and like the kernel stays off after that until it is enabled again. */
static void replay(int fd)
{
    struct descriptor *event = &descriptors[fd];
    struct perf_event_mmap_page *page = event->page;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/trace.%d", setting("FAKE_PMU_ROOT"), event->cpu);
    FILE *trace = fopen(path, "re");
    if (!trace)
        return;
    uint64_t start = page->aux_head, head = start;
    uint64_t end = event->overwrites ? UINT64_MAX : __atomic_load_n(&page->aux_tail, __ATOMIC_ACQUIRE) + page->aux_size;
    fseek(trace, (long)start, SEEK_SET);
    int byte;
    while ((byte = getc(trace)) != EOF && head < end)
        event->area[head++ % page->aux_size] = (char)byte;
    fclose(trace);
    event->is_stalled = byte != EOF;
    if (head == start)
        return;
    add_record(fd, PERF_RECORD_ITRACE_START, (uint64_t[]){(uint32_t)event->pid * 0x100000001}, 1);
    __atomic_store_n(&page->aux_head, head, __ATOMIC_RELEASE);
    add_record(fd, PERF_RECORD_AUX, (uint64_t[]){start, head - start, event->is_stalled ? PERF_AUX_FLAG_TRUNCATED : 0},
               3);
    log_line("traced cpu=%d ended=%d\n", event->cpu, !event->is_stalled);
}

static void *map_area(int fd, size_t size, int protection)
{
    struct descriptor *event = &descriptors[fd];
    event->area = REAL(mmap64)(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    event->overwrites = !(protection & PROT_WRITE);
    event->page->cap_user_time_zero = 1;
    event->page->time_shift = (uint16_t)tracer.shift;
    event->page->time_mult = (uint32_t)tracer.mult;
    event->page->time_zero = tracer.zero;
    if (event->area != MAP_FAILED)
        replay(fd);
    return event->area;
}

/* Rings ------------------------------------------------------------------------------------------------------------ */

/* The kernel's rule with its usual kernel.perf_event_mlock_kb. */
static bool may_lock(size_t size)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_MEMLOCK, &limit);
    size_t allowance = (size_t)number("FAKE_PMU_CPUS") * 516 * 1024;
    return !allowance || geteuid() == 0 || locked + size <= allowance || locked + size - allowance <= limit.rlim_cur;
}

static void *map_imaginary_ring(size_t size)
{
    struct perf_event_mmap_page *page =
        REAL(mmap64)(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (page != MAP_FAILED) {
        page->data_offset = (uint64_t)getpagesize();
        page->data_size = size - page->data_offset;
    }
    return page;
}

void *mmap64(void *address, size_t size, int protection, int flags, int fd, off64_t offset)
{
    struct descriptor *event = event_of(fd);
    if (!event)
        return REAL(mmap64)(address, size, protection, flags, fd, offset);
    size_t slot = 0;
    while (slot < MOST_RINGS && rings[slot].address)
        slot++;
    if (slot == MOST_RINGS || !may_lock(size)) {
        errno = EPERM;
        return MAP_FAILED;
    }
    void *ring = event->is_tracer && offset ? map_area(fd, size, protection)
                 : event->is_idle           ? map_imaginary_ring(size)
                                            : REAL(mmap64)(address, size, protection, flags, fd, offset);
    if (ring == MAP_FAILED)
        return ring;
    event->page = offset ? event->page : ring;
    rings[slot].address = ring;
    rings[slot].size = size;
    locked += size;
    log_line("map size=%zu locked=%zu\n", size, locked);
    return ring;
}

int munmap(void *address, size_t size)
{
    for (size_t i = 0; address && i < MOST_RINGS; i++) {
        if (rings[i].address == address) {
            rings[i].address = NULL;
            locked -= rings[i].size;
        }
    }
    return REAL(munmap)(address, size);
}

int ioctl(int fd, unsigned long request, ...)
{
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    const struct descriptor *event = event_of(fd);
    const struct descriptor *ring = request == PERF_EVENT_IOC_SET_OUTPUT     ? event_of((int)(intptr_t)argument)
                                    : request == PERF_EVENT_IOC_PAUSE_OUTPUT ? event
                                                                             : NULL;
    if ((ring && ring->is_idle) || (event && event->is_idle && request == PERF_EVENT_IOC_SET_FILTER))
        return 0;
    if (event && event->is_stalled && request == PERF_EVENT_IOC_ENABLE)
        replay(fd);
    return REAL(ioctl)(fd, request, argument);
}
