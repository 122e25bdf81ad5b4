/* SPDX-License-Identifier: MIT */
/* Opening a list over its target, and over threads that join later. */
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/sized.h"
#include "event/list.h"
#include "event/system.h"

#define KNOWN_FLAGS (RS_TARGET_EVERY_TASK | RS_TARGET_SKIP_EXITED | RS_TARGET_SKIP_OFFLINE)

static bool watches_cpus(const struct rs_event_list *list, const struct rs_event *event)
{
    return !list->follows_threads || event->flags & RS_EVENT_SYSTEM_WIDE;
}

struct rs_event_cell *rs_list_select(const struct rs_event *event, struct rs_selection selection, size_t *index)
{
    size_t rows = rs_cpus_count(event->rows), end = event->cells.count;
    if (!selection.by_cpu) {
        *index = RS_MAX(*index, selection.column * rows);
        end = RS_MIN(end, (selection.column + 1) * rows);
    }
    for (; *index < end; ++*index) {
        struct rs_event_cell *cell = &event->cells.items[*index];
        if (selection.by_cpu ? cell->cpu == selection.cpu && cell->reopening
                             : (cell->tid == RS_ANY_THREAD) == selection.whole_cpus)
            return cell;
    }
    return NULL;
}

static int open_selected(struct rs_event_list *list, struct rs_selection selection, struct rs_error *error)
{
    RS_FOR_EACH_EVENT (event, list) {
        const struct rs_event_cell *cell;
        for (size_t i = 0; (cell = rs_list_select(event, selection, &i)); i++) {
            int result = rs_event_open_cell(event, i, &list->opening, error);
            if (result < 0)
                return result;
            if (cell->fd < 0)
                continue;
            struct rs_map_entry *entry = rs_map_insert(&list->ids, cell->id);
            if (!entry)
                return rs_fail_memory(error);
            entry->pointer = event;
        }
    }
    return 0;
}

static int start_selected(struct rs_event_list *list, struct rs_selection selection, struct rs_error *error)
{
    RS_FOR_EACH_EVENT (event, list) {
        const struct rs_event_cell *cell;
        for (size_t i = 0; event->leader == event && event->enabled && (cell = rs_list_select(event, selection, &i));
             i++)
            if (cell->fd >= 0 && ioctl(cell->fd, PERF_EVENT_IOC_ENABLE, NULL) < 0)
                return rs_fail_errno(error, "cannot enable %s", event->name);
    }
    return 0;
}

static void close_selected(struct rs_event_list *list, struct rs_selection selection)
{
    RS_FOR_EACH_EVENT (event, list) {
        struct rs_event_cell *cell;
        for (size_t i = 0; (cell = rs_list_select(event, selection, &i)); i++) {
            if (cell->fd >= 0)
                rs_map_remove(&list->ids, cell->id);
            rs_list_disconnect(list, event, i);
            rs_event_close_cell(cell);
            cell->awaits_cpu = selection.by_cpu;
        }
    }
}

int rs_list_open_cells(struct rs_event_list *list, struct rs_selection selection, struct rs_error *error)
{
    size_t rings_before = list->rings.count;
    bool mapped = list->epoll_fd >= 0;
    int result = open_selected(list, selection, error);
    if (result == 0 && mapped)
        result = rs_list_connect(list, &selection, error);
    if (result == 0)
        result = start_selected(list, selection, error);
    if (result < 0) {
        close_selected(list, selection);
        rs_list_undo_rings(list, rings_before);
    }
    return result;
}

static void drop_last_column(struct rs_event_list *list)
{
    RS_FOR_EACH_EVENT (event, list)
        if (!watches_cpus(list, event))
            event->cells.count = RS_MIN(event->cells.count, list->columns * rs_cpus_count(event->rows));
}

static int open_thread(struct rs_event_list *list, pid_t tid, struct rs_error *error)
{
    int result = rs_map_insert(&list->threads, (uint64_t)tid) ? 0 : rs_fail_memory(error);
    RS_FOR_EACH_EVENT (event, list)
        if (result == 0 && !watches_cpus(list, event))
            result = rs_event_add_column(event, tid, error);
    if (result == 0)
        result = rs_list_open_cells(list, (struct rs_selection){.column = list->columns}, error);
    if (result < 0) {
        drop_last_column(list);
        rs_map_remove(&list->threads, (uint64_t)tid);
        return result;
    }
    rs_map_find(&list->threads, (uint64_t)tid)->value = list->columns++;
    return 0;
}

