/* SPDX-License-Identifier: MIT */
/* Hardware breakpoints on one function, in each of the target's processes that maps it. One thread at a time. */
#ifndef RS_FLIGHT_BREAKPOINTS_H
#define RS_FLIGHT_BREAKPOINTS_H

#include "capture/watch.h"
#include "flight/site.h"
#include "flight/surroundings.h"

/* The breakpoints that were set in one process, and that the children which it forks have too. */
struct rs_arming {
    struct rs_function_site site;
    struct rs_exits exits;
    uint64_t time;
    size_t users;
    struct rs_watch *entry;
    size_t end_count;
    struct {
        uint64_t address;
        struct rs_watch *watch; /* NULL when it could not be set */
    } ends[RS_MAX_EXITS];
};

/* Set the members up to the finder's first two, and zero the rest. */
struct rs_breakpoints {
    const struct rs_surroundings *around;
    size_t planned; /* the plan's trigger */
    struct rs_limiter *limiter;
    bool watches_ends;
    struct rs_site_finder finder;
    struct rs_map processes; /* by pid: its arming */
    struct rs_map changed;   /* the pids whose mappings have yet to be looked at */
    RS_VECTOR(struct rs_arming *) unused;
    size_t arming_count;
    struct rs_error failure; /* the first breakpoint that the kernel refused */
    bool ever_armed;
    bool is_suspended; /* armings are kept up to date, but have no breakpoints */
};

/* The event for a plan; a watch fills in the address. */
struct perf_event_attr rs_breakpoint_attr(uint64_t address);

/* Follows a process's mappings, forks, execs and exits. It only takes notes, and so may be called within a pump. */
RS_MUST_CHECK bool rs_breakpoints_note(struct rs_breakpoints *breakpoints, const struct rs_moment *moment);
/* Acts on the notes: sets and removes breakpoints. */
void rs_breakpoints_settle(struct rs_breakpoints *breakpoints);

/* Adds a breakpoint where calls in `pid` end, if there is one to spare. Not within a pump. */
void rs_breakpoints_add_end(struct rs_breakpoints *breakpoints, pid_t pid, uint64_t address);
void rs_breakpoints_add_exits(struct rs_breakpoints *breakpoints, pid_t pid);

/* Removes all breakpoints, which frees their registers, and sets them again. True when every process has its entry's.
 */
void rs_breakpoints_suspend(struct rs_breakpoints *breakpoints);
bool rs_breakpoints_resume(struct rs_breakpoints *breakpoints);

/* Tells of a breakpoint that the kernel refused, if it is the first. */
void rs_breakpoints_fail(struct rs_breakpoints *breakpoints, const struct rs_error *error);

/* Before a sweep of objects. */
void rs_breakpoints_mark_objects(struct rs_breakpoints *breakpoints);
/* The session removes the breakpoints themselves when it closes. */
void rs_breakpoints_free(struct rs_breakpoints *breakpoints);

#endif
