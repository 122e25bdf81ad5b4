/* SPDX-License-Identifier: MIT */
#include "capture/procfs.h"

#include <dirent.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "capture/tree.h"

#define LARGEST_PROCESS_LIST (64 * RS_MIB)

static pid_t process_of(pid_t tid)
{
    uint64_t pid;
    return rs_status_read_number(tid, "Tgid", &pid) ? (pid_t)pid : tid;
}

int rs_cgroup_visit(const char *directory, int (*visit)(void *context, const char *directory), void *context)
{
    int result = visit(context, directory);
    DIR *folder = result == 0 ? opendir(directory) : NULL;
    if (!folder)
        return result;
    for (const struct dirent *entry; result == 0 && (entry = readdir(folder));) {
        char *below;
        if (entry->d_type != DT_DIR || strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        if (asprintf(&below, "%s/%s", directory, entry->d_name) < 0) {
            result = -ENOMEM;
        } else {
            result = rs_cgroup_visit(below, visit, context);
            free(below);
        }
    }
    closedir(folder);
    return result;
}

static int list_cgroup_members(void *context, const char *directory)
{
    rs_pid_vector *pids = context;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/cgroup.procs", directory);
    struct rs_buffer text = {0};
    int result = rs_file_load(path, LARGEST_PROCESS_LIST, &text, NULL) == -ENOMEM ? -ENOMEM : 0;
    char *end;
    for (const char *at = rs_buffer_string(&text); result == 0; at = end) {
        pid_t pid = (pid_t)strtol(at, &end, 10);
        if (end == at)
            break;
        if (pid > 0 && !rs_vector_push(pids, pid))
            result = -ENOMEM;
    }
    rs_buffer_free(&text);
    return result;
}

static int list_roots(const struct rs_capture_target *target, rs_pid_vector *pids)
{
    if (!rs_vector_reserve(pids, target->processes.count + target->threads.count + 1))
        return -ENOMEM;
    if (target->scope == RS_SCOPE_COMMAND)
        pids->items[pids->count++] = target->command;
    for (size_t i = 0; i < target->processes.count; i++)
        pids->items[pids->count++] = process_of(target->processes.items[i]);
    for (size_t i = 0; i < target->threads.count; i++)
        pids->items[pids->count++] = process_of(target->threads.items[i]);
    return 0;
}

static int compare_pids(const void *a, const void *b)
{
    return RS_COMPARE(*(const pid_t *)a, *(const pid_t *)b);
}

int rs_list_processes(const struct rs_capture_target *target, bool descendants, rs_pid_vector *pids)
{
    int result = target->scope == RS_SCOPE_MACHINE  ? rs_list_tasks("/proc", pids)
                 : target->scope == RS_SCOPE_CGROUP ? rs_cgroup_visit(target->cgroup, list_cgroup_members, pids)
                                                    : list_roots(target, pids);
    if (result == 0 && descendants && !target->no_inherit && !rs_capture_target_is_cpu_wide(target))
        result = rs_add_descendants(pids);
    if (result == 0 && target->tree)
        result = rs_tree_list(target, pids, NULL);
    rs_vector_sort(pids, compare_pids);
    size_t kept = 0;
    for (size_t i = 0; i < pids->count; i++)
        if (!kept || pids->items[i] != pids->items[kept - 1])
            pids->items[kept++] = pids->items[i];
    pids->count = kept;
    return result;
}

bool rs_target_covers(const struct rs_capture_target *target, pid_t pid, pid_t tid)
{
    for (size_t i = 0; i < target->threads.count; i++)
        if (target->threads.items[i] == tid)
            return true;
    for (size_t i = 0; i < target->processes.count; i++)
        if (target->processes.items[i] == pid)
            return true;
    for (size_t i = 0; target->tree && i < target->descendants.count; i++)
        if (target->descendants.items[i] == pid)
            return true;
    return !target->threads.count;
}

bool rs_in_pid_namespace(void)
{
    const ino_t first_namespace = 0xEFFFFFFC;
    struct stat status;
    return stat("/proc/self/ns/pid", &status) == 0 && status.st_ino != first_namespace;
}
