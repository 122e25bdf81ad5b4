/* SPDX-License-Identifier: MIT */
#include "profile/heap/records.h"

#include <string.h>

#include "base/clock.h"
#include "codec/record.h"

enum {
    KIND_MASK = 0xf,
    CARRIED = 0x10,
    IN_OPERATOR = 0x20,
    NUMBER_SHIFT = 8,
};

static uint32_t find_event(const struct rs_header *header, const char *name)
{
    for (uint32_t i = 0; i < header->events.count; i++) {
        const struct rs_header_event *event = &header->events.items[i];
        if (event->attr.type == PERF_TYPE_BREAKPOINT && (event->attr.sample_type & RS_HEAP_FIELDS) == RS_HEAP_FIELDS &&
            event->name && !strcmp(event->name, name))
            return i;
    }
    return RS_NONE;
}

bool rs_heap_find_events(const struct rs_header *header, struct rs_heap_events *events)
{
    *events = (struct rs_heap_events){find_event(header, RS_HEAP_ALLOCATED), find_event(header, RS_HEAP_CHANGES)};
    return events->allocated != RS_NONE && events->changes != RS_NONE;
}

struct rs_heap_record rs_heap_record_of(const struct rs_sample *sample)
{
    uint64_t word = sample->transaction, number = word >> NUMBER_SHIFT;
    return (struct rs_heap_record){
        .kind = (enum rs_heap_kind)(word & KIND_MASK),
        .in_operator = word & IN_OPERATOR,
        .is_carried = word & CARRIED,
        .address = sample->addr,
        .size = sample->weight,
        .weight = sample->period,
        .serial = word & CARRIED ? 0 : number,
        .age = word & CARRIED ? number * RS_MICROSECOND : 0,
    };
}

void rs_heap_record_store(const struct rs_heap_record *record, struct rs_sample *sample)
{
    sample->addr = record->address;
    sample->weight = record->size;
    sample->period = record->weight;
    sample->transaction = (record->is_carried ? record->age / RS_MICROSECOND : record->serial) << NUMBER_SHIFT |
                          (record->in_operator ? IN_OPERATOR : 0) | (record->is_carried ? CARRIED : 0) | record->kind;
}

enum rs_heap_turn rs_heap_turn_of(const struct rs_layout *layout, const struct perf_event_header *record,
                                  struct rs_record *decoded, uint32_t *pid)
{
    bool execs = rs_is_exec(record);
    bool forks = record->type == PERF_RECORD_FORK && !(record->misc & PERF_RECORD_MISC_FORK_EXEC);
    if ((!execs && !forks && record->type != PERF_RECORD_EXIT) || rs_record_decode(layout, record, decoded, NULL) < 0 ||
        !decoded->sample_id.time || (!execs && decoded->task.pid != decoded->task.tid))
        return RS_HEAP_GOES_ON;
    *pid = execs ? decoded->comm.pid : decoded->task.pid;
    return execs ? RS_HEAP_EXECS : forks ? RS_HEAP_BORN : RS_HEAP_EXITS;
}
