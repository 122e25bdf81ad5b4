/* SPDX-License-Identifier: MIT */
/* Writes a session to a file, or to one file after another. The caller drives it. One thread at a time. */
#ifndef RS_CAPTURE_RECORDER_H
#define RS_CAPTURE_RECORDER_H

#include "capture/stage.h"

struct rs_recorder;

struct rs_recorded_file {
    const char *path;
    uint64_t bytes; /* of the perf.data */
    uint64_t samples, lost_samples, lost_records;
};

/* Everything here is borrowed, and outlives the recorder. */
struct rs_recorder_settings {
    const char *path; /* "-" is standard output */
    int compression_level;
    bool no_names;
    bool stamped;                      /* each file is renamed to PATH.DATE-AND-TIME when it is whole */
    uint64_t switch_size, switch_time; /* start a new file after this much; 0 for never. They need `stamped`. */
    uint64_t max_files;                /* of the stamped ones; 0 for any number */
    bool describe_at_end;              /* of each file, from /proc, as well as at the start */

    /* Any of these may be NULL. `warn` may be called from a thread that looks up names. */
    void (*warn)(void *context, const char *message);
    /* Adds the caller's notes to a file that is about to be finished. */
    int (*annotate)(void *context, struct rs_header *header, struct rs_error *error);
    /* With this, perf.data goes to a scratch file, from which the call makes the one at `path`. */
    int (*convert)(void *context, const char *recording, const char *path, struct rs_error *error);
    void (*finished)(void *context, const struct rs_recorded_file *file);
    void *context;
};

/* Opens the first file. The session is borrowed, and is best started after this. */
struct rs_recorder *rs_recorder_new(struct rs_session *session, const struct rs_recorder_settings *settings,
                                    struct rs_error *error);
/* An unfinished file stays valid. One that got no step is removed, and what was at its path is put back. */
void rs_recorder_free(struct rs_recorder *recorder);

/*
 * Writes what is ready, and starts a new file when one is due. Gives the milliseconds that the caller may wait on the
 * session's descriptor before the next step, or a negative errno, after which only totals and free may follow.
 */
int rs_recorder_step(struct rs_recorder *recorder, struct rs_error *error);

/* Something that follows the records on their way to the file. */
struct rs_recorder_guest {
    /* 0 to have the record written, 1 to leave it out, or a negative errno. */
    int (*take)(struct rs_recorder_guest *guest, const struct rs_staged *staged, struct rs_error *error);
    /* Marks its objects, and calls rs_stage_sweep. */
    void (*sweep)(struct rs_recorder_guest *guest);
};

/* Borrows the guest until it is given NULL, and lends it the stage. */
struct rs_stage *rs_recorder_host(struct rs_recorder *recorder, struct rs_recorder_guest *guest);
/* For the guest's `take`: writes a record of its own. */
int rs_recorder_add(struct rs_recorder *recorder, const struct rs_staged *staged, struct rs_error *error);
/* Writes all that has happened so far. */
int rs_recorder_catch_up(struct rs_recorder *recorder, struct rs_error *error);

/* Writes the contents of overwrite rings and AUX areas. */
int rs_recorder_dump(struct rs_recorder *recorder, struct rs_error *error);
/* Finishes the file with all that has happened so far, and starts the next. No sample is lost. Needs `stamped`. */
int rs_recorder_switch(struct rs_recorder *recorder, struct rs_error *error);
/* Stops the session and finishes the last file. */
int rs_recorder_finish(struct rs_recorder *recorder, struct rs_error *error);

/* What has reached the present file. `path` lasts until the next call. */
struct rs_recorded_file rs_recorder_totals(const struct rs_recorder *recorder);

#endif
