/* SPDX-License-Identifier: MIT */
/*
 * The flight recorder, on a session that its caller opens. The steps come in this order, on one thread:
 *
 *     rs_flight_new       completes the session's settings
 *     rs_session_open
 *     rs_flight_attach    sets the triggers that must be in place before a command runs
 *     rs_session_start, and the command's release
 *     rs_flight_run       hands the session over to the recorder's own thread
 *     rs_flight_finish    takes it back
 *     rs_flight_free, rs_session_close
 *
 * Up to rs_flight_run, `error` must not be NULL.
 */
#ifndef RS_FLIGHT_RECORDER_H
#define RS_FLIGHT_RECORDER_H

#include <ringside/flight.h>

#include "flight/snapshot.h"

/* What a finished snapshot holds. Lent for one call. */
struct rs_snapshot_summary {
    const char *path;
    const struct rs_firing *firing;
    uint64_t window, samples;
    bool shortened; /* by the cap on memory, or by the size of the rings */
};

enum rs_ptrace_use {
    RS_PTRACE_AT_START, /* a command is held while it loads, and let go before its own code runs */
    RS_PTRACE_NEVER,
    RS_PTRACE_ALWAYS, /* also to see fatal signals, where the tracepoint is closed */
};

/* Zero is the default, as in struct rs_flight_options. The strings need last only for rs_flight_new. */
struct rs_flight_settings {
    const char *directory;
    uint64_t window, after, burst, max_memory, max_files, max_bytes;
    const struct rs_trigger *triggers;
    size_t trigger_count;
    enum rs_ptrace_use ptrace;
    struct rs_event_parser *parser; /* for the triggers' events; outlives the session */
    struct rs_snapshot_form form;
    /* On any of the recorder's threads. They may be NULL. */
    void (*on_snapshot)(void *context, const struct rs_snapshot_summary *summary);
    void (*warn)(void *context, const char *message);
    bool (*defers_removal)(void *context, const struct rs_kept_file *snapshot); /* see struct rs_retention */
    void *context;
};

/* Takes the directory. `session` has its target, and then points into the recorder until the session is open. */
struct rs_flight *rs_flight_new(const struct rs_flight_settings *settings, struct rs_session_settings *session,
                                struct rs_error *error);
int rs_flight_attach(struct rs_flight *flight, struct rs_session *session, struct rs_error *error);
int rs_flight_run(struct rs_flight *flight, struct rs_error *error);

/* The directory's whole path, until rs_flight_run. */
const char *rs_flight_directory(const struct rs_flight *flight);
/* The settings' own. Any thread. */
void *rs_flight_context(const struct rs_flight *flight);

/* Borrowed. It is readable once the watched processes have all ended, or recording has failed. */
int rs_flight_descriptor(const struct rs_flight *flight);

/* How the launched command ended, if it did. */
struct rs_flight_ending {
    bool command_ended;
    int fatal_signal; /* 0 for a normal exit, and for a signal that the user sent to end the recording */
};

/* Fires the last triggers and waits for their snapshots. Fails if recording did, or if any snapshot was not written. */
int rs_flight_finish(struct rs_flight *flight, struct rs_flight_ending ending, struct rs_error *error);
/* NULL is fine. */
void rs_flight_free(struct rs_flight *flight);

#endif
