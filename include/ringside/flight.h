/* SPDX-License-Identifier: MIT */
/*
 * A flight recorder: it keeps the last seconds of samples in memory, and writes them as a self-contained perf.data when
 * it is asked to or a trigger fires.
 *
 *     struct rs_flight_options options = {.size = sizeof options, .directory = "/var/lib/service/flight"};
 *     struct rs_flight *flight = rs_flight_start(&options, &error);
 *     ...
 *     if (elapsed > deadline)
 *         rs_flight_trigger(flight, "missed a deadline");
 *
 * A recorder works on threads of its own, which take no signals and have the caller's priority. It installs no signal
 * handler and changes no limit. Its descriptors close at exec, and the program must not close them itself.
 *
 * After fork the recorder stays the parent's. In the child, rs_flight_stop does nothing and the other calls go to the
 * parent's recorder. A daemon starts its own, and may use the same directory: it waits up to 3 s for its parent to end.
 */
#ifndef RINGSIDE_FLIGHT_H
#define RINGSIDE_FLIGHT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include <ringside/error.h>

RS_BEGIN_DECLS

struct rs_flight;

enum rs_flight_flag {
    /* Record waits too. Without privilege they have lengths but no stacks. */
    RS_FLIGHT_OFF_CPU = 1 << 0,
    /* Leave samples in the kernel's rings and sleep until a trigger. The code must keep frame pointers. */
    RS_FLIGHT_FRAME_POINTERS = 1 << 1,
    /* Record every CPU, not a process. */
    RS_FLIGHT_WHOLE_MACHINE = 1 << 2,
    /* Never attach to the target with ptrace. This is the default, and overrides the next flag. */
    RS_FLIGHT_NO_PTRACE = 1 << 3,
    /* Without privilege, trace the target to get the stack at any fatal signal. That can cut its system calls short. */
    RS_FLIGHT_PTRACE = 1 << 4,
    /* Leave out the functions of Python, Java and JavaScript. */
    RS_FLIGHT_NO_RUNTIMES = 1 << 5,
};

/* Set `size` and `directory`; zero is the default for the rest. Times are nanoseconds. The strings are copied. */
struct rs_flight_options {
    size_t size;
    const char *directory; /* created if absent; one recorder at a time may use it */
    uint32_t flags;        /* enum rs_flight_flag */
    pid_t pid;             /* with its threads and the children that it starts; 0 is the calling process */
    const char *cgroup;    /* in place of a process: the directory of a cgroup */
    uint64_t frequency;    /* samples a second on each busy CPU: 999 */
    uint64_t window;       /* how far back a snapshot goes: 30 s, or the interval of an every: trigger */
    uint64_t after;        /* how long it goes on after its trigger: not at all */
    uint64_t burst;        /* triggers less than this apart give one snapshot: 1 s */
    uint64_t max_memory;   /* bytes of history, which may shorten the window: 64 MiB */
    uint64_t max_files;    /* snapshots kept in the directory: 100 */
    uint64_t max_bytes;    /* and their total size: 1 GiB */
    /*
     * As for `ringside flight --on`, ending with NULL: "slow:handle_request:40ms", "every:60s". There are none by
     * default. "crash" and "exit" are refused for the calling process, which would take its recorder with it.
     */
    const char *const *triggers;
    /*
     * These may be NULL. They run on the recorder's threads, or within rs_flight_start, and should return soon. Of the
     * calls below they may make only rs_flight_trigger. The strings are lent for the call.
     */
    void (*on_snapshot)(void *context, const char *path);
    void (*warn)(void *context, const char *message);
    void *context;
};

/* Starts recording, or returns NULL. -EBUSY is the code when the directory has a recorder. The caller stops it. */
RS_API struct rs_flight *rs_flight_start(const struct rs_flight_options *options, struct rs_error *error);

/* Writes any snapshot that is due or under way, and frees the recorder. No other call may overlap it. NULL is fine. */
RS_API void rs_flight_stop(struct rs_flight *flight);

/*
 * Asks for a snapshot as of now, and returns at once. Like any trigger, it gives none of its own during a burst.
 * `reason`, which may be NULL, is copied into the snapshot. Safe from any thread and from a signal handler.
 */
RS_API void rs_flight_trigger(struct rs_flight *flight, const char *reason);

/*
 * Takes a snapshot, waits until it is whole, and copies its absolute path to `path` (PATH_MAX is always enough). With
 * -ERANGE the snapshot exists but its path did not fit. `reason` and `path` may be NULL. Any thread.
 */
RS_API int rs_flight_snapshot(struct rs_flight *flight, const char *reason, char *path, size_t path_size,
                              struct rs_error *error);

/* The caller sets `size`. Times are nanoseconds. */
struct rs_flight_status {
    size_t size;
    uint64_t pid;           /* of the process that records */
    uint64_t uptime;        /* how long it has recorded */
    uint64_t wanted_window; /* as configured */
    uint64_t window;        /* what a snapshot would cover now: less at first, and when memory is short */
    uint64_t memory, max_memory;
    uint64_t samples;      /* in the window */
    uint64_t lost_samples; /* since the start, as are the rest */
    uint64_t snapshots, failed_snapshots;
    uint64_t suppressed_triggers; /* those that were part of a burst */
    uint64_t longest_gap;         /* with frame pointers: the longest that a ring was paused to be copied */
};

/* Any thread. */
RS_API int rs_flight_get_status(struct rs_flight *flight, struct rs_flight_status *status, struct rs_error *error);

/*
 * The same two calls for whichever recorder owns `directory`, in any process of this user's (or, for root, of any
 * user's). -ECONNREFUSED when there is none. Any thread.
 */
RS_API int rs_flight_snapshot_at(const char *directory, const char *reason, char *path, size_t path_size,
                                 struct rs_error *error);
RS_API int rs_flight_get_status_at(const char *directory, struct rs_flight_status *status, struct rs_error *error);

RS_END_DECLS

#endif
