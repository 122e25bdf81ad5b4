/* SPDX-License-Identifier: MIT */
/*
 * Decides which program each reading of a command line belongs to. A reading counts only if no exec, exit or new holder
 * of the pid came while it was made. News arrives in any order, and waits until all before it must have come.
 *
 * It reads no clock and no file. All zeroes is empty. Out of memory, it loses lines. One thread at a time.
 */
#ifndef RS_CAPTURE_COMMAND_LOG_H
#define RS_CAPTURE_COMMAND_LOG_H

#include "perfdata/command_lines.h"

struct rs_command_news {
    enum rs_command_news_kind {
        RS_COMMAND_GAP,     /* from now on news was lost, of any process */
        RS_COMMAND_PRESENT, /* the process is there, and may be known already */
        RS_COMMAND_FORK,
        RS_COMMAND_EXEC,
        RS_COMMAND_READING,
        RS_COMMAND_EXIT,
    } kind;
    uint32_t pid;
    uint64_t time;
    /* Of a reading, which ended at `time`. */
    uint64_t start;
    char *words; /* for free() */
    uint32_t size;
};

struct rs_command_log {
    RS_VECTOR(struct rs_command_news) waiting;
    struct rs_map running;        /* by pid: a struct rs_command_line */
    rs_command_line_vector ended; /* oldest first */
    size_t bytes;                 /* of all their words */
    bool has_failed;              /* news was dropped, so nothing that runs can be trusted */
};

/* Takes over the words. */
void rs_command_log_add(struct rs_command_log *log, struct rs_command_news news);
/* All news up to `time` has come. */
void rs_command_log_settle(struct rs_command_log *log, uint64_t time);
/* Lets go of the programs that ended before `time`, and of the oldest others when there are too many. */
void rs_command_log_forget(struct rs_command_log *log, uint64_t time);
/* Writes the lines of those that ran between two times, up to the later of which it is settled. */
void rs_command_log_write(const struct rs_command_log *log, uint64_t start, uint64_t end, struct rs_buffer *section);
void rs_command_log_free(struct rs_command_log *log);

#endif
