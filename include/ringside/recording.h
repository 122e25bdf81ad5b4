/* SPDX-License-Identifier: MIT */
/*
 * Reads a perf.data recording in time order, and names its addresses. Link with ringside-profile.
 *
 *     struct rs_recording *recording = rs_recording_open("perf.data", NULL, &error);
 *     const struct rs_recorded_item *item;
 *     while (rs_recording_next(recording, &item, &error) > 0)
 *         if (item->sample && rs_recording_resolve_stack(recording, 0, &error) > 0)
 *             puts(rs_recording_frame(recording, 0)->module);
 *     rs_recording_close(recording);
 *
 * A recording belongs to one thread at a time; different recordings share nothing. Every struct that a call here
 * returns is the recording's, and later releases may add members at its end: never allocate one or step through an
 * array of them.
 */
#ifndef RINGSIDE_RECORDING_H
#define RINGSIDE_RECORDING_H

#include <ringside/record.h>

RS_BEGIN_DECLS

struct rs_recording;

enum rs_recording_flags {
    /* Asks the servers in DEBUGINFOD_URLS for the files that this machine lacks. */
    RS_RECORDING_DEBUGINFOD = 1 << 0,
};

/* Set `size`, and leave the rest zero for the defaults. The strings are copied. */
struct rs_recording_options {
    size_t size;
    const char *symfs;    /* look for the recorded files under this folder */
    const char *kallsyms; /* take kernel names from this copy of /proc/kallsyms */
    const char *vmlinux;  /* or from this kernel image */
    size_t memory;        /* for records that wait their turn; 16 MiB. The order is the same with any figure. */
    /* Told, in one sentence, of damage and of what was skipped. Runs within the calls below, on the caller's thread. */
    void (*warn)(void *context, const char *message);
    void *context;
    uint64_t flags; /* enum rs_recording_flags */
};

/*
 * Opens a file, a FIFO or a `perf record --threads` directory; "-" is standard input. `options` may be NULL. A
 * recording that is cut short opens, with a warning. Anything else fails with a message that says what it looks like.
 */
RS_API struct rs_recording *rs_recording_open(const char *path, const struct rs_recording_options *options,
                                              struct rs_error *error);
/* The same for a file or a pipe that is open already. `fd` stays the caller's, and must outlive the recording. */
RS_API struct rs_recording *rs_recording_open_fd(int fd, const struct rs_recording_options *options,
                                                 struct rs_error *error);
/* Ends the loan of everything that came from it. Accepts NULL. */
RS_API void rs_recording_close(struct rs_recording *recording);

/* What was recorded ------------------------------------------------------------------------------------------------ */

/* What a recording does not say is 0 or NULL. */
struct rs_recording_info {
    const char *hostname, *os_release, *arch, *cpu_description, *recorder_version;
    const char *const *command_line;
    size_t command_line_count;
    size_t event_count;
    uint32_t cpus_available, cpus_online;
    uint64_t first_sample_time, last_sample_time;
    /* The records' clock read `clock_time` when CLOCK_REALTIME read `wall_time`, both in nanoseconds. */
    uint64_t clock_time, wall_time;
    bool is_big_endian; /* records are converted, but raw bytes and stack copies are not */

    /* So far. */
    bool is_cut_short;
    uint64_t bytes_read, bytes_total; /* the total is 0 for a pipe */
    uint64_t skipped_records;         /* damaged, of an unknown type, or of an event that is not described */
};

/* Never NULL. Borrowed until the recording is closed; each call brings it up to date. */
RS_API const struct rs_recording_info *rs_recording_info(struct rs_recording *recording);

struct rs_recorded_event {
    size_t index;
    const char *name;                   /* as perf gives it */
    const struct perf_event_attr *attr; /* the start of a union rs_attr, zero past the size that was recorded */
    const struct rs_layout *layout;
    const uint64_t *ids;
    size_t id_count;
    size_t leader; /* the index of its group's leader; its own if it is in no group */
};

/* Borrowed until the recording is closed. NULL past the last. */
RS_API const struct rs_recorded_event *rs_recording_event(const struct rs_recording *recording, size_t index);

