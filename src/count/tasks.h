/* SPDX-License-Identifier: MIT */
/* The processes and threads of -p and -t. One thread at a time. */
#ifndef RS_COUNT_TASKS_H
#define RS_COUNT_TASKS_H

#include <ringside/targets.h>

#include "base/error.h"
#include "base/vector.h"

struct rs_counted_task {
    pid_t id;
    bool is_process;
    uint64_t start_time; /* tells it from a later task with the same number */
};

/* All zeroes is empty. */
struct rs_tasks {
    RS_VECTOR(struct rs_counted_task) all;
};

/* The first id of a list such as "12,345", or -EINVAL. Moves *list on to the next id, or to the end. */
pid_t rs_take_task_id(const char **list, bool is_process, struct rs_error *error);

/* From such a list. -EINVAL for bad text, -ESRCH when one does not exist. */
int rs_tasks_add(struct rs_tasks *tasks, const char *list, bool are_processes, struct rs_error *error);
void rs_tasks_free(struct rs_tasks *tasks);

bool rs_tasks_ended(const struct rs_tasks *tasks);

#endif
