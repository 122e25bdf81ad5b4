/* SPDX-License-Identifier: MIT */
/* The directory that one recorder owns: its lock, the names of its snapshots, and their caps. One thread at a time. */
#ifndef RS_FLIGHT_FOLDER_H
#define RS_FLIGHT_FOLDER_H

#include <limits.h>

#include "capture/retention.h"

struct rs_folder {
    int fd; /* holds the lock */
    char *path;
    uint64_t inode;
    uint64_t last_named; /* milliseconds since 1970 */
    struct rs_retention retention;
};

/*
 * Creates the directory, 0700, if it is absent, and locks it: -EBUSY when another recorder has it. Snapshots of earlier
 * recorders there count towards the caps. Close the folder whatever the result.
 */
int rs_folder_open(struct rs_folder *folder, const char *path, const struct rs_retention *caps, struct rs_error *error);
void rs_folder_close(struct rs_folder *folder);
/* In a forked child: lets the lock go with the parent. */
void rs_folder_leave_to_parent(struct rs_folder *folder);
/* True when its path no longer leads to the directory that was locked. */
bool rs_folder_is_gone(const struct rs_folder *folder);

struct rs_snapshot_paths {
    char final[PATH_MAX];
    char draft[PATH_MAX]; /* hidden, for a recording that is to be converted */
};

/* Names sort by time, and none is given twice. `extension` has its dot. */
int rs_folder_name_snapshot(struct rs_folder *folder, const char *kind, const char *extension,
                            struct rs_snapshot_paths *paths, struct rs_error *error);

#endif
