/* SPDX-License-Identifier: MIT */
#include "runtime/processes.h"

#include <elf.h>
#include <signal.h>
#include <sys/mman.h>

#include "base/clock.h"
#include "base/map.h"
#include "runtime/instance.h"

#define TIDY_INTERVAL RS_SECOND

/* One runtime's object of frames, which its mappings tell from others by a made-up inode. */
struct frame_object {
    const struct rs_runtime *runtime;
    uint64_t inode;
    struct rs_object *object; /* NULL until it is mapped */
};

struct rs_runtimes {
    struct rs_map verdicts;  /* by object index: its runtime, or NULL */
    struct rs_map instances; /* by pid */
    struct rs_map gone;      /* pids that were gone at the last look; their samples may still have been on their way */
    RS_VECTOR(struct rs_runtime_instance *) retired;
    RS_VECTOR(struct frame_object) frame_objects;
    struct rs_cpython_observer *python;
    uint64_t last_tidy;
};

struct rs_runtimes *rs_runtimes_new(struct rs_cpython_observer *python)
{
    struct rs_runtimes *runtimes = calloc(1, sizeof *runtimes);
    if (runtimes)
        runtimes->python = python;
    return runtimes;
}

static void free_retired(struct rs_runtimes *runtimes)
{
    while (runtimes->retired.count)
        rs_runtime_instance_free(runtimes->retired.items[--runtimes->retired.count]);
}

void rs_runtimes_free(struct rs_runtimes *runtimes)
{
    if (!runtimes)
        return;
    for (struct rs_map_entry *entry = NULL; (entry = rs_map_next(&runtimes->instances, entry));)
        rs_runtime_instance_free(entry->pointer);
    free_retired(runtimes);
    rs_map_free(&runtimes->verdicts);
    rs_map_free(&runtimes->instances);
    rs_map_free(&runtimes->gone);
    rs_vector_free(&runtimes->retired);
    rs_vector_free(&runtimes->frame_objects);
    free(runtimes);
}

static bool retire(struct rs_runtimes *runtimes, uint32_t pid)
{
    struct rs_runtime_instance *instance = rs_map_pointer(&runtimes->instances, pid);
    if (instance && !rs_vector_push(&runtimes->retired, instance))
        return false;
    rs_map_remove(&runtimes->instances, pid);
    rs_map_remove(&runtimes->gone, pid);
    return true;
}

static struct frame_object *frame_object_of(const struct rs_runtimes *runtimes, const struct rs_runtime *runtime)
{
    for (size_t i = 0; i < runtimes->frame_objects.count; i++)
        if (runtimes->frame_objects.items[i].runtime == runtime)
            return &runtimes->frame_objects.items[i];
    return NULL;
}

/* Two recordings may be merged, so the inode must differ between them too. */
static struct frame_object new_frame_object(const struct rs_runtime *runtime)
{
    return (struct frame_object){runtime, rs_hash_pair(rs_clock_read(CLOCK_REALTIME), rs_now()) >> 16 | 1};
}

static bool start(struct rs_runtimes *runtimes, const struct rs_runtime *runtime,
                  const struct rs_runtime_process *process)
{
    if (!frame_object_of(runtimes, runtime) && !rs_vector_push(&runtimes->frame_objects, new_frame_object(runtime)))
        return false;
    struct rs_runtime_instance *instance = rs_runtime_instance_new(runtime, process);
    struct rs_map_entry *entry =
        instance && retire(runtimes, process->pid) ? rs_map_insert(&runtimes->instances, process->pid) : NULL;
    if (entry)
        entry->pointer = instance;
    else if (instance)
        rs_runtime_instance_free(instance);
    if (entry && runtime->notice)
        runtime->notice(&instance->process);
    return entry != NULL;
}

static void look_for_marker(void *context, const char *name, uint64_t address RS_UNUSED, uint64_t size RS_UNUSED)
{
    const struct rs_runtime **found = context;
    for (const struct rs_runtime *const *runtime = rs_runtime_list; !*found && *runtime; runtime++)
        for (const char *const *marker = (*runtime)->markers; *marker; marker++)
            if (name[0] == **marker && !strcmp(name, *marker))
                *found = *runtime;
}

