/* SPDX-License-Identifier: MIT */
#include "capture/mapping_gaps.h"

#include <fnmatch.h>
#include <sys/mman.h>

#include "object/naming.h"

struct covering {
    struct rs_description description;
    struct rs_map done; /* by pid */
};

bool rs_mapping_gaps_add(struct rs_mapping_gaps *gaps, struct rs_mapping_gap gap)
{
    return rs_vector_push(&gaps->coming, gap);
}

/* A program lies below its libraries. */
static const struct rs_object *find_program(const struct rs_space *space)
{
    const struct rs_mapping *mapping = rs_space_next(space, 0);
    while (mapping && !(mapping->object->kind == RS_OBJECT_FILE && mapping->executable))
        mapping = rs_space_next(space, mapping->end);
    return mapping ? mapping->object : NULL;
}

/* Neither the program, nor the loader and the C library, can be unloaded. JIT code has times of its own. */
static bool may_be_replaced(const struct rs_mapping *mapping, const struct rs_object *program)
{
    static const char *const lasting[] = {"ld-*.so*", "libc.so*", "libc-[0-9]*.so"};
    for (size_t i = 0; i < RS_COUNT_OF(lasting); i++)
        if (!fnmatch(lasting[i], mapping->object->name, 0))
            return false;
    return mapping->object->kind == RS_OBJECT_FILE && mapping->executable && mapping->object != program;
}

static int cover(struct rs_description *description, int32_t pid, const struct rs_mapping *mapping)
{
    struct rs_record record = {
        .type = PERF_RECORD_MMAP2,
        .misc = PERF_RECORD_MISC_USER,
        .mmap = {.pid = (uint32_t)pid,
                 .tid = (uint32_t)pid,
                 .start = mapping->start,
                 .length = mapping->end - mapping->start,
                 .offset = mapping->start,
                 .prot = PROT_READ | PROT_EXEC,
                 .flags = MAP_PRIVATE,
                 .path = RS_LOST_MAPPINGS_NAME},
    };
    return rs_describe_record(description, &record, pid, pid);
}

static int cover_process(void *context, const struct rs_task *task, bool exited)
{
    struct covering *covering = context;
    int32_t pid = task->thread->pid;
    if (exited || rs_map_find(&covering->done, (uint32_t)pid))
        return 0;
    int result = rs_map_insert(&covering->done, (uint32_t)pid) ? 0 : -ENOMEM;
    const struct rs_object *program = find_program(task->user);
    for (const struct rs_mapping *at = rs_space_next(task->user, 0); at && !result;
         at = rs_space_next(task->user, at->end))
        if (may_be_replaced(at, program))
            result = cover(&covering->description, pid, at);
    return result;
}

static int cover_last_mapping(struct rs_mapping_gaps *gaps, const struct rs_machine *machine,
                              struct rs_description *description)
{
    struct rs_task task;
    const struct rs_mapping *mapping = gaps->last_tid && rs_machine_find(machine, gaps->last_tid, &task)
                                           ? rs_space_find(task.user, gaps->last_start)
                                           : NULL;
    gaps->last_tid = 0;
    return mapping && may_be_replaced(mapping, find_program(task.user)) ? cover(description, task.thread->pid, mapping)
                                                                        : 0;
}

int rs_mapping_gaps_follow(struct rs_mapping_gaps *gaps, const struct rs_header *header,
                           const struct rs_machine *machine, const struct rs_item *item, struct rs_buffer *before)
{
    if (RS_LIKELY(!gaps->coming.count))
        return 0;
    struct covering covering = {{before, &header->events.items[0], item->time}};
    struct rs_mapping_gap *gap = gaps->coming.items;
    int result = cover_last_mapping(gaps, machine, &covering.description);
    while (!result && gaps->coming.count && item->time >= gap->from) {
        if (!gaps->is_within)
            result = rs_machine_visit(machine, cover_process, &covering);
        if ((gaps->is_within = item->time <= gap->until))
            break;
        memmove(gap, gap + 1, --gaps->coming.count * sizeof *gap);
    }
    rs_map_free(&covering.done);

    struct rs_record record;
    if (gaps->is_within && (item->record->type == PERF_RECORD_MMAP || item->record->type == PERF_RECORD_MMAP2) &&
        rs_record_decode(&header->events.items[item->carrier].layout, item->record, &record, NULL) == 0) {
        gaps->last_tid = (int32_t)record.mmap.tid;
        gaps->last_start = record.mmap.start;
    }
    return result;
}

void rs_mapping_gaps_free(struct rs_mapping_gaps *gaps)
{
    rs_vector_free(&gaps->coming);
}
