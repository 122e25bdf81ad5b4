/* SPDX-License-Identifier: MIT */
#include "flight/replay.h"

#include "capture/describe.h"
#include "codec/encode.h"
#include "pipeline/frames.h"

#define KERNEL_PID UINT32_MAX

struct replay {
    struct rs_capture_file *file;
    const struct rs_header *header;
    struct rs_buffer records; /* to go before the present one */
    struct rs_description description;
    /* What a reader has been told so far. */
    struct rs_map thread_serials; /* by tid, plus 1 */
    struct rs_map spaces;         /* by pid. They share no memory with the recorder's, so this thread may build them. */
    struct rs_map cgroups;
    uint64_t last_serial;
    bool knows_kernel;
    struct rs_excerpt_reader reader;
};

static int name_thread(struct replay *replay, int32_t pid, int32_t tid, const char *name)
{
    struct rs_record comm = {.type = PERF_RECORD_COMM, .comm = {(uint32_t)pid, (uint32_t)tid, name}};
    return rs_describe_record(&replay->description, &comm, pid, tid);
}

/* Notes that the reader knows this thread. 1 if it did not. */
static int learn_thread(struct replay *replay, int32_t tid, uint64_t serial)
{
    struct rs_map_entry *entry = rs_map_insert(&replay->thread_serials, (uint32_t)tid);
    if (!entry)
        return -ENOMEM;
    bool is_new = entry->value != serial + 1;
    entry->value = serial + 1;
    return is_new;
}

static int introduce_thread(struct replay *replay, const struct rs_thread *thread)
{
    if (!thread || !thread->named || thread->tid <= 0)
        return 0;
    int result = learn_thread(replay, thread->tid, thread->serial);
    if (result <= 0)
        return result;
    if (!rs_map_find(&replay->thread_serials, (uint32_t)thread->pid) && thread->process &&
        ((result = learn_thread(replay, thread->pid, UINT64_MAX - 1)) < 0 ||
         (result = name_thread(replay, thread->pid, thread->pid, thread->process)) < 0))
        return result;
    return name_thread(replay, thread->pid, thread->tid, thread->comm);
}

static int introduce_mapping(struct replay *replay, uint32_t pid, const struct rs_mapping *mapping)
{
    struct rs_map_entry *entry = rs_map_insert(&replay->spaces, pid);
    if (!entry)
        return -ENOMEM;
    const struct rs_space *space = entry->pointer;
    const struct rs_mapping *known = rs_space_find(space, mapping->start);
    if (known && known->object == mapping->object && known->end >= mapping->end &&
        rs_mapping_offset(known, mapping->start) == mapping->offset)
        return 0;
    if (!rs_space_map(&space, mapping, ++replay->last_serial))
        return -ENOMEM;
    entry->pointer = (void *)space;
    return rs_describe_mapping(&replay->description, (pid_t)pid, mapping);
}

/* An entry trampoline means nothing to a reader that has not seen the kernel's text, so the whole of it goes first. */
static int introduce_kernel(struct replay *replay, const struct rs_space *kernel)
{
    if (!kernel || replay->knows_kernel)
        return 0;
    replay->knows_kernel = true;
    size_t size = replay->records.size;
    int result = 0;
    for (const struct rs_mapping *mapping = rs_space_next(kernel, 0); mapping && result == 0;
         mapping = rs_space_next(kernel, mapping->end))
        result = introduce_mapping(replay, KERNEL_PID, mapping);
    replay->records.size = size;
    return result < 0 ? result : rs_describe_space(&replay->description, -1, kernel);
}

static int use_frame(struct replay *replay, uint32_t pid, const struct rs_chain_frame *frame,
                     const struct rs_mapping **last)
{
    if (!frame->mapping)
        return 0;
    int result = 0;
    if (frame->mapping != *last)
        result =
            introduce_mapping(replay, frame->cpumode == PERF_RECORD_MISC_KERNEL ? KERNEL_PID : pid, frame->mapping);
    *last = frame->mapping;
    return result < 0 ? result : rs_capture_file_use(replay->file, frame->mapping->object, frame->offset, NULL);
}

