/* SPDX-License-Identifier: MIT */
/* Takes a session's records to the watchers and the history. On the recorder's thread. */
#ifndef RS_FLIGHT_INTAKE_H
#define RS_FLIGHT_INTAKE_H

#include "flight/watchers.h"

struct rs_intake;

/* Borrows both. */
struct rs_intake *rs_intake_new(struct rs_surroundings *around, const struct rs_watchers *watchers,
                                struct rs_error *error);
/* NULL is fine. */
void rs_intake_free(struct rs_intake *intake);

/* Takes what is ready, for a few milliseconds at most. 1 when there is more, 0 when not. */
int rs_intake_take_some(struct rs_intake *intake, struct rs_error *error);
/* Takes all that has happened so far. */
int rs_intake_catch_up(struct rs_intake *intake, struct rs_error *error);
/* Of the first event, so far. */
uint64_t rs_intake_samples(const struct rs_intake *intake);

/* Lets go of the history that no snapshot can want any more; and unless one is being written, of files and names. */
int rs_intake_tidy(struct rs_intake *intake, const struct rs_schedule *schedule, bool is_writing,
                   struct rs_error *error);

#endif
