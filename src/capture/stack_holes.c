/* SPDX-License-Identifier: MIT */
#include "capture/stack_holes.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/hash.h"
#include "capture/procfs.h"

/* Reading a large process's mappings is slow, so each attempt is followed by a rest of this many times its length. */
#define REST_FACTOR 500
#define LONGEST_REST (5 * RS_SECOND)

/* How far memory that no file backs goes on from `address`. A file's page could take for ever to come. */
static uint64_t anonymous_extent(const struct rs_sample *sample, uint64_t address)
{
    struct rs_buffer maps = {0};
    struct rs_mmap_record mapping;
    uint64_t extent = 0;
    char *rest = rs_maps_load((pid_t)sample->pid, (pid_t)sample->tid, &maps) == 0 ? maps.data : NULL;
    for (char *line; !extent && (line = strsep(&rest, "\n"));)
        if (rs_maps_parse_line(line, &mapping) && !mapping.inode && address - mapping.start < mapping.length)
            extent = mapping.start + mapping.length - address;
    rs_buffer_free(&maps);
    return extent;
}

void rs_stack_holes_meet(struct rs_stack_holes *holes, const struct rs_sample *sample, uint64_t address, size_t size)
{
    /* Most holes are met once, while the program itself is faulting the page in. */
    __typeof__(holes->recent[0]) *recent = &holes->recent[rs_hash_pair(address, sample->tid) % RS_RECENT_HOLES];
    bool is_lasting = recent->address == address && recent->tid == sample->tid;
    recent->address = address;
    recent->tid = sample->tid;
    uint64_t began = is_lasting ? rs_now() : 0;
    if (!is_lasting || began < holes->rest_until)
        return;
    uint64_t extent = anonymous_extent(sample, address);
    void *unused = extent ? malloc(size) : NULL;
    if (unused)
        rs_task_memory_read((pid_t)sample->pid, (pid_t)sample->tid, address, unused, (size_t)RS_MIN(extent, size));
    free(unused);
    uint64_t now = rs_now();
    holes->rest_until = now + RS_MIN(REST_FACTOR * (now - began), LONGEST_REST);
}
