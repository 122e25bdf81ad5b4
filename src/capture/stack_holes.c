/* SPDX-License-Identifier: MIT */
#include "capture/stack_holes.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/hash.h"
#include "capture/procfs.h"

/* Reading a large process's mappings is slow, so each attempt is followed by a rest of this many times its length. */
#define REST_FACTOR 500
#define LONGEST_REST (5 * RS_SECOND)
/* The reader's rests are shorter, and it may put them off for this long. */
#define READER_REST_FACTOR 50
#define READER_CREDIT (200 * RS_MILLISECOND)

/* How far memory that no file backs goes on from the hole. A file's page could take for ever to come. */
static uint64_t anonymous_extent(const struct rs_stack_hole *hole)
{
    struct rs_buffer maps = {0};
    struct rs_mmap_record mapping;
    uint64_t extent = 0;
    char *rest = rs_maps_load((pid_t)hole->pid, (pid_t)hole->tid, &maps) == 0 ? maps.data : NULL;
    for (char *line; !extent && (line = strsep(&rest, "\n"));)
        if (rs_maps_parse_line(line, &mapping) && !mapping.inode && hole->address - mapping.start < mapping.length)
            extent = mapping.start + mapping.length - hole->address;
    rs_buffer_free(&maps);
    return extent;
}

void rs_stack_holes_fill(struct rs_stack_holes *holes, const struct rs_stack_hole *hole)
{
    /* Most holes are met once, while the program itself is faulting the page in. */
    __typeof__(holes->recent[0]) *recent = &holes->recent[rs_hash_pair(hole->address, hole->tid) % RS_RECENT_HOLES];
    bool is_lasting = recent->address == hole->address && recent->tid == hole->tid;
    recent->address = hole->address;
    recent->tid = hole->tid;
    uint64_t began = is_lasting ? rs_now() : 0;
    if (!is_lasting || began < holes->rest_until)
        return;
    uint64_t extent = anonymous_extent(hole);
    void *unused = extent ? malloc(hole->size) : NULL;
    if (unused)
        rs_task_memory_read((pid_t)hole->tid, hole->address, unused, (size_t)RS_MIN(extent, hole->size));
    free(unused);
    uint64_t now = rs_now();
    holes->rest_until = now + RS_MIN(REST_FACTOR * (now - began), LONGEST_REST);
}

size_t rs_stack_reader_read(struct rs_stack_reader *reader, uint32_t pid, uint32_t tid, uint64_t address, void *bytes,
                            size_t size)
{
    uint64_t began = rs_now();
    if (reader->rest_until > began + READER_CREDIT)
        return 0;
    uint64_t cpu_time = rs_clock_read(CLOCK_THREAD_CPUTIME_ID);
    if (tid != reader->tid || address < reader->start || address >= reader->end ||
        began - reader->checked_at > RS_SECOND) {
        uint64_t extent = anonymous_extent(&(struct rs_stack_hole){pid, tid, address});
        *reader = (struct rs_stack_reader){tid, address, address + extent, began, reader->rest_until};
    }
    size = (size_t)RS_MIN(size, reader->end - address);
    size_t count = size ? rs_task_memory_read((pid_t)tid, address, bytes, size) : 0;
    uint64_t cost = rs_clock_read(CLOCK_THREAD_CPUTIME_ID) - cpu_time;
    reader->rest_until = RS_MAX(reader->rest_until, began) + RS_MIN(READER_REST_FACTOR * cost, LONGEST_REST);
    return count;
}
