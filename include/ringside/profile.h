/* SPDX-License-Identifier: MIT */
/*
 * A recording added up and named, as `ringside report` and `ringside export` have it. Link with ringside-profile.
 *
 *     struct rs_profile *profile = rs_profile_load("perf.data", NULL, &error);
 *     int count = rs_profile_list_rows(profile, NULL, "sym", 0, &error);
 *     for (int i = 0; i < count; i++)
 *         printf("%5.1f%% %s\n", 100 * rs_profile_row(profile, i)->self_share, rs_profile_row(profile, i)->keys[0]);
 *     rs_profile_export(profile, "flame.svg", NULL, &error);
 *     rs_profile_close(profile);
 *
 * A profile belongs to one thread at a time; different profiles share nothing. Every struct that a call here returns is
 * the profile's, and later releases may add members at its end: never allocate one or step through an array of them.
 * Names come from the recorded programs, and may hold any byte but NUL.
 *
 * Where a call takes an event's name, NULL is the one that rs_profile_options chose.
 */
#ifndef RINGSIDE_PROFILE_H
#define RINGSIDE_PROFILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <ringside/error.h>

RS_BEGIN_DECLS

struct rs_profile;

/* Loading ---------------------------------------------------------------------------------------------------------- */

enum rs_profile_flags {
    RS_PROFILE_WALL = 1 << 0,       /* adds the event "wall-time", on and off the CPU, and chooses it */
    RS_PROFILE_NO_INLINE = 1 << 1,  /* no frames for inlined calls */
    RS_PROFILE_LINES = 1 << 2,      /* frames have files and lines, so stacks differ by address and not by function */
    RS_PROFILE_DEBUGINFOD = 1 << 3, /* asks the servers in DEBUGINFOD_URLS for the files that this machine lacks */
    RS_PROFILE_INTERPRETER_FRAMES = 1 << 4, /* keeps the native frames that a program's own stand for */
};

/* Set `size`, and leave the rest zero for the defaults. The strings are copied. */
struct rs_profile_options {
    size_t size;
    uint64_t flags;    /* enum rs_profile_flags */
    const char *event; /* by default, the first that has samples */
    /*
     * A profile keeps only what it needs, which is enough for folded stacks, the SVG, and rows by thread, file or
     * function. Name any other format, or keys such as "srcline" and "cpu", that will be asked for.
     */
    const char *format, *keys;
    /* Keep only these samples. Each is a list as the tool's flag of that name takes it. */
    const char *comms, *pids, *tids, *dsos, *symbols, *cpus, *time;
    const char *symfs, *kallsyms, *vmlinux; /* as in rs_recording_options */
    uint32_t threads;                       /* for loading; one for each CPU. The result is the same with any number. */
    uint32_t max_stack;                     /* keeps this many innermost addresses of each stack; all */
    /* These may be NULL. `warn` is told of damage and of what was left out, from any thread, one call at a time. */
    void (*warn)(void *context, const char *message);
    void (*progress)(void *context, uint64_t bytes_read, uint64_t bytes_total); /* the total is 0 for a pipe */
    void *context;
    /*
     * POSIX extended regular expressions, one a line. A stack is kept if the name of any frame, inlined or not, matches
     * `focus`, and none matches `ignore`. `warn` is told the nearest names when a filter finds nothing.
     */
    const char *focus, *ignore;
    const char *parent; /* likewise: the functions for the key "parent", which gives the innermost of them */
};

/* Reads all that rs_recording_open opens, folded stacks and pprof. `options` may be NULL. The caller closes it. */
RS_API struct rs_profile *rs_profile_load(const char *path, const struct rs_profile_options *options,
                                          struct rs_error *error);
/* Ends the loan of everything that came from it. Accepts NULL. */
RS_API void rs_profile_close(struct rs_profile *profile);

struct rs_event_total {
    const char *name;
    uint64_t samples, period; /* that the filters kept */
    uint64_t lost;            /* samples that the recording lacks */
    bool period_is_time;      /* in nanoseconds */
    bool is_chosen;
};

/* The measured events, and wall time. Borrowed until the profile is closed. NULL past the last. */
RS_API const struct rs_event_total *rs_profile_event(const struct rs_profile *profile, size_t index);

