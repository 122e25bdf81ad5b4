/* SPDX-License-Identifier: MIT */
#include "capture/cpu_meter.h"

#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "capture/procfs.h"

#define LARGEST_STAT_FILE (16 * RS_MIB)
#define LONGEST_HISTORY 1024

static bool read_cgroup(const char *directory, struct rs_cpu_charges *charges)
{
    char text[2048];
    if (rs_file_read_text(text, sizeof text, "%s/cpu.stat", directory) <= 0)
        return false;
    *charges = (struct rs_cpu_charges){rs_keyed_number(text, "usage_usec") * RS_MICROSECOND,
                                       rs_keyed_number(text, "user_usec") * RS_MICROSECOND,
                                       rs_keyed_number(text, "system_usec") * RS_MICROSECOND};
    return true;
}

static uint64_t nanoseconds(struct timeval time)
{
    return (uint64_t)time.tv_sec * RS_SECOND + (uint64_t)time.tv_usec * RS_MICROSECOND;
}

/* With `tid` 0, of the process and the children that it has waited for. /proc rounds to ticks, and its clock does not.
 */
static bool add_task(pid_t pid, pid_t tid, struct rs_cpu_charges *charges)
{
    struct rs_task_status status;
    if (!rs_task_status_read(pid, tid, &status))
        return false;
    charges->user += rs_ticks_to_time(status.user_ticks);
    charges->system += rs_ticks_to_time(status.system_ticks);
    clockid_t clock;
    if (!tid && clock_getcpuclockid(pid, &clock) == 0)
        charges->total += rs_clock_read(clock) + rs_ticks_to_time(status.children_ticks);
    else
        charges->total += rs_ticks_to_time(status.user_ticks + status.system_ticks - status.children_ticks);
    return true;
}

/* A child that has ended tells its time to the microsecond. The C library's waitid lacks the last argument. */
static bool read_command(pid_t pid, struct rs_cpu_charges *charges)
{
    siginfo_t child = {0};
    struct rusage usage = {0};
    if (syscall(SYS_waitid, P_PID, pid, &child, WEXITED | WNOHANG | WNOWAIT, &usage) < 0 || !child.si_pid)
        return add_task(pid, 0, charges);
    uint64_t user = nanoseconds(usage.ru_utime), system = nanoseconds(usage.ru_stime);
    *charges = (struct rs_cpu_charges){user + system, user, system};
    return true;
}

static bool read_charges(const struct rs_capture_target *target, struct rs_cpu_charges *charges)
{
    if (rs_capture_target_is_cpu_wide(target))
        return target->scope == RS_SCOPE_CGROUP && read_cgroup(target->cgroup, charges);
    bool read = target->scope != RS_SCOPE_COMMAND || read_command(target->command, charges);
    for (size_t i = 0; read && i < target->processes.count; i++)
        read = add_task(target->processes.items[i], 0, charges);
    for (size_t i = 0; read && i < target->threads.count; i++)
        read = add_task(target->threads.items[i], target->threads.items[i], charges);
    /* The time of one that is gone has passed to its parent. */
    for (size_t i = 0; read && target->tree && i < target->descendants.count; i++)
        add_task(target->descendants.items[i], 0, charges);
    return read;
}

void rs_cpu_meter_read_charges(struct rs_cpu_meter *meter, const struct rs_capture_target *target)
{
    struct rs_cpu_charges now = {0}, *totals = &meter->totals.charges;
    if (!read_charges(target, &now)) {
        meter->totals.misses++;
        return;
    }
    if (meter->on) {
        totals->total += rs_time_before(now.total, meter->last_charges.total);
        totals->user += rs_time_before(now.user, meter->last_charges.user);
        totals->system += rs_time_before(now.system, meter->last_charges.system);
    }
    meter->last_charges = now;
}

/* Out of memory, the history is only coarser. */
static void remember(struct rs_cpu_meter *meter)
{
    if (meter->history.count &&
        meter->totals.time - meter->history.items[meter->history.count - 1].time < RS_SECOND / 2)
        return;
    if (meter->history.count == LONGEST_HISTORY) {
        meter->history.count /= 2;
        memcpy(meter->history.items, meter->history.items + meter->history.count,
               meter->history.count * sizeof *meter->history.items);
    }
    RS_UNUSED bool kept = rs_vector_push(&meter->history, meter->totals);
}

void rs_cpu_meter_read(struct rs_cpu_meter *meter, const struct rs_capture_target *target, const struct rs_cpus *cpus,
                       uint64_t running, uint64_t time)
{
    meter->totals.running += meter->on ? rs_time_before(running, meter->last_running) : 0;
    meter->last_running = running;
    rs_cpu_meter_read_charges(meter, target);

    struct rs_buffer text = {0};
    bool read = rs_file_load("/proc/stat", LARGEST_STAT_FILE, &text, NULL) == 0;
    rs_steal_meter_read(&meter->steal, read ? rs_buffer_string(&text) : "", cpus, meter->on);
    rs_buffer_free(&text);
    meter->totals.steal = meter->steal.evidence;
    meter->totals.of_machine = target->scope == RS_SCOPE_MACHINE;
    meter->totals.time = time;
    remember(meter);
}

void rs_cpu_meter_free(struct rs_cpu_meter *meter)
{
    rs_steal_meter_free(&meter->steal);
    rs_quota_meter_free(&meter->quota);
    rs_vector_free(&meter->history);
}

static uint64_t scaled(uint64_t value, double factor)
{
    return (uint64_t)((double)value * factor);
}

struct rs_cpu_time rs_cpu_time_between(const struct rs_cpu_totals *first, const struct rs_cpu_totals *last)
{
    struct rs_steal_evidence steal = {
        last->steal.busy - first->steal.busy,
        last->steal.stolen - first->steal.stolen,
        last->steal.share_of_busy - first->steal.share_of_busy,
        last->steal.share_of_all - first->steal.share_of_all,
        last->steal.most - first->steal.most,
    };
    if (last->of_machine)
        return (struct rs_cpu_time){.whole = steal.busy + steal.stolen, .steal = steal.stolen};

    struct rs_cpu_time time = {.whole = last->running - first->running};
    time.steal = rs_steal_of_target(steal, time.whole,
                                    last->misses == first->misses ? last->charges.total - first->charges.total : 0);
    uint64_t user = last->charges.user - first->charges.user, system = last->charges.system - first->charges.system;
    uint64_t used = time.whole - time.steal;
    time.system = system ? RS_MIN(scaled(used, (double)system / (double)(user + system)), used) : 0;
    time.user = used - time.system;
    return time;
}

struct rs_cpu_time rs_cpu_meter_since(const struct rs_cpu_meter *meter, uint64_t start)
{
    if (!meter->history.count)
        return (struct rs_cpu_time){0};
    const struct rs_cpu_totals *last = &meter->totals, *first = &meter->history.items[meter->history.count - 1];
    while (first > meter->history.items && first->time > start)
        first--;
    struct rs_cpu_time time = rs_cpu_time_between(first, last);
    double factor =
        last->time > first->time ? (double)rs_time_before(last->time, start) / (double)(last->time - first->time) : 0;
    return (struct rs_cpu_time){scaled(time.whole, factor), scaled(time.user, factor), scaled(time.system, factor),
                                scaled(time.steal, factor)};
}
