/* SPDX-License-Identifier: MIT */
/* The features that have members of their own in an rs_header. */
#include "perfdata/build_id.h"
#include "perfdata/features.h"
#include "perfdata/sections.h"
#include "perfdata/simpleperf.h"
#include "perfdata/swap.h"
#include "perfdata/tracing.h"

bool rs_attr_read(struct rs_cursor *cursor, union rs_attr *attr)
{
    struct rs_cursor start = *cursor;
    rs_cursor_u32(&start);
    uint32_t size = rs_cursor_u32(&start);
    /* The first releases left the size 0, and a tool may state that of its own headers and store less. */
    size = (uint32_t)RS_MIN(size ? size : PERF_ATTR_SIZE_VER0, rs_cursor_left(cursor));
    const void *bytes = rs_cursor_bytes(cursor, size);
    if (!bytes || size < PERF_ATTR_SIZE_VER0)
        return false;
    size = RS_MIN(size, sizeof *attr);
    memset(attr, 0, sizeof *attr);
    memcpy(attr, bytes, size);
    if (cursor->swap)
        rs_swap_attr(attr);
    attr->attr.size = size;
    return true;
}

const char *rs_feature_read_string(struct rs_header *header, struct rs_cursor *cursor)
{
    uint32_t room = rs_cursor_u32(cursor);
    const char *text = rs_cursor_bytes(cursor, room);
    return text && room ? rs_arena_string(&header->arena, text, strnlen(text, room)) : "";
}

static int read_text(struct rs_header *header, struct rs_cursor *section, const char **member)
{
    const char *text = rs_feature_read_string(header, section);
    if (text && *text)
        *member = text;
    return text ? 0 : -ENOMEM;
}

static int read_build_ids(struct rs_header *header, struct rs_cursor *section)
{
    while (rs_cursor_left(section)) {
        struct rs_header_build_id build_id;
        if (!rs_build_id_read(section, &build_id))
            return -EBADMSG;
        build_id.path = rs_header_text(header, build_id.path);
        if (!build_id.path || !rs_vector_push(&header->build_ids, build_id))
            return -ENOMEM;
    }
    return 0;
}

static int read_command_line(struct rs_header *header, struct rs_cursor *section)
{
    header->command_line.count = 0;
    for (uint32_t left = rs_cursor_u32(section); left && !section->failed; left--) {
        const char *word = rs_feature_read_string(header, section);
        if (!word || (!section->failed && !rs_vector_push(&header->command_line, word)))
            return -ENOMEM;
    }
    return 0;
}

/* Descriptions are matched to events by id, or where there is none by position. */
static int read_event_names(struct rs_header *header, struct rs_cursor *section)
{
    uint32_t count = rs_cursor_u32(section), attr_size = rs_cursor_u32(section);
    for (uint32_t i = 0; i < count && !section->failed; i++) {
        rs_cursor_bytes(section, attr_size);
        uint32_t id_count = rs_cursor_u32(section);
        const char *name = rs_feature_read_string(header, section);
        if (!name)
            return -ENOMEM;
        struct rs_cursor ids = rs_cursor_slice(section, id_count * UINT64_C(8));
        uint32_t event = id_count ? rs_header_event_of_id(header, rs_cursor_u64(&ids)) : RS_NONE;
        if (event == RS_NONE && count == header->events.count)
            event = i;
        if (event != RS_NONE && *name && !section->failed)
            header->events.items[event].name = name;
    }
    return 0;
}

static int read_pmus(struct rs_header *header, struct rs_cursor *section)
{
    for (uint32_t left = rs_cursor_u32(section); left && !section->failed; left--) {
        struct rs_header_pmu pmu = {.type = rs_cursor_u32(section)};
        pmu.name = rs_feature_read_string(header, section);
        if (!pmu.name || (!section->failed && !rs_vector_push(&header->pmus, pmu)))
            return -ENOMEM;
    }
    return 0;
}

