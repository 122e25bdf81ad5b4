/* SPDX-License-Identifier: MIT */
/* Describing threads, mappings and cgroups from /proc and /sys. */
#include "capture/describe.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/file.h"
#include "capture/cgroup.h"
#include "capture/procfs.h"
#include "object/loaded.h"
#include "object/naming.h"
#include "object/safe_open.h"

struct reader {
    struct rs_description *description;
    struct rs_task_maps maps;
    RS_VECTOR(struct rs_binary_id) build_ids;
    struct rs_map files; /* by device and inode: one more than an index into `build_ids` */
};

static void free_reader(struct reader *reader)
{
    rs_task_maps_free(&reader->maps);
    rs_vector_free(&reader->build_ids);
    rs_map_free(&reader->files);
}

/* map_files takes privilege. The path may lead to another file by now, which its inode shows. */
static int open_mapped_file(const struct rs_mmap_record *mapping, pid_t tid)
{
    char path[96];
    snprintf(path, sizeof path, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, tid, mapping->start,
             mapping->start + mapping->length);
    int fd = rs_safe_open(-1, path, 0, NULL);
    if (fd >= 0)
        return fd;
    snprintf(path, sizeof path, "/proc/%d/root", tid);
    int root = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    fd = root < 0 ? -1 : rs_safe_open(root, mapping->path, 0, NULL);
    rs_file_close(&root);
    struct stat status;
    if (fd >= 0 && (fstat(fd, &status) < 0 || status.st_ino != mapping->inode))
        rs_file_close(&fd);
    return fd;
}

static int add_build_id(struct reader *reader, struct rs_mmap_record *mapping, pid_t tid)
{
    uint64_t key = rs_hash_pair(mapping->inode, (uint64_t)mapping->major << 32 | mapping->minor) ^
                   rs_hash_bytes(mapping->path, strlen(mapping->path), 0);
    struct rs_map_entry *file = rs_map_insert(&reader->files, key);
    if (!file || !rs_vector_reserve(&reader->build_ids, 1))
        return -ENOMEM;
    if (!file->value) {
        int fd = open_mapped_file(mapping, tid);
        if (fd < 0)
            return 0;
        reader->build_ids.items[reader->build_ids.count++] = rs_binary_id_of_file(fd);
        file->value = reader->build_ids.count;
        rs_file_close(&fd);
    }
    const struct rs_binary_id *id = &reader->build_ids.items[file->value - 1];
    mapping->build_id_size = id->size;
    memcpy(mapping->build_id, id->bytes, sizeof mapping->build_id);
    return 0;
}

/* Code that was copied onto other pages is described again as its file's, which is mapped just before or after it. */
static int describe_moved_code(struct reader *reader, const struct rs_mmap_record *pages,
                               const struct rs_mmap_record *neighbour, pid_t tid)
{
    if (!neighbour->inode || neighbour->inode == pages->inode || neighbour->path[0] != '/')
        return 0;
    int fd = open_mapped_file(neighbour, tid);
    struct rs_elf *elf = fd < 0 ? NULL : rs_elf_adopt(fd, NULL, NULL);
    struct rs_mapping_facts code = {pages->pid, (uint32_t)tid, .start = pages->start, .length = pages->length};
    bool is_moved = elf && rs_elf_find_moved_code(elf, neighbour, &code);
    rs_elf_release(elf);
    if (!is_moved)
        return 0;
    struct rs_record record = {.type = PERF_RECORD_MMAP2, .misc = PERF_RECORD_MISC_USER, .mmap = *neighbour};
    if (add_build_id(reader, &record.mmap, tid) < 0)
        return -ENOMEM;
    record.mmap.start = code.start;
    record.mmap.length = code.length;
    record.mmap.offset = code.page_offset;
    record.mmap.prot = pages->prot;
    return rs_describe_record(reader->description, &record, (pid_t)pages->pid, (pid_t)pages->pid) < 0 ? -ENOMEM : 1;
}

