/* SPDX-License-Identifier: MIT */
/* Records for what began before a recording did, as the kernel would have written them. One thread for each. */
#ifndef RS_CAPTURE_DESCRIBE_H
#define RS_CAPTURE_DESCRIBE_H

#include "base/buffer.h"
#include "capture/target.h"
#include "perfdata/header.h"
#include "process/machine.h"

/* Each call appends to `records`, and fails only when out of memory: what cannot be read is left out. */
struct rs_description {
    struct rs_buffer *records;
    const struct rs_header_event *event; /* whose layout and id the records get */
    uint64_t time;
    size_t hidden_processes;            /* counts those whose mappings this user may not read */
    struct rs_cpython_observer *python; /* gives waits their Python frames; may be NULL */
    bool kernel_hidden;                 /* set when its addresses are */
};

/* Sets the record's time and id, and appends it. `pid` and `tid` say who wrote it. */
int rs_describe_record(struct rs_description *description, struct rs_record *record, pid_t pid, pid_t tid);
int rs_describe_thread(struct rs_description *description, pid_t pid, pid_t tid, const char *name);
/* An MMAP or MMAP2 that gives this mapping again. `pid` is -1 for the kernel's. */
int rs_describe_mapping(struct rs_description *description, pid_t pid, const struct rs_mapping *mapping);

/* The same for every mapping of a space. */
int rs_describe_space(struct rs_description *description, pid_t pid, const struct rs_space *space);

/* The target's threads and mappings, from /proc; with `descendants`, those of its children too. */
int rs_describe_target(struct rs_description *description, const struct rs_capture_target *target, bool descendants);
/* One thread's name and its process's; with `mappings`, the whole process. */
int rs_describe_unknown_thread(struct rs_description *description, pid_t pid, pid_t tid, bool mappings);
/* The kernel's text, entry trampolines and modules, from files in the form of /proc/kallsyms and /proc/modules. */
int rs_describe_kernel_from(struct rs_description *description, const char *kallsyms, const char *modules,
                            bool trampolines, uint64_t text_size);
/* The same for the running kernel, with its BPF programs. */
int rs_describe_kernel(struct rs_description *description);
/* The path of each cgroup, for PERF_SAMPLE_CGROUP. */
int rs_describe_cgroups(struct rs_description *description);
/* All that `machine` knows to be alive. */
int rs_describe_machine(struct rs_description *description, const struct rs_machine *machine);

/*
 * A switch out for each of the target's threads that is asleep, so that its wait counts from `description->time`; and
 * unless `wait_event` is NULL, a sample of it with the stack at which the thread waits. No thread is stopped.
 */
int rs_describe_sleepers(struct rs_description *description, const struct rs_capture_target *target,
                         const struct rs_header_event *wait_event);
/* Only that sample, of `description->event`, for one thread; or nothing if it is awake. */
int rs_describe_wait(struct rs_description *description, pid_t pid, pid_t tid, int cpu);

#endif
