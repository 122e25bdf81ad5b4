/* SPDX-License-Identifier: MIT */
/* Reads the overwrite rings and AUX areas of a drain's channels. On the thread that uses the drain. */
#ifndef RS_CAPTURE_OVERWRITE_H
#define RS_CAPTURE_OVERWRITE_H

#include "capture/drain.h"
#include "capture/event_channel.h"
#include "capture/session.h"

/* As rs_session_snapshot. */
int rs_copy_overwrite_rings(struct rs_drain *drain, const struct rs_header *header,
                            struct rs_session_snapshot *snapshot, struct rs_error *error);

struct rs_trace_dump {
    uint64_t time; /* by which the tracers had stopped */
    rs_trace_fn *take;
    void *context;
};

int rs_switch_tracers(struct rs_drain *drain, const struct rs_event_list *list, bool enabled, struct rs_error *error);
int rs_copy_aux_areas(struct rs_drain *drain, const struct rs_event_list *list, const struct rs_trace_dump *dump,
                      struct rs_error *error);

#endif
