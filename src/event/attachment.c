/* SPDX-License-Identifier: MIT */
#include "event/attachment.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/map.h"
#include "base/sized.h"
#include "event/system.h"

#define KNOWN_FLAGS (RS_TARGET_EVERY_TASK | RS_TARGET_SKIP_EXITED | RS_TARGET_SKIP_OFFLINE)

struct rs_attachment {
    struct {
        struct rs_event *const *items;
        size_t count;
    } events;
    bool follows_threads;
    size_t columns;
    struct rs_opening opening;
    struct rs_map threads;     /* tid -> column */
    struct rs_map ids;         /* id -> event */
    struct rs_map generations; /* CPU -> rs_cpu_generation() when its cells were opened */
    struct rs_event *first_writer;
    size_t writer_count;         /* of events that have rings */
    struct rs_ring_table *rings; /* NULL unless it is mapped */
};

/* Cells that are opened together: one thread's column, all that watch whole CPUs, or those reopened on one CPU. */
struct selection {
    size_t column;
    bool whole_cpus;
    bool by_cpu;
    int cpu;
};

static bool watches_cpus(const struct rs_attachment *attachment, const struct rs_event *event)
{
    return !attachment->follows_threads || event->flags & RS_EVENT_SYSTEM_WIDE;
}

/* The next selected cell of an event, from `*index` on. */
static struct rs_event_cell *next_cell(const struct rs_event *event, struct selection selection, size_t *index)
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

static int open_selected(struct rs_attachment *attachment, struct selection selection, struct rs_error *error)
{
    RS_FOR_EACH_EVENT (event, attachment) {
        const struct rs_event_cell *cell;
        for (size_t i = 0; (cell = next_cell(event, selection, &i)); i++) {
            int result = rs_event_open_cell(event, i, &attachment->opening, error);
            if (result < 0)
                return result;
            if (cell->fd < 0)
                continue;
            struct rs_map_entry *entry = rs_map_insert(&attachment->ids, cell->id);
            if (!entry)
                return rs_fail_memory(error);
            entry->pointer = event;
        }
    }
    return 0;
}

static int connect_event(struct rs_attachment *attachment, struct rs_event *event, const struct selection *selection,
                         struct rs_error *error)
{
    int result = 0;
    for (size_t i = 0; result == 0 && (selection ? !!next_cell(event, *selection, &i) : i < event->cells.count); i++)
        result = rs_ring_table_connect(attachment->rings, event, i, attachment->opening.failure, error);
    return result;
}

/* Gives the selected cells, or with NULL all, their rings. */
static int connect_cells(struct rs_attachment *attachment, const struct selection *selection, struct rs_error *error)
{
    int result = 0;
    /* Trace events first: an AUX area can be mapped only through the event that fills it. */
    RS_FOR_EACH_EVENT (event, attachment)
        if (result == 0 && rs_event_has_ring(event) && event->flags & RS_EVENT_AUX)
            result = connect_event(attachment, event, selection, error);
    RS_FOR_EACH_EVENT (event, attachment)
        if (result == 0 && rs_event_has_ring(event) && !(event->flags & RS_EVENT_AUX))
            result = connect_event(attachment, event, selection, error);
    return result;
}

static int start_selected(struct rs_attachment *attachment, struct selection selection, struct rs_error *error)
{
    RS_FOR_EACH_EVENT (event, attachment) {
        const struct rs_event_cell *cell;
        for (size_t i = 0; event->leader == event && event->enabled && (cell = next_cell(event, selection, &i)); i++)
            if (cell->fd >= 0 && ioctl(cell->fd, PERF_EVENT_IOC_ENABLE, NULL) < 0)
                return rs_fail_errno(error, "cannot enable %s", event->name);
    }
    return 0;
}

static void close_selected(struct rs_attachment *attachment, struct selection selection)
{
    RS_FOR_EACH_EVENT (event, attachment) {
        struct rs_event_cell *cell;
        for (size_t i = 0; (cell = next_cell(event, selection, &i)); i++) {
            if (cell->fd >= 0)
                rs_map_remove(&attachment->ids, cell->id);
            rs_ring_table_disconnect(attachment->rings, event, i);
            rs_event_close_cell(cell);
            cell->awaits_cpu = selection.by_cpu;
        }
    }
}

