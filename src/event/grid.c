/* SPDX-License-Identifier: MIT */
/* Opening and closing an event's cells. */
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "base/file.h"
#include "event/event.h"
#include "event/system.h"
#include "event/user_read.h"
#include "ring/ring.h"

void rs_event_begin_grid(struct rs_event *event, const struct rs_cpus *rows)
{
    event->rows = rs_cpus_ref(rows);
    event->enabled = !event->attr.attr.disabled;
}

int rs_event_add_column(struct rs_event *event, pid_t tid, struct rs_error *error)
{
    size_t rows = rs_cpus_count(event->rows);
    if (!rs_vector_reserve(&event->cells, rows))
        return rs_fail_memory(error);
    for (size_t row = 0; row < rows; row++)
        event->cells.items[event->cells.count++] =
            (struct rs_event_cell){.fd = -1, .cpu = rs_cpus_at(event->rows, row), .tid = tid ? tid : gettid()};
    return 0;
}

struct rs_event_cell *rs_event_find_cell(const struct rs_event *event, int cpu, size_t column)
{
    int row = rs_cpus_index(event->rows, cpu);
    size_t index = column * rs_cpus_count(event->rows) + (size_t)row;
    return row >= 0 && index < event->cells.count ? &event->cells.items[index] : NULL;
}

static bool counts_caller(const struct rs_event_cell *cell)
{
    return cell->tid == gettid();
}

static bool in_cgroup(const struct rs_event *event, const struct rs_opening *opening)
{
    return opening->cgroup_fd >= 0 && !(event->flags & RS_EVENT_SYSTEM_WIDE);
}

/* The descriptor, or -errno. */
static int call_kernel(struct rs_event *event, const struct rs_event_cell *cell, int group_fd,
                       const struct rs_opening *opening)
{
    /* A copy, which also keeps the address of a probe's name out of recordings. */
    union rs_attr attr = event->attr;
    attr.attr.disabled = !event->enabled || (opening->hold && group_fd < 0);
    if (event->probe)
        attr.attr.config1 = (uintptr_t)event->probe;
    if (event->flags & RS_EVENT_USER_READ && counts_caller(cell))
        rs_user_read_request(&attr.attr);
    attr.attr.size = RS_MAX(attr.attr.size, rs_attr_smallest_size(&attr));

    bool by_cgroup = in_cgroup(event, opening);
    unsigned long flags = PERF_FLAG_FD_CLOEXEC | (by_cgroup ? PERF_FLAG_PID_CGROUP : 0);
    long fd =
        syscall(SYS_perf_event_open, &attr, by_cgroup ? opening->cgroup_fd : cell->tid, cell->cpu, group_fd, flags);
    if (fd >= 0)
        return (int)fd;
    int code = errno;
    event->refusal = rs_refusal_find(&attr, cell->tid, cell->cpu, group_fd >= 0, code);
    return rs_negative(-code);
}

/*
 * When a CPU goes between tasks that inherited the same events, the kernel swaps their sets. A uprobe still names the
 * task that it was made for, so one task's exit then takes the probe out of another. An inherited event that reads
 * counts into its samples rules swaps out. Linux before 6.12 refuses that, but there an event that is not inherited
 * does the same for the thread's own children.
 */
