/* SPDX-License-Identifier: MIT */
/* The header of a recording that is made by a plan. */
#ifndef RS_CAPTURE_PLAN_HEADER_H
#define RS_CAPTURE_PLAN_HEADER_H

#include "capture/plan.h"
#include "perfdata/header.h"

/* Fills an empty header with the host, the events and the clock. `samples` has the plan's own events, open. */
int rs_plan_fill_header(const struct rs_plan *plan, const struct rs_event_list *samples,
                        const char *const *command_line, struct rs_header *header, struct rs_error *error);

#endif