/* Opens, connects and starts the selected cells. On failure they are all closed again. */
static int open_cells(struct rs_attachment *attachment, struct selection selection, struct rs_error *error)
{
    size_t rings_before = rs_ring_table_count(attachment->rings);
    int result = open_selected(attachment, selection, error);
    if (result == 0 && attachment->rings)
        result = connect_cells(attachment, &selection, error);
    if (result == 0)
        result = start_selected(attachment, selection, error);
    if (result < 0) {
        close_selected(attachment, selection);
        rs_ring_table_undo(attachment->rings, rings_before);
    }
    return result;
}

static void drop_last_column(struct rs_attachment *attachment)
{
    RS_FOR_EACH_EVENT (event, attachment)
        if (!watches_cpus(attachment, event))
            event->cells.count = RS_MIN(event->cells.count, attachment->columns * rs_cpus_count(event->rows));
}

static int open_thread(struct rs_attachment *attachment, pid_t tid, struct rs_error *error)
{
    int result = rs_map_insert(&attachment->threads, (uint64_t)tid) ? 0 : rs_fail_memory(error);
    RS_FOR_EACH_EVENT (event, attachment)
        if (result == 0 && !watches_cpus(attachment, event))
            result = rs_event_add_column(event, tid, error);
    if (result == 0)
        result = open_cells(attachment, (struct selection){.column = attachment->columns}, error);
    if (result < 0) {
        drop_last_column(attachment);
        rs_map_remove(&attachment->threads, (uint64_t)tid);
        return result;
    }
    rs_map_find(&attachment->threads, (uint64_t)tid)->value = attachment->columns++;
    return 0;
}

static int open_threads(struct rs_attachment *attachment, const struct rs_threads *threads, bool skip_exited,
                        struct rs_error *error)
{
    int result = rs_threads_count(threads) ? 0 : rs_fail(error, ESRCH, "the target has no threads");
    for (size_t i = 0; i < rs_threads_count(threads); i++) {
        result = open_thread(attachment, rs_threads_at(threads, i), error);
        if (result < 0 && !(result == -ESRCH && skip_exited))
            return result;
    }
    return attachment->columns ? 0 : result;
}

static int open_target_threads(struct rs_attachment *attachment, const struct rs_target *target, struct rs_error *error)
{
    if (target->threads)
        return open_threads(attachment, target->threads, target->flags & RS_TARGET_SKIP_EXITED, error);
    if (!target->pid)
        return open_thread(attachment, gettid(), error);
    struct rs_threads *threads = rs_threads_new(error);
    int result = threads ? rs_threads_add_process(threads, target->pid, error) : -ENOMEM;
    if (result >= 0)
        result = open_threads(attachment, threads, true, error);
    rs_threads_free(threads);
    return result;
}

static int open_whole_cpus(struct rs_attachment *attachment, struct rs_error *error)
{
    RS_FOR_EACH_EVENT (event, attachment)
        if (watches_cpus(attachment, event) && rs_event_add_column(event, RS_ANY_THREAD, error) < 0)
            return -ENOMEM;
    return open_cells(attachment, (struct selection){.whole_cpus = true}, error);
}

/* A new reference to the CPUs on which an event is opened. */
static struct rs_cpus *rows_for(const struct rs_attachment *attachment, const struct rs_event *event,
                                const struct rs_cpus *target, struct rs_error *error)
{
    if (event->leader != event)
        target = event->leader->rows;
    else if (event->flags & RS_EVENT_SYSTEM_WIDE && event->pmu_cpus)
        return rs_cpus_ref(event->pmu_cpus);
    bool any_cpu = !target || rs_cpus_at(target, 0) == RS_ANY_CPU;
    if (any_cpu && !watches_cpus(attachment, event) && !(event->flags & RS_EVENT_CONFINED && event->pmu_cpus))
        return rs_cpus_new((int[]){RS_ANY_CPU}, 1, error);

    struct rs_cpus *all = any_cpu && event->leader == event ? rs_cpus_present(error) : rs_cpus_ref(target);
    if (!all || !event->pmu_cpus)
        return all;
    struct rs_cpus *rows = rs_cpus_intersection(all, event->pmu_cpus, error);
    rs_cpus_unref(all);
    return rows;
}

/* Noted before the cells open, so that a CPU that goes and returns meanwhile is seen to have done so. */
static int note_generations(struct rs_attachment *attachment, const struct rs_cpus *cpus, struct rs_error *error)
{
    for (size_t i = 0; i < rs_cpus_count(cpus); i++) {
        int cpu = rs_cpus_at(cpus, i);
        if (cpu < 0 || rs_map_find(&attachment->generations, (uint64_t)cpu))
            continue;
        struct rs_map_entry *entry = rs_map_insert(&attachment->generations, (uint64_t)cpu);
        if (!entry)
            return rs_fail_memory(error);
        entry->value = rs_cpu_generation(cpu);
    }
    return 0;
}

