/* SPDX-License-Identifier: MIT */
/* The threads and address spaces of a recorded machine, kept current by its records. One thread at a time. */
#ifndef RS_PROCESS_MACHINE_H
#define RS_PROCESS_MACHINE_H

#include "base/error.h"
#include "process/space.h"
#include "process/thread.h"

struct rs_machine;
struct rs_mapping_facts;
struct rs_objects;
struct rs_record;

/* What a sample needs to be understood. Borrowed until the next call on the machine; hold the parts to keep them. */
struct rs_task {
    const struct rs_thread *thread;
    const struct rs_space *user, *kernel;
};

/* `objects` must outlive the machine and every space that came from it. */
struct rs_machine *rs_machine_new(struct rs_objects *objects, struct rs_error *error);
void rs_machine_free(struct rs_machine *machine);

/*
 * Applies an MMAP, MMAP2, COMM, FORK, EXIT, KSYMBOL or CGROUP record, and ignores any other. Give them in time order.
 * A thread is forgotten two seconds after its exit, so memory follows what is alive.
 */
int rs_machine_apply(struct rs_machine *machine, const struct rs_record *record, struct rs_error *error);

/* What an MMAP or MMAP2 record says, as the registry takes it. It borrows the record's path. Any thread. */
struct rs_mapping_facts rs_mapping_facts_of(const struct rs_record *record);
/* Whether rs_machine_apply does anything with this type of record. */
bool rs_machine_follows(uint32_t type);

/* Looks a thread up, adding it if no record has mentioned it. */
int rs_machine_task(struct rs_machine *machine, int32_t pid, int32_t tid, struct rs_task *task, struct rs_error *error);
/* The same without adding it; false when it is unknown. */
bool rs_machine_find(const struct rs_machine *machine, int32_t tid, struct rs_task *task);

/* Visits every known thread, in no useful order. A negative result from `visit` ends the visit and is returned. */
int rs_machine_visit(const struct rs_machine *machine,
                     int (*visit)(void *context, const struct rs_task *task, bool exited), void *context);

/* Marks every object that is mapped, so that the next rs_objects_sweep keeps it. */
void rs_machine_mark(const struct rs_machine *machine);

const struct rs_space *rs_machine_kernel(const struct rs_machine *machine);
/* The path of a cgroup, or NULL. It lives as long as the machine. */
const char *rs_machine_cgroup(const struct rs_machine *machine, uint64_t id);

#endif
