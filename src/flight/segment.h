/* SPDX-License-Identifier: MIT */
/*
 * A short stretch of history: records in time order, with their call chains shared in a prefix tree and their threads
 * and address spaces held. A segment needs nothing outside itself, so dropping one frees all that only it used.
 *
 * One thread adds, seals, holds and releases. Any thread may read a sealed segment that is held for it.
 */
#ifndef RS_FLIGHT_SEGMENT_H
#define RS_FLIGHT_SEGMENT_H

#include "base/buffer.h"
#include "base/index.h"
#include "perfdata/header.h"
#include "process/machine.h"
#include "profile/stack_tree.h"

/* A record with what it takes to understand it. All is borrowed. */
struct rs_moment {
    const struct perf_event_header *record;
    uint64_t time;
    uint32_t event;
    struct rs_task task; /* `thread` is NULL for a record of no thread */
};

struct rs_segment {
    unsigned references;
    bool sealed;
    uint64_t oldest, newest;
    struct rs_buffer entries;
    struct rs_stack_tree stacks; /* whose frames are indexes into `addresses` */
    RS_VECTOR(uint64_t) addresses;
    RS_VECTOR(struct rs_task) tasks;
    size_t task_bytes;
    struct rs_index address_index, task_index; /* until it is sealed */
};

/* Room for any record. */
struct rs_record_room {
    uint64_t words[RS_RECORD_MAX_SIZE / sizeof(uint64_t) + 1];
};

/* With one reference. NULL when out of memory. */
struct rs_segment *rs_segment_new(void);
void rs_segment_release(struct rs_segment *segment);

/* `layout` is that of the moment's event. False when out of memory. */
RS_MUST_CHECK bool rs_segment_add(struct rs_segment *segment, const struct rs_layout *layout,
                                  const struct rs_moment *moment);
/* Ends the adding, and gives back the memory that served it. */
void rs_segment_seal(struct rs_segment *segment);
size_t rs_segment_bytes(const struct rs_segment *segment);

/*
 * Reads the moment at *position, which starts at 0, and moves on. False at the end. A sample is rebuilt in `room`;
 * with NULL there, only the type and misc of its record are to be used.
 */
bool rs_segment_read(const struct rs_segment *segment, size_t *position, struct rs_record_room *room,
                     struct rs_moment *moment);

/* Either may be given a task of all zeroes. */
void rs_task_hold(const struct rs_task *task);
void rs_task_release(const struct rs_task *task);

#endif
