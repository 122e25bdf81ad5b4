/* SPDX-License-Identifier: MIT */
/*
 * A live recording: events opened on a target, a thread that drains their rings and never waits for its consumer, and
 * the records in time order as an rs_source.
 *
 * The first records describe what already runs, and have time 0. Every record carries the id of one of the header's
 * events, and all but samples and their LOST and THROTTLE records pass as the first event's. A LOST record counts
 * samples and nothing else. Stack copies are cut to the bytes that hold memory.
 *
 * One thread at a time uses a session. Its own thread blocks every signal.
 */
#ifndef RS_CAPTURE_SESSION_H
#define RS_CAPTURE_SESSION_H

#include "base/buffer.h"
#include "capture/cpu_meter.h"
#include "capture/plan.h"
#include "capture/trace.h"
#include "perfdata/writer.h"
#include "stream/source.h"

struct rs_drain;
struct rs_cpython_observer;
struct rs_session;

/* Everything here is borrowed, and outlives the session. */
struct rs_session_settings {
    const struct rs_capture_target *target;
    struct rs_plan_settings plan;
    const char *const *command_line; /* for the header; may be NULL */
    const char *subject;             /* for the notes: "make -j8", "pid 42"; may be NULL */
    bool keeps_command_lines;        /* of the processes; see command_reader.h */
    bool start_disabled;             /* sample nothing until rs_session_enable */
    bool may_raise_limits;           /* the process is ours: descriptors, locked memory and priority */
    /* Overwrite rings will be read by rs_session_dump, so other records wait to be merged with theirs. */
    bool dumps;
    /* Bytes that may wait for the consumer before samples are left to the kernel to drop and count. 0: 256 MiB. */
    size_t backlog;
    /* May be NULL. It is called within calls on the session, on the caller's thread. */
    void (*warn)(void *context, const char *message);
    void *context;
};

/* Opens and maps the events, falling back as the plan allows. Nothing is sampled yet. */
struct rs_session *rs_session_open(const struct rs_session_settings *settings, struct rs_error *error);
/* NULL is fine. Closing the source does the same. */
void rs_session_close(struct rs_session *session);

/* Starts draining and sampling, and describes what already runs. Release a held command after this. */
int rs_session_start(struct rs_session *session, struct rs_error *error);

/* These live as long as the session. The header has the plan's events at the same indexes, the host and the clock. */
const struct rs_plan *rs_session_plan(const struct rs_session *session);
const struct rs_header *rs_session_header(const struct rs_session *session);

/* Gives -EAGAIN when nothing is ready, and 0 once the session is stopped and all is taken. */
struct rs_source *rs_session_source(struct rs_session *session);
/* Borrowed. After -EAGAIN, poll it: it becomes readable when there may be more, or the target has ended. */
int rs_session_descriptor(const struct rs_session *session);
/* True once every watched task has exited. Never for a cgroup or the machine. */
bool rs_session_target_ended(const struct rs_session *session);
bool rs_session_is_sampling(const struct rs_session *session);
/* True when the command has ended, and some of its descendants go on. It then takes a moment. */
bool rs_session_is_outlived(struct rs_session *session);

/* Lives as long as the session. NULL when it reads no Python frames. */
struct rs_cpython_observer *rs_session_python(const struct rs_session *session);
const struct rs_capture_target *rs_session_target(const struct rs_session *session);
const struct rs_cpus *rs_session_cpus(const struct rs_session *session);
const char *rs_session_subject(const struct rs_session *session);
/* For those that add channels: the drain, and the plan's own events, which are used under its lock. */
struct rs_drain *rs_session_drain(const struct rs_session *session);
struct rs_event_list *rs_session_events(const struct rs_session *session);
void rs_session_warn(const struct rs_session *session, const char *format, ...) RS_PRINTF(2, 3);

/* Whether a record of a mapping or a task has been lost so far. */
bool rs_session_lost_mappings(struct rs_session *session);

/* The time on the records' clock; if that is the kernel's private one, the newest that a record has shown. */
uint64_t rs_session_now(const struct rs_session *session);

/* Drains now. All that has happened so far then comes from the source before its next -EAGAIN. */
int rs_session_flush(struct rs_session *session, struct rs_error *error);
/* Stops sampling, drains for the last time, and adds the loss that no record had told yet. */
int rs_session_stop(struct rs_session *session, struct rs_error *error);

/* Starts or stops the event called `name`, or with NULL all sampling. Mappings are tracked regardless. */
int rs_session_enable(struct rs_session *session, const char *name, bool enabled, struct rs_error *error);

/* Describes the target from /proc once more, as of now. */
int rs_session_describe_again(struct rs_session *session, struct rs_error *error);
/* With `off_cpu`: describes the waits that are under way, as starting does, for a file that begins at `time`. */
int rs_session_describe_waits(struct rs_session *session, uint64_t time, struct rs_error *error);

/* What only the session knows. The counts run from its start. */
struct rs_session_account {
    uint64_t start_time, end_time; /* on the records' clock; the end is now, until it is stopped */
    uint64_t lost_samples;         /* equals the sum of the source's LOST records, once all are taken */
    uint64_t lost_records;         /* mappings, names, forks, exits and switches */
    uint64_t unexplained_loss;     /* that the kernel counted, though no ring was full */
    struct rs_cpu_totals cpu;      /* while sampling was on */
};

struct rs_session_account rs_session_account(struct rs_session *session);
/* From `start` to the last account. */
struct rs_cpu_time rs_session_cpu_time_since(const struct rs_session *session, uint64_t start);
/* Lent until the session is next read from or accounted for. */
const rs_throttlings *rs_session_throttlings(const struct rs_session *session);
/* Sets the notes that tell a reader what happened between two accounts. */
int rs_session_annotate(const struct rs_session *session, const struct rs_session_account *since,
                        const struct rs_session_account *until, struct rs_header *header, struct rs_error *error);

/* For a file that holds only what came after `start`: gives those notes its steal, and no CPU time. */
int rs_session_annotate_window(struct rs_session *session, uint64_t start, struct rs_header *header,
                               struct rs_error *error);

/* Overwrite rings -------------------------------------------------------------------------------------------------- */

struct rs_session_snapshot {
    RS_VECTOR(struct rs_item) items; /* in time order */
    uint64_t whole_since;            /* no ring has overwritten anything newer than this; 0 when none has wrapped */
    uint64_t paused;                 /* the longest that a ring was paused, in nanoseconds */
    struct rs_buffer records;
};

/* Copies the overwrite rings and consumes nothing. Any thread may then use the copy. On failure it is empty. */
int rs_session_snapshot(struct rs_session *session, struct rs_session_snapshot *snapshot, struct rs_error *error);
void rs_session_snapshot_free(struct rs_session_snapshot *snapshot);

/* With `dumps`: merges what the overwrite rings hold, less what an earlier dump gave, into the source. */
int rs_session_dump(struct rs_session *session, struct rs_error *error);

/* Hardware traces -------------------------------------------------------------------------------------------------- */

/* Says where the contents of AUX areas go. Until then they are dropped. */
void rs_session_send_trace(struct rs_session *session, rs_trace_fn *take, void *context);

#endif
