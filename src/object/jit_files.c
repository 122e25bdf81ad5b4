/* SPDX-License-Identifier: MIT */
#include "object/jit_files.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "object/jit_trust.h"
#include "object/live.h"
#include "object/safe_open.h"

#define TAIL_SIZE (4 * RS_KIB)
/* Code is inherited over so many forks, each of which keeps an object alive. */
#define MOST_ANCESTORS 16

/* An earlier process with this pid, whose files this one's have replaced. */
static void supersede_earlier(struct rs_object_state *state, struct rs_object_state *earlier)
{
    if (!earlier || state->objects->options.live)
        return;
    pthread_mutex_lock(&earlier->lock);
    earlier->jit->superseded = true;
    pthread_mutex_unlock(&earlier->lock);
}

bool rs_jit_files_start(struct rs_object_state *state)
{
    struct rs_objects *objects = state->objects;
    uint32_t pid = state->public.pid;
    struct rs_jit_files *files = state->jit = calloc(1, sizeof *files);
    if (!files)
        return false;
    files->map.fd = files->dump.fd = -1;
    files->version = 1;
    files->own_pid = pid;
    files->owners[0] = files->owners[1] = geteuid();
    struct rs_map_entry *entry = rs_map_insert(&objects->jit_by_pid, pid);
    if (!entry)
        return false;
    supersede_earlier(state, entry->pointer);
    entry->pointer = state;
    if (objects->options.live) {
        uint64_t started = rs_process_start_date(pid);
        files->started = started ? started : objects->created;
        files->owner_known = true;
        state->root = rs_live_root(objects, pid);
        files->was_asked = rs_jit_ask_process(files, pid);
        rs_jit_files_poll(state);
    }
    return true;
}

void rs_jit_files_inherit(struct rs_object_state *state, struct rs_object_state *parent)
{
    struct rs_jit_files *files = state->jit;
    unsigned ancestors = 1;
    for (const struct rs_object_state *at = parent->jit->parent; at; at = at->jit->parent)
        ancestors++;
    files->parent = ancestors <= MOST_ANCESTORS ? parent : NULL;
    files->forked = state->first_mapped;
    if (!state->objects->options.live || files->was_asked)
        return;
    /* It is gone already, and was of its parent's user. */
    pthread_mutex_lock(&parent->lock);
    memcpy(files->owners, parent->jit->owners, sizeof files->owners);
    pthread_mutex_unlock(&parent->lock);
}

/* A descriptor, or -1. */
static int open_file(struct rs_object_state *state, const struct rs_jit_file *file, const char *path)
{
    const struct rs_objects *objects = state->objects;
    struct rs_error error = {.code = ENOENT};
    int fd = objects->symfs >= 0 ? rs_safe_open(objects->symfs, path, RS_OPEN_NO_LINK, &error) : -1;
    bool is_given = fd >= 0;
    if (fd < 0 && error.code == ENOENT)
        fd = rs_safe_open(rs_root_fd(state->root), path, RS_OPEN_NO_LINK, &error);
    /* Agents that attach from outside a container leave the map outside, under the pid that we see. */
    if (fd < 0 && error.code == ENOENT && file == &state->jit->map && state->root)
        fd = rs_safe_open(-1, state->public.path, RS_OPEN_NO_LINK, &error);
    struct stat status;
    if (fd >= 0 && fstat(fd, &status) == 0 && rs_jit_trusts(state, path, &status, is_given))
        return fd;
    if (fd >= 0)
        close(fd);
    else if (error.code != ENOENT)
        rs_problem_set(&state->problem, "%s", error.message);
    return -1;
}

static uint64_t hash_tail(int fd, off_t size)
{
    char tail[TAIL_SIZE];
    size_t wanted = RS_MIN((size_t)size, sizeof tail);
    ssize_t got = rs_file_read_at(fd, tail, wanted, (uint64_t)size - wanted);
    return got > 0 ? rs_hash_bytes(tail, (size_t)got, 0) : 0;
}

/* False when there is no file. One that was deleted serves until another takes its name. */
static bool stat_file(struct rs_object_state *state, struct rs_jit_file *file, const char *path, struct stat *status)
{
    bool is_open = file->fd >= 0 && fstat(file->fd, status) == 0;
    int fd = is_open && status->st_nlink ? -1 : open_file(state, file, path);
    if (fd < 0)
        return is_open;
    rs_file_close(&file->fd);
    file->fd = fd;
    return fstat(fd, status) == 0;
}

