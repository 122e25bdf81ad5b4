/* SPDX-License-Identifier: MIT */
/* The numbers and fixed layouts of the perf.data format. docs/file-format.md says how they fit together. */
#ifndef RS_PERFDATA_FORMAT_H
#define RS_PERFDATA_FORMAT_H

#include <linux/perf_event.h>

#include "base/util.h"

/* "PERFILE2" as a number, so that its bytes tell the writer's byte order. */
#define RS_FILE_MAGIC UINT64_C(0x32454c4946524550)
#define RS_OLD_FILE_MAGIC "PERFFILE"
#define RS_PIPE_HEADER_SIZE 16
#define RS_FEATURE_BITS 256

struct rs_file_section {
    uint64_t offset, size;
};

struct rs_file_header {
    uint64_t magic, size, attr_size;
    struct rs_file_section attrs, data, event_types;
    uint64_t features[RS_FEATURE_BITS / 64];
};

/* "UNLISTED", as the offset of the obsolete `event_types`: the feature table ends with ours, whose bit is clear. */
#define RS_UNLISTED_FEATURE_MARK UINT64_C(0x44455453494c4e55)

/* Our files have this just before their records, and the stand-in features' table just before this. */
struct rs_stand_in_index {
    uint64_t features[RS_FEATURE_BITS / 64];
    uint64_t mark;
};

#define RS_STAND_IN_MARK UINT64_C(0x314e49444e415453) /* "STANDIN1" */

/* Records that a recorder writes, where the kernel writes those below 64. */
enum rs_file_record {
    RS_FILE_RECORD_FIRST = 64,
    RS_FILE_RECORD_ATTR = 64,
    RS_FILE_RECORD_EVENT_TYPE,
    RS_FILE_RECORD_TRACING_DATA,
    RS_FILE_RECORD_BUILD_ID,
    RS_FILE_RECORD_FINISHED_ROUND,
    RS_FILE_RECORD_ID_INDEX,
    RS_FILE_RECORD_AUXTRACE_INFO,
    RS_FILE_RECORD_AUXTRACE,
    RS_FILE_RECORD_AUXTRACE_ERROR,
    RS_FILE_RECORD_THREAD_MAP,
    RS_FILE_RECORD_CPU_MAP,
    RS_FILE_RECORD_STAT_CONFIG,
    RS_FILE_RECORD_STAT,
    RS_FILE_RECORD_STAT_ROUND,
    RS_FILE_RECORD_EVENT_UPDATE,
    RS_FILE_RECORD_TIME_CONV,
    RS_FILE_RECORD_FEATURE,
    RS_FILE_RECORD_COMPRESSED,
    RS_FILE_RECORD_FINISHED_INIT,
    RS_FILE_RECORD_COMPRESSED2,
    RS_FILE_RECORD_BPF_METADATA,
    RS_FILE_RECORD_SCHEDSTAT_CPU,
    RS_FILE_RECORD_SCHEDSTAT_DOMAIN,
    RS_FILE_RECORD_END,

    /* simpleperf's. In these, `misc` holds the high half of a 32-bit size. */
    RS_SIMPLEPERF_RECORD_FIRST = 32769,
    RS_SIMPLEPERF_RECORD_KERNEL_SYMBOL = 32769,
    RS_SIMPLEPERF_RECORD_DSO,
    RS_SIMPLEPERF_RECORD_SYMBOL,
    RS_SIMPLEPERF_RECORD_SPLIT,
    RS_SIMPLEPERF_RECORD_SPLIT_END,
    RS_SIMPLEPERF_RECORD_EVENT_ID,
    RS_SIMPLEPERF_RECORD_CALLCHAIN,
    RS_SIMPLEPERF_RECORD_UNWINDING_RESULT,
    RS_SIMPLEPERF_RECORD_TRACING_DATA,
    RS_SIMPLEPERF_RECORD_DEBUG,
    RS_SIMPLEPERF_RECORD_END,
};

/* The kind of EVENT_UPDATE record that names an event. */
#define RS_EVENT_UPDATE_NAME 2

/* From a hardware counter's ticks to the records' time, as a ring's control page states it. */
struct rs_time_conversion_record {
    struct perf_event_header header;
    uint64_t shift, multiplier, zero, cycles, mask;
    uint8_t has_zero, is_short, reserved[6];
};

/* `size` bytes of trace follow it, outside the record's own size. */
struct rs_auxtrace_record {
    struct perf_event_header header;
    uint64_t size, offset, reference;
    uint32_t area;
    int32_t tid, cpu;
    uint32_t reserved;
};

/* Bits of the feature set. Each one that is set has a section. */
enum rs_feature {
    RS_FEATURE_TRACING_DATA = 1,
    RS_FEATURE_BUILD_ID,
    RS_FEATURE_HOSTNAME,
    RS_FEATURE_OS_RELEASE,
    RS_FEATURE_VERSION,
    RS_FEATURE_ARCH,
    RS_FEATURE_CPU_COUNT,
    RS_FEATURE_CPU_DESCRIPTION,
    RS_FEATURE_CPUID,
    RS_FEATURE_TOTAL_MEMORY,
    RS_FEATURE_COMMAND_LINE,
    RS_FEATURE_EVENT_DESCRIPTION,
    RS_FEATURE_CPU_TOPOLOGY,
    RS_FEATURE_NUMA_TOPOLOGY,
    RS_FEATURE_BRANCH_STACK,
    RS_FEATURE_PMU_MAPPINGS,
    RS_FEATURE_GROUPS,
    RS_FEATURE_AUXTRACE,
    RS_FEATURE_STAT,
    RS_FEATURE_CACHE,
    RS_FEATURE_SAMPLE_TIME,
    RS_FEATURE_MEMORY_TOPOLOGY,
    RS_FEATURE_CLOCK_RESOLUTION,
    RS_FEATURE_DIRECTORY,
    RS_FEATURE_BPF_PROGRAMS,
    RS_FEATURE_BPF_BTF,
    RS_FEATURE_COMPRESSED,
    RS_FEATURE_CPU_PMU_CAPS,
    RS_FEATURE_CLOCK_DATA,
    RS_FEATURE_HYBRID_TOPOLOGY,
    RS_FEATURE_PMU_CAPS,
    RS_FEATURE_CPU_DOMAINS,
    RS_FEATURE_ELF_MACHINE,
    RS_FEATURE_CACHE_LINE_SIZE,

    RS_FEATURE_SIMPLEPERF_FILES = 128,
    RS_FEATURE_SIMPLEPERF_META,
    RS_FEATURE_SIMPLEPERF_DEBUG_UNWIND,
    RS_FEATURE_SIMPLEPERF_DEBUG_UNWIND_FILES,
    RS_FEATURE_SIMPLEPERF_FILES2,
    RS_FEATURE_SIMPLEPERF_BRANCH_LIST,
    RS_FEATURE_SIMPLEPERF_INITIAL_MAPS,

    /* Holds all of our own sections. */
    RS_FEATURE_RINGSIDE = 250,
};

/* Limits, far above real use. A file past one is refused. */
#define RS_MAX_EVENTS 32768
#define RS_MAX_EVENT_IDS (16u << 20)
#define RS_MAX_NOTES 512
#define RS_MAX_SECTIONS 64
#define RS_MAX_SECTION_SIZE (1024 * RS_MIB)

/* perf's name for a record type, such as "MMAP2" or "FINISHED_ROUND", or NULL. Static; any thread. */
const char *rs_file_record_name(uint32_t type);
/* perf's name for a feature, such as "BUILD_ID", or NULL. Static; any thread. */
const char *rs_feature_name(unsigned feature);

#endif
