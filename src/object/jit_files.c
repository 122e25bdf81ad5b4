/* SPDX-License-Identifier: MIT */
#include "object/jit_files.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "object/live.h"
#include "object/safe_open.h"

/* The kernel rounds file dates and start times to ticks. */
#define DATE_SLACK (100 * RS_MILLISECOND)

static void read_owners_and_pid(struct rs_jit_files *files, uint32_t pid)
{
    /* A user in many groups has a long line before NSpid. */
    struct rs_buffer text = {0};
    char path[32], *at;
    snprintf(path, sizeof path, "/proc/%" PRIu32 "/status", pid);
    const char *status = rs_file_load(path, RS_MIB, &text, NULL) == 0 ? rs_buffer_string(&text) : "";
    if ((at = strstr(status, "\nUid:"))) {
        files->owners[0] = (uid_t)strtoul(at + strlen("\nUid:"), &at, 10);
        files->owners[1] = (uid_t)strtoul(at, NULL, 10);
    }
    /* One pid for each namespace, the innermost last. */
    if ((at = strstr(status, "\nNSpid:")))
        for (at += strlen("\nNSpid:"); *at == '\t';)
            files->own_pid = (uint32_t)strtoul(at + 1, &at, 10);
    rs_buffer_free(&text);
}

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
        read_owners_and_pid(files, pid);
        rs_jit_files_poll(state);
    }
    return true;
}

static bool is_owner(const struct rs_jit_files *files, uid_t user)
{
    return user == files->owners[0] || user == files->owners[1] || (!files->owner_known && user == 0);
}

static bool is_trusted(struct rs_object_state *state, const char *path, const struct stat *status)
{
    struct rs_jit_files *files = state->jit;
    /* The process may have changed its user since we first saw it. */
    if (files->owner_known && !files->ended && !is_owner(files, status->st_uid))
        read_owners_and_pid(files, state->public.pid);
    if (!is_owner(files, status->st_uid)) {
        rs_problem_set(&state->problem, "%s is not trusted, since user %u owns it and %s", path, status->st_uid,
                       files->owner_known ? "the process is another user's"
                                          : "that is neither you nor root; chown it if it is right");
        return false;
    }
    if (rs_modified_at(status) + DATE_SLACK < files->started) {
        rs_problem_set(&state->problem, "%s is older than the process, so an earlier one with this pid left it", path);
        return false;
    }
    return true;
}

static void open_file(struct rs_object_state *state, struct rs_jit_file *file, const char *path)
{
    const struct rs_objects *objects = state->objects;
    struct rs_error error = {.code = ENOENT};
    int fd = objects->symfs >= 0 ? rs_safe_open(objects->symfs, path, RS_OPEN_NO_LINK, &error) : -1;
    if (fd < 0 && error.code == ENOENT)
        fd = rs_safe_open(rs_root_fd(state->root), path, RS_OPEN_NO_LINK, &error);
    /* Agents that attach from outside a container leave the map outside, under the pid that we see. */
    if (fd < 0 && error.code == ENOENT && file == &state->jit->map && state->root)
        fd = rs_safe_open(-1, state->public.path, RS_OPEN_NO_LINK, &error);
    struct stat status;
    if (fd >= 0 && fstat(fd, &status) == 0 && is_trusted(state, path, &status))
        file->fd = fd;
    else if (fd >= 0)
        close(fd);
    else if (error.code != ENOENT)
        rs_problem_set(&state->problem, "%s", error.message);
}

static void look_at(struct rs_object_state *state, struct rs_jit_file *file, const char *path)
{
    uint64_t clock_to_date = state->objects->options.live ? state->objects->clock_to_date : 0;
    uint64_t after = file->looked, now = clock_to_date ? rs_clock_read(CLOCK_REALTIME) - clock_to_date : 0;
    struct stat status;
    file->looked = now;
    if (file->fd < 0)
        open_file(state, file, path);
    if (file->fd < 0 || fstat(file->fd, &status) < 0)
        return;
    if (status.st_size < file->stamp.st_size) {
        file->rewrites++;
        if (file->growth.count > file->growth_read && !file->missed_after)
            file->missed_after = file->growth.items[file->growth_read].after;
        file->growth.count = file->growth_read = 0;
    }
    if (status.st_size != file->stamp.st_size) {
        uint64_t written = clock_to_date ? rs_modified_at(&status) - clock_to_date : 0;
        struct rs_jit_growth growth = {(uint64_t)status.st_size, after, written > now ? now : RS_MAX(written, after)};
        if (!rs_vector_push(&file->growth, growth))
            return;
        state->jit->version++;
    }
    file->stamp = status;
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

/* When reading a recording, a process that still runs can tell its owner and its namespaces. */
static void ask_survivor(struct rs_object_state *state)
{
    struct rs_jit_files *files = state->jit;
    if (files->owner_known || !rs_process_outlived_recording(state->objects, state->public.pid))
        return;
    files->owner_known = true;
    state->root = rs_private_root(state->objects, state->public.pid);
    read_owners_and_pid(files, state->public.pid);
}

void rs_jit_files_poll(struct rs_object_state *state)
{
    pthread_mutex_lock(&state->lock);
    ask_survivor(state);
    if (!state->jit->ended)
        look_at_both(state);
    pthread_mutex_unlock(&state->lock);
}

bool rs_jit_files_set_dump(struct rs_object_state *state, const struct rs_mapping_facts *facts)
{
    struct rs_jit_files *files = state->jit;
    pthread_mutex_lock(&state->lock);
    if (!files->dump_path) {
        files->dump_path = strdup(facts->path);
        files->dump_mapped = facts->time;
        files->version++;
    }
    bool good = files->dump_path != NULL;
    pthread_mutex_unlock(&state->lock);
    if (state->objects->options.live)
        rs_jit_files_poll(state);
    return good;
}

void rs_jit_files_end(struct rs_object_state *state)
{
    if (!state->objects->options.live)
        return;
    pthread_mutex_lock(&state->lock);
    state->jit->ended = true;
    look_at_both(state);
    state->jit->version++;
    pthread_mutex_unlock(&state->lock);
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