/* Samples in the generated code of a runtime that we do not read may never lead to its file. */
static void explain_generated_code(const struct rs_runtimes *runtimes, const struct rs_space *space)
{
    const struct rs_runtime *unread = NULL;
    struct rs_object *generated = NULL;
    for (const struct rs_mapping *at = rs_space_next(space, 0); at; at = rs_space_next(space, at->end)) {
        const struct rs_runtime *runtime = rs_map_pointer(&runtimes->verdicts, at->object->index);
        unread = runtime && !runtime->open ? runtime : unread;
        generated = at->object->kind == RS_OBJECT_JIT && at->executable ? at->object : generated;
    }
    if (unread && generated)
        rs_runtime_problem_set(generated, unread->cause, unread->fix);
}

static bool follow_mapping(struct rs_runtimes *runtimes, const struct rs_machine *machine,
                           const struct rs_mmap_record *record)
{
    struct rs_task task;
    const struct rs_mapping *mapping =
        rs_machine_find(machine, (int32_t)record->tid, &task) ? rs_space_find(task.user, record->start) : NULL;
    if (!mapping || !mapping->executable)
        return true;
    struct rs_object *object = mapping->object;
    struct rs_map_entry *verdict = rs_map_find(&runtimes->verdicts, object->index);
    if (object->kind == RS_OBJECT_JIT && !verdict) {
        explain_generated_code(runtimes, task.user);
        return rs_map_insert(&runtimes->verdicts, object->index) != NULL;
    }
    if (object->kind != RS_OBJECT_FILE)
        return true;
    if (!verdict) {
        const struct rs_runtime *found = NULL;
        if (!(verdict = rs_map_insert(&runtimes->verdicts, object->index)))
            return false;
        rs_runtime_visit_symbols(object, look_for_marker, &found);
        verdict->pointer = (void *)found;
        if (found && !found->open)
            rs_runtime_problem_set(object, found->cause, found->fix);
    }
    const struct rs_runtime *runtime = verdict->pointer;
    if (runtime && !runtime->open)
        explain_generated_code(runtimes, task.user);
    if (!runtime || !runtime->open || rs_map_find(&runtimes->instances, record->pid))
        return true;
    /* The page's first bytes may lie before the segment, but its middle does not. */
    uint64_t middle = mapping->start + (mapping->end - mapping->start) / 2, address;
    const struct rs_object_frames *frames = rs_object_frames(object);
    if (!frames || !rs_object_address_of(object, rs_mapping_offset(mapping, middle), &address))
        return true;
    if (frames->address_size == 8 && (frames->machine == EM_X86_64 || frames->machine == EM_AARCH64))
        return start(runtimes, runtime,
                     &(struct rs_runtime_process){record->pid, frames->machine, object, middle - address,
                                                  .python = runtimes->python});
    rs_runtime_problem_set(object, "a program's own functions are found only on x86-64 and 64-bit Arm", NULL);
    return true;
}

static bool follow_fork(struct rs_runtimes *runtimes, const struct rs_record *record)
{
    const struct rs_runtime_instance *parent = rs_map_pointer(&runtimes->instances, record->task.parent_pid);
    if (record->task.pid != record->task.tid || record->task.pid == record->task.parent_pid ||
        (record->misc & PERF_RECORD_MISC_FORK_EXEC))
        return true;
    if (!parent)
        return retire(runtimes, record->task.pid);
    struct rs_runtime_process child = parent->process;
    child.pid = record->task.pid;
    return start(runtimes, parent->runtime, &child);
}

bool rs_runtimes_follow(struct rs_runtimes *runtimes, const struct rs_machine *machine, const struct rs_record *record)
{
    switch (record->type) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        return (int32_t)record->mmap.pid <= 0 || follow_mapping(runtimes, machine, &record->mmap);
    case PERF_RECORD_FORK:
        return follow_fork(runtimes, record);
    case PERF_RECORD_COMM:
        return !(record->misc & PERF_RECORD_MISC_COMM_EXEC) || retire(runtimes, record->comm.pid);
    default:
        return true;
    }
}

