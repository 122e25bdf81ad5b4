/* SPDX-License-Identifier: MIT */
/*
 * Keeps a breakpoint of the fault log's on the C library's raise(), in each of the target's processes. abort() and most
 * handlers of fatal signals go through it, and its argument says which signal follows. One thread at a time.
 */
#ifndef RS_FLIGHT_RAISE_SITES_H
#define RS_FLIGHT_RAISE_SITES_H

#include "flight/fault_log.h"
#include "flight/site.h"
#include "flight/surroundings.h"

/* Set the first two members and zero the rest. */
struct rs_raise_sites {
    const struct rs_surroundings *around;
    struct rs_fault_log *log;
    struct rs_trigger function;
    struct rs_site_finder finder;
    struct rs_map processes; /* by pid: its breakpoint, which a forked child shares */
    struct rs_map changed;   /* the pids whose mappings have yet to be looked at */
};

/* Follows mappings, forks, execs and exits. It may be called within a pump. False when out of memory. */
RS_MUST_CHECK bool rs_raise_sites_note(struct rs_raise_sites *sites, const struct rs_moment *moment);
void rs_raise_sites_settle(struct rs_raise_sites *sites);

/* Whether raise() starts at `address`. */
bool rs_raise_sites_has(struct rs_raise_sites *sites, pid_t pid, const struct rs_space *space, uint64_t address);

/* Removes every breakpoint. rs_raise_sites_has still works, and this may then be called again. */
void rs_raise_sites_free(struct rs_raise_sites *sites);

#endif
