/* SPDX-License-Identifier: MIT */
#include "cli/read/heap.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/util.h"

#define HUGE_STRETCH (48 * RS_MIB)

/* By default malloc maps and unmaps each read buffer, and every unmapping interrupts the other threads. */
void cli_heap_keep_freed_memory(void)
{
#ifdef M_MMAP_THRESHOLD
    mallopt(M_MMAP_THRESHOLD, RS_MIB);
    mallopt(M_TRIM_THRESHOLD, 4 * RS_MIB);
    mallopt(M_TOP_PAD, RS_MIB);
#endif
}

/* Faults and page walks take a tenth of a report's time, most of all in a virtual machine. */
void cli_heap_expect(uint64_t recording_size RS_UNUSED, unsigned threads RS_UNUSED)
{
#ifdef M_MMAP_THRESHOLD
    if (recording_size < 8 * RS_MIB)
        return;
    char *start = sbrk(0);
    /* Only the first arena gets them, and a few threads can share that. */
    mallopt(M_ARENA_MAX, (int)(threads + 3) / 4);
    mallopt(M_MMAP_THRESHOLD, 4 * RS_MIB);
    mallopt(M_TRIM_THRESHOLD, 2 * HUGE_STRETCH);
    mallopt(M_TOP_PAD, HUGE_STRETCH);
    void *volatile grower = malloc(3 * RS_MIB);
    free(grower);
    mallopt(M_TOP_PAD, RS_MIB);
    madvise(start, (size_t)((char *)sbrk(0) - start), MADV_HUGEPAGE);
#endif
}
