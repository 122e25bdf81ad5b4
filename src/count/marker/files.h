/* SPDX-License-Identifier: MIT */
/* The programs and libraries in which markers are looked for. One thread at a time. */
#ifndef RS_COUNT_MARKER_FILES_H
#define RS_COUNT_MARKER_FILES_H

#include <sys/types.h>

#include "base/map.h"
#include "count/marker/notes.h"

struct rs_marker_file {
    int fd; /* the file itself, though it be deleted or in a container */
    char *path;
    struct rs_elf *elf;
    struct rs_marker_notes notes;
    uint64_t start, end, offset; /* its code in the first process that was seen to map it; otherwise 0 */
};

/* Only those that have markers, each once. All zeroes is empty. */
struct rs_marker_files {
    RS_VECTOR(struct rs_marker_file) all;
    struct rs_map seen;
};

/* Fails when it is no ELF file that can be read. */
int rs_marker_files_add(struct rs_marker_files *files, const char *path, struct rs_error *error);

/* These pass over what cannot be read, and give 0 or -ENOMEM. This adds what a task maps, or with 0 any process. */
int rs_marker_files_add_mapped(struct rs_marker_files *files, pid_t task);
/* The program, with the libraries that its loader lists, and any program among its arguments, as after `env`. */
int rs_marker_files_add_command(struct rs_marker_files *files, char *const *words);

void rs_marker_files_free(struct rs_marker_files *files);

#endif
