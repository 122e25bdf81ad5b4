/* SPDX-License-Identifier: MIT */
#include "process/machine.h"

#include <sys/mman.h>

#include <ringside/record.h>

#include "base/clock.h"
#include "base/map.h"
#include "base/string_table.h"
#include "object/object.h"
#include "perfdata/header.h"
#include "process/moved_text.h"
#include "process/unmapped.h"

/* A thread runs on in the kernel after its EXIT record, and is sampled there. */
#define EXIT_GRACE (2 * RS_SECOND)
/* For recordings without times. */
#define MOST_EXITED 65536
/* How often modules may be put back over the kernel: at first, and more for each mapping in kernel space. */
#define RELAYS_AT_FIRST 65536
#define RELAYS_PER_MAPPING 16
/* How many mappings may be gone through for the children of JIT compilers: at first, and more for each child. */
#define COPIES_AT_FIRST (1u << 20)
#define COPIES_PER_FORK 1024

struct process {
    int32_t pid;
    uint64_t birth;
    const struct rs_space *space;
    struct rs_moved_text text;
    struct rs_unmapped unmapped;
    const struct rs_thread *main_thread; /* held; NULL until it has a name */
    uint32_t threads;
    struct member *living;
};

struct member {
    struct rs_thread *thread;
    struct process *process;
    uint64_t birth;
    uint64_t exit_serial;        /* 0 while it lives */
    struct member *next, **link; /* while it lives: the next of its process, and what points to this one */
};

struct exit {
    uint64_t key, serial, time;
};

struct rs_machine {
    struct rs_objects *objects;
    struct rs_map members, processes, cgroups;
    const struct rs_space *kernel;
    RS_VECTOR(struct exit) exits; /* a queue, from `oldest_exit` on */
    size_t oldest_exit;
    bool keeps_exited; /* up to MOST_EXITED, however long ago they exited */
    uint64_t last_serial;
    uint64_t kernel_mappings, relays;
    bool has_kernel_text;
    uint64_t jit_forks, copies;
    struct rs_string_table cgroup_paths;
};

/* A dying thread is recorded with tid -1, which must not tie it to other processes. */
static uint64_t member_key(int32_t pid, int32_t tid)
{
    return tid == -1 ? UINT64_C(1) << 32 | (uint32_t)pid : (uint32_t)tid;
}

/* The ids 0 and -1 stand for many tasks at once, which cannot be told apart. */
static uint64_t birth_of(struct rs_machine *machine, int32_t id)
{
    return id > 0 ? ++machine->last_serial : 0;
}

/* musl has no <sys/queue.h>. */
static void add_living(struct process *process, struct member *member)
{
    member->link = &process->living;
    member->next = process->living;
    if (member->next)
        member->next->link = &member->next;
    process->living = member;
}

static void remove_living(struct member *member)
{
    *member->link = member->next;
    if (member->next)
        member->next->link = member->link;
}

static void leave_process(struct rs_machine *machine, struct member *member)
{
    struct process *process = member->process;
    if (!member->exit_serial)
        remove_living(member);
    if (--process->threads)
        return;
    if (rs_map_pointer(&machine->processes, (uint32_t)process->pid) == process)
        rs_map_remove(&machine->processes, (uint32_t)process->pid);
    rs_space_release(process->space);
    rs_unmapped_reset(&process->unmapped);
    rs_thread_release(process->main_thread);
    free(process);
}

static void free_member(struct rs_machine *machine, struct member *member)
{
    if (!member)
        return;
    if (member->process)
        leave_process(machine, member);
    rs_thread_release(member->thread);
    free(member);
}

static bool join_process(struct rs_machine *machine, struct member *member, int32_t pid, bool fresh)
{
    struct process *process = fresh ? NULL : rs_map_pointer(&machine->processes, (uint32_t)pid);
    if (!process) {
        process = calloc(1, sizeof *process);
        struct rs_map_entry *entry = process ? rs_map_insert(&machine->processes, (uint32_t)pid) : NULL;
        if (!entry) {
            free(process);
            return false;
        }
        process->pid = pid;
        process->birth = birth_of(machine, pid);
        entry->pointer = process;
    }
    process->threads++;
    add_living(process, member);
    member->process = process;
    return true;
}

