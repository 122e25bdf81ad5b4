/* SPDX-License-Identifier: MIT */
/* The insides of the registry and of its objects. For object/ and symbol/ only. */
#ifndef RS_OBJECT_STATE_H
#define RS_OBJECT_STATE_H

#include <pthread.h>

#include "base/map.h"
#include "object/object.h"
#include "object/pid_reuse.h"
#include "object/section.h"

/* The root folder of processes that see other files than we do. Reference-counted by the registry's thread. */
struct rs_root {
    int fd;
    unsigned references;
    bool is_private; /* one object owns it, and the registry does not list it */
    uint64_t mount_namespace, device, inode;
    uint64_t last_used; /* on the recording's clock */
};

struct rs_object_state {
    struct rs_object public;
    struct rs_objects *objects;
    void *names; /* the symbolizer's */

    /* Of its first mapping. */
    uint64_t first_offset;
    uint32_t first_pid;

    /* These belong to the registry's thread. */
    uint64_t key;
    bool marked;
    bool retired; /* it stands for code that is gone, and no new mapping gets it */
    bool was_doubted;
    uint32_t last_copied_pid; /* the last try to copy its file from a process, and when that was mapped */
    uint64_t last_copied;
    uint64_t doubtful_until; /* up to this time, what was mapped may not have been the file that we got */
    bool id_from_mapping;    /* the kernel gave its build id; otherwise the inode tells it from others */

    atomic_bool is_disowned; /* that doubt has grown, and the file is to name nothing */
    bool has_recorded_names; /* the recorder read its file; set before any other thread has the object */

    pthread_mutex_t lock;              /* guards the rest, until `opened` or `frames_read` is set for its part */
    uint64_t first_mapped;             /* on the recording's clock; 0 when unknown */
    uint64_t code_offset, code_length; /* of its first mapping of code */
    bool contested;                    /* other files had this path, so a build id listed by path proves nothing */
    struct rs_root *root;              /* NULL: our own */
    char *problem;                     /* why there is no file */
    atomic_bool opened;                /* the search is over, and `elf` is final */
    struct rs_elf *elf;
    bool debug_sought;
    struct rs_elf *debug;
    struct rs_jit_files *jit;

    atomic_bool frames_read;
    struct rs_object_frames frames;
    void *eh_frame, *eh_frame_hdr;
    struct rs_section debug_frame;

    char text[]; /* the public strings */
};

/* How the symbolizer keeps state on objects. Called on the registry's thread. */
struct rs_object_observer {
    int (*reread)(void *context); /* the header has grown; `adopt` follows for every object */
    int (*adopt)(void *context, struct rs_object *object);
    void (*release)(void *context, struct rs_object *object);
    void (*polled)(void *context, struct rs_object *object); /* its JIT files may have grown; live only */
    void *context;
};

struct rs_objects {
    struct rs_objects_options options; /* `header` is never NULL here */
    struct rs_object_observer observer;
    int symfs; /* or -1 */

    RS_VECTOR(struct rs_object_state *) all;
    size_t first_gap;         /* no slot of `all` before this is empty */
    struct rs_map by_key;     /* hash of what identifies an object: the newest such */
    struct rs_map by_path;    /* hash of a path: the newest file with it */
    struct rs_map jit_by_pid; /* the newest of each pid; when live, only while it runs */
    struct rs_map header_ids; /* hash of a path: its index in the header, plus 1 */
    size_t header_ids_indexed;
    RS_VECTOR(struct rs_root *) roots;
    struct rs_root own_root;
    struct rs_elf_holdings pinned;
    uint64_t missed_pins;      /* in a row, as their files were gone */
    struct rs_map by_build_id; /* live: the newest object that has a file with it */
    struct rs_map doubtful;    /* live, by path and process: the newest with a `doubtful_until` */
    uint64_t sweeps;
    size_t kept, added; /* objects that the last sweep left, and those since */

    /* The date less the recording's clock, in nanoseconds; 0 when unknown. */
    _Atomic uint64_t clock_to_date;
    uint64_t created; /* the date */
    uint64_t last_poll;
    struct rs_pid_position first_pid_position; /* live only */

    pthread_mutex_t lock; /* guards the rest, and warnings */
    struct rs_debuginfod *debuginfod;
    bool debuginfod_tried;
};

static inline struct rs_object_state *rs_object_state(struct rs_object *object)
{
    return RS_CONTAINER_OF(object, struct rs_object_state, public);
}

static inline uint64_t rs_hash_text(const char *text)
{
    return rs_hash_bytes(text, strlen(text), 0);
}

static inline int rs_root_fd(const struct rs_root *root)
{
    return root ? root->fd : -1;
}

static inline uint64_t rs_modified_at(const struct stat *status)
{
    return (uint64_t)status->st_mtim.tv_sec * 1000000000 + (uint64_t)status->st_mtim.tv_nsec;
}

/* Of the inode, which nobody can set back. */
static inline uint64_t rs_changed_at(const struct stat *status)
{
    return (uint64_t)status->st_ctim.tv_sec * 1000000000 + (uint64_t)status->st_ctim.tv_nsec;
}

/* Any thread. */
void rs_objects_warn(struct rs_objects *objects, const char *format, ...) RS_PRINTF(2, 3);
/* Whether the recording was made here, as far as its header tells. Any thread. */
bool rs_objects_recorded_here(const struct rs_objects *objects);
/* The same, and under the release of the kernel that runs now. */
bool rs_objects_recorded_on_this_release(const struct rs_objects *objects);
/* Replaces the text at *problem, which is for free(). Without memory it becomes NULL. */
void rs_problem_set(char **problem, const char *format, ...) RS_PRINTF(2, 3);

#endif