static int open_threads(struct rs_event_list *list, const struct rs_threads *threads, bool skip_exited,
                        struct rs_error *error)
{
    int result = rs_threads_count(threads) ? 0 : rs_fail(error, ESRCH, "the target has no threads");
    for (size_t i = 0; i < rs_threads_count(threads); i++) {
        result = open_thread(list, rs_threads_at(threads, i), error);
        if (result < 0 && !(result == -ESRCH && skip_exited))
            return result;
    }
    return list->columns ? 0 : result;
}

static int open_target_threads(struct rs_event_list *list, const struct rs_target *target, struct rs_error *error)
{
    if (target->threads)
        return open_threads(list, target->threads, target->flags & RS_TARGET_SKIP_EXITED, error);
    if (!target->pid)
        return open_thread(list, gettid(), error);
    struct rs_threads *threads = rs_threads_new(error);
    int result = threads ? rs_threads_add_process(threads, target->pid, error) : -ENOMEM;
    if (result >= 0)
        result = open_threads(list, threads, true, error);
    rs_threads_free(threads);
    return result;
}

static int open_whole_cpus(struct rs_event_list *list, struct rs_error *error)
{
    RS_FOR_EACH_EVENT (event, list)
        if (watches_cpus(list, event) && rs_event_add_column(event, RS_ANY_THREAD, error) < 0)
            return -ENOMEM;
    return rs_list_open_cells(list, (struct rs_selection){.whole_cpus = true}, error);
}

/* A new reference to the CPUs on which an event is opened. */
static struct rs_cpus *rows_for(const struct rs_event_list *list, const struct rs_event *event,
                                const struct rs_cpus *target, struct rs_error *error)
{
    if (event->leader != event)
        target = event->leader->rows;
    else if (event->flags & RS_EVENT_SYSTEM_WIDE && event->pmu_cpus)
        return rs_cpus_ref(event->pmu_cpus);
    bool any_cpu = !target || rs_cpus_at(target, 0) == RS_ANY_CPU;
    if (any_cpu && !watches_cpus(list, event) && !(event->flags & RS_EVENT_CONFINED && event->pmu_cpus))
        return rs_cpus_new((int[]){RS_ANY_CPU}, 1, error);

    struct rs_cpus *all = any_cpu && event->leader == event ? rs_cpus_present(error) : rs_cpus_ref(target);
    if (!all || !event->pmu_cpus)
        return all;
    struct rs_cpus *rows = rs_cpus_intersection(all, event->pmu_cpus, error);
    rs_cpus_unref(all);
    return rows;
}

/* Noted before the cells open, so that a CPU that goes and returns meanwhile is seen to have done so. */
static int note_generations(struct rs_event_list *list, const struct rs_cpus *cpus, struct rs_error *error)
{
    for (size_t i = 0; i < rs_cpus_count(cpus); i++) {
        int cpu = rs_cpus_at(cpus, i);
        if (cpu < 0 || rs_map_find(&list->generations, (uint64_t)cpu))
            continue;
        struct rs_map_entry *entry = rs_map_insert(&list->generations, (uint64_t)cpu);
        if (!entry)
            return rs_fail_memory(error);
        entry->value = rs_cpu_generation(cpu);
    }
    return 0;
}

static void prepare_layouts(struct rs_event_list *list)
{
    RS_FOR_EACH_EVENT (event, list) {
        /* A field that we cannot decode is still the kernel's to accept, and the caller's to read. */
        rs_layout_init(&event->layout, &event->attr.attr, NULL);
        for (const struct rs_event *member = event->leader; member; member = member->next_member)
            event->layout.branch_sample_type |= member->attr.attr.branch_sample_type & PERF_SAMPLE_BRANCH_COUNTERS;
        if (rs_event_has_ring(event) && !list->writer_count++)
            list->first_writer = event;
    }
}

static int begin_grids(struct rs_event_list *list, const struct rs_cpus *target, struct rs_error *error)
{
    RS_FOR_EACH_EVENT (event, list) {
        struct rs_cpus *rows = rows_for(list, event, target, error);
        if (!rows)
            return -error->code;
        rs_event_begin_grid(event, rows);
        rs_cpus_unref(rows);
        if (note_generations(list, event->rows, error) < 0)
            return -ENOMEM;
    }
    return 0;
}

