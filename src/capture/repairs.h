/* SPDX-License-Identifier: MIT */
/* A session's repairs to its records, for the pipeline. The session's thread only. */
#ifndef RS_CAPTURE_REPAIRS_H
#define RS_CAPTURE_REPAIRS_H

#include "capture/load.h"
#include "capture/session.h"
#include "pipeline/repairs.h"

/* The session has its header and plan, and outlives the result. NULL when out of memory. */
struct rs_repairs *rs_repairs_new(struct rs_session *session);
/* NULL is fine. */
void rs_repairs_free(struct rs_repairs *repairs);

/* The programs so far at whose exec the kernel stopped sampling. */
uint64_t rs_repairs_closed_programs(const struct rs_repairs *repairs);
/* Tells of lost mappings, before the records of that time are let out. False when out of memory. */
RS_MUST_CHECK bool rs_repairs_expect_gap(struct rs_repairs *repairs, struct rs_mapping_gap gap);

#endif
