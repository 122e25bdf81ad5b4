/* SPDX-License-Identifier: MIT */
/* Finds the event that a record belongs to. Any thread. */
#ifndef RS_PERFDATA_ROUTER_H
#define RS_PERFDATA_ROUTER_H

#include "perfdata/header.h"

/* The kernel's record types that we can decode. */
static inline bool rs_is_kernel_record(uint32_t type)
{
    return type >= PERF_RECORD_MMAP && type <= PERF_RECORD_CALLCHAIN_DEFERRED;
}

/*
 * An index into header->events, which is not empty, or RS_NONE for a sample of an unknown event. Records that a
 * recorder made up have the id 0, and belong to the first event.
 */
static inline uint32_t rs_route_record(const struct rs_header *header, const struct perf_event_header *record)
{
    if (header->events.count == 1)
        return 0;
    uint64_t id = rs_record_id(&header->events.items[0].layout, record);
    uint32_t event = id ? rs_header_event_of_id(header, id) : 0;
    return event == RS_NONE && record->type != PERF_RECORD_SAMPLE ? 0 : event;
}

/*
 * Whether a LOST_SAMPLES record is a recorder's total for its event, which repeats what the LOST records said. The
 * kernel's own tell of further loss, and have a time.
 */
static inline bool rs_is_loss_total(const struct rs_header_event *event, const struct perf_event_header *record)
{
    return event->layout.time.from_end && !rs_record_time(&event->layout, record);
}

#endif