static bool set_name(struct rs_machine *machine, struct member *member, int32_t tid, const char *comm)
{
    struct process *process = member->process;
    bool is_main = tid == process->pid;
    const char *process_name = !is_main && process->main_thread ? process->main_thread->comm : NULL;
    struct rs_thread *thread = rs_thread_new(++machine->last_serial, process->pid, tid, comm, process_name);
    if (!thread)
        return false;
    thread->birth = member->birth;
    thread->process_birth = process->birth;
    if (member->thread && !member->thread->named)
        member->thread->named_later = rs_thread_hold(thread);
    rs_thread_release(member->thread);
    member->thread = thread;
    if (is_main && comm) {
        rs_thread_release(process->main_thread);
        process->main_thread = rs_thread_hold(thread);
    }
    return true;
}

/* Takes the place of any thread with this id. `same`, unless NULL, is that thread and goes on. NULL when out of memory.
 */
static struct member *add_member(struct rs_machine *machine, int32_t pid, int32_t tid, const char *comm,
                                 bool new_process, const struct member *same)
{
    struct member *member = calloc(1, sizeof *member);
    struct rs_map_entry *entry = NULL;
    if (member && join_process(machine, member, pid, new_process)) {
        member->birth = same ? same->birth : birth_of(machine, tid);
        if (same)
            member->process->birth = same->process->birth;
        if (set_name(machine, member, tid, comm))
            entry = rs_map_insert(&machine->members, member_key(pid, tid));
    }
    if (!entry) {
        free_member(machine, member);
        return NULL;
    }
    free_member(machine, entry->pointer);
    entry->pointer = member;
    return member;
}

static struct member *find_member(const struct rs_machine *machine, int32_t pid, int32_t tid)
{
    struct member *member = rs_map_pointer(&machine->members, member_key(pid, tid));
    /* In another process, the id has been used again and its FORK record is missing. */
    return member && (pid == -1 || member->process->pid == pid) ? member : NULL;
}

static struct member *get_member(struct rs_machine *machine, int32_t pid, int32_t tid)
{
    struct member *member = find_member(machine, pid, tid);
    return member ? member : add_member(machine, pid, tid, tid == 0 ? "swapper" : NULL, false, NULL);
}

struct rs_machine *rs_machine_new(struct rs_objects *objects, struct rs_error *error)
{
    struct rs_machine *machine = calloc(1, sizeof *machine);
    if (!machine) {
        (void)rs_fail_memory(error);
        return NULL;
    }
    machine->objects = objects;
    /* perf record --off-cpu adds its samples, as this event, after every thread has exited. */
    const struct rs_header *header = rs_objects_header(objects);
    for (size_t i = 0; i < header->events.count; i++)
        machine->keeps_exited |= header->events.items[i].attr.type == PERF_TYPE_SOFTWARE &&
                                 header->events.items[i].attr.config == PERF_COUNT_SW_BPF_OUTPUT;
    return machine;
}

void rs_machine_free(struct rs_machine *machine)
{
    if (!machine)
        return;
    for (struct rs_map_entry *entry = NULL; (entry = rs_map_next(&machine->members, entry));)
        free_member(machine, entry->pointer);
    rs_map_free(&machine->members);
    rs_map_free(&machine->processes);
    rs_map_free(&machine->cgroups);
    rs_space_release(machine->kernel);
    rs_vector_free(&machine->exits);
    rs_string_table_free(&machine->cgroup_paths);
    free(machine);
}

static void revive(struct member *member)
{
    if (member->exit_serial)
        add_living(member->process, member);
    member->exit_serial = 0;
}

static bool end_life(struct rs_machine *machine, struct member *member, uint64_t time)
{
    struct exit exit = {member_key(member->thread->pid, member->thread->tid), ++machine->last_serial, time};
    if (!rs_vector_push(&machine->exits, exit))
        return false;
    member->exit_serial = exit.serial;
    remove_living(member);
    return true;
}

/* A thread that calls exec takes the id of the main thread, whose exit was just recorded. Its old id gets no EXIT. */
static bool keep_one_thread(struct rs_machine *machine, struct member *survivor, uint64_t time)
{
    revive(survivor);
    for (struct member *other = survivor->process->living, *next; other; other = next) {
        next = other->next;
        if (other == survivor || other->thread->tid <= 0)
            continue;
        survivor->thread->former_tid = other->thread->tid;
        if (!end_life(machine, other, time))
            return false;
    }
    return true;
}

