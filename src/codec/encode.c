/* SPDX-License-Identifier: MIT */
#include "codec/encode.h"

#include <errno.h>

struct writer {
    struct rs_buffer *buffer;
    size_t start;
    bool too_big;
};

static struct writer begin(struct rs_buffer *buffer, uint32_t type, uint16_t misc)
{
    struct writer writer = {buffer, buffer->size, false};
    struct perf_event_header header = {type, misc, 0};
    rs_buffer_add(buffer, &header, sizeof header);
    return writer;
}

static int finish(struct writer *writer)
{
    struct rs_buffer *buffer = writer->buffer;
    size_t size = buffer->size - writer->start;
    if (buffer->failed || writer->too_big || size > RS_RECORD_MAX_SIZE) {
        buffer->size = writer->start;
        return buffer->failed ? -ENOMEM : -E2BIG;
    }
    uint16_t stated = (uint16_t)size;
    memcpy(buffer->data + writer->start + offsetof(struct perf_event_header, size), &stated, sizeof stated);
    return 0;
}

/* NULL items are written as zeroes. */
static void put_array(struct writer *writer, const void *items, uint64_t count, size_t item_size)
{
    if (count > RS_RECORD_MAX_SIZE)
        writer->too_big = true;
    else if (items)
        rs_buffer_add(writer->buffer, items, count * item_size);
    else
        rs_buffer_fill(writer->buffer, 0, count * item_size);
}

static void put_padding(struct writer *writer)
{
    rs_buffer_fill(writer->buffer, 0, (writer->start - writer->buffer->size) % 8);
}

static void put_string(struct writer *writer, const char *text)
{
    put_array(writer, text, text ? strlen(text) + 1 : 1, 1);
    put_padding(writer);
}

static inline void put_word_if(struct writer *writer, uint64_t wanted, uint64_t value)
{
    if (wanted)
        rs_buffer_u64(writer->buffer, value);
}

static inline void put_pair(struct writer *writer, uint32_t first, uint32_t second)
{
    const uint32_t pair[] = {first, second};
    rs_buffer_add(writer->buffer, pair, sizeof pair);
}

static void put_values(struct writer *writer, uint64_t format, const struct rs_values *values)
{
    bool group = format & PERF_FORMAT_GROUP;
    rs_buffer_u64(writer->buffer, group ? values->count : rs_values_at(values, 0).value);
    put_word_if(writer, format & PERF_FORMAT_TOTAL_TIME_ENABLED, values->time_enabled);
    put_word_if(writer, format & PERF_FORMAT_TOTAL_TIME_RUNNING, values->time_running);
    for (size_t i = 0; i < (group ? values->count : 1); i++) {
        struct rs_value value = rs_values_at(values, i);
        put_word_if(writer, group, value.value);
        put_word_if(writer, format & PERF_FORMAT_ID, value.id);
        put_word_if(writer, format & PERF_FORMAT_LOST, value.lost);
    }
}

static void put_branches(struct writer *writer, uint64_t branch_type, const struct rs_sample *sample)
{
    rs_buffer_u64(writer->buffer, sample->branch_count);
    put_word_if(writer, branch_type & PERF_SAMPLE_BRANCH_HW_INDEX, sample->branch_hw_index);
    put_array(writer, sample->branches, sample->branch_count, sizeof *sample->branches);
    if (branch_type & PERF_SAMPLE_BRANCH_COUNTERS)
        put_array(writer, sample->branch_counters, sample->branch_count, sizeof(uint64_t));
}

static void put_regs(struct writer *writer, uint64_t mask, const struct rs_regs *regs)
{
    rs_buffer_u64(writer->buffer, regs->abi);
    for (; regs->abi && mask; mask &= mask - 1) {
        uint64_t value = 0;
        rs_regs_get(regs, (unsigned)__builtin_ctzll(mask), &value);
        rs_buffer_u64(writer->buffer, value);
    }
}

static void put_stack(struct writer *writer, const struct rs_sample *sample)
{
    uint64_t capacity = rs_align_up(RS_MAX(sample->stack_size, sample->stack_capacity), 8);
    rs_buffer_u64(writer->buffer, capacity);
    put_array(writer, sample->stack, sample->stack_size, 1);
    put_array(writer, NULL, capacity - sample->stack_size, 1);
    put_word_if(writer, capacity, sample->stack_size);
}

