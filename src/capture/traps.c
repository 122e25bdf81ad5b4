/* SPDX-License-Identifier: MIT */
#include "capture/traps.h"

#include "base/clock.h"
#include "base/text.h"
#include "object/object.h"
#include "unwind/chain.h"

#define MAX_HITS 16384
#define LONGEST_TRAP (100 * RS_MICROSECOND)

static uint64_t key_of(uint32_t tid, uint64_t address)
{
    return rs_hash_pair(rs_hash_u64(address), tid);
}

void rs_traps_note_hit(struct rs_traps *traps, const struct rs_sample *hit)
{
    if (traps->hits.count >= MAX_HITS)
        rs_map_free(&traps->hits);
    struct rs_map_entry *entry = rs_map_insert(&traps->hits, key_of(hit->tid, hit->ip));
    if (entry)
        entry->value = hit->time;
}

void rs_traps_note_entry(struct rs_traps *traps, uint64_t offset)
{
    for (uint64_t at = offset; at <= offset + 1 && rs_map_insert(&traps->entries, at); at++) {
    }
}

static uint64_t user_address(const struct rs_sample *sample)
{
    if ((sample->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER)
        return sample->ip;
    for (size_t i = 1; i < sample->callchain_count; i++)
        if (sample->callchain[i - 1] == (uint64_t)PERF_CONTEXT_USER && !rs_chain_is_marker(sample->callchain[i]))
            return sample->callchain[i];
    return 0;
}

/* x86-64's system call leaves its return address in rcx, and may well return to a watched `ret`. */
static bool is_system_call(const struct rs_sample *sample RS_UNUSED, uint64_t address RS_UNUSED)
{
#if defined(__x86_64__)
    uint64_t rcx;
    return rs_regs_get(&sample->user_regs, 2, &rcx) && rcx == address;
#else
    return false;
#endif
}

bool rs_traps_hold(const struct rs_traps *traps, const struct rs_sample *sample, const struct rs_space *space)
{
    uint64_t address = traps->hits.count ? user_address(sample) : 0;
    if (!address)
        return false;
    const struct rs_map_entry *hit = rs_map_find(&traps->hits, key_of(sample->tid, address));
    const struct rs_mapping *mapping = rs_space_find(space, address);
    /* The kernel may still be on its way to the hit, and x86's trap instruction leaves the address one byte on. */
    if ((sample->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL &&
        (hit || rs_map_find(&traps->hits, key_of(sample->tid, address - 1)) ||
         (mapping && rs_map_find(&traps->entries, rs_mapping_offset(mapping, address)))))
        return !is_system_call(sample, address);
    /* There the kernel runs the instructions that probes have displaced, and catches returns. */
    return (hit && sample->time - hit->value <= LONGEST_TRAP) ||
           (mapping && rs_starts_with(mapping->object->path, "[uprobes"));
}

void rs_traps_free(struct rs_traps *traps)
{
    rs_map_free(&traps->hits);
    rs_map_free(&traps->entries);
}
