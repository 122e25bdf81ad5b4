/* SPDX-License-Identifier: MIT */
/*
 * The things that a recording maps: files, the kernel, modules, JIT memory. Code is addressed as (object, offset),
 * so that what is learnt about a file serves every process that maps it.
 *
 * The rs_objects_* calls belong to one thread at a time. The rs_object_* calls are safe from any thread meanwhile.
 */
#ifndef RS_OBJECT_OBJECT_H
#define RS_OBJECT_OBJECT_H

#include <sys/types.h>

#include "base/error.h"
#include "object/identity.h"

struct rs_frame_table;
struct rs_header;
struct rs_objects;

/* The values are stored in recordings. */
enum rs_object_kind {
    RS_OBJECT_OTHER,   /* data, or code that nothing describes: the heap, a stack, [vsyscall] */
    RS_OBJECT_FILE,    /* offsets are file offsets */
    RS_OBJECT_VDSO,    /* the same */
    RS_OBJECT_JIT,     /* one process's anonymous code; offsets are addresses */
    RS_OBJECT_KERNEL,  /* offsets are addresses as recorded, with KASLR applied */
    RS_OBJECT_MODULE,  /* the same */
    RS_OBJECT_KSYMBOL, /* one BPF program or other generated kernel function; offsets count from its start */
    RS_OBJECT_RUNTIME, /* made up: the frames of programs in one language; see symbol/runtime_frames.h */
};

/* Where each process maps that. No machine has memory there, and stray words on a stack are unlikely to point at it. */
#define RS_RUNTIME_BASE UINT64_C(0x5ca1000000000000)
#define RS_RUNTIME_FRAME_SHIFT 16
#define RS_RUNTIME_FRAME_LIMIT (UINT32_C(1) << 20)
#define RS_RUNTIME_SIZE ((uint64_t)RS_RUNTIME_FRAME_LIMIT << RS_RUNTIME_FRAME_SHIFT)

static inline bool rs_is_runtime_address(uint64_t address)
{
    return address - RS_RUNTIME_BASE < RS_RUNTIME_SIZE;
}

/* Read-only. It lives until its registry is freed, or a sweep finds it unmarked. */
struct rs_object {
    uint32_t index; /* dense from 0; used again only after a sweep */
    enum rs_object_kind kind;
    const char *name; /* perf's short name: libc.so.6, [kernel.kallsyms], [ext4], [JIT] tid 42 */
    const char *path; /* perf's long name, which `script` prints: /usr/lib/libc.so.6, /tmp/perf-42.map */
    /* With `identity` and `base`, what a record that describes the mapping again must repeat. */
    const char *recorded_path;
    struct rs_file_identity identity; /* as recorded, or from the header's table; see also rs_object_build_id() */
    /* Kernel: the address of the symbol in `recorded_path`. Module, KSYMBOL: the first address. vDSO: 1 if 32-bit. */
    uint64_t base;
    uint64_t size; /* module, KSYMBOL */
    uint32_t pid;  /* JIT */
    bool changes;  /* an offset may hold different code at different times: see rs_symbolizer_epoch() */
};

/* Everything here is borrowed, and outlives the registry. All zeroes is fine. */
struct rs_objects_options {
    const struct rs_header *header; /* may be NULL; may still grow, as a pipe's does, between rs_objects_* calls */
    const char *symfs;              /* look for files under this folder */
    const char *kallsyms;           /* kernel names come from this file */
    const char *vmlinux;            /* or from this one */
    bool debuginfod;                /* ask the servers in DEBUGINFOD_URLS for what is missing */
    /* The processes run here and now. Each file is pinned as it is mapped, and found in the process's namespaces. */
    bool live;
    /* Called from any thread, one call at a time. */
    void (*warn)(void *context, const char *message);
    void *warn_context;
};

/* Fails when a path in the options cannot be read. Free it after its symbolizer and every other user. */
struct rs_objects *rs_objects_new(const struct rs_objects_options *options, struct rs_error *error);
void rs_objects_free(struct rs_objects *objects);

/* What an MMAP or MMAP2 record says. */
struct rs_mapping_facts {
    uint32_t pid, tid;
    uint16_t misc;   /* of the record's header: kernel, user or guest */
    bool executable; /* MMAP2: prot has PROT_EXEC; MMAP: misc lacks PERF_RECORD_MISC_MMAP_DATA */
    bool shared;     /* MMAP2: flags has MAP_SHARED */
    uint64_t time;   /* 0 when unknown */
    uint64_t start, length, page_offset;
    const char *path;
    struct rs_file_identity identity; /* zeroes where the record does not say */
};