static bool apply_comm(struct rs_machine *machine, const struct rs_record *record)
{
    int32_t pid = (int32_t)record->comm.pid, tid = (int32_t)record->comm.tid;
    struct member *member = get_member(machine, pid, tid);
    if (!member || !set_name(machine, member, tid, record->comm.name))
        return false;
    if (record->misc & PERF_RECORD_MISC_COMM_EXEC) {
        if (!keep_one_thread(machine, member, record->sample_id.time))
            return false;
        rs_space_release(member->process->space);
        member->process->space = NULL;
        member->process->text = (struct rs_moved_text){0};
        rs_unmapped_reset(&member->process->unmapped);
        rs_objects_end_process(machine->objects, record->comm.pid, record->sample_id.time, true);
    }
    return true;
}

/* From the fork on, parent and child each fill their JIT memory in their own way. */
static int own_jit_code(struct rs_machine *machine, struct process *child, const struct rs_record *fork,
                        struct rs_error *error)
{
    struct rs_object *jit;
    int result =
        rs_objects_for_fork(machine->objects, fork->task.parent_pid, fork->task.pid, fork->sample_id.time, &jit, error);
    if (result < 0 || !jit)
        return result;
    /* Past the limit the child gets no mappings, which costs nothing if it is about to call exec. */
    const struct rs_space *inherited = child->space;
    bool affordable = machine->copies <= COPIES_AT_FIRST + COPIES_PER_FORK * machine->jit_forks++, ok = true;
    child->space = affordable ? rs_space_hold(inherited) : NULL;
    for (const struct rs_mapping *at = rs_space_next(child->space, 0); ok && at;
         at = rs_space_next(inherited, at->end), machine->copies++) {
        struct rs_mapping own = *at;
        own.object = jit;
        ok = at->object->kind != RS_OBJECT_JIT || rs_space_map(&child->space, &own, ++machine->last_serial);
    }
    rs_space_release(inherited);
    return ok ? 0 : rs_fail_memory(error);
}

static int apply_fork(struct rs_machine *machine, const struct rs_record *record, struct rs_error *error)
{
    const struct rs_task_record *task = &record->task;
    const struct member *parent = find_member(machine, (int32_t)task->parent_pid, (int32_t)task->parent_tid);
    const struct process *origin = parent ? parent->process : rs_map_pointer(&machine->processes, task->parent_pid);
    const char *comm = parent && parent->thread->named ? parent->thread->comm : task->parent_tid ? NULL : "swapper";
    bool new_process = task->pid == task->tid && task->pid != task->parent_pid;
    /* A recorder marks the FORK that it writes for a process that already ran, whose own mappings follow. */
    bool inherits = new_process && origin && !(record->misc & PERF_RECORD_MISC_FORK_EXEC);

    const struct member *same = find_member(machine, (int32_t)task->pid, (int32_t)task->tid);
    bool describes = !record->sample_id.time || (record->misc & PERF_RECORD_MISC_FORK_EXEC);
    same = same && describes && !same->exit_serial ? same : NULL;

    const struct rs_space *space = inherits ? rs_space_hold(origin->space) : NULL;
    struct rs_moved_text text = inherits ? origin->text : (struct rs_moved_text){0};
    struct member *child = add_member(machine, (int32_t)task->pid, (int32_t)task->tid, comm, new_process, same);
    if (!child) {
        rs_space_release(space);
        return rs_fail_memory(error);
    }
    if (!new_process)
        return 0;
    child->process->space = space;
    child->process->text = text;
    rs_objects_end_process(machine->objects, task->pid, record->sample_id.time, false);
    return space ? own_jit_code(machine, child->process, record, error) : 0;
}

static bool apply_exit(struct rs_machine *machine, const struct rs_record *record)
{
    int32_t pid = (int32_t)record->task.pid, tid = (int32_t)record->task.tid;
    struct member *member = find_member(machine, pid, tid);
    if (!member || member->exit_serial)
        return true;
    if (!end_life(machine, member, record->sample_id.time))
        return false;
    if (!member->process->living)
        rs_objects_end_process(machine->objects, record->task.pid, record->sample_id.time, false);
    return true;
}

static void forget_exited(struct rs_machine *machine, uint64_t now)
{
    for (; machine->oldest_exit < machine->exits.count; machine->oldest_exit++) {
        struct exit exit = machine->exits.items[machine->oldest_exit];
        if ((machine->keeps_exited || now < exit.time + EXIT_GRACE) &&
            machine->exits.count - machine->oldest_exit < MOST_EXITED)
            break;
        struct member *member = rs_map_pointer(&machine->members, exit.key);
        if (member && member->exit_serial == exit.serial) {
            rs_map_remove(&machine->members, exit.key);
            free_member(machine, member);
        }
    }
    if (machine->oldest_exit > machine->exits.count / 2) {
        machine->exits.count -= machine->oldest_exit;
        memmove(machine->exits.items, machine->exits.items + machine->oldest_exit,
                machine->exits.count * sizeof *machine->exits.items);
        machine->oldest_exit = 0;
    }
}

