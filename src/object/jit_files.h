/* SPDX-License-Identifier: MIT */
/*
 * The two files in which a JIT compiler describes its code, perf-PID.map and the jitdump: finding them, deciding
 * whether to trust them, and watching them grow. For object/ and symbol/ only.
 */
#ifndef RS_OBJECT_JIT_FILES_H
#define RS_OBJECT_JIT_FILES_H

#include "object/state.h"

/* The bytes before `size` that no earlier step covers were written between two times on the recording's clock. */
struct rs_jit_growth {
    uint64_t size, after, by;
};

struct rs_jit_file {
    int fd;            /* -1 until it is found and trusted */
    struct stat stamp; /* at the last look */
    uint64_t looked;   /* when that was; live only */
    uint32_t rewrites; /* how often it has shrunk, and so begun again */
    RS_VECTOR(struct rs_jit_growth) growth;
    size_t growth_read;    /* how many of those steps the reader has had */
    uint64_t missed_after; /* what was written after this time went unread before it shrank; 0 for nothing */
};

/* The object's lock guards all but `version`. */
struct rs_jit_files {
    atomic_uint version; /* rises whenever there is more to read */
    struct rs_jit_file map, dump;
    char *dump_path;
    uint64_t dump_mapped; /* when the compiler announced it, which is just after it wrote the header */
    bool ended;           /* the process is gone */
    bool superseded;      /* and another got its pid, and so its files' names */
    bool owner_known;     /* the process could be asked; otherwise the rest is a guess */
    uint32_t own_pid;     /* as the process sees it */
    uid_t owners[2];      /* its real and effective user */
    uint64_t started;     /* the date; live only */
};

/* These belong to the registry's thread. False: out of memory. */
bool rs_jit_files_start(struct rs_object_state *state);
bool rs_jit_files_set_dump(struct rs_object_state *state, const struct rs_mapping_facts *facts);
void rs_jit_files_end(struct rs_object_state *state);
void rs_jit_files_free(struct rs_object_state *state);

/* Looks for the files, and at how far they have grown. Any thread. */
void rs_jit_files_poll(struct rs_object_state *state);
/* With the lock held. The next poll opens them again. */
void rs_jit_files_close(struct rs_jit_files *files);
/* With the lock held: false if the file has changed since its process ended, as when a new one takes the pid. */
bool rs_jit_file_is_intact(const struct rs_jit_files *files, const struct rs_jit_file *file);

#endif
