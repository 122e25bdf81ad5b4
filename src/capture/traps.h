/* SPDX-License-Identifier: MIT */
/*
 * Tells which samples fell in the handling of our own breakpoints and uprobes. A timer that expires within a trap
 * often fires only on the way back, and so looks like the program's own time at that instruction.
 *
 * It is fed in time order. All zeroes to start. One thread at a time.
 */
#ifndef RS_CAPTURE_TRAPS_H
#define RS_CAPTURE_TRAPS_H

#include <ringside/record.h>

#include "base/map.h"
#include "process/space.h"

struct rs_traps {
    struct rs_map hits;    /* by thread and address: the time of the last one */
    struct rs_map entries; /* offsets in files */
};

/* For a sample of a breakpoint or a probe. Out of memory, it is passed over. */
void rs_traps_note_hit(struct rs_traps *traps, const struct rs_sample *hit);
/* A uretprobe also traps at its function's entry, at this offset in the file, and takes no sample there. */
void rs_traps_note_entry(struct rs_traps *traps, uint64_t offset);
/* For any other sample, with its plain chain. */
bool rs_traps_hold(const struct rs_traps *traps, const struct rs_sample *sample, const struct rs_space *space);
void rs_traps_free(struct rs_traps *traps);

#endif
