/* SPDX-License-Identifier: MIT */
/*
 * Events, and the list that opens them over CPUs x threads and maps their rings.
 *
 * A list goes from new to open to mapped, and back. Each step happens whole or not at all. Descriptors are
 * close-on-exec. Calls that take a const list or event may run on many threads at once; any other call needs the list
 * and its events to itself. Its rings may be read on other threads meanwhile.
 */
#ifndef RINGSIDE_EVENT_H
#define RINGSIDE_EVENT_H

#include <ringside/ring.h>
#include <ringside/targets.h>

RS_BEGIN_DECLS

struct rs_event;
struct rs_event_list;

/* Building a list -------------------------------------------------------------------------------------------------- */

RS_API struct rs_event_list *rs_event_list_new(struct rs_error *error);
/* Unmaps, closes and frees the list and its events. Accepts NULL. */
RS_API void rs_event_list_free(struct rs_event_list *list);

enum rs_event_flags {
    /* Watches all that runs on its CPUs whatever the target is, as an uncore PMU must. */
    RS_EVENT_SYSTEM_WIDE = 1 << 0,
    /* Gets no ring. */
    RS_EVENT_COUNT_ONLY = 1 << 1,
    /* Gets no ring, and the thread that opens it on itself reads it with no system call where the PMU allows. */
    RS_EVENT_USER_READ = 1 << 2,
    /* Writes a hardware trace: its rings get an AUX area. */
    RS_EVENT_AUX = 1 << 3,
    /* Keeps to its own `cpus` even when the target follows threads across CPUs, which the kernel does only for a PMU.
     */
    RS_EVENT_CONFINED = 1 << 4,
};

/* The event keeps copies of the strings, and a reference to the set. */
struct rs_event_options {
    size_t size;        /* of this struct */
    const char *name;   /* for messages and rs_event_name() */
    const char *filter; /* a tracepoint or address filter, set on each descriptor */
    const char *probe;  /* a uprobe's file or a kprobe's function: config1 points at it while the event is opened */
    /* The CPUs that its PMU covers: it is opened on those that the target has too, or if system-wide on all of them. */
    const struct rs_cpus *cpus;
    struct rs_event *leader; /* an earlier event of the list, whose group this one joins */
    uint32_t flags;          /* enum rs_event_flags */
    uint32_t channel;        /* any number: events share rings only with those of their channel */
};

/*
 * Adds an event, which the list owns; -EBUSY while the list is open. Copies `attr->size` bytes of `attr`, or 128 when
 * that is 0. The enabled and running times are added to read_format, unless records hold values (PERF_SAMPLE_READ,
 * inherit_stat). `options` may be NULL.
 */
RS_API struct rs_event *rs_event_list_add(struct rs_event_list *list, const struct perf_event_attr *attr,
                                          const struct rs_event_options *options, struct rs_error *error);
/* Frees an event; -EBUSY while the list is open. If it led a group, the first member leads the rest. */
RS_API int rs_event_list_remove(struct rs_event_list *list, struct rs_event *event, struct rs_error *error);

RS_API size_t rs_event_list_count(const struct rs_event_list *list);
/* Borrowed, in the order of adding; NULL past the end. */
RS_API struct rs_event *rs_event_list_at(const struct rs_event_list *list, size_t index);

/*
 * The channel's rings will wake a poll each time `bytes` more have been written. Add its events first. 0, or -EBUSY
 * while the list is open, as the kernel takes the watermark only when an event is opened.
 */
RS_API int rs_event_list_set_watermark(struct rs_event_list *list, uint32_t channel, uint32_t bytes);

/* Opening ---------------------------------------------------------------------------------------------------------- */

enum rs_target_flags {
    /* Everything that runs on the CPUs, in place of threads. */
    RS_TARGET_EVERY_TASK = 1 << 0,
    /* A thread that is gone is left out; only when all are gone is it an error. */
    RS_TARGET_SKIP_EXITED = 1 << 1,
    /* An offline CPU is left out until rs_event_list_refresh_cpus() finds it online. */
    RS_TARGET_SKIP_OFFLINE = 1 << 2,
};

/* What to watch: at most one of threads, pid, cgroup and RS_TARGET_EVERY_TASK; with none, the calling thread. */
struct rs_target {
    size_t size; /* of this struct */
    /*
     * NULL: threads are followed across CPUs and get a ring each; a cgroup or every task is watched on all online CPUs.
     * Otherwise each CPU gets a ring, which is the only way that the kernel maps events with attr.inherit.
     */
    const struct rs_cpus *cpus;
    const struct rs_threads *threads;
    const char *cgroup; /* a cgroup's directory; a relative path starts at the cgroup mount point */
    pid_t pid;          /* the threads that this process has now; implies RS_TARGET_SKIP_EXITED */
    uint32_t flags;     /* enum rs_target_flags */
};

