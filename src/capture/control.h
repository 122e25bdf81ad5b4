/* SPDX-License-Identifier: MIT */
/* perf's control protocol: a command on each line of one descriptor, and "ack" on another. One thread at a time. */
#ifndef RS_CAPTURE_CONTROL_H
#define RS_CAPTURE_CONTROL_H

#include "base/error.h"

#define RS_CONTROL_LINE_SIZE 512

enum rs_control_verb {
    RS_CONTROL_UNKNOWN, /* the argument is the whole line */
    RS_CONTROL_ENABLE,
    RS_CONTROL_DISABLE,
    RS_CONTROL_SNAPSHOT,
    RS_CONTROL_STOP,
    RS_CONTROL_PING,
    RS_CONTROL_EVLIST,
};

struct rs_control_command {
    enum rs_control_verb verb;
    const char *argument; /* NULL when there is none; lasts until the next call */
};

struct rs_control {
    int commands, answers; /* -1 for none; `commands` becomes -1 at its end */
    bool overlong;         /* the start of this line was dropped */
    size_t size, used;
    char text[RS_CONTROL_LINE_SIZE];
};

/* From "fifo:COMMANDS[,ANSWERS]" or "fd:N[,M]", whose descriptors stay open; NULL gives a control that is silent. */
int rs_control_open(struct rs_control *control, const char *specification, struct rs_error *error);
void rs_control_close(struct rs_control *control);

/* Never waits. False when no whole line has come; then poll `commands`. */
bool rs_control_next(struct rs_control *control, struct rs_control_command *command);
/* Writes "ack", or "nak" so that a script does not wait for ever. It is dropped if nobody reads. */
void rs_control_answer(const struct rs_control *control, bool done);

#endif
