/* SPDX-License-Identifier: MIT */
#include "pipeline/frames.h"

#include <ringside/record.h>

#include "unwind/chain.h"

static const struct rs_space *space_for(const struct rs_task *task, uint8_t cpumode)
{
    switch (cpumode) {
    case PERF_RECORD_MISC_KERNEL:
        return task->kernel;
    case PERF_RECORD_MISC_USER:
        return task->user;
    default: /* a guest's or a hypervisor's addresses mean nothing in the host's spaces */
        return NULL;
    }
}

struct rs_chain_frame rs_locate(const struct rs_task *task, uint16_t misc, uint64_t address)
{
    uint8_t cpumode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
    const struct rs_mapping *mapping = rs_space_find(space_for(task, cpumode), address);
    return (struct rs_chain_frame){
        .address = address,
        .mapping = mapping,
        .offset = mapping ? rs_mapping_offset(mapping, address) : address,
        .cpumode = cpumode,
    };
}

struct rs_chain_reader rs_chain_read(const struct rs_task *task, uint16_t misc, const uint64_t *chain, size_t length)
{
    return (struct rs_chain_reader){
        .task = task,
        .space = space_for(task, misc & PERF_RECORD_MISC_CPUMODE_MASK),
        .at = chain,
        .end = length ? chain + length : chain,
        .cpumode = misc & PERF_RECORD_MISC_CPUMODE_MASK,
        .exact = true,
    };
}

static uint8_t cpumode_of(uint64_t marker)
{
    switch (marker) {
    case PERF_CONTEXT_KERNEL:
        return PERF_RECORD_MISC_KERNEL;
    case PERF_CONTEXT_USER:
        return PERF_RECORD_MISC_USER;
    case PERF_CONTEXT_HV:
        return PERF_RECORD_MISC_HYPERVISOR;
    case PERF_CONTEXT_GUEST_KERNEL:
        return PERF_RECORD_MISC_GUEST_KERNEL;
    case PERF_CONTEXT_GUEST_USER:
        return PERF_RECORD_MISC_GUEST_USER;
    default:
        return PERF_RECORD_MISC_CPUMODE_UNKNOWN;
    }
}

bool rs_chain_pass_markers(struct rs_chain_reader *reader)
{
    for (; reader->at < reader->end && *reader->at >= PERF_CONTEXT_MAX; reader->at++) {
        /* What follows is a cookie, for a user stack that never arrived. */
        if (*reader->at == PERF_CONTEXT_USER_DEFERRED)
            return false;
        bool is_mark = rs_chain_at_inferred(reader->at, (size_t)(reader->end - reader->at));
        reader->at += is_mark;
        reader->begins_inferred |= is_mark;
        reader->cpumode = cpumode_of(*reader->at);
        reader->space = space_for(reader->task, reader->cpumode);
        reader->last_mapping = NULL;
        reader->exact = !is_mark;
    }
    return reader->at != reader->end;
}
