/* SPDX-License-Identifier: MIT */
/* A running thread's mappings and memory. It may vanish at any moment. Any thread. */
#ifndef RS_OBJECT_TASK_MEMORY_H
#define RS_OBJECT_TASK_MEMORY_H

#include <sys/types.h>
#include <sys/uio.h>

#include <ringside/record.h>

#include "base/buffer.h"
#include "base/vector.h"

/* Replaces the buffer's contents with a thread's `maps` file, as a C string. 0 or a negative errno. */
int rs_maps_load(pid_t pid, pid_t tid, struct rs_buffer *maps);
/* Sets the members that one of its lines gives. The path is changed in place, and borrowed. */
bool rs_maps_parse_line(char *line, struct rs_mmap_record *mapping);

/* All of its lines, by rising address. All zeroes is empty. */
struct rs_task_maps {
    struct rs_buffer text;
    RS_VECTOR(struct rs_mmap_record) lines;
};

/* Replaces the contents. 0 or a negative errno. */
int rs_task_maps_read(pid_t pid, pid_t tid, struct rs_task_maps *maps);
void rs_task_maps_free(struct rs_task_maps *maps);

/* Copies each piece in turn, in one system call, and stops where the thread's memory does. The bytes, or -errno. */
ssize_t rs_task_memory_gather(pid_t tid, const struct iovec *ours, const struct iovec *theirs, size_t count);
/* The same for one piece, with 0 for any failure. */
size_t rs_task_memory_read(pid_t tid, uint64_t address, void *data, size_t size);

#endif