static struct rs_object *mapped_frames(const struct rs_space *space, const struct frame_object *wanted)
{
    const struct rs_mapping *mapping = rs_space_find(space, RS_RUNTIME_BASE);
    return mapping && mapping->object->kind == RS_OBJECT_RUNTIME && mapping->object->identity.inode == wanted->inode
               ? mapping->object
               : NULL;
}

struct rs_record rs_runtimes_mapping(const struct rs_runtimes *runtimes, const struct rs_task *task)
{
    uint32_t pid = (uint32_t)task->thread->pid, tid = (uint32_t)task->thread->tid;
    const struct rs_runtime_instance *instance = rs_map_pointer(&runtimes->instances, pid);
    return (struct rs_record){
        .type = PERF_RECORD_MMAP2,
        .misc = PERF_RECORD_MISC_USER,
        .mmap = {pid, tid, RS_RUNTIME_BASE, RS_RUNTIME_SIZE,
                 .inode = frame_object_of(runtimes, instance->runtime)->inode, .prot = PROT_READ | PROT_EXEC,
                 .flags = MAP_PRIVATE, .path = instance->runtime->module},
    };
}

struct rs_runtime_instance *rs_runtimes_find(struct rs_runtimes *runtimes, const struct rs_task *task,
                                             bool *lacks_mapping)
{
    struct rs_runtime_instance *instance = rs_map_pointer(&runtimes->instances, (uint32_t)task->thread->pid);
    struct frame_object *wanted = instance ? frame_object_of(runtimes, instance->runtime) : NULL;
    struct rs_object *frames = wanted ? mapped_frames(task->user, wanted) : NULL;
    if (lacks_mapping)
        *lacks_mapping = wanted && !frames;
    if (!frames)
        return NULL;
    wanted->object = frames;
    /* Its state holds the numbers of the old object's frames. */
    if (instance->frames && instance->frames != frames) {
        if (!start(runtimes, instance->runtime, &instance->process))
            return NULL;
        instance = rs_map_pointer(&runtimes->instances, (uint32_t)task->thread->pid);
    }
    if (!instance->frames)
        instance->frames = frames;
    return instance;
}

static void retire_ended(struct rs_runtimes *runtimes)
{
    struct rs_map gone = runtimes->gone;
    runtimes->gone = (struct rs_map){0};
    for (struct rs_map_entry *entry = NULL; (entry = rs_map_next(&gone, entry));)
        retire(runtimes, (uint32_t)entry->key);
    rs_map_free(&gone);
    for (struct rs_map_entry *entry = NULL; (entry = rs_map_next(&runtimes->instances, entry));)
        if (kill((pid_t)entry->key, 0) < 0 && errno == ESRCH && !rs_map_insert(&runtimes->gone, entry->key))
            return;
}

void rs_runtimes_tidy(struct rs_runtimes *runtimes)
{
    if (runtimes->instances.count && rs_now() - runtimes->last_tidy >= TIDY_INTERVAL) {
        runtimes->last_tidy = rs_now();
        retire_ended(runtimes);
        for (size_t i = 0; i < runtimes->frame_objects.count; i++) {
            struct frame_object *frames = &runtimes->frame_objects.items[i];
            if (frames->object && rs_runtime_frames_are_full(frames->object))
                *frames = new_frame_object(frames->runtime);
        }
    }
    free_retired(runtimes);
}

void rs_runtimes_mark(struct rs_runtimes *runtimes)
{
    /* Indexes are used again. */
    rs_map_free(&runtimes->verdicts);
    for (struct rs_map_entry *entry = NULL; (entry = rs_map_next(&runtimes->instances, entry));) {
        const struct rs_runtime_instance *instance = entry->pointer;
        rs_object_mark(instance->process.library);
        if (instance->frames)
            rs_object_mark(instance->frames);
    }
    for (size_t i = 0; i < runtimes->frame_objects.count; i++)
        if (runtimes->frame_objects.items[i].object)
            rs_object_mark(runtimes->frame_objects.items[i].object);
}
