/* SPDX-License-Identifier: MIT */
#include "capture/tree.h"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "base/map.h"
#include "capture/procfs.h"
#include "codec/layout.h"

/* As a parent, these end a search: within the tree, and outside it. No pid is as large. */
#define INSIDE UINT64_MAX
#define OUTSIDE (UINT64_MAX - 1)

/* Every process's parent. A task's `children` file would be quicker, but skips some while others exit. */
struct ancestry {
    rs_pid_vector all;
    struct rs_map parents;
};

static int set_parents(struct ancestry *ancestry, const pid_t *pids, size_t count, uint64_t parent)
{
    for (size_t i = 0; i < count; i++) {
        struct rs_map_entry *entry = rs_map_insert(&ancestry->parents, (uint64_t)pids[i]);
        if (!entry)
            return -ENOMEM;
        entry->value = parent;
    }
    return 0;
}

static int read_ancestry(struct ancestry *ancestry)
{
    int result = rs_list_processes(&(struct rs_capture_target){.scope = RS_SCOPE_MACHINE}, false, &ancestry->all);
    for (size_t i = 0; result == 0 && i < ancestry->all.count; i++) {
        struct rs_task_status status;
        if (rs_task_status_read(ancestry->all.items[i], 0, &status))
            result = set_parents(ancestry, &ancestry->all.items[i], 1, (uint64_t)status.parent);
    }
    return result;
}

static void free_ancestry(struct ancestry *ancestry)
{
    rs_vector_free(&ancestry->all);
    rs_map_free(&ancestry->parents);
}

static bool is_inside(const struct ancestry *ancestry, pid_t pid)
{
    const struct rs_map_entry *entry = rs_map_find(&ancestry->parents, (uint64_t)pid);
    /* A reused pid can close a loop. */
    for (size_t steps = 0; entry && entry->value < OUTSIDE && steps < ancestry->all.count; steps++)
        entry = rs_map_find(&ancestry->parents, entry->value);
    return entry && entry->value == INSIDE;
}

int rs_add_descendants(rs_pid_vector *pids)
{
    struct ancestry ancestry = {0};
    int result = read_ancestry(&ancestry);
    if (result == 0)
        result = set_parents(&ancestry, pids->items, pids->count, INSIDE);
    for (size_t i = 0; result == 0 && i < ancestry.all.count; i++)
        if (is_inside(&ancestry, ancestry.all.items[i]) && !rs_vector_push(pids, ancestry.all.items[i]))
            result = -ENOMEM;
    free_ancestry(&ancestry);
    return result;
}

/* 0 when an event opens on one of its threads, -EACCES when that is refused, and -ESRCH for a zombie. */
static int try_watch(pid_t pid)
{
    struct perf_event_attr dummy = rs_dummy_attr();
    rs_pid_vector tids = {0};
    int result = rs_list_threads(pid, &tids) < 0 ? -ENOMEM : -ESRCH;
    for (size_t i = 0; result == -ESRCH && i < tids.count; i++) {
        struct rs_task_status status;
        if (!rs_task_status_read(pid, tids.items[i], &status) || strchr("ZX", status.state))
            continue;
        int fd = (int)syscall(SYS_perf_event_open, &dummy, tids.items[i], -1, -1, PERF_FLAG_FD_CLOEXEC);
        result = fd >= 0 ? 0 : errno == EACCES || errno == EPERM ? -EACCES : errno == ESRCH ? -ESRCH : 0;
        rs_file_close(&fd);
    }
    rs_vector_free(&tids);
    return result;
}

static bool is_named(const struct rs_capture_target *target, pid_t pid)
{
    for (size_t i = 0; i < target->processes.count; i++)
        if (target->processes.items[i] == pid)
            return true;
    return false;
}

int rs_tree_list(const struct rs_capture_target *target, rs_pid_vector *pids, size_t *closed)
{
    struct ancestry ancestry = {0};
    int result = read_ancestry(&ancestry);
    if (result == 0)
        result = set_parents(&ancestry, &(pid_t){getpid()}, 1, OUTSIDE);
    if (result == 0)
        result = set_parents(&ancestry, target->processes.items, target->processes.count, INSIDE);
    /* These stay in the tree when their parent exits. */
    if (result == 0)
        result = set_parents(&ancestry, target->descendants.items, target->descendants.count, INSIDE);
    for (size_t i = 0; result == 0 && i < ancestry.all.count; i++) {
        pid_t pid = ancestry.all.items[i];
        int refusal = is_inside(&ancestry, pid) && !is_named(target, pid) ? try_watch(pid) : -ESRCH;
        if (refusal == -ENOMEM || (refusal == 0 && !rs_vector_push(pids, pid)))
            result = -ENOMEM;
        if (refusal == -EACCES && closed)
            ++*closed;
    }
    free_ancestry(&ancestry);
    return result;
}