static int map_in_kernel(struct rs_machine *machine, const struct rs_mapping *mapping, struct rs_error *error)
{
    if (machine->relays > RELAYS_AT_FIRST + RELAYS_PER_MAPPING * machine->kernel_mappings++)
        return rs_fail(error, E2BIG, "the recording maps the kernel over its modules far more often than a real one");
    const struct rs_space *before = rs_space_hold(machine->kernel);
    bool ok = rs_space_map(&machine->kernel, mapping, ++machine->last_serial);
    /* Recorders let the kernel's own mapping run over its modules, in either order, so it goes beneath them. */
    bool beneath = mapping->object && mapping->object->kind == RS_OBJECT_KERNEL;
    const struct rs_mapping *covered = beneath ? rs_space_next(before, mapping->start) : NULL;
    for (; ok && covered && covered->start < mapping->end;
         covered = rs_space_next(before, covered->end), machine->relays++)
        if (covered->object->kind != RS_OBJECT_KERNEL)
            ok = rs_space_map(&machine->kernel, covered, ++machine->last_serial);
    rs_space_release(before);
    return ok ? 0 : rs_fail_memory(error);
}

static bool map_trampoline(void *context, const struct rs_placement *place)
{
    struct rs_machine *machine = context;
    struct rs_mapping mapping = {place->start, place->end, place->offset, place->object, true};
    return rs_space_map(&machine->kernel, &mapping, ++machine->last_serial);
}

/* Any trampolines that the recording maps come later, and cover these. */
static int map_kernel_code(struct rs_machine *machine, const struct rs_mapping *mapping, struct rs_error *error)
{
    int result = map_in_kernel(machine, mapping, error);
    if (result < 0 || machine->has_kernel_text || mapping->object->kind != RS_OBJECT_KERNEL)
        return result;
    machine->has_kernel_text = true;
    result = rs_objects_visit_trampolines(machine->objects, mapping->object, map_trampoline, machine);
    return result < 0 ? rs_fail_memory(error) : 0;
}

struct rs_mapping_facts rs_mapping_facts_of(const struct rs_record *record)
{
    const struct rs_mmap_record *mmap = &record->mmap;
    return (struct rs_mapping_facts){
        .pid = mmap->pid,
        .tid = mmap->tid,
        .misc = record->misc,
        /* The first kernels with MMAP2 left `prot` out. */
        .executable = mmap->prot ? mmap->prot & PROT_EXEC : !(record->misc & PERF_RECORD_MISC_MMAP_DATA),
        .shared = mmap->flags & MAP_SHARED,
        .time = record->sample_id.time,
        .start = mmap->start,
        .length = mmap->length,
        .page_offset = mmap->offset,
        .path = mmap->path,
        .identity = {rs_binary_id_from(mmap->build_id, mmap->build_id_size), mmap->major, mmap->minor, mmap->inode,
                     mmap->inode_generation},
    };
}

static bool map_in_process(struct rs_machine *machine, struct process *process, const struct rs_mapping_facts *facts,
                           const struct rs_mapping *mapping)
{
    struct rs_mapping moved;
    bool is_moved = rs_moved_text_follow(&process->text, process->space, facts, mapping, &moved);
    return rs_space_map(&process->space, mapping, ++machine->last_serial) &&
           (!is_moved || rs_space_map(&process->space, &moved, ++machine->last_serial)) &&
           rs_unmapped_follow(&process->unmapped, machine->objects, facts, &process->space, &machine->last_serial);
}

static int apply_mmap(struct rs_machine *machine, const struct rs_record *record, struct rs_error *error)
{
    unsigned cpumode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
    if (cpumode == PERF_RECORD_MISC_GUEST_KERNEL || cpumode == PERF_RECORD_MISC_GUEST_USER)
        return 0;
    struct rs_mapping_facts facts = rs_mapping_facts_of(record);
    struct rs_placement place;
    int result = rs_objects_for_mapping(machine->objects, &facts, &place, error);
    if (result < 0 || !place.object)
        return result;

    struct rs_mapping mapping = {place.start, place.end, place.offset, place.object, facts.executable};
    mapping.shared_memory = facts.shared ? (uint32_t)(facts.identity.inode % UINT32_MAX) + 1 : 0;
    if (cpumode == PERF_RECORD_MISC_KERNEL)
        return map_kernel_code(machine, &mapping, error);
    struct member *member = get_member(machine, (int32_t)facts.pid, (int32_t)facts.tid);
    /* The kernel reports an exec that gains privileges as an exit, and then goes on with the new mappings. */
    if (member && facts.time)
        revive(member);
    return member && map_in_process(machine, member->process, &facts, &mapping) ? 0 : rs_fail_memory(error);
}