/*
 * Opens every event, which counts at once unless attr.disabled is set. Records that come before the list is mapped are
 * dropped unreported; to have them all, open disabled, map and enable. `target` may be NULL, and is not kept.
 */
RS_API int rs_event_list_open(struct rs_event_list *list, const struct rs_target *target, struct rs_error *error);
/* Unmaps and closes. The list can be changed and opened again. Harmless when not open. */
RS_API void rs_event_list_close(struct rs_event_list *list);

enum rs_step {
    RS_STEP_NONE, /* the failure belongs to no event */
    RS_STEP_OPEN,
    RS_STEP_FILTER,
    RS_STEP_MAP,
    RS_STEP_REDIRECT,
};

struct rs_failure {
    struct rs_event *event; /* borrowed; NULL with RS_STEP_NONE */
    enum rs_step step;
    int code; /* a positive errno */
    int cpu;
    pid_t tid;
    uint64_t reserved[2];
};

/* Where the last open, map, added thread or refresh failed, so that a caller can change that event and try again. */
RS_API struct rs_failure rs_event_list_failure(const struct rs_event_list *list);

/*
 * Opens the events on one more thread, and connects them to rings if the list is mapped. They start as the last
 * enable or disable left them, or else by attr.disabled. 1; 0 when the thread was watched already; -ESRCH if it is
 * gone.
 */
RS_API int rs_event_list_add_thread(struct rs_event_list *list, pid_t tid, struct rs_error *error);

/*
 * An event that watches a whole CPU dies when the CPU goes offline, and stays dead. This reopens those of CPUs that
 * have come back, or are online for the first time, and returns the number of such CPUs. Counts carry on and rings
 * stay, but the cells get new ids, and a new CPU adds rings. It costs one stat() a CPU: call it now and then.
 */
RS_API int rs_event_list_refresh_cpus(struct rs_event_list *list, struct rs_error *error);

/* The members of a group start and stop together. Each gives -EBADF when the list is not open. */
RS_API int rs_event_list_enable(struct rs_event_list *list, struct rs_error *error);
RS_API int rs_event_list_disable(struct rs_event_list *list, struct rs_error *error);

/* Rings ------------------------------------------------------------------------------------------------------------ */

/* A ring that is about to be made; lent for one call. Later releases add members at the end. */
struct rs_ring_slot {
    struct rs_event *event; /* the first to write to it */
    size_t index;           /* that rs_event_list_ring() will know it by */
    int fd, cpu;
    pid_t tid;
    uint32_t channel;
    bool overwrite;
};

/* The sizes are in bytes, and are rounded up to a power of two of pages. */
struct rs_map_options {
    size_t size;           /* of this struct */
    size_t ring_size;      /* of each forward ring; 0 means 256 KiB */
    size_t overwrite_size; /* of each overwrite ring; 0 means the same as ring_size */
    size_t aux_size;       /* of each AUX area; 0 means 128 KiB */
    size_t flush;          /* see rs_ring_set_flush() */
    bool aux_overwrite;

    /* Optional hooks, called in this order for each ring; also later, when an added thread or CPU needs one. */
    void *context;
    /* Changes the parameters. */
    void (*choose)(void *context, const struct rs_ring_slot *slot, struct rs_ring_options *options);
    /* Supplies an unmapped ring, and gives the list a reference to it. NULL fails the map with -ENOMEM. */
    struct rs_ring *(*supply)(void *context, const struct rs_ring_slot *slot);
    /* Calls rs_ring_map(), and does what else it likes. A negative errno fails the map. `error` is never NULL. */
    int (*map)(void *context, const struct rs_ring_slot *slot, struct rs_ring *ring,
               const struct rs_ring_options *options, struct rs_error *error);
};

/*
 * For each channel, gives each CPU, or each thread that is followed across CPUs, one ring that its forward events
 * share and one that its events with attr.write_backward share. The `choose` hook gives channels different sizes.
 * `options` may be NULL.
 * -EBUSY when mapped; -EPERM over the locked memory limit, when a smaller size may work; -EMSGSIZE when a ring could
 * not hold one sample; -ERANGE when an event's watermark is so high that its ring would fill before it woke anyone.
 */
RS_API int rs_event_list_map(struct rs_event_list *list, const struct rs_map_options *options, struct rs_error *error);
/* Drops the list's references to its rings; drop your own before mapping again. Harmless when not mapped. */
RS_API void rs_event_list_unmap(struct rs_event_list *list);

/* The rings of both kinds; rs_ring_is_overwrite() tells them apart. New ones are added at the end. */
RS_API size_t rs_event_list_ring_count(const struct rs_event_list *list);
/* Borrowed until the list is unmapped; take a reference to keep it longer. NULL past the end. */
RS_API struct rs_ring *rs_event_list_ring(const struct rs_event_list *list, size_t index);

