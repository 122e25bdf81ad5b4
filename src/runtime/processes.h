/* SPDX-License-Identifier: MIT */
/* Which running processes have a runtime, and its state for each. One thread at a time, but for rs_runtime_unwind. */
#ifndef RS_RUNTIME_PROCESSES_H
#define RS_RUNTIME_PROCESSES_H

#include "base/arena.h"
#include "process/machine.h"
#include "unwind/unwinder.h"

struct rs_cpython_observer;
struct rs_runtimes;
struct rs_runtime_instance;

/* For a live registry that has a symbolizer. `python` is borrowed, and may be NULL. NULL when out of memory. */
struct rs_runtimes *rs_runtimes_new(struct rs_cpython_observer *python);
void rs_runtimes_free(struct rs_runtimes *runtimes);

/* Sees each record that the machine has just applied. False when out of memory. */
bool rs_runtimes_follow(struct rs_runtimes *runtimes, const struct rs_machine *machine, const struct rs_record *record);

/*
 * The runtime for a sample, or NULL. It lives until rs_runtimes_tidy. `lacks_mapping`, which may be NULL, says whether
 * there is none only because the process has yet to be given its made-up addresses.
 */
struct rs_runtime_instance *rs_runtimes_find(struct rs_runtimes *runtimes, const struct rs_task *task,
                                             bool *lacks_mapping);
/* The record that gives them to a task that lacks them. */
struct rs_record rs_runtimes_mapping(const struct rs_runtimes *runtimes, const struct rs_task *task);

/* Whether a stack copy holds its frames. Only then may it unwind a sample that came in no record. */
bool rs_runtime_uses_native_stack(const struct rs_runtime_instance *instance);

/* What a live source says of a batch of samples. */
struct rs_runtime_reading {
    uint64_t now;        /* on their clock */
    bool may_read_stack; /* beyond its copy */
};

enum rs_runtime_haste {
    RS_HASTE_NONE,
    RS_HASTE_BRISK,
    RS_HASTE_FULL,
};

/* How soon the samples that follow this one should come. */
enum rs_runtime_haste rs_runtime_haste(struct rs_runtime_instance *instance, uint64_t time);

/* As rs_unwind, with the program's own frames. The entries are in `arena`. Any thread. False when out of memory. */
bool rs_runtime_unwind(struct rs_runtime_instance *instance, struct rs_unwinder *unwinder, const struct rs_space *space,
                       const struct perf_event_attr *attr, const struct perf_event_header *record,
                       const struct rs_sample *sample, struct rs_runtime_reading reading, struct rs_arena *arena,
                       struct rs_chain *chain);

/* Frees what ended processes had. Call it often, while no sample is being unwound. */
void rs_runtimes_tidy(struct rs_runtimes *runtimes);
/* Before a sweep of the registry. */
void rs_runtimes_mark(struct rs_runtimes *runtimes);

#endif
