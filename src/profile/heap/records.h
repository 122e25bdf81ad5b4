/* SPDX-License-Identifier: MIT */
/* The heap in a recording, as docs/file-format.md describes it. Any thread. */
#ifndef RS_PROFILE_HEAP_RECORDS_H
#define RS_PROFILE_HEAP_RECORDS_H

#include "perfdata/header.h"
#include "sampler/protocol.h"

#define RS_HEAP_ALLOCATED "heap-allocated"
#define RS_HEAP_CHANGES "heap-changes"
#define RS_HEAP_FIELDS (PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_TRANSACTION)

#define RS_NOTE_HEAP_JOINED "heap.joined_late"
#define RS_NOTE_HEAP_PAUSES "heap.pauses"
#define RS_NOTE_HEAP_LOST_CHANGES "heap.lost_changes"
#define RS_NOTE_HEAP_THINNED_TO "heap.thinned_to"

/* A sample of either event. */
struct rs_heap_record {
    enum rs_heap_kind kind;
    bool in_operator;
    bool is_carried; /* into a snapshot, from `age` before its start */
    uint64_t address, size;
    uint64_t weight; /* of an allocation: the bytes that it stands for */
    uint64_t serial, age;
};

struct rs_heap_events {
    uint32_t allocated, changes;
};

/* False unless the recording has both. */
bool rs_heap_find_events(const struct rs_header *header, struct rs_heap_events *events);

struct rs_heap_record rs_heap_record_of(const struct rs_sample *sample);
/* Sets the fields that hold it. */
void rs_heap_record_store(const struct rs_heap_record *record, struct rs_sample *sample);

static inline bool rs_heap_is_allocation(enum rs_heap_kind kind)
{
    return kind == RS_HEAP_BLOCK || kind == RS_HEAP_MAPPING;
}

/* What a FORK, COMM or EXIT record means to a process's heap. */
enum rs_heap_turn {
    RS_HEAP_GOES_ON,
    RS_HEAP_BORN,
    RS_HEAP_EXECS,
    RS_HEAP_EXITS, /* its main thread does */
};

/* `record` is of any type but a sample. With any but the first result, `decoded` is set. */
enum rs_heap_turn rs_heap_turn_of(const struct rs_layout *layout, const struct perf_event_header *record,
                                  struct rs_record *decoded, uint32_t *pid);

#endif
