/* SPDX-License-Identifier: MIT */
/* What to try next when the kernel refuses an event: one ladder for `record`, `stat`, `list` and `doctor`. Any thread.
 */
#ifndef RS_COUNT_FALLBACK_H
#define RS_COUNT_FALLBACK_H

#include <ringside/event_name.h>

#include "event/levels.h"
#include "event/trial.h"

enum rs_remedy {
    RS_REMEDY_NONE, /* the refusal stands, and its message says what would help */
    /* These have changed the attribute: */
    RS_REMEDY_ADJUSTED,  /* it measures what was asked for all the same */
    RS_REMEDY_BY_CPU,    /* the CPU now picks the PMU, so it must be opened on its own kind of core alone */
    RS_REMEDY_USER_ONLY, /* its name wants rs_user_suffix */
    /* These are the caller's to carry out: */
    RS_REMEDY_SPLIT_GROUP,
    RS_REMEDY_NO_INHERIT, /* for the whole group */
    RS_REMEDY_DO_WITHOUT, /* this machine cannot give the event, whatever the user changes */
};

/* One step down the ladder. `choices` are the spec's: what the user typed is never given up. */
enum rs_remedy rs_fall_back(struct perf_event_attr *attr, uint32_t choices, struct rs_refusal refusal);

/* Takes the event down the ladder on the calling thread, and gives the refusal that is left. `period` 0 counts. */
struct rs_refusal rs_try_with_fallbacks(const struct rs_event_spec *spec, uint64_t period);

/* What perf adds to the name of an event that has left the kernel out. Static. */
const char *rs_user_suffix(const struct rs_event_spec *spec);
/* Why cycles cannot be sampled, as the start of a sentence. Static. */
const char *rs_why_no_cycles(struct rs_refusal refusal);

#endif
