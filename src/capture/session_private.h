/* SPDX-License-Identifier: MIT */
/* What the files that make up a session share. */
#ifndef RS_CAPTURE_SESSION_PRIVATE_H
#define RS_CAPTURE_SESSION_PRIVATE_H

#include "capture/cpu_meter.h"
#include "capture/drain.h"
#include "capture/session.h"
#include "stream/queue.h"

struct rs_watch {
    struct rs_channel channel;
    struct rs_watch *next;
};

struct rs_session {
    struct rs_source source;
    struct rs_session_settings settings;
    struct rs_plan plan;
    struct rs_header header;
    struct rs_cpus *cpus;
    struct rs_channel channels[RS_CHANNEL_TRIGGER]; /* by kind; one that is not needed has no list */
    struct rs_watch *watches;
    struct rs_drain *drain;
    struct rs_trace_info trace_info;
    rs_trace_fn *take_trace;
    void *trace_context;

    struct rs_queue *queue;

    size_t held;     /* with `dumps`: bytes that were fed since the last one */
    uint64_t dumped; /* the newest time that a dump has given */

    bool stopped, finished;
    uint64_t start_time, end_time;
    uint64_t clock_offset; /* of our time namespace */
    uint64_t untold_samples, untold_records, unexplained_loss;
    uint64_t told_overflows, last_telling;   /* those of the sample rings whose loss was looked up, and when */
    uint64_t mark;                           /* the time up to which records were let out */
    uint64_t healed_overflows, last_healing; /* those of the tracking rings that a description made up for, and when */
    struct rs_cpu_meter meter;
};

/* Opens the channels and fills the header. */
int rs_session_attach(struct rs_session *session, struct rs_error *error);

/* Moves all that the drain has into the queue, and lets nothing out. */
int rs_session_feed_all(struct rs_session *session, struct rs_error *error);

void rs_session_warn(const struct rs_session *session, const char *format, ...) RS_PRINTF(2, 3);

/* Brings the meter up to now, and then turns it on or off. */
void rs_session_meter(struct rs_session *session, bool on);
/* Takes the readings that are due: tasks must be read while they live, and steal comes and goes. */
void rs_session_meter_keep_up(struct rs_session *session);

#endif
