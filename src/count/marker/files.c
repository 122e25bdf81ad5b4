/* SPDX-License-Identifier: MIT */
#include "count/marker/files.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/proc.h"
#include "count/program.h"
#include "object/safe_open.h"
#include "object/task_memory.h"

#define LONGEST_LISTING RS_MIB

static void free_file(struct rs_marker_file *file)
{
    rs_file_close(&file->fd);
    rs_marker_notes_free(&file->notes);
    rs_elf_release(file->elf);
    free(file->path);
}

static struct rs_elf *open_elf(int fd, const char *path, struct rs_error *error)
{
    int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    if (copy < 0) {
        rs_fail_errno(error, "cannot open %s", path);
        return NULL;
    }
    struct rs_elf *elf = rs_elf_adopt(copy, NULL, error);
    if (!elf)
        rs_error_prefix(error, "%s", path);
    return elf;
}

/* Takes over the file's descriptor. */
static int add_open(struct rs_marker_files *files, struct rs_marker_file file, const char *path, struct rs_error *error)
{
    struct stat status = {0};
    fstat(file.fd, &status);
    struct rs_map_entry *seen = rs_map_insert(&files->seen, rs_hash_pair(rs_hash_u64(status.st_dev), status.st_ino));
    int result = seen ? 0 : rs_fail_memory(error);
    if (seen && !seen->value++ && !(file.elf = open_elf(file.fd, path, error)))
        result = -ENOEXEC;
    if (file.elf && !rs_marker_notes_read(file.elf, &file.notes))
        result = rs_fail_memory(error);
    if (result == 0 && file.notes.sites.count) {
        if ((file.path = strdup(path)) && rs_vector_push(&files->all, file))
            return 0;
        result = rs_fail_memory(error);
    }
    free_file(&file);
    return result;
}

int rs_marker_files_add(struct rs_marker_files *files, const char *path, struct rs_error *error)
{
    int fd = rs_safe_open(-1, path, 0, error);
    return fd < 0 ? fd : add_open(files, (struct rs_marker_file){fd}, path, error);
}

static int only_memory(int result)
{
    return result == -ENOMEM ? result : 0;
}

/* map_files takes privilege. By its path, a file that was replaced is marked as deleted, and is not found. */
static int open_mapped(pid_t task, const struct rs_mmap_record *mapping)
{
    char path[PATH_MAX + 64];
    snprintf(path, sizeof path, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, task, mapping->start,
             mapping->start + mapping->length);
    int fd = rs_safe_open(-1, path, 0, NULL);
    snprintf(path, sizeof path, "/proc/%d/root%s", task, mapping->path);
    return fd >= 0 ? fd : rs_safe_open(-1, path, 0, NULL);
}

static int add_task(struct rs_marker_files *files, pid_t task)
{
    struct rs_task_maps maps = {0};
    int result = only_memory(rs_task_maps_read(task, task, &maps));
    for (size_t i = 0; result == 0 && i < maps.lines.count; i++) {
        const struct rs_mmap_record *mapping = &maps.lines.items[i];
        int fd = mapping->prot & PROT_EXEC && mapping->path[0] == '/' ? open_mapped(task, mapping) : -1;
        struct rs_marker_file file = {fd, .start = mapping->start, .end = mapping->start + mapping->length,
                                      .offset = mapping->offset};
        if (fd >= 0)
            result = only_memory(add_open(files, file, mapping->path, NULL));
    }
    rs_task_maps_free(&maps);
    return result;
}

int rs_marker_files_add_mapped(struct rs_marker_files *files, pid_t task)
{
    if (task)
        return add_task(files, task);
    rs_pid_vector pids = {0};
    int result = rs_list_tasks("/proc", &pids);
    for (size_t i = 0; result == 0 && i < pids.count; i++)
        result = add_task(files, pids.items[i]);
    rs_vector_free(&pids);
    return result;
}

static bool find_loader(const char *program, char loader[PATH_MAX])
{
    int fd = rs_safe_open(-1, program, 0, NULL);
    struct rs_elf *elf = fd < 0 ? NULL : rs_elf_adopt(fd, NULL, NULL);
    bool found = false;
    for (size_t i = 0; elf && !found && i < elf->segments.count; i++) {
        const struct rs_elf_segment *segment = &elf->segments.items[i];
        found = segment->type == PT_INTERP && segment->size && segment->size <= PATH_MAX &&
                rs_elf_read(elf, segment->offset, loader, segment->size) && !loader[segment->size - 1];
    }
    rs_elf_release(elf);
    return found;
}

/* Only the loader knows its search. It is about to run anyway, and with --list it runs none of the program. */
static void list_libraries(char *program, struct rs_buffer *listing)
{
    char loader[PATH_MAX], flag[] = "--list";
    int ends[2];
    pid_t child = 0;
    posix_spawn_file_actions_t actions;
    if (!find_loader(program, loader) || pipe2(ends, O_CLOEXEC) < 0)
        return;
    if (posix_spawn_file_actions_init(&actions) == 0) {
        if (posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO) ||
            posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0) ||
            posix_spawn(&child, loader, &actions, NULL, (char *[]){loader, flag, program, NULL}, environ))
            child = 0;
        posix_spawn_file_actions_destroy(&actions);
    }
    close(ends[1]);
    rs_file_read_all(ends[0], LONGEST_LISTING, listing, NULL);
    close(ends[0]);
    while (child && waitpid(child, NULL, 0) < 0 && errno == EINTR) {
    }
}

/* Its lines are "NAME => PATH (ADDRESS)", or "PATH (ADDRESS)". */
static int add_libraries(struct rs_marker_files *files, char *program)
{
    struct rs_buffer listing = {0};
    list_libraries(program, &listing);
    rs_buffer_char(&listing, '\0');
    int result = listing.failed ? -ENOMEM : 0;
    for (char *rest = listing.data, *line; result == 0 && (line = strsep(&rest, "\n"));) {
        char *arrow = strstr(line, " => "), *path = arrow ? arrow + strlen(" => ") : line + strspn(line, "\t");
        char *address = strrchr(path, '(');
        if (!address || address == path || !strchr(path, '/'))
            continue;
        address[-1] = '\0';
        result = only_memory(rs_marker_files_add(files, path, NULL));
    }
    rs_buffer_free(&listing);
    return result;
}

int rs_marker_files_add_command(struct rs_marker_files *files, char *const *words)
{
    int result = 0;
    for (char *const *word = words; result == 0 && *word; word++) {
        char path[PATH_MAX], real[PATH_MAX];
        if (rs_find_program(*word, path, NULL) < 0)
            continue;
        rs_follow_script(path);
        if (!realpath(path, real))
            continue;
        result = only_memory(rs_marker_files_add(files, real, NULL));
        if (result == 0 && word == words)
            result = add_libraries(files, real);
    }
    return result;
}

void rs_marker_files_free(struct rs_marker_files *files)
{
    for (size_t i = 0; i < files->all.count; i++)
        free_file(&files->all.items[i]);
    rs_vector_free(&files->all);
    rs_map_free(&files->seen);
}
