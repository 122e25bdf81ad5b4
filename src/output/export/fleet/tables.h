/* SPDX-License-Identifier: MIT */
/* The columns of the two tables. Any thread, each with its own sink. */
#ifndef RS_OUTPUT_EXPORT_FLEET_TABLES_H
#define RS_OUTPUT_EXPORT_FLEET_TABLES_H

#include "output/export/fleet/rows.h"

/* Each writes a whole Parquet file, for the rows of one day in UTC. A failure stays in the sink. */
void rs_fleet_write_samples(const struct rs_fleet_rows *rows, int64_t day, struct rs_sink *sink);
void rs_fleet_write_stacks(const struct rs_fleet_rows *rows, int64_t day, struct rs_sink *sink);

#define RS_SECONDS_IN_DAY INT64_C(86400)

/* Since 1970. */
static inline int64_t rs_fleet_day(int64_t time)
{
    return time / (RS_SECONDS_IN_DAY * 1000000);
}

#endif
