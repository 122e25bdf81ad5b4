/* SPDX-License-Identifier: MIT */
#include "flight/breakpoints.h"

#include <linux/hw_breakpoint.h>

/* Each takes descriptors and locked memory on every CPU. */
#define MAX_ARMINGS 256

struct perf_event_attr rs_breakpoint_attr(uint64_t address)
{
    return (struct perf_event_attr){
        .type = PERF_TYPE_BREAKPOINT,
        .size = sizeof(struct perf_event_attr),
        .bp_type = HW_BREAKPOINT_X,
        .bp_addr = address,
        .bp_len = rs_unwind_arch_named(NULL) == RS_UNWIND_ARM64 ? HW_BREAKPOINT_LEN_4 : sizeof(long),
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
}

static bool leave_arming(struct rs_breakpoints *breakpoints, uint32_t pid)
{
    struct rs_arming *arming = rs_map_pointer(&breakpoints->processes, pid);
    if (arming && arming->users == 1 && !rs_vector_push(&breakpoints->unused, arming))
        return false;
    if (arming)
        arming->users--;
    rs_map_remove(&breakpoints->processes, pid);
    return true;
}

static bool join_arming(struct rs_breakpoints *breakpoints, uint32_t pid, struct rs_arming *arming)
{
    struct rs_map_entry *entry = rs_map_insert(&breakpoints->processes, pid);
    if (entry) {
        entry->pointer = arming;
        arming->users++;
    }
    return entry != NULL;
}

static bool note_fork(struct rs_breakpoints *breakpoints, const struct rs_moment *moment, uint32_t pid)
{
    struct rs_record fork;
    if (rs_record_decode(&breakpoints->around->header->events.items[0].layout, moment->record, &fork, NULL) < 0 ||
        fork.task.parent_pid == pid || (fork.misc & PERF_RECORD_MISC_FORK_EXEC))
        return true;
    struct rs_arming *parents = rs_map_pointer(&breakpoints->processes, fork.task.parent_pid);
    if (!leave_arming(breakpoints, pid))
        return false;
    if (parents && moment->time > parents->time && !breakpoints->around->target->no_inherit)
        return join_arming(breakpoints, pid, parents);
    return rs_map_insert(&breakpoints->changed, pid);
}

bool rs_breakpoints_note(struct rs_breakpoints *breakpoints, const struct rs_moment *moment)
{
    const struct rs_thread *thread = moment->task.thread;
    if (!thread || thread->pid <= 0)
        return true;
    uint32_t pid = (uint32_t)thread->pid;
    switch (moment->record->type) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        return rs_map_insert(&breakpoints->changed, pid);
    case PERF_RECORD_FORK:
        return thread->tid != thread->pid || note_fork(breakpoints, moment, pid);
    case PERF_RECORD_COMM:
        return !(moment->record->misc & PERF_RECORD_MISC_COMM_EXEC) || leave_arming(breakpoints, pid);
    case PERF_RECORD_EXIT:
        if (thread->tid != thread->pid)
            return true;
        rs_map_remove(&breakpoints->changed, pid);
        return leave_arming(breakpoints, pid);
    default:
        return true;
    }
}

void rs_breakpoints_fail(struct rs_breakpoints *breakpoints, const struct rs_error *error)
{
    if (error->code == ESRCH || breakpoints->failure.code)
        return;
    breakpoints->failure = *error;
    if (error->code == ENOSPC)
        rs_error_set(&breakpoints->failure, ENOSPC,
                     "the CPU has no hardware breakpoint left; call: takes one, and slow: up to four");
    rs_flight_warn(breakpoints->around, "%s may miss calls: %s", breakpoints->finder.trigger->text,
                   breakpoints->failure.message);
}

static struct rs_watch *set_breakpoint(struct rs_breakpoints *breakpoints, const struct rs_arming *arming, pid_t pid,
                                       uint64_t address)
{
    const struct rs_surroundings *around = breakpoints->around;
    struct perf_event_attr attr = rs_breakpoint_attr(address);
    /*
     * To wake the recorder at each hit would slow the very calls that are timed. It is needed only where an entry
     * tells of a new end to watch, and with overwrite rings, where no drain comes soon by itself.
     */
    attr.watermark =
        breakpoints->watches_ends && arming->exits.complete && !rs_session_plan(around->session)->settings.overwrite;
    struct rs_error error;
    struct rs_watch *watch = rs_session_watch(around->session, breakpoints->planned, &attr, NULL, pid, &error);
    if (!watch && rs_flight_make_room(around, &error))
        watch = rs_session_watch(around->session, breakpoints->planned, &attr, NULL, pid, &error);
    if (watch)
        rs_session_limit_watch(around->session, watch, breakpoints->limiter);
    else
        rs_breakpoints_fail(breakpoints, &error);
    return watch;
}

void rs_breakpoints_add_end(struct rs_breakpoints *breakpoints, pid_t pid, uint64_t address)
{
    struct rs_arming *arming = rs_map_pointer(&breakpoints->processes, (uint32_t)pid);
    if (!arming || !arming->entry || arming->end_count == RS_MAX_EXITS || address == arming->site.entry)
        return;
    for (size_t i = 0; i < arming->end_count; i++)
        if (arming->ends[i].address == address)
            return;
    arming->ends[arming->end_count].address = address;
    arming->ends[arming->end_count++].watch = set_breakpoint(breakpoints, arming, pid, address);
}

