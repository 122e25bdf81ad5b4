/* SPDX-License-Identifier: MIT */
/* Writing the records of a description, and describing what a machine already knows. */
#include "capture/describe.h"

#include <sys/mman.h>

#include "object/kallsyms.h"
#include "object/object.h"
#include "perfdata/stamp.h"

int rs_describe_record(struct rs_description *description, struct rs_record *record, pid_t pid, pid_t tid)
{
    int result = rs_encode_stamped(description->records, description->event, record, (uint32_t)pid, (uint32_t)tid,
                                   description->time);
    return result == -ENOMEM ? -ENOMEM : 0;
}

int rs_describe_thread(struct rs_description *description, pid_t pid, pid_t tid, const char *name)
{
    struct rs_record record = {.type = PERF_RECORD_COMM, .comm = {(uint32_t)pid, (uint32_t)tid, name}};
    return rs_describe_record(description, &record, pid, tid);
}

static int describe_generated_function(struct rs_description *description, const struct rs_mapping *mapping)
{
    const struct rs_object *object = mapping->object;
    bool is_bpf = strncmp(object->recorded_path, "bpf_", strlen("bpf_")) == 0;
    struct rs_record record = {
        .type = PERF_RECORD_KSYMBOL,
        .ksymbol = {.address = object->base,
                    .length = (uint32_t)object->size,
                    .type = is_bpf ? PERF_RECORD_KSYMBOL_TYPE_BPF : PERF_RECORD_KSYMBOL_TYPE_OOL,
                    .name = object->recorded_path},
    };
    return rs_describe_record(description, &record, -1, 0);
}

static bool is_trampoline(const struct rs_mapping *mapping)
{
    return mapping->object->kind == RS_OBJECT_KERNEL && mapping->offset != mapping->start;
}

int rs_describe_mapping(struct rs_description *description, pid_t pid, const struct rs_mapping *mapping)
{
    const struct rs_object *object = mapping->object;
    const struct rs_file_identity *identity = &object->identity;
    if (object->kind == RS_OBJECT_KSYMBOL)
        return describe_generated_function(description, mapping);

    struct rs_record record = {
        .type = pid == -1 ? PERF_RECORD_MMAP : PERF_RECORD_MMAP2,
        .misc = pid == -1 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER,
        .mmap = {.pid = (uint32_t)pid,
                 .tid = (uint32_t)RS_MAX(pid, 0),
                 .start = mapping->start,
                 .length = mapping->end - mapping->start,
                 .offset = mapping->offset,
                 .major = identity->major,
                 .minor = identity->minor,
                 .inode = identity->inode,
                 .inode_generation = identity->generation,
                 .prot = PROT_READ | (mapping->executable ? PROT_EXEC : 0),
                 .flags = mapping->shared_memory && !mapping->executable ? MAP_SHARED : MAP_PRIVATE,
                 .path = object->recorded_path},
    };
    if (!mapping->executable)
        record.misc |= PERF_RECORD_MISC_MMAP_DATA;
    if (pid != -1) {
        record.mmap.build_id_size = identity->build_id.size;
        memcpy(record.mmap.build_id, identity->build_id.bytes, sizeof record.mmap.build_id);
    }
    if (is_trampoline(mapping))
        record.mmap.path = RS_ENTRY_TRAMPOLINE_NAME;
    else if (object->kind == RS_OBJECT_KERNEL)
        record.mmap.offset = object->base;
    else if (object->kind == RS_OBJECT_MODULE)
        record.mmap.offset = 0;
    return rs_describe_record(description, &record, pid, RS_MAX(pid, 0));
}

int rs_describe_space(struct rs_description *description, pid_t pid, const struct rs_space *space)
{
    int result = 0;
    /* Trampolines lie below the kernel's text, but a reader must know that first. */
    for (int aliases = 0; aliases <= (pid == -1); aliases++)
        for (const struct rs_mapping *mapping = rs_space_next(space, 0); mapping && result == 0;
             mapping = rs_space_next(space, mapping->end))
            if (is_trampoline(mapping) == aliases)
                result = rs_describe_mapping(description, pid, mapping);
    return result;
}

struct machine_visit {
    struct rs_description *description;
    struct rs_map described; /* by pid */
};

static int describe_task(void *context, const struct rs_task *task, bool exited)
{
    struct machine_visit *visit = context;
    const struct rs_thread *thread = task->thread;
    if (exited)
        return 0;
    int result = 0;
    if (!rs_map_find(&visit->described, (uint32_t)thread->pid)) {
        if (!rs_map_insert(&visit->described, (uint32_t)thread->pid))
            return -ENOMEM;
        if (thread->tid != thread->pid && thread->named)
            result = rs_describe_thread(visit->description, thread->pid, thread->pid, thread->process);
        if (result == 0 && thread->pid > 0)
            result = rs_describe_space(visit->description, thread->pid, task->user);
    }
    if (result == 0 && thread->named)
        result = rs_describe_thread(visit->description, thread->pid, thread->tid, thread->comm);
    return result;
}

int rs_describe_machine(struct rs_description *description, const struct rs_machine *machine)
{
    struct machine_visit visit = {.description = description};
    int result = rs_describe_space(description, -1, rs_machine_kernel(machine));
    if (result == 0)
        result = rs_machine_visit(machine, describe_task, &visit);
    if (result == 0 && (description->event->attr.sample_type & PERF_SAMPLE_CGROUP))
        result = rs_describe_cgroups(description);
    rs_map_free(&visit.described);
    return result;
}
