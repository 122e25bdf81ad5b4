/* SPDX-License-Identifier: MIT */
/* Reads a plain call chain as frames, innermost first, each with its mapping. Any thread that can read the task. */
#ifndef RS_PIPELINE_FRAMES_H
#define RS_PIPELINE_FRAMES_H

#include <linux/perf_event.h>

#include "process/machine.h"

struct rs_chain_frame {
    uint64_t address;                 /* as recorded */
    const struct rs_mapping *mapping; /* NULL when nothing known is there */
    uint64_t offset; /* where to look names up in the mapping's object: within the call, for a return address */
    uint8_t cpumode; /* PERF_RECORD_MISC_KERNEL, _USER and so on */
    bool is_return_address;
    bool begins_inferred; /* the sample does not prove this caller, or those after it */
};

struct rs_chain_reader {
    const struct rs_task *task;
    const struct rs_space *space;
    const uint64_t *at, *end;
    const struct rs_mapping *last_mapping;
    uint8_t cpumode;
    bool exact, begins_inferred;
};

/* Locates one exact address, such as a sample's own. `misc` is the record's. */
struct rs_chain_frame rs_locate(const struct rs_task *task, uint16_t misc, uint64_t address);

struct rs_chain_reader rs_chain_read(const struct rs_task *task, uint16_t misc, const uint64_t *chain, size_t length);
/* For rs_chain_next. False if no address follows them. */
bool rs_chain_pass_markers(struct rs_chain_reader *reader);

/* False past the outermost frame. */
static inline bool rs_chain_next(struct rs_chain_reader *reader, struct rs_chain_frame *frame)
{
    if (reader->at == reader->end || (RS_UNLIKELY(*reader->at >= PERF_CONTEXT_MAX) && !rs_chain_pass_markers(reader)))
        return false;
    uint64_t address = *reader->at++, within = address - (!reader->exact && address);
    const struct rs_mapping *mapping = reader->last_mapping;
    if (!mapping || within < mapping->start || within >= mapping->end)
        mapping = reader->last_mapping = rs_space_find(reader->space, within);
    *frame = (struct rs_chain_frame){
        .address = address,
        .mapping = mapping,
        .offset = mapping ? rs_mapping_offset(mapping, within) : address,
        .cpumode = reader->cpumode,
        .is_return_address = !reader->exact,
        .begins_inferred = reader->begins_inferred,
    };
    reader->exact = reader->begins_inferred = false;
    return true;
}

/*
 * A sample's own address is its innermost frame. The first address of its chain is the same again, or a less precise
 * one, unless it is from another mode. This gives the callers that remain.
 */
static inline struct rs_chain_reader rs_chain_read_callers(const struct rs_task *task, uint16_t misc, uint64_t ip,
                                                           const uint64_t *chain, size_t length)
{
    struct rs_chain_reader reader = rs_chain_read(task, misc, chain, length);
    if (rs_chain_pass_markers(&reader) &&
        (*reader.at == ip || reader.cpumode == (misc & PERF_RECORD_MISC_CPUMODE_MASK))) {
        reader.at++;
        reader.exact = false;
    }
    return reader;
}

/* A chain without its ending, and the spaces that give it meaning. It borrows all three. */
struct rs_seen_chain {
    const struct rs_space *user, *kernel;
    const uint64_t *entries;
    size_t length;
};

/* How many of their outermost entries two chains have in common, all of them return addresses in both. */
static inline size_t rs_chain_shared_callers(const struct rs_seen_chain *a, const struct rs_seen_chain *b)
{
    size_t most = a->user == b->user && a->kernel == b->kernel ? RS_MIN(a->length, b->length) : 0, count = 0;
    if (!most)
        return 0;
    const uint64_t *left = a->entries + a->length - 1, *right = b->entries + b->length - 1;
    while (count + 1 < most && *(left - count) == *(right - count) && *(left - count) < PERF_CONTEXT_MAX)
        count++;
    /* The address that follows a marker is exact. */
    return count - (count && (*(left - count) >= PERF_CONTEXT_MAX || *(right - count) >= PERF_CONTEXT_MAX));
}

#endif
