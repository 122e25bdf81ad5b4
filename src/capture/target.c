/* SPDX-License-Identifier: MIT */
#include "capture/target.h"

#include <signal.h>
#include <unistd.h>

#include "capture/tree.h"

#include "base/text.h"
#include "capture/procfs.h"

void rs_capture_target_free(struct rs_capture_target *target)
{
    rs_vector_free(&target->processes);
    rs_vector_free(&target->threads);
    rs_vector_free(&target->descendants);
    free(target->cgroup);
    rs_cpus_unref(target->cpus);
    *target = (struct rs_capture_target){0};
}

/* A new thread has its creator's name until it takes its own, so each of ours has this start at all times. */
bool rs_capture_target_spares(const struct rs_capture_target *target, pid_t pid, pid_t tid)
{
    struct rs_task_status status;
    return target->spares_recorder && pid == getpid() && tid != pid && rs_task_status_read(pid, tid, &status) &&
           rs_starts_with(status.name, "ringside-");
}

static int add_process(const struct rs_capture_target *target, struct rs_threads *threads, pid_t pid,
                       struct rs_error *error)
{
    if (!target->spares_recorder)
        return rs_threads_add_process(threads, pid, error);
    rs_pid_vector tids = {0};
    int total = rs_list_threads(pid, &tids) < 0 ? rs_fail_memory(error) : 0;
    for (size_t i = 0; total >= 0 && i < tids.count; i++) {
        int added =
            rs_capture_target_spares(target, pid, tids.items[i]) ? 0 : rs_threads_add(threads, tids.items[i], error);
        total = added < 0 ? added : total + added;
    }
    rs_vector_free(&tids);
    return total;
}

static int add_processes(const struct rs_capture_target *target, const rs_pid_vector *pids, struct rs_threads *threads,
                         struct rs_error *error)
{
    int total = 0;
    for (size_t i = 0; i < pids->count; i++) {
        int added = add_process(target, threads, pids->items[i], error);
        if (added < 0 && added != -ESRCH)
            return added;
        total += RS_MAX(added, 0);
    }
    return total;
}

static int add_tree(const struct rs_capture_target *target, struct rs_threads *threads, struct rs_error *error)
{
    rs_pid_vector pids = {0};
    int result =
        rs_tree_list(target, &pids, NULL) < 0 ? rs_fail_memory(error) : add_processes(target, &pids, threads, error);
    rs_vector_free(&pids);
    return result;
}

int rs_capture_target_threads(const struct rs_capture_target *target, struct rs_threads *threads,
                              struct rs_error *error)
{
    if (target->scope == RS_SCOPE_COMMAND)
        return rs_threads_add(threads, target->command, error);

    int total = add_processes(target, &target->processes, threads, error);
    int in_tree = total >= 0 && target->tree ? add_tree(target, threads, error) : 0;
    if (total < 0 || in_tree < 0)
        return RS_MIN(total, in_tree);
    total += in_tree;
    for (size_t i = 0; i < target->threads.count; i++) {
        int added = rs_threads_add(threads, target->threads.items[i], error);
        if (added < 0)
            return added;
        total += added;
    }
    return total;
}

static int check_tasks(const pid_t *ids, size_t count, const char *kind, struct rs_error *error)
{
    for (size_t i = 0; i < count; i++)
        if (ids[i] <= 0 || (kill(ids[i], 0) < 0 && errno == ESRCH))
            return rs_fail(error, ESRCH, "there is no %s %d", kind, ids[i]);
    return 0;
}

static int check_cpus(const struct rs_cpus *cpus, struct rs_error *error)
{
    struct rs_cpus *online = rs_cpus_online(error);
    if (!online)
        return -ENODEV;
    int result = 0;
    for (size_t i = 0; i < rs_cpus_count(cpus) && result == 0; i++) {
        if (rs_cpus_index(online, rs_cpus_at(cpus, i)) < 0) {
            char list[200];
            rs_cpus_format(online, list, sizeof list);
            result = rs_fail(error, ENODEV, "CPU %d is not online; these are: %s", rs_cpus_at(cpus, i), list);
        }
    }
    rs_cpus_unref(online);
    return result;
}

/* In another pid namespace's /proc the same number is some other process, whose name the samples would get. */
static int check_procfs(struct rs_error *error)
{
    char self[16] = "";
    if (readlink("/proc/self", self, sizeof self - 1) > 0 && strtol(self, NULL, 10) == getpid())
        return 0;
    return rs_fail(error, ENOENT,
                   "/proc is not that of this pid namespace, so running processes cannot be described; mount it with "
                   "'mount -t proc proc /proc', or use 'unshare --mount-proc'");
}

int rs_capture_target_check(const struct rs_capture_target *target, struct rs_error *error)
{
    int result = target->scope == RS_SCOPE_COMMAND ? 0 : check_procfs(error);
    if (result == 0)
        result = check_tasks(target->processes.items, target->processes.count, "process", error);
    if (result == 0)
        result = check_tasks(target->threads.items, target->threads.count, "thread", error);
    return result == 0 && target->cpus ? check_cpus(target->cpus, error) : result;
}