static void prepare_layouts(struct rs_attachment *attachment)
{
    RS_FOR_EACH_EVENT (event, attachment) {
        /* A field that we cannot decode is still the kernel's to accept, and the caller's to read. */
        rs_layout_init(&event->layout, &event->attr.attr, NULL);
        for (const struct rs_event *member = event->leader; member; member = member->next_member)
            event->layout.branch_sample_type |= member->attr.attr.branch_sample_type & PERF_SAMPLE_BRANCH_COUNTERS;
        if (rs_event_has_ring(event) && !attachment->writer_count++)
            attachment->first_writer = event;
    }
}

static int begin_grids(struct rs_attachment *attachment, const struct rs_cpus *target, struct rs_error *error)
{
    RS_FOR_EACH_EVENT (event, attachment) {
        struct rs_cpus *rows = rows_for(attachment, event, target, error);
        if (!rows)
            return -error->code;
        rs_event_begin_grid(event, rows);
        rs_cpus_unref(rows);
        if (note_generations(attachment, event->rows, error) < 0)
            return -ENOMEM;
    }
    return 0;
}

static int check_target(const struct rs_attachment *attachment, const struct rs_target *target, struct rs_error *error)
{
    if (!attachment->events.count)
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

static int open_target(struct rs_attachment *attachment, const struct rs_target *target, struct rs_error *error)
{
    int result = check_target(attachment, target, error);
    if (result == 0 && target->cgroup)
        result = rs_cgroup_open(target->cgroup, error);
    if (result < 0)
        return result;
    attachment->follows_threads = !target->cgroup && !(target->flags & RS_TARGET_EVERY_TASK);
    attachment->opening = (struct rs_opening){
        .cgroup_fd = target->cgroup ? result : -1,
        .skip_offline = rs_cpus_at(target->cpus, 0) == RS_ANY_CPU || target->flags & RS_TARGET_SKIP_OFFLINE,
        .hold = true,
        .failure = attachment->opening.failure,
    };
    prepare_layouts(attachment);
    result = begin_grids(attachment, target->cpus, error);
    if (result == 0)
        result = open_whole_cpus(attachment, error);
    if (result == 0 && attachment->follows_threads)
        result = open_target_threads(attachment, target, error);
    return result;
}

int rs_attachment_open(struct rs_attachment **made, struct rs_event *const *events, size_t count,
                       const struct rs_target *target, struct rs_failure *failure, struct rs_error *error)
{
    struct rs_target wanted;
    int result = rs_sized_import(&wanted, sizeof wanted, target, "rs_target", error);
    if (result < 0)
        return result;
    struct rs_attachment *attachment = malloc(sizeof *attachment);
    if (!attachment)
        return rs_fail_memory(error);
    *attachment = (struct rs_attachment){.events = {events, count}, .opening = {.cgroup_fd = -1, .failure = failure}};
    result = open_target(attachment, &wanted, error);
    if (result < 0)
        rs_attachment_close(attachment);
    else
        *made = attachment;
    return result;
}

void rs_attachment_close(struct rs_attachment *attachment)
{
    if (!attachment)
        return;
    rs_attachment_unmap(attachment);
    /* Members before their leaders, or the kernel would first make each an event of its own. */
    for (size_t i = attachment->events.count; i-- > 0;)
        rs_event_close(attachment->events.items[i]);
    rs_file_close(&attachment->opening.cgroup_fd);
    rs_map_free(&attachment->threads);
    rs_map_free(&attachment->ids);
    rs_map_free(&attachment->generations);
    free(attachment);
}

/* Thread ids are reused. Only a descriptor with a ring can tell that its thread is gone. */
static bool is_watched(const struct rs_attachment *attachment, pid_t tid)
{
    const struct rs_map_entry *known = rs_map_find(&attachment->threads, (uint64_t)tid);
    if (!known)
        return false;
    RS_FOR_EACH_EVENT (event, attachment) {
        size_t index = 0;
        const struct rs_event_cell *cell = next_cell(event, (struct selection){.column = known->value}, &index);
        if (cell && cell->ring) {
            struct pollfd state = {.fd = cell->fd};
            return poll(&state, 1, 0) <= 0 || !(state.revents & POLLHUP);
        }
    }
    return true;
}

int rs_attachment_add_thread(struct rs_attachment *attachment, pid_t tid, struct rs_error *error)
{
    if (!attachment->follows_threads)
        return rs_fail(error, EINVAL, "cannot add a thread to a list that watches whole CPUs or a cgroup");
    if (tid < 0)
        return rs_fail(error, EINVAL, "%d is no thread id", tid);
    tid = tid ? tid : gettid();
    if (is_watched(attachment, tid))
        return 0;
    int result = open_thread(attachment, tid, error);
    return result < 0 ? result : 1;
}

int rs_attachment_map(struct rs_attachment *attachment, const struct rs_map_options *options, struct rs_error *error)
{
    if (attachment->rings)
        return rs_fail(error, EBUSY, "the list is mapped already");
    int result = rs_ring_table_new(&attachment->rings, options, error);
    if (result == 0 && (result = connect_cells(attachment, NULL, error)) < 0) {
        rs_ring_table_undo(attachment->rings, 0);
        rs_attachment_unmap(attachment);
    }
    return result;
}

void rs_attachment_unmap(struct rs_attachment *attachment)
{
    RS_FOR_EACH_EVENT (event, attachment)
        for (size_t i = 0; i < event->cells.count; i++)
            event->cells.items[i].ring = NULL;
    rs_ring_table_free(attachment->rings);
    attachment->rings = NULL;
}

struct rs_ring_table *rs_attachment_rings(const struct rs_attachment *attachment)
{
    return attachment->rings;
}

struct rs_event *rs_attachment_find(const struct rs_attachment *attachment, uint64_t id)
{
    return rs_map_pointer(&attachment->ids, id);
}

struct rs_event *rs_attachment_owner(const struct rs_attachment *attachment, const struct perf_event_header *record)
{
    if (attachment->writer_count <= 1)
        return attachment->first_writer;
    return rs_attachment_find(attachment, rs_record_id(&attachment->first_writer->layout, record));
}

/* CPUs that have come back online --------------------------------------------------------------------------------- */

/* Keeps what a dead cell counted, and closes it. Its id stays known, as records that carry it may wait in the ring. */
static int retire_cell(struct rs_attachment *attachment, struct rs_event *event, size_t index, struct rs_error *error)
{
    struct rs_event_cell *cell = &event->cells.items[index];
    struct rs_reading last = {0};
    int result = cell->fd >= 0 ? rs_event_read_raw(event, cell, &last, error) : 0;
    if (result == 0) {
        rs_reading_add(&cell->carried, &last);
        rs_ring_table_disconnect(attachment->rings, event, index);
        rs_event_close_cell(cell);
    }
    return result;
}

/* Marks the cells of `cpu` that need reopening, and returns their number. Those that follow a thread live on. */
static size_t mark_cells(struct rs_attachment *attachment, int cpu)
{
    size_t count = 0;
    RS_FOR_EACH_EVENT (event, attachment) {
        struct rs_event_cell *cell;
        for (size_t column = 0; (cell = rs_event_find_cell(event, cpu, column)); column++) {
            cell->reopening = cell->tid == RS_ANY_THREAD || cell->awaits_cpu;
            count += cell->reopening;
        }
    }
    return count;
}

static int reopen_cpu(struct rs_attachment *attachment, int cpu, struct rs_error *error)
{
    struct selection selection = {.by_cpu = true, .cpu = cpu};
    int result = 0;
    /* Members first, while their places in a group that is still whole are known. */
    for (size_t at = attachment->events.count; at-- > 0;)
        for (size_t i = 0; result == 0 && next_cell(attachment->events.items[at], selection, &i); i++)
            result = retire_cell(attachment, attachment->events.items[at], i, error);
    if (result < 0)
        return result;
    /* The CPU may be gone again already. */
    attachment->opening.skip_offline = true;
    return open_cells(attachment, selection, error);
}

int rs_attachment_refresh_cpus(struct rs_attachment *attachment, struct rs_error *error)
{
    int reopened = 0;
    for (struct rs_map_entry *known = NULL; (known = rs_map_next(&attachment->generations, known));) {
        int cpu = (int)known->key;
        uint64_t generation = rs_cpu_generation(cpu);
        if (generation && generation != known->value && mark_cells(attachment, cpu)) {
            int result = reopen_cpu(attachment, cpu, error);
            if (result < 0)
                return result;
            reopened++;
        }
        known->value = generation;
    }
    return reopened;
}
