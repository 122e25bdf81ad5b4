/* SPDX-License-Identifier: MIT */
#include "process/unmapped.h"

#include <sys/mman.h>

#include "base/clock.h"
#include "object/task_memory.h"

/* Beyond these, a process may add as many mappings as it has, so a look costs the same for each. */
#define SMALLEST_ALLOWANCE 256
#define MOST_UNCHECKED 4096
/* For the doubt in our reading of the recording's clock. */
#define MARGIN (10 * RS_MILLISECOND)

void rs_unmapped_reset(struct rs_unmapped *unmapped)
{
    rs_space_release(unmapped->gone);
    *unmapped = (struct rs_unmapped){0};
}

/* `next` moves on through the lines. Memory that becomes executable again is recorded again. */
static bool is_listed(const struct rs_task_maps *maps, size_t *next, const struct rs_mapping *mapping)
{
    const struct rs_mmap_record *lines = maps->lines.items;
    while (*next < maps->lines.count && lines[*next].start + lines[*next].length <= mapping->start)
        ++*next;
    for (size_t i = *next; i < maps->lines.count && lines[i].start < mapping->end; i++)
        if (!mapping->executable || lines[i].prot & PROT_EXEC)
            return true;
    return false;
}

/* Offsets in JIT memory are addresses, so one mapping can stand for a run of them and the gaps between. */
static bool join_jit_mappings(const struct rs_space **space, uint64_t *serial)
{
    const struct rs_space *before = rs_space_hold(*space);
    bool good = true;
    for (const struct rs_mapping *at = rs_space_next(before, 0); good && at;) {
        struct rs_mapping run = *at;
        uint64_t first_end = at->end;
        while ((at = rs_space_next(before, run.end)) && at->object == run.object && run.object->kind == RS_OBJECT_JIT)
            run.end = at->end;
        good = run.end == first_end || rs_space_map(space, &run, ++*serial);
    }
    rs_space_release(before);
    return good;
}

static bool look(struct rs_unmapped *unmapped, const struct rs_objects *objects, const struct rs_mapping_facts *facts,
                 const struct rs_space **space, uint64_t *serial)
{
    struct rs_task_maps maps = {0};
    bool good = true, is_read = rs_task_maps_read((pid_t)facts->pid, (pid_t)facts->tid, &maps) == 0;
    size_t kept = 0, count = 0, next = 0;
    for (const struct rs_mapping *at = rs_space_next(*space, 0); good && at; at = rs_space_next(*space, at->end)) {
        count++;
        if (at->object->kind == RS_OBJECT_RUNTIME)
            continue;
        if (is_read && is_listed(&maps, &next, at))
            kept++;
        else if (is_read)
            good = rs_space_map(&unmapped->gone, at, 0);
    }
    /* With nothing in common, it has ended, is closed to us, or is another process. */
    if (!kept)
        rs_unmapped_reset(unmapped);
    unmapped->seen = rs_objects_now(objects) + MARGIN;
    unmapped->added = 0;
    unmapped->allowance = kept ? RS_MAX(kept, maps.lines.count) : count / 2;
    rs_task_maps_free(&maps);
    return good && (kept || count <= MOST_UNCHECKED || join_jit_mappings(space, serial));
}

static bool drop_gone(struct rs_unmapped *unmapped, const struct rs_space **space, uint64_t *serial)
{
    bool good = true;
    for (const struct rs_mapping *at = rs_space_next(unmapped->gone, 0); good && at;
         at = rs_space_next(unmapped->gone, at->end))
        good = rs_space_map(space, &(struct rs_mapping){at->start, at->end}, ++*serial);
    rs_space_release(unmapped->gone);
    unmapped->gone = NULL;
    return good;
}

bool rs_unmapped_follow(struct rs_unmapped *unmapped, const struct rs_objects *objects,
                        const struct rs_mapping_facts *facts, const struct rs_space **space, uint64_t *serial)
{
    unmapped->added++;
    if (unmapped->gone)
        return rs_space_map(&unmapped->gone, &(struct rs_mapping){facts->start, facts->start + facts->length}, 0) &&
               (facts->time <= unmapped->seen || drop_gone(unmapped, space, serial));
    return unmapped->added < RS_MAX(unmapped->allowance, SMALLEST_ALLOWANCE) || !facts->time ||
           !rs_objects_now(objects) || look(unmapped, objects, facts, space, serial);
}