static void put_fields_after_callchain(struct writer *writer, const struct rs_layout *layout,
                                       const struct rs_sample *sample)
{
    uint64_t fields = layout->sample_type;
    if (fields & PERF_SAMPLE_RAW) {
        rs_buffer_u32(writer->buffer, (uint32_t)rs_align_up(sample->raw_size + UINT64_C(4), 8) - 4);
        put_array(writer, sample->raw, sample->raw_size, 1);
        put_padding(writer);
    }
    if (fields & PERF_SAMPLE_BRANCH_STACK)
        put_branches(writer, layout->branch_sample_type, sample);
    if (fields & PERF_SAMPLE_REGS_USER)
        put_regs(writer, layout->user_regs_mask, &sample->user_regs);
    if (fields & PERF_SAMPLE_STACK_USER)
        put_stack(writer, sample);
    if (fields & PERF_SAMPLE_WEIGHT_TYPE)
        rs_buffer_u64(writer->buffer, sample->weight);
    if (fields & PERF_SAMPLE_DATA_SRC)
        rs_buffer_u64(writer->buffer, sample->data_src);
    if (fields & PERF_SAMPLE_TRANSACTION)
        rs_buffer_u64(writer->buffer, sample->transaction);
    if (fields & PERF_SAMPLE_REGS_INTR)
        put_regs(writer, layout->intr_regs_mask, &sample->intr_regs);
    if (fields & PERF_SAMPLE_PHYS_ADDR)
        rs_buffer_u64(writer->buffer, sample->phys_addr);
    if (fields & PERF_SAMPLE_CGROUP)
        rs_buffer_u64(writer->buffer, sample->cgroup);
    if (fields & PERF_SAMPLE_DATA_PAGE_SIZE)
        rs_buffer_u64(writer->buffer, sample->data_page_size);
    if (fields & PERF_SAMPLE_CODE_PAGE_SIZE)
        rs_buffer_u64(writer->buffer, sample->code_page_size);
    if (fields & PERF_SAMPLE_AUX) {
        rs_buffer_u64(writer->buffer, rs_align_up(sample->aux_size, 8));
        put_array(writer, sample->aux, sample->aux_size, 1);
        put_padding(writer);
    }
}

int rs_encode_sample(struct rs_buffer *buffer, const struct rs_layout *layout, const struct rs_sample *sample)
{
    uint64_t fields = layout->sample_type;
    struct writer writer = begin(buffer, PERF_RECORD_SAMPLE, sample->misc);
    put_word_if(&writer, fields & PERF_SAMPLE_IDENTIFIER, sample->id);
    put_word_if(&writer, fields & PERF_SAMPLE_IP, sample->ip);
    if (fields & PERF_SAMPLE_TID)
        put_pair(&writer, sample->pid, sample->tid);
    put_word_if(&writer, fields & PERF_SAMPLE_TIME, sample->time);
    put_word_if(&writer, fields & PERF_SAMPLE_ADDR, sample->addr);
    put_word_if(&writer, fields & PERF_SAMPLE_ID, sample->id);
    put_word_if(&writer, fields & PERF_SAMPLE_STREAM_ID, sample->stream_id);
    if (fields & PERF_SAMPLE_CPU)
        put_pair(&writer, sample->cpu, 0);
    put_word_if(&writer, fields & PERF_SAMPLE_PERIOD, sample->period);
    if (fields & PERF_SAMPLE_READ)
        put_values(&writer, layout->read_format, &sample->values);
    if (fields & PERF_SAMPLE_CALLCHAIN) {
        rs_buffer_u64(buffer, sample->callchain_count);
        put_array(&writer, sample->callchain, sample->callchain_count, sizeof(uint64_t));
    }
    put_fields_after_callchain(&writer, layout, sample);
    return finish(&writer);
}

static void put_mmap(struct writer *writer, const struct rs_record *record)
{
    const struct rs_mmap_record *map = &record->mmap;
    put_pair(writer, map->pid, map->tid);
    put_array(writer, (uint64_t[]){map->start, map->length, map->offset}, 3, sizeof(uint64_t));
    if (record->type == PERF_RECORD_MMAP2) {
        if (map->build_id_size) {
            put_array(writer, (uint8_t[4]){RS_MIN(map->build_id_size, sizeof map->build_id)}, 4, 1);
            put_array(writer, map->build_id, sizeof map->build_id, 1);
        } else {
            put_pair(writer, map->major, map->minor);
            put_array(writer, (uint64_t[]){map->inode, map->inode_generation}, 2, sizeof(uint64_t));
        }
        put_pair(writer, map->prot, map->flags);
    }
    put_string(writer, map->path);
}