/*
 * Sleeps until a forward ring reaches its watermark, its tasks exit, a signal is handled or `timeout_ms` (-1: no limit)
 * has passed. Drain after every return. 1 while more records can come; 0, at once, when every task has exited.
 */
RS_API int rs_event_list_poll(struct rs_event_list *list, int timeout_ms, struct rs_error *error);
/*
 * A descriptor for the caller's own poll(), borrowed until the list is unmapped; -1 before it is mapped. When it is
 * readable, call rs_event_list_poll() with a timeout of 0, and drain.
 */
RS_API int rs_event_list_poll_fd(const struct rs_event_list *list);

/* rs_ring_drain() on each forward ring in turn. Records are in order within a ring, not across rings. */
RS_API ssize_t rs_event_list_drain(struct rs_event_list *list, rs_record_fn *callback, void *context);

/* The event that has this id, or had it before a refresh; borrowed. NULL when there is none. */
RS_API struct rs_event *rs_event_list_find(const struct rs_event_list *list, uint64_t id);
/* The event that wrote a record; borrowed. When several have rings, each needs PERF_SAMPLE_IDENTIFIER, or it is NULL.
 */
RS_API struct rs_event *rs_event_list_owner(const struct rs_event_list *list, const struct perf_event_header *record);

/* One event -------------------------------------------------------------------------------------------------------- */

/* The live attribute, which is the start of a union rs_attr. Change it only while the list is closed. */
RS_API struct perf_event_attr *rs_event_attr(struct rs_event *event);
/* As of the last open. Like the name, it is borrowed for the event's life. */
RS_API const struct rs_layout *rs_event_layout(const struct rs_event *event);
RS_API const char *rs_event_name(const struct rs_event *event);
/* Its place in the list. */
RS_API size_t rs_event_index(const struct rs_event *event);
/* The event itself when it is in no group, or leads one. */
RS_API struct rs_event *rs_event_leader(const struct rs_event *event);

/* A member of a group counts only while its leader is enabled too. */
RS_API int rs_event_enable(struct rs_event *event, struct rs_error *error);
RS_API int rs_event_disable(struct rs_event *event, struct rs_error *error);
/* Changes the period of an open event, or with attr.freq its frequency. */
RS_API int rs_event_set_period(struct rs_event *event, uint64_t period, struct rs_error *error);

/* An open event on one CPU and one thread. */
struct rs_cell {
    int cpu;
    pid_t tid;
    int fd;               /* borrowed; -1 for an offline CPU that was left out */
    uint64_t id;          /* what its records carry */
    struct rs_ring *ring; /* borrowed; NULL when it has none */
    uint64_t reserved[2];
};

/* Cells run through the CPUs of the first thread, then those of the next; an added thread's come last. */
RS_API size_t rs_event_cell_count(const struct rs_event *event);
/* Past the end, `fd` is -1. */
RS_API struct rs_cell rs_event_cell(const struct rs_event *event, size_t index);

/* Counting --------------------------------------------------------------------------------------------------------- */

enum rs_count_status {
    RS_COUNT_NEVER_RAN, /* it was never on the PMU, or was pinned and lost its place: the value is unknown, not zero */
    RS_COUNT_EXACT,
    RS_COUNT_SCALED, /* it shared the PMU with other events: the value is an estimate */
};

struct rs_count {
    uint64_t value;            /* `raw`, scaled up to the whole time that the event was enabled */
    uint64_t raw;              /* what the kernel counted */
    uint64_t enabled, running; /* nanoseconds */
    uint64_t lost;             /* records dropped by a full ring; needs PERF_FORMAT_LOST (Linux 6.0) */
    double coverage;           /* running / enabled, from 0 to 1 */
    enum rs_count_status status;
    uint32_t reserved[3];
};

#define RS_ALL_CELLS SIZE_MAX

/*
 * The total over all cells. Each CPU, or each thread, is scaled on its own. A hardware event that watches a thread
 * on only some CPUs looks multiplexed while the thread is on the others; `raw` is then the count on those CPUs.
 */
RS_API int rs_event_read(const struct rs_event *event, struct rs_count *count, struct rs_error *error);
/* One cell, or RS_ALL_CELLS. One that was left out has never run. */
RS_API int rs_event_read_cell(const struct rs_event *event, size_t cell, struct rs_count *count,
                              struct rs_error *error);
/*
 * The leader and then each member, in one of the leader's cells or RS_ALL_CELLS. With PERF_FORMAT_GROUP on the leader
 * they are read at one instant, in one system call. Returns the size of the group, or -ENOSPC if `capacity` is less.
 */
RS_API int rs_event_read_group(const struct rs_event *leader, size_t cell, struct rs_count *counts, size_t capacity,
                               struct rs_error *error);
/* What was counted between two reads, scaled by the coverage of that interval alone. */
RS_API struct rs_count rs_count_between(const struct rs_count *earlier, const struct rs_count *later);

RS_END_DECLS

#endif
