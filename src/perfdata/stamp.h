/* SPDX-License-Identifier: MIT */
/* Records that we write in the kernel's place. Any thread. */
#ifndef RS_PERFDATA_STAMP_H
#define RS_PERFDATA_STAMP_H

#include "codec/encode.h"
#include "perfdata/header.h"

/* As rs_encode_record, once it has stamped the record as the event's, written by that thread at that time. */
static inline int rs_encode_stamped(struct rs_buffer *buffer, const struct rs_header_event *event,
                                    struct rs_record *record, uint32_t pid, uint32_t tid, uint64_t time)
{
    record->sample_id.pid = pid;
    record->sample_id.tid = tid;
    record->sample_id.time = time;
    record->sample_id.id = event->ids.count ? event->ids.items[0] : 0;
    return rs_encode_record(buffer, &event->layout, record);
}

#endif
