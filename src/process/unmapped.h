/* SPDX-License-Identifier: MIT */
/*
 * The kernel does not record munmap, so a space would keep every mapping that its process ever had. This asks /proc
 * now and then which are left. For machine.c only, with a live registry.
 */
#ifndef RS_PROCESS_UNMAPPED_H
#define RS_PROCESS_UNMAPPED_H

#include "object/object.h"
#include "process/space.h"

/* Of one process. All zeroes is right at its start. */
struct rs_unmapped {
    size_t added, allowance; /* mappings since the last look, and how many more may come before the next */
    /* Ranges that were gone at the time `seen`. Samples from before then may still be on their way. */
    const struct rs_space *gone;
    uint64_t seen;
};

/* Call it after each new mapping. Each new version of the space takes the next *serial. False when out of memory. */
RS_MUST_CHECK bool rs_unmapped_follow(struct rs_unmapped *unmapped, const struct rs_objects *objects,
                                      const struct rs_mapping_facts *facts, const struct rs_space **space,
                                      uint64_t *serial);
void rs_unmapped_reset(struct rs_unmapped *unmapped);

#endif
