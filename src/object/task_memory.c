/* SPDX-License-Identifier: MIT */
#include "object/task_memory.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "base/file.h"

#define LARGEST_MAPS_FILE (1024 * RS_MIB)

int rs_maps_load(pid_t pid, pid_t tid, struct rs_buffer *maps)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/maps", pid, tid);
    maps->size = 0;
    int result = rs_file_load(path, LARGEST_MAPS_FILE, maps, NULL);
    rs_buffer_char(maps, '\0');
    return maps->failed ? -ENOMEM : result;
}

/* "55d0c8a00000-55d0c8a21000 r-xp 00002000 fe:00 1234    /usr/bin/cat" */
bool rs_maps_parse_line(char *line, struct rs_mmap_record *mapping)
{
    char *at;
    mapping->start = strtoull(line, &at, 16);
    if (*at != '-')
        return false;
    mapping->length = strtoull(at + 1, &at, 16) - mapping->start;
    if (strnlen(at, 6) < 6)
        return false;
    mapping->prot = (at[1] == 'r' ? PROT_READ : 0) | (at[2] == 'w' ? PROT_WRITE : 0) | (at[3] == 'x' ? PROT_EXEC : 0);
    mapping->flags = at[4] == 's' ? MAP_SHARED : MAP_PRIVATE;
    mapping->offset = strtoull(at + 5, &at, 16);
    mapping->major = (uint32_t)strtoul(at, &at, 16);
    if (*at != ':')
        return false;
    mapping->minor = (uint32_t)strtoul(at + 1, &at, 16);
    mapping->inode = strtoull(at, &at, 10);
    at += strspn(at, " ");
    for (char *newline = at; (newline = strstr(newline, "\\012"));) {
        *newline++ = '\n';
        memmove(newline, newline + 3, strlen(newline + 3) + 1);
    }
    bool anonymous = !*at || strncmp(at, "[anon:", strlen("[anon:")) == 0;
    mapping->path = anonymous ? "//anon" : at;
    if (anonymous)
        mapping->offset = mapping->start;
    return true;
}

int rs_task_maps_read(pid_t pid, pid_t tid, struct rs_task_maps *maps)
{
    maps->lines.count = 0;
    int result = rs_maps_load(pid, tid, &maps->text);
    for (char *rest = maps->text.data, *line; result == 0 && (line = strsep(&rest, "\n")) && *line;) {
        struct rs_mmap_record mapping = {.pid = (uint32_t)pid, .tid = (uint32_t)pid};
        if (rs_maps_parse_line(line, &mapping) && !rs_vector_push(&maps->lines, mapping))
            result = -ENOMEM;
    }
    return result;
}

void rs_task_maps_free(struct rs_task_maps *maps)
{
    rs_buffer_free(&maps->text);
    rs_vector_free(&maps->lines);
}

ssize_t rs_task_memory_gather(pid_t tid, const struct iovec *ours, const struct iovec *theirs, size_t count)
{
    ssize_t got = process_vm_readv(tid, ours, count, theirs, count, 0);
    return got < 0 ? -errno : got;
}

size_t rs_task_memory_read(pid_t tid, uint64_t address, void *data, size_t size)
{
    ssize_t got =
        rs_task_memory_gather(tid, &(struct iovec){data, size}, &(struct iovec){(void *)(uintptr_t)address, size}, 1);
    return (size_t)RS_MAX(got, 0);
}
