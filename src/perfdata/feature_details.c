/* SPDX-License-Identifier: MIT */
/* The features that are only ever shown: each becomes lines of header->details. */
#include <inttypes.h>
#include <stdio.h>

#include "perfdata/features.h"

/* Text takes more room than the bytes that it describes, so a section's lines are capped. */
#define MAX_DETAILS 65536

struct details {
    struct rs_header *header;
    struct rs_cursor *section;
    enum rs_feature feature;
    struct rs_buffer key, value;
    bool out_of_memory;
};

static bool going(const struct details *details)
{
    return !details->section->failed && !details->out_of_memory && details->header->details.count < MAX_DETAILS;
}

static const char *string(struct details *details)
{
    const char *text = rs_feature_read_string(details->header, details->section);
    details->out_of_memory |= !text;
    return text ? text : "";
}

/* Ends a line, whose value has gathered in details->value. */
RS_PRINTF(2, 3) static void end_line(struct details *details, const char *key_format, ...)
{
    va_list arguments;
    va_start(arguments, key_format);
    rs_buffer_vprintf(&details->key, key_format, arguments);
    va_end(arguments);
    struct rs_header *header = details->header;
    if (going(details)) {
        struct rs_header_detail line = {details->feature, rs_header_text(header, rs_buffer_string(&details->key)),
                                        rs_header_text(header, rs_buffer_string(&details->value))};
        details->out_of_memory = details->key.failed || details->value.failed || !line.key || !line.value ||
                                 !rs_vector_push(&header->details, line);
    }
    details->key.size = details->value.size = 0;
}

static void string_list(struct details *details, const char *key)
{
    for (uint32_t left = rs_cursor_u32(details->section); left && going(details); left--) {
        rs_buffer_text(&details->value, string(details));
        end_line(details, "%s", key);
    }
}

/* Two later releases each added a part. */
static void cpu_topology(struct details *details)
{
    struct rs_cursor *section = details->section;
    uint64_t cpus = details->header->cpus_available;
    string_list(details, "sibling sockets");
    string_list(details, "sibling threads");
    if (!cpus || rs_cursor_left(section) < cpus * 8)
        return;
    struct rs_cursor places = rs_cursor_slice(section, cpus * 8);
    bool has_dies = rs_cursor_left(section) >= 4 + cpus * 4;
    if (has_dies)
        string_list(details, "sibling dies");
    for (uint64_t cpu = 0; cpu < cpus && going(details); cpu++) {
        rs_buffer_printf(&details->value, "Core ID %d, ", (int)rs_cursor_u32(&places));
        if (has_dies && rs_cursor_left(section) >= 4)
            rs_buffer_printf(&details->value, "Die ID %d, ", (int)rs_cursor_u32(section));
        rs_buffer_printf(&details->value, "Socket ID %d", (int)rs_cursor_u32(&places));
        end_line(details, "CPU %" PRIu64, cpu);
    }
}

static void numa_topology(struct details *details)
{
    for (uint32_t left = rs_cursor_u32(details->section); left && going(details); left--) {
        uint32_t node = rs_cursor_u32(details->section);
        uint64_t total = rs_cursor_u64(details->section), unused = rs_cursor_u64(details->section);
        rs_buffer_printf(&details->value, "total = %" PRIu64 " kB, free = %" PRIu64 " kB", total, unused);
        end_line(details, "node%" PRIu32 " meminfo", node);
        rs_buffer_text(&details->value, string(details));
        end_line(details, "node%" PRIu32 " cpu list", node);
    }
}

static void caches(struct details *details)
{
    if (rs_cursor_u32(details->section) != 1)
        return;
    for (uint32_t left = rs_cursor_u32(details->section); left && going(details); left--) {
        uint32_t level = rs_cursor_u32(details->section), line = rs_cursor_u32(details->section);
        uint32_t sets = rs_cursor_u32(details->section), ways = rs_cursor_u32(details->section);
        const char *type = string(details), *size = string(details), *cpus = string(details);
        rs_buffer_printf(&details->value, "%s [%s], %" PRIu32 " sets of %" PRIu32 " lines of %" PRIu32 " bytes", size,
                         cpus, sets, ways, line);
        end_line(details, "L%" PRIu32 " %s cache", level, type);
    }
}

static void memory_topology(struct details *details)
{
    struct rs_cursor *section = details->section;
    if (rs_cursor_u64(section) != 1)
        return;
    uint64_t block_size = rs_cursor_u64(section);
    for (uint64_t left = rs_cursor_u64(section); left && going(details); left--) {
        uint64_t node = rs_cursor_u64(section), blocks = 0;
        rs_cursor_u64(section);
        for (uint64_t bits = rs_cursor_u64(section); bits && !section->failed; bits -= RS_MIN(bits, 64))
            blocks += (uint64_t)__builtin_popcountll(rs_cursor_u64(section));
        rs_buffer_printf(&details->value, "%" PRIu64 " blocks of %" PRIu64 " kB", blocks, block_size / RS_KIB);
        end_line(details, "memory node %" PRIu64, node);
    }
}

