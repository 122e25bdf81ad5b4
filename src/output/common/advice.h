/* SPDX-License-Identifier: MIT */
/*
 * The fixes that findings offer. Each must work as it is printed, so it depends on who made the recording, with what
 * tool and with which settings. Where nothing is known to work, there is none. Any thread.
 */
#ifndef RS_OUTPUT_COMMON_ADVICE_H
#define RS_OUTPUT_COMMON_ADVICE_H

#include "perfdata/header.h"
#include "unwind/chain.h"

#define RS_ADVICE_ON_SURVIVORS "keep it in the foreground, or allow it time, as in sh -c 'COMMAND; sleep 10'"

/* It starts with a verb, in lower case, and is empty when there is none. */
struct rs_advice {
    char text[256];
};

struct rs_advice rs_advise_on_lost_samples(const struct rs_header *header);
struct rs_advice rs_advise_on_lost_records(const struct rs_header *header);
struct rs_advice rs_advise_on_throttling(const struct rs_header *header);
struct rs_advice rs_advise_on_closed_programs(const struct rs_header *header);
struct rs_advice rs_advise_on_short_lives(const struct rs_header *header);
struct rs_advice rs_advise_on_hidden_kernel(const struct rs_header *header);
struct rs_advice rs_advise_on_stray_stacks(const struct rs_header *header);
/* `lost_mappings`: records were lost that may have been mappings. */
struct rs_advice rs_advise_on_stack_end(const struct rs_header *header, enum rs_stack_end end, bool lost_mappings);
struct rs_advice rs_advise_on_missing_switches(const struct rs_header *header);
struct rs_advice rs_advise_on_missing_wait_stacks(const struct rs_header *header);
struct rs_advice rs_advise_on_missing_wakers(const struct rs_header *header);
struct rs_advice rs_advise_on_existing_children(const struct rs_header *header);

/* Fails with ENOENT for an event that the recording lacks. `known` lists those that it has. */
int rs_fail_for_event(struct rs_error *error, const char *name, const char *known);

/* Its events belonged to CPUs, whose sampling periods run on from one task to the next. */
bool rs_was_recorded_by_cpu(const struct rs_header *header);

#endif