static int check_target(const struct rs_event_list *list, const struct rs_target *target, struct rs_error *error)
{
    if (!list->events.count)
        return rs_fail(error, EINVAL, "the list has no events");
    if (target->flags & ~KNOWN_FLAGS)
        return rs_fail(error, EINVAL, "rs_target has flags (%#x) that this release lacks",
                       target->flags & ~KNOWN_FLAGS);
    if (!!target->threads + !!target->pid + !!target->cgroup + !!(target->flags & RS_TARGET_EVERY_TASK) > 1)
        return rs_fail(error, EINVAL, "a target is threads, a process, a cgroup or every task, but only one of them");
    if (target->cpus && !rs_cpus_count(target->cpus))
        return rs_fail(error, EINVAL, "the target's set of CPUs is empty");
    if (rs_cpus_count(target->cpus) > 1 && rs_cpus_at(target->cpus, 0) == RS_ANY_CPU)
        return rs_fail(error, EINVAL, "the target mixes RS_ANY_CPU with CPU numbers, which would count twice");
    return 0;
}

static int open_target(struct rs_event_list *list, const struct rs_target *target, struct rs_error *error)
{
    int result = check_target(list, target, error);
    if (result == 0 && target->cgroup)
        result = rs_cgroup_open(target->cgroup, error);
    if (result < 0)
        return result;
    list->follows_threads = !target->cgroup && !(target->flags & RS_TARGET_EVERY_TASK);
    list->opening = (struct rs_opening){
        .cgroup_fd = target->cgroup ? result : -1,
        .skip_offline = rs_cpus_at(target->cpus, 0) == RS_ANY_CPU || target->flags & RS_TARGET_SKIP_OFFLINE,
        .hold = true,
        .failure = &list->failure,
    };
    prepare_layouts(list);
    result = begin_grids(list, target->cpus, error);
    if (result == 0)
        result = open_whole_cpus(list, error);
    if (result == 0 && list->follows_threads)
        result = open_target_threads(list, target, error);
    return result;
}

int rs_event_list_open(struct rs_event_list *list, const struct rs_target *target, struct rs_error *error)
{
    list->failure = (struct rs_failure){0};
    if (list->open)
        return rs_fail(error, EBUSY, "the list is open already");
    /* A thread that is skipped must leave no trace in the caller's error. */
    struct rs_error cause;
    struct rs_target wanted;
    int result = rs_sized_import(&wanted, sizeof wanted, target, "rs_target", &cause);
    if (result == 0)
        result = open_target(list, &wanted, &cause);
    list->open = true;
    if (result == 0 || list->failure.code != -result)
        list->failure = (struct rs_failure){.code = -result};
    if (result < 0) {
        rs_event_list_close(list);
        if (error)
            *error = cause;
    }
    return result;
}

void rs_event_list_close(struct rs_event_list *list)
{
    rs_event_list_unmap(list);
    /* Members before their leaders, or the kernel would first make each an event of its own. */
    for (size_t i = list->events.count; i-- > 0;)
        rs_event_close(list->events.items[i]);
    rs_file_close(&list->opening.cgroup_fd);
    rs_map_free(&list->threads);
    rs_map_free(&list->ids);
    rs_map_free(&list->generations);
    list->columns = list->writer_count = 0;
    list->first_writer = NULL;
    list->open = false;
}

/* Thread ids are reused. Only a descriptor with a ring can tell that its thread is gone. */
static bool is_watched(const struct rs_event_list *list, pid_t tid)
{
    const struct rs_map_entry *known = rs_map_find(&list->threads, (uint64_t)tid);
    if (!known)
        return false;
    RS_FOR_EACH_EVENT (event, list) {
        size_t index = 0;
        const struct rs_event_cell *cell = rs_list_select(event, (struct rs_selection){.column = known->value}, &index);
        if (cell && cell->ring) {
            struct pollfd state = {.fd = cell->fd};
            return poll(&state, 1, 0) <= 0 || !(state.revents & POLLHUP);
        }
    }
    return true;
}

int rs_event_list_add_thread(struct rs_event_list *list, pid_t tid, struct rs_error *error)
{
    list->failure = (struct rs_failure){0};
    if (!list->open)
        return rs_fail(error, EBADF, "cannot add a thread to a list that is not open");
    if (!list->follows_threads)
        return rs_fail(error, EINVAL, "cannot add a thread to a list that watches whole CPUs or a cgroup");
    if (tid < 0)
        return rs_fail(error, EINVAL, "%d is no thread id", tid);
    tid = tid ? tid : gettid();
    if (is_watched(list, tid))
        return 0;
    int result = open_thread(list, tid, error);
    return result < 0 ? result : 1;
}
