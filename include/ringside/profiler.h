/* SPDX-License-Identifier: MIT */
/*
 * Records the calling process, another one or a command, as `ringside record` does: whole stacks and names, in a
 * self-contained perf.data. Link with ringside-profile.
 *
 *     struct rs_profiler *profiler = rs_profiler_start("perf.data", NULL, &error);
 *     work();
 *     rs_profiler_stop(profiler, &error);
 *
 * A profiler works on threads of its own, which take no signals and are not sampled. It installs no handler and changes
 * no limit. Its calls belong to one thread at a time. In a child made by fork, rs_profiler_stop does nothing and the
 * others fail.
 */
#ifndef RINGSIDE_PROFILER_H
#define RINGSIDE_PROFILER_H

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include <ringside/error.h>

RS_BEGIN_DECLS

struct rs_profiler;

enum rs_profiler_flags {
    RS_PROFILER_OFF_CPU = 1 << 0,        /* record waits too, for wall time */
    RS_PROFILER_FRAME_POINTERS = 1 << 1, /* let the kernel follow frame pointers, and copy no stack */
    RS_PROFILER_NO_STACKS = 1 << 2,
    RS_PROFILER_WHOLE_MACHINE = 1 << 3,
    RS_PROFILER_COMPRESS = 1 << 4,
    RS_PROFILER_NO_RUNTIMES = 1 << 5, /* leave out the functions of Python, Java and JavaScript */
};

/* Set `size`, and leave the rest zero to record the calling process. Nothing here need outlive rs_profiler_start. */
struct rs_profiler_options {
    size_t size;
    uint64_t flags; /* enum rs_profiler_flags */
    /* At most one target. Its new threads and children are recorded too. */
    const char *const *command; /* looked up in PATH, and ending with NULL; it runs as a child of the caller */
    const char *cgroup;         /* the directory of a cgroup */
    int64_t pid;
    const char *events; /* as for `record -e`: "cache-misses:u,sched:sched_switch". Cycles, or else the CPU clock. */
    uint64_t frequency; /* samples a second on each busy CPU: 999 */
    uint64_t period;    /* or a sample for every so many events */
    /* May be NULL. Told of what the kernel refused and of loss, from any of the profiler's threads. The text is lent.
     */
    void (*warn)(void *context, const char *message);
    void *context;
};

/* Returns once sampling is on. `options` may be NULL. A file at `path` is kept as PATH.old. The caller stops it. */
RS_API struct rs_profiler *rs_profiler_start(const char *path, const struct rs_profiler_options *options,
                                             struct rs_error *error);

/*
 * Waits until the command or the other process has ended. The command's exit status, 128 + the signal that killed it,
 * 0 for a process, or a negative errno: -EINVAL for any other target, and -EINTR when a handler interrupts the wait.
 */
RS_API int rs_profiler_wait(struct rs_profiler *profiler, struct rs_error *error);

/* The command's process, for a signal; 0 when there is none. */
RS_API pid_t rs_profiler_command(const struct rs_profiler *profiler);

/*
 * Finishes the file and frees the profiler, whatever the result. A failure while recording, such as a full disk, is
 * given here, and the file then holds what came before. A command that was not waited for runs on, and is the caller's
 * to reap. NULL gives 0.
 */
RS_API int rs_profiler_stop(struct rs_profiler *profiler, struct rs_error *error);

RS_END_DECLS

#endif
