/* SPDX-License-Identifier: MIT */
/*
 * Reads the command lines of a session's processes from /proc: straight after each exec, and again now and then, as
 * servers rewrite theirs. It has a thread of its own, since a read can wait for the process's memory lock. The calls
 * are for the session's thread, and all accept NULL.
 */
#ifndef RS_CAPTURE_COMMAND_READER_H
#define RS_CAPTURE_COMMAND_READER_H

#include "capture/event_channel.h"
#include "capture/session.h"

struct rs_command_reader;

/* Call it once `tracking` is on, and before the drain runs. Free it after the drain has stopped. */
struct rs_command_reader *rs_command_reader_start(const struct rs_session *session, struct rs_event_channel *tracking,
                                                  struct rs_error *error);
void rs_command_reader_free(struct rs_command_reader *reader);

/* No file will begin before this time. */
void rs_command_reader_forget(struct rs_command_reader *reader, uint64_t time);
/* Gives a file's header its section. The rings have been drained since `end`. */
int rs_command_reader_store(struct rs_command_reader *reader, uint64_t start, uint64_t end, struct rs_header *header,
                            struct rs_error *error);

/* Lives as long as the session. NULL when it keeps no command lines. */
struct rs_command_reader *rs_session_command_reader(const struct rs_session *session);

#endif