static int open_swap_guard(pid_t tid)
{
    struct perf_event_attr attr = {
        .type = PERF_TYPE_SOFTWARE,
        .size = PERF_ATTR_SIZE_VER0,
        .config = PERF_COUNT_SW_DUMMY,
        .sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_TID,
        .disabled = 1,
        .inherit = 1,
        .exclude_kernel = 1,
    };
    long fd = syscall(SYS_perf_event_open, &attr, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
    attr.inherit = 0;
    return (int)(fd >= 0 ? fd : syscall(SYS_perf_event_open, &attr, tid, -1, -1, PERF_FLAG_FD_CLOEXEC));
}

/* False when out of memory. Whatever else fails a guard fails the cell too. */
static bool guard_against_swaps(struct rs_event *event, size_t index)
{
    const struct perf_event_attr *attr = &event->attr.attr;
    pid_t tid = event->cells.items[index].tid;
    size_t column = rs_event_column_of(event, index);
    if (!event->is_uprobe || attr->type != PERF_TYPE_TRACEPOINT || !attr->inherit || tid < 0)
        return true;
    while (event->swap_guards.count <= column)
        if (!rs_vector_push(&event->swap_guards, ((struct rs_swap_guard){.fd = -1})))
            return false;
    /* The column of a thread that ended while it was opened goes to the next. */
    struct rs_swap_guard *guard = &event->swap_guards.items[column];
    if (guard->tid != tid) {
        rs_file_close(&guard->fd);
        *guard = (struct rs_swap_guard){tid, open_swap_guard(tid)};
    }
    return true;
}

static int configure_cell(struct rs_event *event, struct rs_event_cell *cell, enum rs_step *step,
                          struct rs_error *error)
{
    if (ioctl(cell->fd, PERF_EVENT_IOC_ID, &cell->id) < 0)
        return rs_fail_errno(error, "cannot get the id of %s", event->name);
    if (event->filter && ioctl(cell->fd, PERF_EVENT_IOC_SET_FILTER, event->filter) < 0) {
        *step = RS_STEP_FILTER;
        if (errno == EINVAL)
            return rs_fail(error, EINVAL,
                           "the kernel rejects the filter \"%.200s\" for %s; a tracepoint's filter may use the fields "
                           "in its format file, and most other events take none",
                           event->filter, event->name);
        return rs_fail_errno(error, "cannot set the filter of %s", event->name);
    }
    /* Without the page, reads are only slower. */
    if (event->flags & RS_EVENT_USER_READ && counts_caller(cell))
        rs_event_map_cell(event, cell, 0, NULL);
    return 0;
}

static int open_cell(struct rs_event *event, size_t index, const struct rs_opening *opening, enum rs_step *step,
                     struct rs_error *error)
{
    struct rs_event_cell *cell = &event->cells.items[index];
    struct rs_event_cell *leader = rs_event_find_cell(event->leader, cell->cpu, rs_event_column_of(event, index));
    cell->awaits_cpu = leader && leader != cell && leader->awaits_cpu;
    if (cell->awaits_cpu)
        return 0;
    if (!leader || (leader != cell && leader->fd < 0))
        return rs_fail(error, event->leader->rows ? EBADF : ENOTCONN, "cannot open %s: its leader is not open there",
                       rs_event_describe(event, cell).text);
    if (!guard_against_swaps(event, index))
        return rs_fail_memory(error);

    int fd = call_kernel(event, cell, leader->fd, opening);
    cell->awaits_cpu = fd == -ENODEV && opening->skip_offline && cell->cpu >= 0 && !rs_cpu_generation(cell->cpu);
    if (fd < 0)
        return cell->awaits_cpu ? 0 : rs_event_explain_refusal(event, cell, in_cgroup(event, opening), -fd, error);
    cell->fd = fd;
    int result = configure_cell(event, cell, step, error);
    if (result < 0)
        rs_event_close_cell(cell);
    else
        cell->position = leader->group_size++;
    return result;
}

int rs_event_open_cell(struct rs_event *event, size_t index, const struct rs_opening *opening, struct rs_error *error)
{
    enum rs_step step = RS_STEP_OPEN;
    int result = open_cell(event, index, opening, &step, error);
    const struct rs_event_cell *cell = &event->cells.items[index];
    if (result < 0 && opening->failure)
        *opening->failure = (struct rs_failure){event, step, -result, cell->cpu, cell->tid};
    return result;
}

int rs_event_map_cell(struct rs_event *event, struct rs_event_cell *cell, size_t data_size, struct rs_error *error)
{
    struct rs_ring_options options = {
        .size = sizeof options, .data_size = data_size, .cpu = cell->cpu, .tid = cell->tid};
    struct rs_ring *ring = rs_ring_new(error);
    int result = ring ? rs_ring_map(ring, cell->fd, &options, error) : -ENOMEM;
    if (result < 0) {
        rs_ring_unref(ring);
        return result;
    }
    cell->own_ring = ring;
    if (!event->opener && counts_caller(cell))
        event->opener = rs_thread_token_new();
    cell->counts_opener = counts_caller(cell) && rs_thread_token_is_mine(event->opener);
    return 0;
}

void rs_event_close_cell(struct rs_event_cell *cell)
{
    rs_ring_unref(cell->own_ring);
    cell->own_ring = cell->ring = NULL;
    cell->group_size = 0;
    rs_file_close(&cell->fd);
}

void rs_event_close(struct rs_event *event)
{
    for (size_t i = 0; i < event->cells.count; i++)
        rs_event_close_cell(&event->cells.items[i]);
    for (size_t i = 0; i < event->swap_guards.count; i++)
        rs_file_close(&event->swap_guards.items[i].fd);
    rs_vector_free(&event->swap_guards);
    rs_vector_free(&event->cells);
    rs_cpus_unref(event->rows);
    rs_thread_token_free(event->opener);
    event->rows = NULL;
    event->opener = NULL;
}