void rs_breakpoints_add_exits(struct rs_breakpoints *breakpoints, pid_t pid)
{
    const struct rs_arming *arming = rs_map_pointer(&breakpoints->processes, (uint32_t)pid);
    for (size_t i = 0; arming && i < arming->exits.count; i++)
        rs_breakpoints_add_end(breakpoints, pid,
                               arming->site.address + (arming->exits.offsets[i] - arming->site.offset));
}

static void arm(struct rs_breakpoints *breakpoints, pid_t pid, const struct rs_function_site *site)
{
    struct rs_arming *arming = calloc(1, sizeof *arming);
    if (!arming || !join_arming(breakpoints, (uint32_t)pid, arming)) {
        free(arming);
        return;
    }
    breakpoints->arming_count++;
    arming->site = *site;
    if (site->marked.complete)
        arming->exits = site->marked;
    else if (breakpoints->watches_ends)
        arming->exits = rs_find_exits(rs_arch_of(rs_unwind_arch_named(NULL)), site->object, site->offset, site->size);
    /* Without its entry, an arming still marks the process as tried. */
    if (breakpoints->is_suspended || !(arming->entry = set_breakpoint(breakpoints, arming, pid, site->entry)))
        return;
    breakpoints->ever_armed = true;
    if (arming->exits.complete)
        rs_breakpoints_add_exits(breakpoints, pid);
    arming->time = rs_session_now(breakpoints->around->session);
}

static void disarm(const struct rs_breakpoints *breakpoints, struct rs_arming *arming)
{
    rs_session_unwatch(breakpoints->around->session, arming->entry);
    arming->entry = NULL;
    while (arming->end_count)
        rs_session_unwatch(breakpoints->around->session, arming->ends[--arming->end_count].watch);
}

static void remove_unused(struct rs_breakpoints *breakpoints)
{
    while (breakpoints->unused.count) {
        struct rs_arming *arming = breakpoints->unused.items[--breakpoints->unused.count];
        disarm(breakpoints, arming);
        free(arming);
        breakpoints->arming_count--;
    }
}

static void examine(struct rs_breakpoints *breakpoints, pid_t pid)
{
    struct rs_task task;
    struct rs_function_site site;
    if (!rs_machine_find(breakpoints->around->machine, pid, &task))
        return;
    const struct rs_arming *arming = rs_map_pointer(&breakpoints->processes, (uint32_t)pid);
    if ((arming && rs_site_is_mapped(&arming->site, task.user)) || !leave_arming(breakpoints, (uint32_t)pid) ||
        !rs_site_find(&breakpoints->finder, pid, task.user, &site))
        return;
    remove_unused(breakpoints);
    if (breakpoints->arming_count < MAX_ARMINGS) {
        arm(breakpoints, pid, &site);
    } else {
        struct rs_error error;
        rs_error_set(&error, E2BIG, "it watches at most %d unrelated processes", MAX_ARMINGS);
        rs_breakpoints_fail(breakpoints, &error);
    }
}

void rs_breakpoints_settle(struct rs_breakpoints *breakpoints)
{
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(&breakpoints->changed, entry));)
        examine(breakpoints, (pid_t)entry->key);
    rs_map_free(&breakpoints->changed);
    remove_unused(breakpoints);
}

void rs_breakpoints_suspend(struct rs_breakpoints *breakpoints)
{
    breakpoints->is_suspended = true;
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(&breakpoints->processes, entry));)
        disarm(breakpoints, entry->pointer);
}

/* Children that had inherited their breakpoints now each need their own. */
bool rs_breakpoints_resume(struct rs_breakpoints *breakpoints)
{
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(&breakpoints->processes, entry));)
        if (!rs_map_insert(&breakpoints->changed, entry->key))
            return false;
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(&breakpoints->changed, entry));)
        leave_arming(breakpoints, (uint32_t)entry->key);
    breakpoints->is_suspended = false;
    rs_breakpoints_settle(breakpoints);
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(&breakpoints->processes, entry));)
        if (!((const struct rs_arming *)entry->pointer)->entry)
            return false;
    return true;
}

void rs_breakpoints_mark_objects(struct rs_breakpoints *breakpoints)
{
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(&breakpoints->processes, entry));)
        rs_object_mark(((const struct rs_arming *)entry->pointer)->site.object);
}

void rs_breakpoints_free(struct rs_breakpoints *breakpoints)
{
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(&breakpoints->processes, entry));)
        if (!--((struct rs_arming *)entry->pointer)->users)
            free(entry->pointer);
    for (size_t i = 0; i < breakpoints->unused.count; i++)
        free(breakpoints->unused.items[i]);
    rs_vector_free(&breakpoints->unused);
    rs_map_free(&breakpoints->processes);
    rs_map_free(&breakpoints->changed);
    rs_site_finder_clear(&breakpoints->finder);
}