static void bpf_programs(struct details *details)
{
    enum {
        ID_OFFSET = 4,
        NAME_OFFSET = 64,
        NAME_SIZE = 16
    }; /* in struct bpf_prog_info */
    for (uint32_t left = rs_cursor_u32(details->section); left && going(details); left--) {
        uint32_t info_size = rs_cursor_u32(details->section), data_size = rs_cursor_u32(details->section);
        rs_cursor_u64(details->section);
        struct rs_cursor info = rs_cursor_slice(details->section, info_size);
        rs_cursor_bytes(details->section, data_size);
        rs_cursor_seek(&info, ID_OFFSET);
        uint32_t id = rs_cursor_u32(&info);
        rs_cursor_seek(&info, NAME_OFFSET);
        const char *name = rs_cursor_bytes(&info, NAME_SIZE);
        rs_buffer_printf(&details->value, "%.*s", NAME_SIZE, name && *name ? name : "unnamed");
        end_line(details, "bpf_prog_info %" PRIu32, id);
    }
}

static void bpf_types(struct details *details)
{
    for (uint32_t left = rs_cursor_u32(details->section); left && going(details); left--) {
        uint32_t id = rs_cursor_u32(details->section), size = rs_cursor_u32(details->section);
        rs_cursor_bytes(details->section, size);
        rs_buffer_printf(&details->value, "%" PRIu32 " bytes", size);
        end_line(details, "btf info of id %" PRIu32, id);
    }
}

static void compression(struct details *details)
{
    rs_cursor_u32(details->section);
    uint32_t type = rs_cursor_u32(details->section), level = rs_cursor_u32(details->section);
    uint32_t ratio = rs_cursor_u32(details->section);
    details->header->compression_level = RS_MAX(level, 1);
    rs_buffer_printf(&details->value, "%s, level = %" PRIu32 ", ratio = %" PRIu32, type == 1 ? "Zstd" : "Unknown",
                     level, ratio);
    end_line(details, "compressed");
}

static uint32_t capabilities(struct details *details)
{
    uint32_t count = rs_cursor_u32(details->section);
    for (uint32_t i = 0; i < count && going(details); i++) {
        const char *name = string(details), *value = string(details);
        rs_buffer_printf(&details->value, "%s%s=%s", i ? ", " : "", name, value);
    }
    return count;
}

static void pmu_capabilities(struct details *details)
{
    for (uint32_t left = rs_cursor_u32(details->section); left && going(details); left--) {
        capabilities(details);
        end_line(details, "%s pmu capabilities", string(details));
    }
}

static void hybrid_topology(struct details *details)
{
    for (uint32_t left = rs_cursor_u32(details->section); left && going(details); left--) {
        const char *pmu = string(details);
        rs_buffer_text(&details->value, string(details));
        end_line(details, "%s cpu list", pmu);
    }
}

static void number(struct details *details, const char *key, uint64_t value)
{
    rs_buffer_printf(&details->value, "%" PRIu64, value);
    end_line(details, "%s", key);
}

static void describe(struct details *details)
{
    switch (details->feature) {
    case RS_FEATURE_CPU_TOPOLOGY:
        cpu_topology(details);
        break;
    case RS_FEATURE_NUMA_TOPOLOGY:
        numa_topology(details);
        break;
    case RS_FEATURE_AUXTRACE:
        number(details, "AUX area records", rs_cursor_u64(details->section));
        break;
    case RS_FEATURE_CACHE:
        caches(details);
        break;
    case RS_FEATURE_MEMORY_TOPOLOGY:
        memory_topology(details);
        break;
    case RS_FEATURE_DIRECTORY:
        number(details, "directory data version", rs_cursor_u64(details->section));
        break;
    case RS_FEATURE_BPF_PROGRAMS:
        bpf_programs(details);
        break;
    case RS_FEATURE_BPF_BTF:
        bpf_types(details);
        break;
    case RS_FEATURE_COMPRESSED:
        compression(details);
        break;
    case RS_FEATURE_CPU_PMU_CAPS:
        if (capabilities(details))
            end_line(details, "cpu pmu capabilities");
        break;
    case RS_FEATURE_HYBRID_TOPOLOGY:
        hybrid_topology(details);
        break;
    case RS_FEATURE_PMU_CAPS:
        pmu_capabilities(details);
        break;
    case RS_FEATURE_CPU_DOMAINS:
        number(details, "schedstat version", rs_cursor_u32(details->section));
        number(details, "most scheduler domains", rs_cursor_u32(details->section));
        break;
    case RS_FEATURE_CACHE_LINE_SIZE:
        number(details, "cacheline size", rs_cursor_u32(details->section));
        break;
    default:
        break;
    }
}

int rs_feature_read_details(struct rs_header *header, unsigned feature, struct rs_cursor *section)
{
    struct details details = {.header = header, .section = section, .feature = feature};
    describe(&details);
    rs_buffer_free(&details.key);
    rs_buffer_free(&details.value);
    return details.out_of_memory ? -ENOMEM : 0;
}