static int apply_ksymbol(struct rs_machine *machine, const struct rs_ksymbol_record *symbol, struct rs_error *error)
{
    struct rs_mapping mapping = {.executable = true};
    if (symbol->flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER) {
        const struct rs_mapping *found = rs_space_find(machine->kernel, symbol->address);
        if (!found || found->object->kind != RS_OBJECT_KSYMBOL)
            return 0;
        mapping.start = found->start;
        mapping.end = found->end;
    } else {
        struct rs_placement place;
        int result =
            rs_objects_for_ksymbol(machine->objects, symbol->name, symbol->address, symbol->length, &place, error);
        if (result < 0 || !place.object)
            return result;
        mapping = (struct rs_mapping){place.start, place.end, place.offset, place.object, true};
    }
    return map_in_kernel(machine, &mapping, error);
}

static bool apply_cgroup(struct rs_machine *machine, const struct rs_cgroup_record *cgroup)
{
    const char *path = rs_string_table_intern(&machine->cgroup_paths, cgroup->path);
    struct rs_map_entry *entry = path ? rs_map_insert(&machine->cgroups, cgroup->id) : NULL;
    if (entry)
        entry->pointer = (void *)path;
    return entry != NULL;
}

bool rs_machine_follows(uint32_t type)
{
    return type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2 || type == PERF_RECORD_COMM ||
           type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT || type == PERF_RECORD_KSYMBOL ||
           type == PERF_RECORD_CGROUP;
}

int rs_machine_apply(struct rs_machine *machine, const struct rs_record *record, struct rs_error *error)
{
    bool ok = true;
    forget_exited(machine, record->sample_id.time);
    switch (record->type) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        return apply_mmap(machine, record, error);
    case PERF_RECORD_KSYMBOL:
        return apply_ksymbol(machine, &record->ksymbol, error);
    case PERF_RECORD_COMM:
        ok = apply_comm(machine, record);
        break;
    case PERF_RECORD_FORK:
        return apply_fork(machine, record, error);
    case PERF_RECORD_EXIT:
        ok = apply_exit(machine, record);
        break;
    case PERF_RECORD_CGROUP:
        ok = apply_cgroup(machine, &record->cgroup);
        break;
    default:
        break;
    }
    return ok ? 0 : rs_fail_memory(error);
}

static struct rs_task task_of(const struct rs_machine *machine, const struct member *member)
{
    return (struct rs_task){member->thread, member->process->space, machine->kernel};
}

int rs_machine_task(struct rs_machine *machine, int32_t pid, int32_t tid, struct rs_task *task, struct rs_error *error)
{
    const struct member *member = get_member(machine, pid, tid);
    if (!member)
        return rs_fail_memory(error);
    *task = task_of(machine, member);
    return 0;
}

bool rs_machine_find(const struct rs_machine *machine, int32_t tid, struct rs_task *task)
{
    const struct member *member = find_member(machine, -1, tid);
    if (member)
        *task = task_of(machine, member);
    return member != NULL;
}

int rs_machine_visit(const struct rs_machine *machine,
                     int (*visit)(void *context, const struct rs_task *task, bool exited), void *context)
{
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(&machine->members, entry));) {
        const struct member *member = entry->pointer;
        struct rs_task task = task_of(machine, member);
        int result = visit(context, &task, member->exit_serial != 0);
        if (result < 0)
            return result;
    }
    return 0;
}

const struct rs_space *rs_machine_kernel(const struct rs_machine *machine)
{
    return machine->kernel;
}

const char *rs_machine_cgroup(const struct rs_machine *machine, uint64_t id)
{
    return rs_map_pointer(&machine->cgroups, id);
}

void rs_machine_mark(const struct rs_machine *machine)
{
    rs_space_mark(machine->kernel);
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(&machine->members, entry));) {
        const struct process *process = ((const struct member *)entry->pointer)->process;
        rs_space_mark(process->space);
        if (process->text.covered.object)
            rs_object_mark(process->text.covered.object);
    }
}
