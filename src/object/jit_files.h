/* SPDX-License-Identifier: MIT */
/*
 * The two files in which a JIT compiler describes its code, perf-PID.map and the jitdump: finding them, and watching
 * them grow. For object/ and symbol/ only.
 */
#ifndef RS_OBJECT_JIT_FILES_H
#define RS_OBJECT_JIT_FILES_H

#include "base/clock.h"
#include "object/state.h"

/* A file's date may lag behind the clock by this much. */
#define RS_LONGEST_TICK (10 * RS_MILLISECOND)

/* The bytes before `size` that no earlier step covers were written between two times on the recording's clock. */
struct rs_jit_growth {
    uint64_t size, after, by;
};

struct rs_jit_file {
    int fd;            /* -1 until it is found and trusted */
    struct stat stamp; /* at the last look */
    uint64_t looked;   /* when that was; live only */
    uint64_t tail;     /* a hash of its last bytes then */
    uint32_t rewrites; /* how often it has begun again */
    RS_VECTOR(struct rs_jit_growth) growth;
    size_t growth_read;    /* how many of those steps the reader has had */
    uint64_t missed_after; /* what was written after this time went unread before it began again; 0 for nothing */
};

/* What is known of the clock by which a jitdump's writer went. */
struct rs_jit_clock {
    uint64_t announced; /* when the dump was mapped, mostly just after its header was written; 0 when unknown */
    uint64_t offset;    /* how far the process's time namespace is ahead */
    bool offset_known;
};

/* The object's lock guards all but `version`, `parent` and `forked`. */
struct rs_jit_files {
    atomic_uint version; /* rises whenever there is more to read */
    struct rs_jit_file map, dump;
    char *dump_path;
    struct rs_jit_clock clock;
    bool ended;                          /* the process is gone */
    bool superseded;                     /* and another got its pid, and so its files' names */
    bool owner_known;                    /* the process could be asked; otherwise the rest is a guess */
    bool was_asked;                      /* live only: it still ran when we first heard of it */
    uint32_t own_pid;                    /* as the process sees it */
    uid_t owners[2];                     /* its real and effective user */
    uint64_t started, successor_started; /* dates; the second is of another process that has the pid now */
    uint64_t ended_at;
    uint64_t valid_until; /* it called exec, and what is written after this time describes another program; or 0 */

    struct rs_object_state *parent; /* whose code it inherited, or NULL */
    uint64_t forked;

    /* Set for a process that the recording has names for, to which the files can only add. */
    struct {
        bool is_set;
        uint64_t first_mapped, claim; /* see rs_jit_pid_claim() */
    } recorded;
};

/* These belong to the registry's thread. False: out of memory. */
bool rs_jit_files_start(struct rs_object_state *state);
void rs_jit_files_inherit(struct rs_object_state *state, struct rs_object_state *parent);
bool rs_jit_files_set_dump(struct rs_object_state *state, const struct rs_mapping_facts *facts);
/* A poll, of which the symbolizer is told. */
void rs_jit_files_follow(struct rs_object_state *state);
void rs_jit_files_end(struct rs_object_state *state, uint64_t time, bool by_exec);
void rs_jit_files_free(struct rs_object_state *state);

/* Looks for the files, and at how far they have grown. Any thread. */
void rs_jit_files_poll(struct rs_object_state *state);
/* With the lock held. The next poll opens them again. */
void rs_jit_files_close(struct rs_jit_files *files);
/* With the lock held: false if the file has changed since its process ended, as when a new one takes the pid. */
bool rs_jit_file_is_intact(const struct rs_jit_files *files, const struct rs_jit_file *file);

#endif
