/* SPDX-License-Identifier: MIT */
/*
 * Writes an excerpt as the records of a recording. History keeps threads and address spaces, not the records that made
 * them, so each name and mapping is written anew just before its first use. Any thread.
 */
#ifndef RS_FLIGHT_REPLAY_H
#define RS_FLIGHT_REPLAY_H

#include "capture/file.h"
#include "flight/history.h"

/* Leaves out what is later than `end`. */
int rs_replay(const struct rs_excerpt *excerpt, uint64_t end, struct rs_capture_file *file, struct rs_error *error);

#endif