static int read_groups(struct rs_header *header, struct rs_cursor *section)
{
    for (uint32_t left = rs_cursor_u32(section); left && !section->failed; left--) {
        const char *name = rs_feature_read_string(header, section);
        uint32_t leader = rs_cursor_u32(section), members = rs_cursor_u32(section);
        if (!name)
            return -ENOMEM;
        int result = rs_header_add_group(header, leader, members, strcmp(name, RS_UNNAMED_GROUP) ? name : NULL, NULL);
        if (result < 0)
            return result;
    }
    return 0;
}

static void read_clock(struct rs_header *header, struct rs_cursor *section)
{
    uint32_t version = rs_cursor_u32(section), id = rs_cursor_u32(section);
    uint64_t wall_time = rs_cursor_u64(section), time = rs_cursor_u64(section);
    if (version == 1 && !section->failed) {
        header->clock.id = id;
        header->clock.wall_time = wall_time;
        header->clock.time = time;
    }
}

static int read_section(struct rs_header *header, unsigned feature, struct rs_cursor *section)
{
    switch (feature) {
    case RS_FEATURE_TRACING_DATA:
        return rs_tracing_data_set(header, section->at, rs_cursor_left(section), NULL);
    case RS_FEATURE_BUILD_ID:
        return read_build_ids(header, section);
    case RS_FEATURE_HOSTNAME:
        return read_text(header, section, &header->hostname);
    case RS_FEATURE_OS_RELEASE:
        return read_text(header, section, &header->os_release);
    case RS_FEATURE_VERSION:
        return read_text(header, section, &header->version);
    case RS_FEATURE_ARCH:
        return read_text(header, section, &header->arch);
    case RS_FEATURE_CPU_DESCRIPTION:
        return read_text(header, section, &header->cpu_description);
    case RS_FEATURE_CPUID:
        return read_text(header, section, &header->cpuid);
    case RS_FEATURE_CPU_COUNT:
        header->cpus_available = rs_cursor_u32(section);
        header->cpus_online = rs_cursor_u32(section);
        return 0;
    case RS_FEATURE_TOTAL_MEMORY:
        header->total_memory_kib = rs_cursor_u64(section);
        return 0;
    case RS_FEATURE_COMMAND_LINE:
        return read_command_line(header, section);
    case RS_FEATURE_EVENT_DESCRIPTION:
        return read_event_names(header, section);
    case RS_FEATURE_PMU_MAPPINGS:
        return read_pmus(header, section);
    case RS_FEATURE_GROUPS:
        return read_groups(header, section);
    case RS_FEATURE_SAMPLE_TIME:
        header->first_sample_time = rs_cursor_u64(section);
        header->last_sample_time = rs_cursor_u64(section);
        return 0;
    case RS_FEATURE_CLOCK_RESOLUTION:
        header->clock.resolution = rs_cursor_u64(section);
        return 0;
    case RS_FEATURE_CLOCK_DATA:
        read_clock(header, section);
        return 0;
    case RS_FEATURE_ELF_MACHINE:
        header->elf_machine = rs_cursor_u32(section);
        return 0;
    case RS_FEATURE_SIMPLEPERF_FILES:
    case RS_FEATURE_SIMPLEPERF_FILES2:
    case RS_FEATURE_SIMPLEPERF_META:
        return rs_simpleperf_read_feature(header, feature, section);
    case RS_FEATURE_RINGSIDE:
        return rs_sections_read(header, section->at, rs_cursor_left(section));
    default:
        return rs_feature_read_details(header, feature, section);
    }
}

bool rs_feature_is_read(unsigned feature)
{
    return feature <= RS_FEATURE_CACHE_LINE_SIZE || feature == RS_FEATURE_SIMPLEPERF_FILES ||
           feature == RS_FEATURE_SIMPLEPERF_FILES2 || feature == RS_FEATURE_SIMPLEPERF_META ||
           feature == RS_FEATURE_RINGSIDE;
}

int rs_feature_read(struct rs_header *header, unsigned feature, struct rs_cursor *section)
{
    /* perf leaves a section empty when it had nothing to say. */
    if (!rs_cursor_left(section))
        return 0;
    int result = read_section(header, feature, section);
    if (result == -ENOMEM)
        return result;
    return result < 0 || section->failed ? -EBADMSG : 0;
}
