/* SPDX-License-Identifier: MIT */
/* Sets of threads. */
#include <dirent.h>
#include <stdio.h>
#include <unistd.h>

#include <ringside/targets.h>

#include "base/error.h"
#include "base/map.h"
#include "base/vector.h"

struct rs_threads {
    RS_VECTOR(pid_t) ids;
    struct rs_map members;
};

struct rs_threads *rs_threads_new(struct rs_error *error)
{
    struct rs_threads *threads = calloc(1, sizeof *threads);
    if (!threads)
        rs_fail_memory(error);
    return threads;
}

void rs_threads_free(struct rs_threads *threads)
{
    if (!threads)
        return;
    rs_vector_free(&threads->ids);
    rs_map_free(&threads->members);
    free(threads);
}

int rs_threads_add(struct rs_threads *threads, pid_t tid, struct rs_error *error)
{
    if (tid < 0)
        return rs_fail(error, EINVAL, "%d is no thread id", tid);
    tid = tid ? tid : gettid();
    if (rs_threads_has(threads, tid))
        return 0;
    if (!rs_vector_reserve(&threads->ids, 1) || !rs_map_insert(&threads->members, (uint64_t)tid))
        return rs_fail_memory(error);
    threads->ids.items[threads->ids.count++] = tid;
    return 1;
}

static int fail_to_list(pid_t pid, struct rs_error *error)
{
    if (errno == ENOENT || errno == ESRCH)
        return rs_fail(error, ESRCH, "there is no process %d", pid);
    return rs_fail_errno(error, "cannot list the threads of process %d", pid);
}

static int add_entries(struct rs_threads *threads, DIR *directory, pid_t pid, struct rs_error *error)
{
    for (int added = 0;;) {
        errno = 0;
        const struct dirent *entry = readdir(directory);
        if (!entry)
            return errno ? fail_to_list(pid, error) : added;
        pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);
        int result = tid > 0 ? rs_threads_add(threads, tid, error) : 0;
        if (result < 0)
            return result;
        added += result;
    }
}

int rs_threads_add_process(struct rs_threads *threads, pid_t pid, struct rs_error *error)
{
    char path[32] = "/proc/self/task";
    if (pid)
        snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *directory = opendir(path);
    if (!directory)
        return fail_to_list(pid, error);
    size_t before = threads->ids.count;
    int result = add_entries(threads, directory, pid, error);
    closedir(directory);
    while (result < 0 && threads->ids.count > before)
        rs_map_remove(&threads->members, (uint64_t)threads->ids.items[--threads->ids.count]);
    return result;
}

size_t rs_threads_count(const struct rs_threads *threads)
{
    return threads ? threads->ids.count : 0;
}

pid_t rs_threads_at(const struct rs_threads *threads, size_t index)
{
    return index < rs_threads_count(threads) ? threads->ids.items[index] : -1;
}

bool rs_threads_has(const struct rs_threads *threads, pid_t tid)
{
    return threads && rs_map_find(&threads->members, (uint64_t)(tid ? tid : gettid()));
}
