/* SPDX-License-Identifier: MIT */
/* Turns what a machine of the other byte order wrote into ours, in place. Any thread. */
#ifndef RS_PERFDATA_SWAP_H
#define RS_PERFDATA_SWAP_H

#include "perfdata/header.h"

void rs_swap_attr(union rs_attr *attr);

/*
 * Swaps the body of a kernel or build id record, whose 8-byte header is in our order already. A damaged one is swapped
 * as far as it goes. Raw bytes, stack copies and AUX data have no known layout, and stay as they are.
 */
void rs_swap_record(const struct rs_header *header, struct perf_event_header *record);

#endif