/*
 * A fact that ringside or simpleperf noted, such as "trigger", or NULL. Borrowed until the recording is closed. A pipe
 * may bring more notes at its end.
 */
RS_API const char *rs_recording_note(const struct rs_recording *recording, const char *key);

/* Iterating -------------------------------------------------------------------------------------------------------- */

/* One of the kernel's records. A deferred call chain has none: it is joined to its sample. */
struct rs_recorded_item {
    const struct perf_event_header *record; /* 8-aligned, in this machine's byte order */
    const struct rs_recorded_event *event;
    uint64_t time; /* the record's own; for one that has none, the time that the recording has reached */

    /* Exactly one of these is set. */
    const struct rs_sample *sample;
    const struct rs_record *decoded;

    /* The name of the record's thread at that time, as perf gives it; NULL if the record names no thread. */
    const char *comm;
    /*
     * A sample that carries a group's counters comes once for each that moved, with that counter's event, and its
     * increase as the period. All but the first are repeats of one record.
     */
    bool is_repeat;
};

/*
 * Moves to the next record in time order, and brings threads and mappings up to it. 1 and the item, which is borrowed
 * with all that it points to until the next move; 0 at the end; or a negative errno, which later calls repeat.
 */
RS_API int rs_recording_next(struct rs_recording *recording, const struct rs_recorded_item **item,
                             struct rs_error *error);

/*
 * A field of the current item's tracepoint, such as "prev_pid", and its size; a string of varying length is followed to
 * its bytes. They are in the recording's byte order, not aligned, and borrowed as the item is. NULL if there is none.
 */
RS_API const void *rs_recording_field(struct rs_recording *recording, const char *name, size_t *size);

/* Resolving -------------------------------------------------------------------------------------------------------- */

enum rs_resolve_flags {
    /* These two read debug information, unless the recording carries its own names. */
    RS_RESOLVE_INLINE = 1 << 0, /* a frame for each inlined call */
    RS_RESOLVE_LINES = 1 << 1,  /* files and lines */
    /* For rs_recording_resolve_address(). */
    RS_RESOLVE_KERNEL = 1 << 2,         /* the address is the kernel's */
    RS_RESOLVE_RETURN_ADDRESS = 1 << 3, /* name the call before it */
};

/* A name is NULL sooner than wrong. The strings are borrowed until the recording is closed. */
struct rs_recorded_frame {
    uint64_t address;
    const char *module;      /* perf's short name, such as "libc.so.6"; "[unknown]" where nothing was mapped */
    const char *module_path; /* NULL where nothing was mapped */
    uint64_t module_offset;  /* of `address` in the module's file; for the kernel and JIT code, the address */
    const char *function;    /* demangled; or NULL */
    const char *raw_function;
    uint64_t function_offset; /* of `address` from the start of the machine function */
    const char *file;         /* or NULL */
    uint32_t line;            /* or 0 */
    bool is_inlined;          /* into the next frame, which has the same address */
    bool is_kernel;
    bool is_inferred; /* the sample does not prove this caller, and frames may be missing before it; since 0.2 */
};

/*
 * Finds the current sample's frames, innermost first: from its call chain, by unwinding its stack copy, from its LBR
 * call stack, or else just where it fell. Their count, or a negative errno; -EINVAL if the item is no sample.
 */
RS_API int rs_recording_resolve_stack(struct rs_recording *recording, unsigned flags, struct rs_error *error);

/*
 * The same for any one address, such as the end of a branch, as the current item's thread saw it. At least one frame,
 * and more only with RS_RESOLVE_INLINE.
 */
RS_API int rs_recording_resolve_address(struct rs_recording *recording, uint64_t address, unsigned flags,
                                        struct rs_error *error);

/* One of the frames that were last resolved, borrowed until the next resolving or move. NULL past the last. */
RS_API const struct rs_recorded_frame *rs_recording_frame(const struct rs_recording *recording, size_t index);

/* Why the stack that was last resolved stops short of its root, as static text; NULL if nothing says that it does. */
RS_API const char *rs_recording_truncation(const struct rs_recording *recording);

RS_END_DECLS

#endif