/* Something that the profile lacks, such as lost samples, names or parts of stacks. */
struct rs_profile_finding {
    const char *kind; /* as in the tool's JSON: "lost_samples", "truncated_stacks" */
    const char *text;
    const char *fix; /* with the tool's flags; or NULL */
    bool is_serious; /* it may change what a reader concludes */
};

/* The serious ones first. Borrowed until the profile is closed. NULL past the last. */
RS_API const struct rs_profile_finding *rs_profile_finding(const struct rs_profile *profile, size_t index);

/* Rows ------------------------------------------------------------------------------------------------------------- */

enum rs_rows_flags {
    /* Counts callees towards their callers' totals, gives callers rows too, and orders by total. */
    RS_ROWS_CHILDREN = 1 << 0,
};

struct rs_row_total {
    const char *const *keys; /* the row's text for each key, in their order, and then NULL */
    uint64_t self_samples, self_period;
    uint64_t total_samples, total_period; /* without RS_ROWS_CHILDREN, the same as self */
    double self_share, total_share;       /* of the event's period, from 0 to 1 */
};

/* Adds an event up by `keys`, as `report --sort` takes them: "comm,dso,sym". The number of rows, or a negative errno.
 */
RS_API int rs_profile_list_rows(struct rs_profile *profile, const char *event, const char *keys, unsigned flags,
                                struct rs_error *error);
/* One of the rows that were last listed, heaviest first. Borrowed until rows are listed again. NULL past the last. */
RS_API const struct rs_row_total *rs_profile_row(const struct rs_profile *profile, size_t index);

/* Stacks ----------------------------------------------------------------------------------------------------------- */

struct rs_stack_frame {
    const struct rs_stack_frame *caller; /* NULL at the root, which is "[truncated]" for a stack that stops short */
    const char *function;                /* demangled; "[libfoo.so]" for code with no name */
    const char *module;
    const char *file; /* NULL unless lines were loaded and are known */
    uint32_t line;    /* or 0 */
    bool is_inlined;  /* into its caller */
    bool is_kernel;
};

struct rs_stack_total {
    const struct rs_stack_frame *leaf; /* stacks that share their callers share those frames */
    uint64_t samples, period;
    const char *comm;
    int32_t pid, tid;
    const char *state; /* "running"; for wall time also "blocked" or "runnable" */
};

/* Lists an event's stacks, for each thread and state. Their number, or a negative errno. */
RS_API int rs_profile_list_stacks(struct rs_profile *profile, const char *event, struct rs_error *error);
/*
 * One of the stacks that were last listed, in the order in which they first appear. Borrowed until stacks are listed
 * again; its frames, until the profile is closed. NULL past the last.
 */
RS_API const struct rs_stack_total *rs_profile_stack(const struct rs_profile *profile, size_t index);

/* Exports ---------------------------------------------------------------------------------------------------------- */

enum rs_profile_export_flags {
    RS_EXPORT_PERIODS = 1 << 0, /* folded stacks add up periods, not samples */
    RS_EXPORT_SOURCE = 1 << 1,  /* the page quotes the hottest lines from their source files */
};

/* Set `size`, and leave the rest zero for the defaults. Everything is borrowed for the call. */
struct rs_profile_export_options {
    size_t size;
    uint64_t flags; /* enum rs_profile_export_flags */
    /* As for `export --format`. By default the one that the path's ending implies, or else the one given at loading. */
    const char *format;
    const char *event;
    const char *title;         /* by default, the busiest process */
    const char *const *labels; /* each "KEY=VALUE", ending with NULL */
};

/*
 * The file appears only when it is whole. "-" is standard output. For "parquet", `path` is a directory to which files
 * are added. `options` may be NULL.
 */
RS_API int rs_profile_export(struct rs_profile *profile, const char *path,
                             const struct rs_profile_export_options *options, struct rs_error *error);
/* The same to a descriptor, which stays the caller's. As with write(2), a closed pipe or socket raises SIGPIPE. */
RS_API int rs_profile_export_fd(struct rs_profile *profile, int fd, const struct rs_profile_export_options *options,
                                struct rs_error *error);

RS_END_DECLS

#endif
