/* SPDX-License-Identifier: MIT */
/* The QUOTA section: when a cgroup's CPU quota held the target back. docs/file-format.md has its layout. Any thread. */
#ifndef RS_LATENCY_THROTTLING_H
#define RS_LATENCY_THROTTLING_H

#include "perfdata/header.h"

/* Between two readings of the cgroup's counters. */
struct rs_throttling {
    uint64_t from, until;
    uint64_t periods; /* in which the quota ran out */
    uint64_t time;    /* for which it was held back, summed over the CPUs */
};

typedef RS_VECTOR(struct rs_throttling) rs_throttlings;

/* Stores those that end after `since`, in place of any that the header has. */
int rs_throttlings_write(struct rs_header *header, const rs_throttlings *all, uint64_t since, struct rs_error *error);
/* Appends the header's, up to any damage. They are in time order, and do not overlap. False when out of memory. */
bool rs_throttlings_read(const struct rs_header *header, rs_throttlings *all);

#endif
