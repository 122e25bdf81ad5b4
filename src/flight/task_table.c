/* SPDX-License-Identifier: MIT */
#include "flight/task_table.h"

/* A process's space stays until the last of its threads has gone, which need not be the first. */
struct process {
    const struct rs_space *space;
    size_t thread_count;
};

static void forget_thread(struct rs_task_table *table, uint32_t tid)
{
    const struct rs_thread *thread = rs_map_pointer(&table->threads, tid);
    if (!thread)
        return;
    struct process *process = rs_map_pointer(&table->spaces, (uint32_t)thread->pid);
    if (!--process->thread_count) {
        rs_map_remove(&table->spaces, (uint32_t)thread->pid);
        rs_space_release(process->space);
        free(process);
    }
    rs_map_remove(&table->threads, tid);
    rs_thread_release(thread);
}

static bool set_task(struct rs_task_table *table, const struct rs_thread *thread, const struct rs_space *space)
{
    forget_thread(table, (uint32_t)thread->tid);
    struct rs_map_entry *entry = rs_map_insert(&table->threads, (uint32_t)thread->tid);
    struct process *process =
        entry ? rs_map_object(&table->spaces, (uint32_t)thread->pid, sizeof(struct process)) : NULL;
    if (!process) {
        rs_map_remove(&table->threads, (uint32_t)thread->tid);
        return false;
    }
    entry->pointer = (void *)rs_thread_hold(thread);
    process->thread_count++;
    rs_space_hold(space);
    rs_space_release(process->space);
    process->space = space;
    return true;
}

bool rs_task_table_note(struct rs_task_table *table, const struct rs_moment *moment)
{
    if (!moment->task.thread)
        return true;
    switch (moment->record->type) {
    case PERF_RECORD_EXIT:
        forget_thread(table, (uint32_t)moment->task.thread->tid);
        return true;
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
    case PERF_RECORD_COMM:
    case PERF_RECORD_FORK:
        return set_task(table, moment->task.thread, moment->task.user);
    default:
        return true;
    }
}

void rs_task_table_find(const struct rs_task_table *table, uint32_t pid, uint32_t tid, struct rs_task *task)
{
    const struct process *process = rs_map_pointer(&table->spaces, pid);
    task->thread = rs_map_pointer(&table->threads, tid);
    task->user = process ? process->space : NULL;
}

bool rs_task_table_copy(struct rs_task_table *empty, const struct rs_task_table *from)
{
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(&from->threads, entry));) {
        const struct rs_thread *thread = entry->pointer;
        struct rs_task task;
        rs_task_table_find(from, (uint32_t)thread->pid, (uint32_t)thread->tid, &task);
        if (!set_task(empty, thread, task.user))
            return false;
    }
    return true;
}

void rs_task_table_free(struct rs_task_table *table)
{
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(&table->threads, entry));)
        rs_thread_release(entry->pointer);
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(&table->spaces, entry));) {
        rs_space_release(((struct process *)entry->pointer)->space);
        free(entry->pointer);
    }
    rs_map_free(&table->threads);
    rs_map_free(&table->spaces);
}

void rs_task_table_visit_tasks(const struct rs_task_table *table, void (*visit)(void *context, const struct rs_task *),
                               void *context)
{
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(&table->spaces, entry));)
        visit(context, &(struct rs_task){.user = ((const struct process *)entry->pointer)->space});
}