/* An address in [start, end) is at `offset + (address - start)` in `object`. */
struct rs_placement {
    uint64_t start, end, offset;
    struct rs_object *object; /* NULL when the record maps nothing, and is to be ignored */
};

/*
 * Finds or adds the object of a mapping. Use the placement's bounds, not the record's: old recorders got the kernel's
 * wrong. Unless the registry is live, a file is touched only to see whether code with no build id is in an archive.
 * Fails only when out of memory or past the limit of objects.
 */
int rs_objects_for_mapping(struct rs_objects *objects, const struct rs_mapping_facts *facts,
                           struct rs_placement *placement, struct rs_error *error);
/* The same for a KSYMBOL record that registers a function. */
int rs_objects_for_ksymbol(struct rs_objects *objects, const char *name, uint64_t address, uint64_t length,
                           struct rs_placement *placement, struct rs_error *error);

/*
 * Visits the entry trampolines that the kallsyms of the options lists, as placements in `kernel`, for a recording that
 * does not map them. 0, or -ENOMEM, as when `visit` returns false.
 */
int rs_objects_visit_trampolines(const struct rs_objects *objects, struct rs_object *kernel,
                                 bool (*visit)(void *context, const struct rs_placement *placement), void *context);

/* Takes in the build ids and names that a pipe brings after its last sample. No other thread may be at work. */
int rs_objects_reread_header(struct rs_objects *objects, struct rs_error *error);

/* A process exited or called exec: anonymous code that this pid maps from now on is another object. */
void rs_objects_end_process(struct rs_objects *objects, uint32_t pid, uint64_t time, bool by_exec);
/* Gives a new process an object of its own for the JIT code that it inherits. NULL when its parent has none. */
int rs_objects_for_fork(struct rs_objects *objects, uint32_t parent_pid, uint32_t pid, uint64_t time,
                        struct rs_object **jit, struct rs_error *error);

/*
 * Live only; call it each time the rings are drained, with the time on the recording's clock. It pins JIT maps that
 * have appeared and notes when they grew, which tells apart the functions that one address has held.
 */
void rs_objects_poll(struct rs_objects *objects, uint64_t now);

/* The time on the recording's clock; 0 unless the registry is live, and knows it. */
uint64_t rs_objects_now(const struct rs_objects *objects);

/* The header that the registry was made with, or an empty one; borrowed. */
const struct rs_header *rs_objects_header(const struct rs_objects *objects);

/* One more than the highest index, and the object there: NULL when it was swept. */
uint32_t rs_objects_count(const struct rs_objects *objects);
struct rs_object *rs_objects_at(const struct rs_objects *objects, uint32_t index);

/*
 * For a recorder that runs for weeks. Mark each object that any address space or kept sample still uses, then sweep:
 * the others go, with their descriptors, tables and names, and the marks are cleared. No other thread may use the
 * registry or its symbolizer during a sweep. Caches keyed by object must be emptied when it returns more than 0.
 */
void rs_object_mark(struct rs_object *object);
size_t rs_objects_sweep(struct rs_objects *objects);
/* Whether enough objects have gathered to be worth one. */
bool rs_objects_want_sweep(const struct rs_objects *objects);
/* How many sweeps its registry has had. */
uint64_t rs_object_sweeps(struct rs_object *object);
/* Whether it is unmarked and unlikely to be mapped again: a file that is gone or a container's, or ended JIT code. */
bool rs_object_is_spent(struct rs_object *object);

/* The recorded build id, or else that of the file that stands for the object, which this may open. Size 0: none. */
struct rs_binary_id rs_object_build_id(struct rs_object *object);

/* What an unwinder needs from an ELF file. It lives as long as the object. */
struct rs_object_frames {
    uint16_t machine; /* EM_X86_64... */
    uint8_t address_size;
    bool is_go;
    uint64_t entry;               /* the entry point's address, or 0 */
    struct rs_frame_table *table; /* over .eh_frame, and .debug_frame from the file or its debug file */
};

/* Reads them on the first call. NULL when no file that matches the recording is at hand. */
const struct rs_object_frames *rs_object_frames(struct rs_object *object);

/* Between offsets and the addresses that the file's own tables use. False with no file, or outside its segments. */
bool rs_object_address_of(struct rs_object *object, uint64_t offset, uint64_t *address);
bool rs_object_offset_of(struct rs_object *object, uint64_t address, uint64_t *offset);

/* Copies code from the object's file. The count, which is short at the file's end, or a negative errno. */
ssize_t rs_object_read_code(struct rs_object *object, uint64_t offset, void *code, size_t size, struct rs_error *error);

#endif
