/* SPDX-License-Identifier: MIT */
/* The last few seconds of a session, as a profile. Memory follows what is alive. Main thread only. */
#ifndef RS_CLI_TOP_LIVE_H
#define RS_CLI_TOP_LIVE_H

#include "capture/session.h"
#include "object/object.h"
#include "profile/analysis.h"

/* All zeroes is closed. */
struct cli_live {
    struct rs_session *session;
    struct rs_objects *objects;
    struct rs_symbolizer *symbolizer;
    struct rs_analysis *analysis;
    uint64_t window;
    RS_VECTOR(struct rs_profile *) slices; /* oldest first */
    RS_VECTOR(uint64_t) starts;            /* of each slice */
    uint64_t last_cut, lost_records;
};

/* Borrows the session. `naming` gives the warning callback and any paths. Close it after a failure too. */
int cli_live_open(struct cli_live *live, struct rs_session *session, struct rs_objects_options naming,
                  const struct rs_analysis_options *options, uint64_t window, struct rs_error *error);
/* Free every sum first. */
void cli_live_close(struct cli_live *live);

/* Reads what is ready, for some milliseconds at most. 1 when more is ready, otherwise 0, or a negative errno. */
int cli_live_read(struct cli_live *live, struct rs_error *error);
/* Ends a slice, and drops those that are too old. `shown` is the sum that the caller still holds, or NULL. */
int cli_live_cut(struct cli_live *live, const struct rs_profile *shown, struct rs_error *error);
/* Drops every slice. */
void cli_live_forget(struct cli_live *live);
/* After a cut: the window, for rs_profile_free, and the time that it covers. */
struct rs_profile *cli_live_sum(const struct cli_live *live, uint64_t *span, struct rs_error *error);

#endif
