/* SPDX-License-Identifier: MIT */
#include "flight/raise_sites.h"

#include <stdio.h>

#include "base/text.h"
#include "codec/record.h"
#include "flight/breakpoints.h"
#include "object/object.h"

struct shared_breakpoint {
    struct rs_event_list *events; /* NULL when it could not be set */
    uint64_t time;
    size_t users;
};

static void leave(struct rs_raise_sites *sites, uint32_t pid)
{
    struct shared_breakpoint *breakpoint = rs_map_pointer(&sites->processes, pid);
    rs_map_remove(&sites->processes, pid);
    if (breakpoint && !--breakpoint->users) {
        rs_fault_log_remove_breakpoint(sites->log, breakpoint->events);
        free(breakpoint);
    }
}

static bool join(struct rs_raise_sites *sites, uint32_t pid, struct shared_breakpoint *breakpoint)
{
    struct rs_map_entry *entry = rs_map_insert(&sites->processes, pid);
    if (entry) {
        entry->pointer = breakpoint;
        breakpoint->users++;
    }
    return entry != NULL;
}

static bool note_fork(struct rs_raise_sites *sites, const struct rs_moment *moment, uint32_t pid)
{
    struct rs_record fork;
    const struct rs_layout *layout = &rs_session_header(sites->around->session)->events.items[0].layout;
    if (rs_record_decode(layout, moment->record, &fork, NULL) < 0 || fork.task.parent_pid == pid ||
        (fork.misc & PERF_RECORD_MISC_FORK_EXEC))
        return true;
    struct shared_breakpoint *parents = rs_map_pointer(&sites->processes, fork.task.parent_pid);
    leave(sites, pid);
    if (parents && moment->time > parents->time)
        return join(sites, pid, parents);
    return rs_map_insert(&sites->changed, pid);
}

bool rs_raise_sites_note(struct rs_raise_sites *sites, const struct rs_moment *moment)
{
    const struct rs_thread *thread = moment->task.thread;
    uint32_t type = moment->record->type;
    if (!thread || thread->pid <= 0)
        return true;
    uint32_t pid = (uint32_t)thread->pid;
    if (type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2)
        return rs_map_find(&sites->processes, pid) || rs_map_insert(&sites->changed, pid);
    if (thread->tid != thread->pid)
        return true;
    if (type == PERF_RECORD_EXIT || rs_is_exec(moment->record)) {
        rs_map_remove(&sites->changed, pid);
        leave(sites, pid);
    }
    return type != PERF_RECORD_FORK || note_fork(sites, moment, pid);
}

/* The C library, or a program that is linked statically. Reading the symbols of any other would be wasted. */
static const struct rs_object *file_with_raise(const struct rs_space *space)
{
    const struct rs_object *only = NULL;
    size_t files = 0;
    bool has_vdso = false;
    for (const struct rs_mapping *mapping = rs_space_next(space, 0); mapping;
         mapping = rs_space_next(space, mapping->end)) {
        const char *name = mapping->object->name;
        has_vdso |= !strcmp(name, "[vdso]");
        if (!mapping->executable || mapping->object->kind != RS_OBJECT_FILE)
            continue;
        if (rs_starts_with(name, "libc.so") || rs_starts_with(name, "libc-2.") || rs_starts_with(name, "ld-musl-"))
            return mapping->object;
        files += mapping->object != only;
        only = mapping->object;
    }
    /* The kernel maps the vDSO after the dynamic linker. */
    return files == 1 && has_vdso ? only : NULL;
}

static bool find_site(struct rs_raise_sites *sites, pid_t pid, const struct rs_space *space,
                      struct rs_function_site *site)
{
    const struct rs_object *file = file_with_raise(space);
    if (!file)
        return false;
    snprintf(sites->function.subject, sizeof sites->function.subject, "raise");
    snprintf(sites->function.file, sizeof sites->function.file, "%s", file->name);
    sites->finder.trigger = &sites->function;
    sites->finder.symbolizer = sites->around->symbolizer;
    return rs_site_find(&sites->finder, pid, space, site);
}

bool rs_raise_sites_has(struct rs_raise_sites *sites, pid_t pid, const struct rs_space *space, uint64_t address)
{
    struct rs_function_site site;
    return find_site(sites, pid, space, &site) && site.address == address;
}

static void examine(struct rs_raise_sites *sites, pid_t pid)
{
    struct rs_task task;
    struct rs_function_site site;
    if (!rs_machine_find(sites->around->machine, pid, &task) || !find_site(sites, pid, task.user, &site))
        return;
    struct shared_breakpoint *breakpoint = calloc(1, sizeof *breakpoint);
    if (!breakpoint || !join(sites, (uint32_t)pid, breakpoint)) {
        free(breakpoint);
        return;
    }
    struct perf_event_attr place = rs_breakpoint_attr(site.address);
    breakpoint->events = rs_fault_log_add_breakpoint(sites->log, pid, &place);
    breakpoint->time = rs_session_now(sites->around->session);
}

void rs_raise_sites_settle(struct rs_raise_sites *sites)
{
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(&sites->changed, entry));)
        examine(sites, (pid_t)entry->key);
    rs_map_free(&sites->changed);
}

void rs_raise_sites_free(struct rs_raise_sites *sites)
{
    while (sites->processes.count)
        leave(sites, (uint32_t)rs_map_next(&sites->processes, NULL)->key);
    rs_map_free(&sites->processes);
    rs_map_free(&sites->changed);
    rs_site_finder_clear(&sites->finder);
}
