/* SPDX-License-Identifier: MIT */
/* Where a named function is, in the files that a process has mapped. One thread at a time. */
#ifndef RS_FLIGHT_SITE_H
#define RS_FLIGHT_SITE_H

#include "base/map.h"
#include "flight/exits.h"
#include "flight/trigger.h"
#include "process/space.h"
#include "symbol/symbolizer.h"

struct rs_function_site {
    struct rs_object *object;
    uint64_t offset, size;
    uint64_t address; /* in the process */
    uint64_t entry;   /* an address that each call passes once, with the stack as it came */
    bool on_goroutine;
    struct rs_exits marked; /* for a trigger on markers: its sites other than `entry` */
};

/* Set the first two members and zero the rest. Each file is searched once. */
struct rs_site_finder {
    const struct rs_trigger *trigger;
    struct rs_symbolizer *symbolizer;
    bool ignores_semaphores; /* a marker that has one is found, though the program may then pass it by */
    struct rs_map files;
    struct rs_error why_not; /* the most telling reason so far; its code is 0 when there is none */
};

/* The first that is found, by address, which puts the program before its libraries. */
bool rs_site_find(struct rs_site_finder *finder, pid_t pid, const struct rs_space *space,
                  struct rs_function_site *site);
bool rs_site_is_mapped(const struct rs_function_site *site, const struct rs_space *space);

/* What tells a call from the others under way in its process, given the caller's stack pointer and the call's own
 * registers. */
uint64_t rs_site_frame(const struct rs_function_site *site, const struct rs_registers *registers, uint64_t caller_sp,
                       uint64_t return_address);

/* The instruction before `return_address` calls the function by name, directly or through a PLT. */
bool rs_site_is_called_from(const struct rs_site_finder *finder, const struct rs_function_site *site,
                            const struct rs_space *space, uint64_t return_address);

/* Call it straight after a sweep, before any object can take a freed one's index. */
void rs_site_finder_forget_swept(struct rs_site_finder *finder, const struct rs_objects *objects);
void rs_site_finder_clear(struct rs_site_finder *finder);

#endif