static int introduce_cgroup(struct replay *replay, const struct rs_sample *sample)
{
    if (!(sample->fields & PERF_SAMPLE_CGROUP) || rs_map_find(&replay->cgroups, sample->cgroup))
        return 0;
    const char *path = rs_map_pointer(&replay->reader.excerpt->cgroups, sample->cgroup);
    struct rs_record record = {.type = PERF_RECORD_CGROUP, .cgroup = {sample->cgroup, path}};
    if (!rs_map_insert(&replay->cgroups, sample->cgroup))
        return -ENOMEM;
    return path ? rs_describe_record(&replay->description, &record, 0, 0) : 0;
}

static int introduce_code(struct replay *replay, const struct rs_moment *moment)
{
    struct rs_sample sample;
    if (rs_sample_decode(&replay->header->events.items[moment->event].layout, moment->record, &sample, NULL) < 0)
        return 0;
    const struct rs_mapping *last = NULL;
    struct rs_chain_frame frame = rs_locate(&moment->task, sample.misc, sample.ip);
    struct rs_chain_reader chain = rs_chain_read(&moment->task, sample.misc, sample.callchain, sample.callchain_count);
    int result = introduce_kernel(replay, moment->task.kernel);
    if (result >= 0)
        result = introduce_cgroup(replay, &sample);
    if (result >= 0)
        result = use_frame(replay, sample.pid, &frame, &last);
    while (result >= 0 && rs_chain_next(&chain, &frame))
        result = use_frame(replay, sample.pid, &frame, &last);
    return result < 0 ? result : rs_capture_file_use_lock(replay->file, &moment->task, &sample, NULL);
}

static void forget_space(struct replay *replay, uint32_t pid)
{
    rs_space_release(rs_map_pointer(&replay->spaces, pid));
    rs_map_remove(&replay->spaces, pid);
}

/* Readers differ in what they keep across a fork, an exec or an exit, so after one they are told again. */
static int follow_life(struct replay *replay, const struct rs_moment *moment)
{
    const struct rs_thread *thread = moment->task.thread;
    uint32_t type = moment->record->type;
    if (!thread)
        return 0;
    int result = type == PERF_RECORD_EXIT ? introduce_thread(replay, thread) : 0;
    if (type == PERF_RECORD_COMM)
        result = learn_thread(replay, thread->tid, thread->serial);
    else
        rs_map_remove(&replay->thread_serials, (uint32_t)thread->tid);
    if (thread->pid == thread->tid && (type != PERF_RECORD_COMM || (moment->record->misc & PERF_RECORD_MISC_COMM_EXEC)))
        forget_space(replay, (uint32_t)thread->pid);
    return result;
}

static int introduce(struct replay *replay, const struct rs_moment *moment)
{
    uint32_t type = moment->record->type;
    if (type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT || type == PERF_RECORD_COMM)
        return follow_life(replay, moment);
    int result = introduce_thread(replay, moment->task.thread);
    return result >= 0 && type == PERF_RECORD_SAMPLE ? introduce_code(replay, moment) : result;
}

static int write_moment(struct replay *replay, const struct rs_moment *moment, struct rs_error *error)
{
    uint64_t own_time = rs_record_time(&replay->header->events.items[moment->event].layout, moment->record);
    replay->records.size = 0;
    replay->description.time = own_time ? own_time : moment->time;
    if (introduce(replay, moment) < 0)
        return rs_fail_memory(error);
    for (size_t at = 0; at < replay->records.size;) {
        const struct perf_event_header *record = (const void *)(replay->records.data + at);
        int result = rs_capture_file_add(replay->file, record, moment->time, error);
        if (result < 0)
            return result;
        at += record->size;
    }
    return rs_capture_file_add(replay->file, moment->record, moment->time, error);
}

int rs_replay(const struct rs_excerpt *excerpt, uint64_t end, struct rs_capture_file *file, struct rs_error *error)
{
    struct replay *replay = calloc(1, sizeof *replay);
    if (!replay)
        return rs_fail_memory(error);
    replay->file = file;
    replay->header = rs_capture_file_header(file);
    replay->description = (struct rs_description){&replay->records, &replay->header->events.items[0]};
    replay->reader.excerpt = excerpt;

    int result = 0;
    for (struct rs_moment moment; result >= 0 && rs_excerpt_read(&replay->reader, &moment) && moment.time <= end;)
        result = write_moment(replay, &moment, error);

    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(&replay->spaces, entry));)
        rs_space_release(entry->pointer);
    rs_map_free(&replay->spaces);
    rs_map_free(&replay->cgroups);
    rs_map_free(&replay->thread_serials);
    rs_buffer_free(&replay->records);
    free(replay);
    return result;
}
