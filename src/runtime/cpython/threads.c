/* SPDX-License-Identifier: MIT */
#include "runtime/cpython/threads.h"

#include <dirent.h>
#include <stdio.h>

#include "base/file.h"

/* The last number of the NSpid line. */
static uint32_t read_inner_tid(uint32_t pid, uint32_t tid)
{
    char text[4096];
    char *line =
        rs_file_read_text(text, sizeof text, "/proc/%u/task/%u/status", pid, tid) > 0 ? strstr(text, "\nNSpid:") : NULL;
    if (!line)
        return tid;
    *strchrnul(++line, '\n') = '\0';
    const char *last = strrchr(line, '\t');
    return last ? (uint32_t)strtoul(last, NULL, 10) : tid;
}

/* Fills `tids`, by inner tid. */
static void list_tasks(struct rs_cpython_thread_list *list, uint32_t pid, struct rs_map *tids)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%u/task", pid);
    struct rs_map known = list->inner_tids;
    list->inner_tids = (struct rs_map){0};
    DIR *folder = opendir(path);
    for (const struct dirent *task; folder && (task = readdir(folder));) {
        uint32_t tid = (uint32_t)strtoul(task->d_name, NULL, 10);
        if (!tid)
            continue;
        struct rs_map_entry *entry = rs_map_find(&known, tid);
        uint64_t inner = entry ? entry->value : read_inner_tid(pid, tid);
        if ((entry = rs_map_insert(&list->inner_tids, tid)))
            entry->value = inner;
        if ((entry = rs_map_insert(tids, inner)))
            entry->value = tid;
    }
    if (folder)
        closedir(folder);
    rs_map_free(&known);
}

static uint64_t tid_at(struct rs_cpython_walk *walk, uint64_t address)
{
    uint32_t tid;
    return walk_read(walk, address, &tid, sizeof tid) ? tid : 0;
}

/* Before 3.11 a state has only a pthread_t. The C library's struct there has the tid, at an offset that fits most. */
static void find_tids_in_pthreads(struct rs_cpython_thread_list *list, struct rs_cpython_walk *walk,
                                  const struct rs_map *tids)
{
    /* glibc's and musl's, on x86-64 and then on 64-bit Arm. */
    static const uint16_t offsets[] = {0x2d0, 0x30, 0xd0, 0x20};
    size_t best = 0, most = 0;
    for (size_t i = 0; i < RS_COUNT_OF(offsets) && most < list->states.count; i++) {
        size_t fits = 0;
        for (size_t j = 0; j < list->states.count; j++)
            fits += rs_map_find(tids, tid_at(walk, list->states.items[j].pthread + offsets[i])) != NULL;
        if (fits > most)
            most = fits, best = i;
    }
    for (size_t i = 0; i < list->states.count; i++)
        list->states.items[i].tid = tid_at(walk, list->states.items[i].pthread + offsets[best]);
}

bool rs_cpython_thread_list_read(struct rs_cpython_thread_list *list, struct rs_cpython_walk *walk, uint32_t pid)
{
    struct rs_cpython_thread_state state;
    struct rs_map tids = {0};
    uint64_t first;
    list->states.count = 0;
    if (!walk_read(walk, walk->python.runtime + walk->python.layout.runtime_interpreters, &first, sizeof first))
        return false;
    rs_cpython_begin_threads(walk);
    for (size_t i = 0; i < RS_CPYTHON_MOST_THREADS && rs_cpython_next_thread(walk, &state); i++)
        if (state.address && !rs_vector_push(&list->states, state))
            break;
    list_tasks(list, pid, &tids);
    if (!walk->python.layout.thread_tid)
        find_tids_in_pthreads(list, walk, &tids);

    /* A thread has a state in each interpreter that it has entered, and for a moment that of a thread that it starts.
     */
    size_t count = 0;
    for (size_t i = 0; i < list->states.count; i++) {
        state = list->states.items[i];
        const struct rs_map_entry *task = rs_map_find(&tids, state.tid);
        if (!task || !rs_cpython_begin_frames(walk, &state) || !walk->frame)
            continue;
        uint64_t inner = state.tid;
        state.tid = task->value;
        list->states.items[count++] = state;
        rs_map_remove(&tids, inner);
    }
    list->states.count = count;
    rs_map_free(&tids);
    return true;
}

void rs_cpython_thread_list_free(struct rs_cpython_thread_list *list)
{
    rs_vector_free(&list->states);
    rs_map_free(&list->inner_tids);
}
