/* SPDX-License-Identifier: MIT */
/*
 * Each thread's name and address space at some past moment, kept by the records that changed them. Samples that waited
 * in an overwrite ring are matched with it. All zeroes is empty. One thread at a time.
 */
#ifndef RS_FLIGHT_TASK_TABLE_H
#define RS_FLIGHT_TASK_TABLE_H

#include "flight/segment.h"

struct rs_task_table {
    struct rs_map threads, spaces; /* by tid and by pid; both hold what they point to */
};

/* Takes the task of an MMAP, COMM or FORK record, which is the state after it, and forgets one that exits. */
RS_MUST_CHECK bool rs_task_table_note(struct rs_task_table *table, const struct rs_moment *moment);
/* Sets the thread and the user space, each to NULL if it is unknown. They are borrowed. */
void rs_task_table_find(const struct rs_task_table *table, uint32_t pid, uint32_t tid, struct rs_task *task);

RS_MUST_CHECK bool rs_task_table_copy(struct rs_task_table *empty, const struct rs_task_table *from);
/* Visits each address space, as a task with no thread. */
void rs_task_table_visit_tasks(const struct rs_task_table *table, void (*visit)(void *context, const struct rs_task *),
                               void *context);
void rs_task_table_free(struct rs_task_table *table);

static inline bool rs_changes_mappings(const struct perf_event_header *record)
{
    return record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2 || record->type == PERF_RECORD_KSYMBOL;
}

#endif