static void look_at(struct rs_object_state *state, struct rs_jit_file *file, const char *path)
{
    uint64_t clock_to_date = state->objects->options.live ? state->objects->clock_to_date : 0;
    uint64_t after = file->looked, now = clock_to_date ? rs_clock_read(CLOCK_REALTIME) - clock_to_date : 0;
    struct stat status;
    file->looked = now;
    if (!stat_file(state, file, path, &status) ||
        (status.st_size == file->stamp.st_size && status.st_ino == file->stamp.st_ino &&
         rs_modified_at(&status) == rs_modified_at(&file->stamp)))
        return;
    /* A file that is written anew may have passed its old size before we look. */
    bool is_anew = status.st_size < file->stamp.st_size || hash_tail(file->fd, file->stamp.st_size) != file->tail;
    if (is_anew) {
        file->rewrites++;
        if (file->growth.count > file->growth_read && !file->missed_after)
            file->missed_after = file->growth.items[file->growth_read].after;
        file->growth.count = file->growth_read = 0;
    }
    if (is_anew || status.st_size != file->stamp.st_size) {
        uint64_t written = clock_to_date ? rs_modified_at(&status) - clock_to_date : 0;
        struct rs_jit_growth growth = {(uint64_t)status.st_size, after, written > now ? now : RS_MAX(written, after)};
        if (!rs_vector_push(&file->growth, growth))
            return;
        state->jit->version++;
    }
    file->stamp = status;
    file->tail = hash_tail(file->fd, status.st_size);
}

static void look_at_both(struct rs_object_state *state)
{
    struct rs_jit_files *files = state->jit;
    char map_path[32];
    snprintf(map_path, sizeof map_path, "/tmp/perf-%" PRIu32 ".map", files->own_pid);
    if (files->superseded) {
        rs_problem_set(&state->problem, "a later process had the same pid, and %s is that one's", map_path);
        return;
    }
    look_at(state, &files->map, map_path);
    if (files->dump_path)
        look_at(state, &files->dump, files->dump_path);
}

void rs_jit_files_poll(struct rs_object_state *state)
{
    pthread_mutex_lock(&state->lock);
    rs_jit_ask_survivor(state);
    if (!state->jit->ended)
        look_at_both(state);
    pthread_mutex_unlock(&state->lock);
}

static void tell_observer(struct rs_object_state *state)
{
    const struct rs_object_observer *observer = &state->objects->observer;
    if (observer->polled)
        observer->polled(observer->context, &state->public);
}

void rs_jit_files_follow(struct rs_object_state *state)
{
    rs_jit_files_poll(state);
    tell_observer(state);
}

bool rs_jit_files_set_dump(struct rs_object_state *state, const struct rs_mapping_facts *facts)
{
    struct rs_jit_files *files = state->jit;
    pthread_mutex_lock(&state->lock);
    if (!files->dump_path) {
        files->dump_path = strdup(facts->path);
        files->clock.announced = facts->time;
        files->version++;
    }
    bool good = files->dump_path != NULL;
    pthread_mutex_unlock(&state->lock);
    if (state->objects->options.live)
        rs_jit_files_poll(state);
    return good;
}

void rs_jit_files_end(struct rs_object_state *state, uint64_t time, bool by_exec)
{
    if (!state->objects->options.live)
        return;
    pthread_mutex_lock(&state->lock);
    state->jit->ended = true;
    state->jit->ended_at = time;
    state->jit->valid_until = by_exec && time > RS_LONGEST_TICK ? time - RS_LONGEST_TICK : 0;
    look_at_both(state);
    state->jit->version++;
    pthread_mutex_unlock(&state->lock);
    tell_observer(state);
    rs_map_remove(&state->objects->jit_by_pid, state->public.pid);
}

bool rs_jit_file_is_intact(const struct rs_jit_files *files, const struct rs_jit_file *file)
{
    struct stat status;
    return !files->ended || (fstat(file->fd, &status) == 0 && rs_modified_at(&status) == rs_modified_at(&file->stamp));
}

void rs_jit_files_close(struct rs_jit_files *files)
{
    rs_file_close(&files->map.fd);
    rs_file_close(&files->dump.fd);
}

void rs_jit_files_free(struct rs_object_state *state)
{
    struct rs_jit_files *files = state->jit;
    if (!files)
        return;
    if (rs_map_pointer(&state->objects->jit_by_pid, state->public.pid) == state)
        rs_map_remove(&state->objects->jit_by_pid, state->public.pid);
    rs_jit_files_close(files);
    rs_vector_free(&files->map.growth);
    rs_vector_free(&files->dump.growth);
    free(files->dump_path);
    free(files);
}