static int describe_mapping(struct reader *reader, size_t index, pid_t tid)
{
    const struct rs_mmap_record *line = &reader->maps.lines.items[index];
    bool is_code = line->prot & PROT_EXEC;
    struct rs_record record = {.type = PERF_RECORD_MMAP2, .mmap = *line};
    if (!is_code && !reader->description->event->attr.mmap_data)
        return 0;
    record.misc = PERF_RECORD_MISC_USER | (is_code ? 0 : PERF_RECORD_MISC_MMAP_DATA);
    if ((is_code && line->inode && line->path[0] == '/' && add_build_id(reader, &record.mmap, tid) < 0) ||
        rs_describe_record(reader->description, &record, (pid_t)line->pid, (pid_t)line->pid) < 0)
        return -ENOMEM;
    if (!is_code || record.mmap.build_id_size || line->path[0] != '/' ||
        (line->inode && !line->path[rs_path_length_undeleted(line->path)]))
        return 0;
    int result = index ? describe_moved_code(reader, line, line - 1, tid) : 0;
    return result || index + 1 == reader->maps.lines.count ? result : describe_moved_code(reader, line, line + 1, tid);
}

/* The number of lines that the thread's maps have, or -ENOMEM, or -EACCES. */
static int describe_mappings(struct reader *reader, pid_t pid, pid_t tid)
{
    int result = rs_task_maps_read(pid, tid, &reader->maps);
    if (result < 0)
        return result == -ENOMEM ? result : result == -EACCES || result == -EPERM ? -EACCES : 0;
    for (size_t i = 0; i < reader->maps.lines.count; i++)
        if (describe_mapping(reader, i, tid) < 0)
            return -ENOMEM;
    return (int)reader->maps.lines.count;
}

static int describe_name(struct rs_description *description, pid_t pid, pid_t tid)
{
    struct rs_task_status status;
    return rs_task_status_read(pid, tid, &status) ? rs_describe_thread(description, pid, tid, status.name) : 0;
}

static int describe_process(struct reader *reader, pid_t pid)
{
    rs_pid_vector tids = {0};
    int result = rs_list_threads(pid, &tids);
    for (size_t i = 0; result == 0 && i < tids.count; i++)
        result = describe_name(reader->description, pid, tids.items[i]);
    /* Once the first thread has exited, only the others show the mappings. */
    for (size_t i = 0; result == 0 && i < tids.count; i++)
        result = describe_mappings(reader, pid, tids.items[i]);
    reader->description->hidden_processes += result == -EACCES;
    rs_vector_free(&tids);
    return result == -ENOMEM ? result : 0;
}

int rs_describe_target(struct rs_description *description, const struct rs_capture_target *target, bool descendants)
{
    struct reader reader = {.description = description};
    rs_pid_vector pids = {0};
    int result = rs_list_processes(target, descendants, &pids);
    for (size_t i = 0; result == 0 && i < pids.count; i++)
        result = describe_process(&reader, pids.items[i]);
    rs_vector_free(&pids);
    free_reader(&reader);
    return result;
}

int rs_describe_unknown_thread(struct rs_description *description, pid_t pid, pid_t tid, bool mappings)
{
    struct reader reader = {.description = description};
    int result = mappings ? describe_process(&reader, pid) : describe_name(description, pid, pid);
    if (result == 0 && !mappings && tid != pid)
        result = describe_name(description, pid, tid);
    free_reader(&reader);
    return result;
}

struct cgroup_visit {
    struct rs_description *description;
    size_t root_length;
};

static int describe_cgroup(void *context, const char *directory)
{
    const struct cgroup_visit *visit = context;
    struct stat status;
    if (stat(directory, &status) < 0)
        return 0;
    const char *path = directory + visit->root_length;
    struct rs_record record = {.type = PERF_RECORD_CGROUP, .cgroup = {status.st_ino, *path ? path : "/"}};
    return rs_describe_record(visit->description, &record, 0, 0);
}

int rs_describe_cgroups(struct rs_description *description)
{
    char *root = rs_cgroup_directory("", NULL);
    struct cgroup_visit visit = {description, root ? strlen(root) : 0};
    int result = root ? rs_cgroup_visit(root, describe_cgroup, &visit) : 0;
    free(root);
    return result;
}
