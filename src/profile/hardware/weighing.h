/* SPDX-License-Identifier: MIT */
/* What the analysers of this folder share. For the analysis's thread. */
#ifndef RS_PROFILE_HARDWARE_WEIGHING_H
#define RS_PROFILE_HARDWARE_WEIGHING_H

#include <ringside/record.h>

#include "perfdata/header.h"
#include "profile/analyser.h"

/* Whether a recorded event is measured, and its samples have one of `fields`. */
bool rs_event_has_fields(const struct rs_totals *totals, uint32_t event, uint64_t fields);
bool rs_some_event_has_fields(const struct rs_totals *totals, uint64_t fields);
/* Decodes the sample, if its event is such a one. */
bool rs_decode_with_fields(const struct rs_totals *totals, const struct rs_pipeline_item *item, uint64_t fields,
                           struct rs_sample *sample);
/* Keeps a measured sample that has nothing to tell out of the view. */
void rs_leave_out(const struct rs_totals *totals, struct rs_analysed_sample *sample);

/* Mostly a load's latency, in cycles. 0 when there is none. */
uint64_t rs_sample_weight(const struct rs_sample *sample);

/*
 * Names come last, since a pipe brings its own only at its end. Until then a set of labels holds a number under
 * `pending`. This calls `name` for each such context of the profile, to add the labels that the number stands for.
 */
bool rs_name_pending_labels(struct rs_totals *totals, struct rs_profile *profile, const char *pending,
                            bool (*name)(void *state, size_t number, uint32_t *labels), void *state);

#endif
