/* SPDX-License-Identifier: MIT */
/* Triggers as people write them. Any thread. */
#ifndef RS_FLIGHT_TRIGGER_H
#define RS_FLIGHT_TRIGGER_H

#include "base/error.h"

#define RS_MAX_TRIGGERS 32
#define RS_TRIGGER_TEXT_SIZE 256
#define RS_NEVER UINT64_MAX

enum rs_trigger_kind {
    RS_TRIGGER_CRASH,
    RS_TRIGGER_EXIT,
    RS_TRIGGER_CALL,
    RS_TRIGGER_SLOW,
    RS_TRIGGER_CPU,
    RS_TRIGGER_RSS,
    RS_TRIGGER_EVERY,
    RS_TRIGGER_EVENT,
    /* These two are not written; someone asks. */
    RS_TRIGGER_REQUEST, /* and waits for the answer */
    RS_TRIGGER_SIGNAL,  /* and does not */
    RS_TRIGGER_CALLS,   /* --calls, which times a function as slow: does, and never fires */
};

struct rs_trigger {
    enum rs_trigger_kind kind;
    char text[RS_TRIGGER_TEXT_SIZE];
    char subject[RS_TRIGGER_TEXT_SIZE]; /* the function, or the event */
    char file[RS_TRIGGER_TEXT_SIZE];    /* where the function is, or "" for anywhere */
    /* With `is_marker`, the subject is a USDT marker; for slow:, the first of a pair. */
    bool is_marker;
    char last_marker[RS_TRIGGER_TEXT_SIZE];
    uint64_t duration;
    double percent;
    uint64_t size;
};

/* Checks the form. Whether a function or an event exists is for later. */
int rs_trigger_parse(const char *text, struct rs_trigger *trigger, struct rs_error *error);

/* The same for the FUNCTION or FUNCTION@FILE of --calls. */
int rs_trigger_parse_calls(const char *function, struct rs_trigger *trigger, struct rs_error *error);

/* One word, for file names. */
const char *rs_trigger_kind_name(enum rs_trigger_kind kind);

/* One time that a trigger went off. */
struct rs_firing {
    enum rs_trigger_kind kind;
    char text[RS_TRIGGER_TEXT_SIZE];
    uint64_t time;
    uint64_t start;       /* of a slow call; otherwise 0 */
    uint32_t pid, tid;    /* 0 when it concerns no thread */
    int signal;           /* of a crash */
    const char *stack;    /* of a crash: constant text on where its last sample came from, or NULL when it has none */
    char arguments[2048]; /* of a marker, as text; or "" */
};

struct rs_firing rs_firing_of(enum rs_trigger_kind kind, const char *text, uint64_t time);

/* Takes a firing. True when it starts a snapshot, false when it joins another's or a burst. */
typedef bool rs_fire_fn(void *context, const struct rs_firing *firing);

#endif
