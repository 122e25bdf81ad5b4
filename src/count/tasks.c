/* SPDX-License-Identifier: MIT */
#include "count/tasks.h"

#include <stdio.h>

#include "base/file.h"
#include "base/parse.h"

/* White space too, as in the output of pidof and pgrep. */
#define SEPARATORS ", \t\r\n"

enum {
    STATE_FIELD = 3,
    THREAD_COUNT_FIELD = 20,
    START_TIME_FIELD = 22
};

/* 1 while it can run, 0 once it has ended, or a negative errno when that cannot be told. */
static int inspect(struct rs_counted_task *task)
{
    char text[1024];
    ssize_t length = rs_file_read_text(text, sizeof text, "/proc/%d/task/%d/stat", task->id, task->id);
    if (length < 0)
        return length == -ENOENT || length == -ESRCH ? 0 : (int)length;
    /* The name, in brackets, may hold anything. */
    const char *field = strrchr(text, ')');
    bool is_zombie = false, has_others = false;
    for (int number = STATE_FIELD; field && (field = strchr(field, ' ')) && number <= START_TIME_FIELD; number++) {
        field++;
        if (number == STATE_FIELD)
            is_zombie = *field == 'Z' || *field == 'X';
        else if (number == THREAD_COUNT_FIELD)
            has_others = strtoull(field, NULL, 10) > 1;
        else if (number == START_TIME_FIELD)
            task->start_time = strtoull(field, NULL, 10);
    }
    return !is_zombie || (task->is_process && has_others);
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