/* False for a type that is not the kernel's, or is a sample. */
static bool put_body(struct writer *writer, const struct rs_layout *layout, const struct rs_record *record)
{
    struct rs_buffer *buffer = writer->buffer;
    switch (record->type) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        put_mmap(writer, record);
        break;
    case PERF_RECORD_COMM:
        put_pair(writer, record->comm.pid, record->comm.tid);
        put_string(writer, record->comm.name);
        break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        put_pair(writer, record->task.pid, record->task.parent_pid);
        put_pair(writer, record->task.tid, record->task.parent_tid);
        rs_buffer_u64(buffer, record->task.time);
        break;
    case PERF_RECORD_LOST:
    case PERF_RECORD_LOST_SAMPLES:
        put_word_if(writer, record->type == PERF_RECORD_LOST, record->lost.id);
        rs_buffer_u64(buffer, record->lost.count);
        break;
    case PERF_RECORD_THROTTLE:
    case PERF_RECORD_UNTHROTTLE:
        rs_buffer_add(buffer, &record->throttle, sizeof record->throttle);
        break;
    case PERF_RECORD_READ:
        put_pair(writer, record->read.pid, record->read.tid);
        put_values(writer, layout->read_format, &record->read.values);
        break;
    case PERF_RECORD_AUX:
        rs_buffer_add(buffer, &record->aux, sizeof record->aux);
        break;
    case PERF_RECORD_ITRACE_START:
        put_pair(writer, record->itrace_start.pid, record->itrace_start.tid);
        break;
    case PERF_RECORD_SWITCH:
        break;
    case PERF_RECORD_SWITCH_CPU_WIDE:
        put_pair(writer, record->context_switch.other_pid, record->context_switch.other_tid);
        break;
    case PERF_RECORD_NAMESPACES:
        put_pair(writer, record->namespaces.pid, record->namespaces.tid);
        rs_buffer_u64(buffer, record->namespaces.count);
        put_array(writer, record->namespaces.links, record->namespaces.count, sizeof *record->namespaces.links);
        break;
    case PERF_RECORD_KSYMBOL:
        rs_buffer_u64(buffer, record->ksymbol.address);
        rs_buffer_u32(buffer, record->ksymbol.length);
        rs_buffer_u16(buffer, record->ksymbol.type);
        rs_buffer_u16(buffer, record->ksymbol.flags);
        put_string(writer, record->ksymbol.name);
        break;
    case PERF_RECORD_BPF_EVENT:
        rs_buffer_add(buffer, &record->bpf, sizeof record->bpf);
        break;
    case PERF_RECORD_CGROUP:
        rs_buffer_u64(buffer, record->cgroup.id);
        put_string(writer, record->cgroup.path);
        break;
    case PERF_RECORD_TEXT_POKE:
        rs_buffer_u64(buffer, record->text_poke.address);
        rs_buffer_u16(buffer, record->text_poke.old_size);
        rs_buffer_u16(buffer, record->text_poke.new_size);
        put_array(writer, record->text_poke.old_bytes, record->text_poke.old_size, 1);
        put_array(writer, record->text_poke.new_bytes, record->text_poke.new_size, 1);
        put_padding(writer);
        break;
    case PERF_RECORD_AUX_OUTPUT_HW_ID:
        rs_buffer_u64(buffer, record->aux_hw_id);
        break;
    case PERF_RECORD_CALLCHAIN_DEFERRED:
        rs_buffer_u64(buffer, record->deferred.cookie);
        rs_buffer_u64(buffer, record->deferred.count);
        put_array(writer, record->deferred.callchain, record->deferred.count, sizeof(uint64_t));
        break;
    default:
        return false;
    }
    return true;
}

static void put_sample_id(struct writer *writer, uint64_t fields, const struct rs_sample_id *id)
{
    if (fields & PERF_SAMPLE_TID)
        put_pair(writer, id->pid, id->tid);
    put_word_if(writer, fields & PERF_SAMPLE_TIME, id->time);
    put_word_if(writer, fields & PERF_SAMPLE_ID, id->id);
    put_word_if(writer, fields & PERF_SAMPLE_STREAM_ID, id->stream_id);
    if (fields & PERF_SAMPLE_CPU)
        put_pair(writer, id->cpu, 0);
    put_word_if(writer, fields & PERF_SAMPLE_IDENTIFIER, id->id);
}

int rs_encode_record(struct rs_buffer *buffer, const struct rs_layout *layout, const struct rs_record *record)
{
    uint16_t misc = record->misc;
    if (record->type == PERF_RECORD_MMAP2) {
        misc &= ~PERF_RECORD_MISC_MMAP_BUILD_ID;
        misc |= record->mmap.build_id_size ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0;
    }
    struct writer writer = begin(buffer, record->type, misc);
    if (!put_body(&writer, layout, record)) {
        buffer->size = writer.start;
        return -EINVAL;
    }
    if (layout->trailer_words)
        put_sample_id(&writer, layout->sample_type, &record->sample_id);
    return finish(&writer);
}
