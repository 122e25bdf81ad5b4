/* SPDX-License-Identifier: MIT */
#include "count/tasks.h"

#include <stdio.h>
#include <string.h>

#include "base/parse.h"
#include "base/proc.h"

/* White space too, as in the output of pidof and pgrep. */
#define SEPARATORS ", \t\r\n"

/* 1 while it can run, 0 once it has ended, or a negative errno when that cannot be told. */
static int inspect(struct rs_counted_task *task)
{
    struct rs_task_status status;
    if (!rs_task_status_read(task->id, task->id, &status))
        return errno == ENOENT || errno == ESRCH ? 0 : -errno;
    task->start_time = status.start_ticks;
    return (status.state != 'Z' && status.state != 'X') || (task->is_process && status.thread_count > 1);
}

static const char *kind(bool is_process)
{
    return is_process ? "process" : "thread";
}

pid_t rs_take_task_id(const char **list, bool is_process, struct rs_error *error)
{
    const char *word = *list + strspn(*list, SEPARATORS);
    size_t length = strcspn(word, SEPARATORS);
    *list = word + length + strspn(word + length, SEPARATORS);
    if (!length)
        return rs_fail(error, EINVAL, "the list of %s ids is empty", kind(is_process));
    char text[64];
    uint64_t id;
    snprintf(text, sizeof text, "%.*s", (int)RS_MIN(length, sizeof text), word);
    if (rs_parse_number(text, &id, NULL) < 0 || id == 0 || id > INT32_MAX)
        return rs_fail(error, EINVAL, "'%s' is no %s id", text, kind(is_process));
    return (pid_t)id;
}

int rs_tasks_add(struct rs_tasks *tasks, const char *list, bool are_processes, struct rs_error *error)
{
    do {
        struct rs_counted_task task = {rs_take_task_id(&list, are_processes, error), are_processes};
        if (task.id < 0)
            return task.id;
        if (inspect(&task) == 0)
            return rs_fail(error, ESRCH, "there is no %s %d", kind(are_processes), task.id);
        if (!rs_vector_push(&tasks->all, task))
            return rs_fail_memory(error);
    } while (*list);
    return 0;
}

void rs_tasks_free(struct rs_tasks *tasks)
{
    rs_vector_free(&tasks->all);
}

bool rs_tasks_ended(const struct rs_tasks *tasks)
{
    for (size_t i = 0; i < tasks->all.count; i++) {
        struct rs_counted_task now = tasks->all.items[i];
        if (inspect(&now) != 0 && now.start_time == tasks->all.items[i].start_time)
            return false;
    }
    return true;
}
