/* SPDX-License-Identifier: MIT */
#include "object/live.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/proc.h"
#include "perfdata/header.h"

/* Longer than any record waits to be read, so that a container's short-lived processes are still served. */
#define ROOT_LINGER (5 * RS_SECOND)

static bool identify_root(const char *process, struct rs_root *root)
{
    char path[64];
    struct stat folder, namespace;
    snprintf(path, sizeof path, "/proc/%s/ns/mnt", process);
    if (stat(path, &namespace) < 0)
        return false;
    snprintf(path, sizeof path, "/proc/%s/root", process);
    int fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &folder) < 0) {
        rs_file_close(&fd);
        return false;
    }
    *root = (struct rs_root){
        .fd = fd, .mount_namespace = namespace.st_ino, .device = folder.st_dev, .inode = folder.st_ino};
    return true;
}

static bool is_same_root(const struct rs_root *a, const struct rs_root *b)
{
    return a->mount_namespace == b->mount_namespace && a->device == b->device && a->inode == b->inode;
}

void rs_live_start(struct rs_objects *objects)
{
    if (identify_root("self", &objects->own_root))
        rs_file_close(&objects->own_root.fd);
}

struct rs_root *rs_live_root(struct rs_objects *objects, uint32_t pid)
{
    char process[16];
    struct rs_root found, *root = NULL;
    snprintf(process, sizeof process, "%" PRIu32, pid);
    if (!identify_root(process, &found))
        return NULL;
    for (size_t i = 0; i < objects->roots.count; i++)
        if (is_same_root(objects->roots.items[i], &found))
            root = objects->roots.items[i];
    if (!root && !is_same_root(&found, &objects->own_root) && !rs_descriptor_is_scarce(found.fd) &&
        rs_vector_reserve(&objects->roots, 1) && (root = malloc(sizeof *root))) {
        *root = found;
        objects->roots.items[objects->roots.count++] = root;
    } else {
        close(found.fd);
    }
    if (root) {
        root->references++;
        root->last_used = objects->last_poll;
    }
    return root;
}

struct rs_root *rs_private_root(const struct rs_objects *objects, uint32_t pid)
{
    char process[16];
    struct rs_root found, *root;
    snprintf(process, sizeof process, "%" PRIu32, pid);
    if (!identify_root(process, &found))
        return NULL;
    if (is_same_root(&found, &objects->own_root) || !(root = malloc(sizeof *root))) {
        close(found.fd);
        return NULL;
    }
    *root = found;
    root->is_private = true;
    return root;
}

uint64_t rs_process_start_date(uint32_t pid)
{
    struct rs_task_status status;
    uint64_t boot = rs_clock_read(CLOCK_REALTIME) - rs_clock_read(CLOCK_BOOTTIME);
    return rs_task_status_read((pid_t)pid, 0, &status) ? boot + rs_ticks_to_time(status.start_ticks) : 0;
}

bool rs_process_outlived_recording(const struct rs_objects *objects, uint32_t pid)
{
    int64_t finished = objects->options.header->modified;
    uint64_t started = finished > 0 && rs_objects_recorded_here(objects) ? rs_process_start_date(pid) : 0;
    return started && started / RS_SECOND <= (uint64_t)finished;
}

const char *rs_map_files_path(const struct rs_mapping_facts *facts, char path[RS_MAP_FILES_PATH_SIZE])
{
    snprintf(path, RS_MAP_FILES_PATH_SIZE, "/proc/%" PRIu32 "/map_files/%" PRIx64 "-%" PRIx64, facts->pid, facts->start,
             facts->start + facts->length);
    return path;
}

void rs_root_release(struct rs_root *root)
{
    if (root && root->is_private) {
        close(root->fd);
        free(root);
    } else if (root) {
        root->references--;
    }
}

void rs_live_drop_roots(struct rs_objects *objects, uint64_t now)
{
    for (size_t i = objects->roots.count; i--;) {
        struct rs_root *root = objects->roots.items[i];
        if (root->references || now - root->last_used < ROOT_LINGER)
            continue;
        close(root->fd);
        free(root);
        objects->roots.items[i] = objects->roots.items[--objects->roots.count];
    }
}
