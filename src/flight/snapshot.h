/* SPDX-License-Identifier: MIT */
/* One snapshot, which a thread of its own writes while recording goes on. The calls are for the recorder's thread. */
#ifndef RS_FLIGHT_SNAPSHOT_H
#define RS_FLIGHT_SNAPSHOT_H

#include <pthread.h>

#include "flight/folder.h"
#include "flight/schedule.h"
#include "flight/surroundings.h"

/* How snapshots are written. All zeroes gives plain perf.data. The hooks may be NULL. */
struct rs_snapshot_form {
    int compression_level;
    const char *extension; /* with `convert` */
    /* On the recorder's thread. */
    int (*annotate)(void *context, struct rs_header *header, struct rs_error *error);
    /* On the snapshot's thread: makes the file at `path`, whole or not at all, from a recording. */
    int (*convert)(void *context, const char *recording, const char *path, struct rs_error *error);
    void *context;
    /*
     * In place of `convert`: adds all of a recording to a store, or nothing, and gives the path of its last file.
     * Snapshots are then continuous (see struct rs_schedule), and none is ever removed.
     */
    int (*append)(void *context, const char *recording, char path[PATH_MAX], struct rs_error *error);
};

/* The caller sets the members up to `paths`, and zeroes the rest. */
struct rs_snapshot_job {
    const struct rs_snapshot_form *form;
    struct rs_snapshot_order order;
    uint64_t wanted_window;
    uint64_t gap;        /* the longest that a ring was paused for it */
    bool is_warm_up;     /* it writes no file, and only gets names looked up */
    size_t shown_events; /* the header's later ones only serve triggers */
    char limited_triggers[2 * RS_TRIGGER_TEXT_SIZE];
    struct rs_excerpt excerpt;
    struct rs_snapshot_paths paths;

    struct rs_header header;
    struct rs_symbolizer *symbolizer;
    pthread_t thread;
    int done_event;
    /* Once it has ended. The error's code is 0 on success. */
    struct rs_error error;
    uint64_t samples;
};

/* Starts the thread, which signals the eventfd `done_event` as it ends. */
int rs_snapshot_job_start(struct rs_snapshot_job *job, const struct rs_surroundings *around, int done_event,
                          struct rs_error *error);
/* Only after a start that succeeded. */
void rs_snapshot_job_wait(struct rs_snapshot_job *job);
void rs_snapshot_job_free(struct rs_snapshot_job *job);

#endif
