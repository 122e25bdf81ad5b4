/* SPDX-License-Identifier: MIT */
#include "perfdata/build_id.h"
#include "perfdata/features.h"
#include "perfdata/sections.h"

uint32_t rs_header_attr_size(const struct rs_header *header)
{
    uint32_t size = PERF_ATTR_SIZE_VER0;
    for (size_t i = 0; i < header->events.count; i++)
        size = RS_MAX(size, rs_attr_smallest_size(&header->events.items[i].whole_attr));
    return size;
}

void rs_attr_write(struct rs_buffer *out, const struct rs_header *header, const struct rs_header_event *event,
                   uint32_t attr_size)
{
    union rs_attr attr = event->whole_attr;
    if (rs_header_points_at_probe(header, &attr.attr))
        attr.attr.config1 = 0;
    attr.attr.size = attr_size;
    rs_buffer_add(out, &attr, attr_size);
}

static bool write_string(struct rs_buffer *out, const char *text)
{
    if (!text)
        return false;
    size_t length = strlen(text), room = rs_align_up(length + 1, 8);
    rs_buffer_u32(out, (uint32_t)room);
    rs_buffer_add(out, text, length);
    rs_buffer_fill(out, 0, room - length);
    return true;
}

static bool write_command_line(struct rs_buffer *out, const struct rs_header *header)
{
    rs_buffer_u32(out, (uint32_t)header->command_line.count);
    for (size_t i = 0; i < header->command_line.count; i++)
        write_string(out, header->command_line.items[i]);
    return header->command_line.count;
}

static bool write_event_names(struct rs_buffer *out, const struct rs_header *header, uint32_t attr_size)
{
    rs_buffer_u32(out, (uint32_t)header->events.count);
    rs_buffer_u32(out, attr_size);
    for (size_t i = 0; i < header->events.count; i++) {
        const struct rs_header_event *event = &header->events.items[i];
        char name[RS_EVENT_NAME_ROOM];
        rs_attr_write(out, header, event, attr_size);
        rs_buffer_u32(out, (uint32_t)event->ids.count);
        write_string(out, rs_header_event_name(event, name));
        rs_buffer_add(out, event->ids.items, event->ids.count * sizeof(uint64_t));
    }
    return true;
}

static bool write_pmus(struct rs_buffer *out, const struct rs_header *header)
{
    rs_buffer_u32(out, (uint32_t)header->pmus.count);
    for (size_t i = 0; i < header->pmus.count; i++) {
        rs_buffer_u32(out, header->pmus.items[i].type);
        write_string(out, header->pmus.items[i].name);
    }
    return header->pmus.count;
}

static bool write_groups(struct rs_buffer *out, const struct rs_header *header)
{
    uint32_t count = 0;
    for (size_t i = 0; i < header->events.count; i++)
        count += header->events.items[i].members > 1;
    rs_buffer_u32(out, count);
    for (uint32_t i = 0; i < header->events.count; i++) {
        const struct rs_header_event *event = &header->events.items[i];
        if (event->members > 1) {
            write_string(out, event->group_name ? event->group_name : RS_UNNAMED_GROUP);
            rs_buffer_u32(out, i);
            rs_buffer_u32(out, event->members);
        }
    }
    return count;
}

static bool has_branch_stacks(const struct rs_header *header)
{
    for (size_t i = 0; i < header->events.count; i++) {
        const struct perf_event_attr *attr = &header->events.items[i].attr;
        /* With this feature perf reports branches, which is not what a recording of call stacks is for. */
        if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK && !(attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK))
            return true;
    }
    return false;
}

static bool write_compression(struct rs_buffer *out, const struct rs_feature_facts *facts)
{
    enum {
        VERSION = 0,
        ZSTD = 1
    };
    rs_buffer_u32(out, VERSION);
    rs_buffer_u32(out, ZSTD);
    rs_buffer_u32(out, facts->compression_level);
    rs_buffer_u32(out, facts->compression_ratio);
    /* perf unpacks each record into a buffer of this size, after what the one before left unfinished. */
    rs_buffer_u32(out, rs_align_up(RS_COMPRESSED_SLICE + RS_RECORD_MAX_SIZE, 64 * RS_KIB));
    return facts->compression_level;
}

static bool write_section(struct rs_buffer *out, unsigned feature, const struct rs_header *header,
                          const struct rs_feature_facts *facts)
{
    switch (feature) {
    case RS_FEATURE_TRACING_DATA:
        rs_buffer_add(out, header->tracing_data.data, header->tracing_data.size);
        return header->tracing_data.size;
    case RS_FEATURE_BUILD_ID:
        for (size_t i = 0; i < header->build_ids.count; i++)
            rs_build_id_write(out, &header->build_ids.items[i]);
        return header->build_ids.count;
    case RS_FEATURE_HOSTNAME:
        return write_string(out, header->hostname);
    case RS_FEATURE_OS_RELEASE:
        return write_string(out, header->os_release);
    case RS_FEATURE_VERSION:
        return write_string(out, header->version);
    case RS_FEATURE_ARCH:
        return write_string(out, header->arch);
    case RS_FEATURE_CPU_COUNT:
        rs_buffer_u32(out, header->cpus_available);
        rs_buffer_u32(out, header->cpus_online);
        return header->cpus_available;
    case RS_FEATURE_CPU_DESCRIPTION:
        return write_string(out, header->cpu_description);
    case RS_FEATURE_CPUID:
        return write_string(out, header->cpuid);
    case RS_FEATURE_TOTAL_MEMORY:
        rs_buffer_u64(out, header->total_memory_kib);
        return header->total_memory_kib;
    case RS_FEATURE_COMMAND_LINE:
        return write_command_line(out, header);
    case RS_FEATURE_EVENT_DESCRIPTION:
        return write_event_names(out, header, facts->attr_size);
    case RS_FEATURE_BRANCH_STACK:
        return has_branch_stacks(header);
    case RS_FEATURE_PMU_MAPPINGS:
        return write_pmus(out, header);
    case RS_FEATURE_GROUPS:
        return write_groups(out, header);
    case RS_FEATURE_AUXTRACE:
        rs_buffer_u64(out, facts->aux_records.count);
        rs_buffer_add(out, facts->aux_records.items, facts->aux_records.count * sizeof(struct rs_file_section));
        return facts->aux_records.count;
    case RS_FEATURE_SAMPLE_TIME:
        rs_buffer_u64(out, facts->first_sample_time);
        rs_buffer_u64(out, facts->last_sample_time);
        return facts->last_sample_time;
    case RS_FEATURE_CLOCK_RESOLUTION:
        rs_buffer_u64(out, header->clock.resolution);
        return header->clock.resolution;
    case RS_FEATURE_COMPRESSED:
        return write_compression(out, facts);
    case RS_FEATURE_CLOCK_DATA:
        rs_buffer_u32(out, 1);
        rs_buffer_u32(out, header->clock.id);
        rs_buffer_u64(out, header->clock.wall_time);
        rs_buffer_u64(out, header->clock.time);
        return header->clock.wall_time;
    case RS_FEATURE_RINGSIDE:
        rs_sections_write(out, header, facts->unfinished);
        return true;
    default:
        return false;
    }
}

bool rs_feature_write(struct rs_buffer *out, unsigned feature, const struct rs_header *header,
                      const struct rs_feature_facts *facts)
{
    size_t start = out->size;
    bool present = write_section(out, feature, header, facts);
    if (!present)
        out->size = start;
    return present;
}
