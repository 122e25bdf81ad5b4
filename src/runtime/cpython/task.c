/* SPDX-License-Identifier: MIT */
#include "runtime/cpython/task.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "object/elf_file.h"

#define MOST_DESCRIPTORS 512

enum file {
    STAT,
    SCHEDSTAT,
    STATUS,
    SYSCALL
};

void rs_cpython_task_close(struct rs_cpython_task *task)
{
    for (size_t i = 0; i < RS_COUNT_OF(task->files); i++) {
        *task->descriptors -= task->files[i] >= 0;
        rs_file_close(&task->files[i]);
    }
}

/* The text is empty on failure. */
static char *read_file(struct rs_cpython_task *task, enum file file, char *text, size_t size)
{
    static const char *const names[] = {"stat", "schedstat", "status", "syscall"};
    int fd = task->files[file];
    if (fd < 0) {
        snprintf(text, size, "/proc/%u/task/%u/%s", task->pid, task->tid, names[file]);
        fd = open(text, O_RDONLY | O_CLOEXEC);
        if (fd >= 0 && *task->descriptors < MOST_DESCRIPTORS && !rs_descriptor_is_scarce(fd)) {
            task->files[file] = fd;
            ++*task->descriptors;
        }
    }
    ssize_t got = fd < 0 ? -1 : pread(fd, text, size - 1, 0);
    text[RS_MAX(got, 0)] = '\0';
    if (task->files[file] < 0)
        rs_file_close(&fd);
    return text;
}

/* The state is field 3 and the CPU is field 39. The second is a name, which may hold anything. */
bool rs_cpython_task_state(struct rs_cpython_task *task, bool *is_runnable, int *cpu)
{
    char text[1024];
    const char *name_end = strrchr(read_file(task, STAT, text, sizeof text), ')'), *at = name_end;
    for (int field = 2; at && field < 39; field++)
        at = strchr(at + 1, ' ');
    if (!at)
        return false;
    *is_runnable = name_end[2] == 'R';
    *cpu = (int)strtol(at, NULL, 10);
    return true;
}

struct rs_cpython_schedule rs_cpython_task_schedule(struct rs_cpython_task *task)
{
    char text[96], *at = read_file(task, SCHEDSTAT, text, sizeof text);
    struct rs_cpython_schedule schedule;
    schedule.cpu_time = strtoull(at, &at, 10);
    schedule.delay = strtoull(at, &at, 10);
    schedule.turns = strtoull(at, &at, 10);
    return schedule;
}

/* It has then got a CPU once more than it has left one, of its own accord or not. */
bool rs_cpython_task_is_on_cpu(struct rs_cpython_task *task, uint64_t turns)
{
    static const char label[] = "ctxt_switches:";
    char text[4096];
    uint64_t switches = 0, lines = 0;
    for (char *at = strchr(read_file(task, STATUS, text, sizeof text), '\n'); at && (at = strstr(at, label)); lines++)
        switches += strtoull(at + strlen(label), &at, 10);
    return lines == 2 && turns == switches + 1;
}

/* They are the last two words. */
bool rs_cpython_task_registers(struct rs_cpython_task *task, uint64_t *sp, uint64_t *pc)
{
    char text[256];
    const char *last = strrchr(read_file(task, SYSCALL, text, sizeof text), ' ');
    const char *before = last ? memrchr(text, ' ', (size_t)(last - text)) : NULL;
    if (!before)
        return false;
    *sp = strtoull(before, NULL, 16);
    *pc = strtoull(last, NULL, 16);
    return true;
}
