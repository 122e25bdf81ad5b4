/* SPDX-License-Identifier: MIT */
/*
 * Decoding the kernel's records.
 *
 * A record is a `const struct perf_event_header *`: in this machine's byte order, 8-aligned, with `size` readable
 * bytes. Nothing else about it is trusted. Decoding allocates nothing: strings and arrays in a result point into the
 * record and live as long as it does. Every call here may be made from any thread.
 */
#ifndef RINGSIDE_RECORD_H
#define RINGSIDE_RECORD_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <ringside/error.h>

/* The shared library exports each inline function too, for other languages. */
#ifndef RS_INLINE
#define RS_INLINE static inline
#endif

/* Newer than some distributions' linux/perf_event.h, where they are enumerators of the same value. */
#define PERF_FORMAT_LOST (1U << 4)
#define PERF_SAMPLE_BRANCH_COUNTERS (1U << 19)
#define PERF_RECORD_AUX_OUTPUT_HW_ID 21
#define PERF_RECORD_CALLCHAIN_DEFERRED 22
/* In a call chain, followed by the cookie of the PERF_RECORD_CALLCHAIN_DEFERRED that holds the user part. */
#define PERF_CONTEXT_USER_DEFERRED ((uint64_t)-640)

/* Types from here up are written by tools, not by the kernel, and have no sample id. */
#define RS_RECORD_TOOL_TYPES 64
#define RS_RECORD_MAX_SIZE 65528

RS_BEGIN_DECLS

/* An attribute with room for what newer kernels append, whichever linux/perf_event.h a program is built with. */
union rs_attr {
    struct perf_event_attr attr;
    struct {
        uint64_t first_words[16];
        uint64_t config3; /* Linux 6.3: size 136 */
        uint64_t config4; /* Linux 6.19: size 144 */
    } newer;
    uint64_t words[32];
};

/* Flags that older headers have no bit-field for. */
enum rs_attr_flag {
    RS_ATTR_DEFER_CALLCHAIN = 38,
    RS_ATTR_DEFER_OUTPUT = 39,
};

RS_API bool rs_attr_flag(const struct perf_event_attr *attr, enum rs_attr_flag flag);
RS_API void rs_attr_set_flag(struct perf_event_attr *attr, enum rs_attr_flag flag, bool value);

/* The smallest published size, from 64 up, that holds every member that is set. */
RS_API uint32_t rs_attr_smallest_size(const union rs_attr *attr);

/* Where a field is, in 8-byte words; 0 when it is absent. */
struct rs_field_position {
    uint8_t in_sample; /* from the start of a sample */
    uint8_t from_end;  /* back from the end of any other record */
};

/* How one event's records are laid out. Plain data, made by rs_layout_init(); copy it freely. */
struct rs_layout {
    uint64_t sample_type, read_format;
    /* Add PERF_SAMPLE_BRANCH_COUNTERS when another event of the group has it: the kernel then writes them for all. */
    uint64_t branch_sample_type;
    uint64_t user_regs_mask, intr_regs_mask;
    uint64_t period; /* of a sample that does not state its own: the fixed period, or else 1 */
    struct rs_field_position tid, time, id, cpu;
    uint8_t fixed_words;   /* a sample's header and its fields up to the period */
    uint8_t trailer_words; /* the sample id that ends other records; 0 without sample_id_all */
    uint8_t user_regs_count, intr_regs_count;
    uint32_t reserved[5];
};

/*
 * Reads `attr->size` bytes of `attr`, or 128 when that is 0. Gives -EOPNOTSUPP when sample_type or read_format has a
 * bit that this release does not know; the layout is filled even then, and is right for the fields up to the period.
 */
RS_API int rs_layout_init(struct rs_layout *layout, const struct perf_event_attr *attr, struct rs_error *error);

/* Counter values, as read(2), PERF_SAMPLE_READ and PERF_RECORD_READ give them. What `format` lacks is 0. */
struct rs_values {
    uint64_t format;
    uint64_t count; /* 1, or the size of the group */
    uint64_t time_enabled, time_running;
    const uint64_t *words; /* the whole encoded form; use rs_values_at() */
};

struct rs_value {
    uint64_t value, id, lost;
};

/* Decodes `size` bytes laid out by `read_format`. The number of bytes used, or -EBADMSG. */
RS_API int rs_values_decode(uint64_t read_format, const uint64_t *words, size_t size, struct rs_values *values);
/* The leader is 0. All zeroes past the end. */
RS_API struct rs_value rs_values_at(const struct rs_values *values, size_t index);

struct rs_regs {
    uint64_t abi;           /* PERF_SAMPLE_REGS_ABI_NONE when there are no values, as in a kernel thread */
    uint64_t mask;          /* bit N: register N of asm/perf_regs.h is present; 0 with no values */
    const uint64_t *values; /* one for each bit, lowest first */
};

/* False when register `number` is absent. */
RS_INLINE bool rs_regs_get(const struct rs_regs *regs, unsigned number, uint64_t *value)
{
    if (number > 63 || !(regs->mask >> number & 1))
        return false;
    *value = regs->values[__builtin_popcountll(regs->mask & ((UINT64_C(1) << number) - 1))];
    return true;
}

/* A PERF_RECORD_SAMPLE. */
struct rs_sample {
    uint64_t fields; /* the PERF_SAMPLE_* bits that the record holds */

    /* Always set. When absent, pid, tid and cpu are UINT32_MAX, period is the layout's, and the others are 0. */
    uint64_t ip, time, addr, id, stream_id, period;
    uint32_t pid, tid, cpu;
    uint16_t misc;
    uint32_t callchain_count, branch_count, raw_size, aux_size;
    uint32_t stack_size;       /* the bytes of `stack` that hold the thread's memory, from its stack pointer up */
    uint32_t stack_capacity;   /* the bytes that the record sets aside for them */
    const uint64_t *callchain; /* innermost first, with PERF_CONTEXT_* markers */

    /* Set only when `fields` has their bit. */
    const void *raw, *stack, *aux;
    const struct perf_branch_entry *branches; /* newest first */
    const uint64_t *branch_counters;          /* one for each branch, or NULL */
    uint64_t branch_hw_index;                 /* UINT64_MAX when absent */
    struct rs_values values;
    struct rs_regs user_regs, intr_regs;
    uint64_t weight; /* with PERF_SAMPLE_WEIGHT_STRUCT: var1 in bits 0-31, var2 in 32-47, var3 in 48-63 */
    uint64_t data_src, transaction, phys_addr, cgroup, data_page_size, code_page_size;
    uint64_t reserved[8];
};

/* 0, or -EBADMSG when the record is no sample or a field runs past its end. */
RS_API int rs_sample_decode(const struct rs_layout *layout, const struct perf_event_header *record,
                            struct rs_sample *sample, struct rs_error *error);

/* Who wrote a record, and when. When absent, pid, tid and cpu are UINT32_MAX and the others are 0. */
struct rs_sample_id {
    uint32_t pid, tid;
    uint64_t time, id, stream_id;
    uint32_t cpu;
};

/* PERF_RECORD_MMAP and PERF_RECORD_MMAP2. What the record lacks is 0. */
struct rs_mmap_record {
    uint32_t pid, tid;
    uint64_t start, length, offset;
    uint32_t major, minor;
    uint64_t inode, inode_generation;
    uint32_t prot, flags;
    const char *path;
    uint8_t build_id_size; /* not 0 only with PERF_RECORD_MISC_MMAP_BUILD_ID, which replaces the device and inode */
    uint8_t build_id[20];
};

/* PERF_RECORD_COMM. PERF_RECORD_MISC_COMM_EXEC tells an exec from a rename. */
struct rs_comm_record {
    uint32_t pid, tid;
    const char *name;
};

/* PERF_RECORD_FORK and PERF_RECORD_EXIT. */
struct rs_task_record {
    uint32_t pid, parent_pid, tid, parent_tid;
    uint64_t time;
};

/* PERF_RECORD_LOST (records of any type that a full ring dropped) and PERF_RECORD_LOST_SAMPLES (id is 0). */
struct rs_lost_record {
    uint64_t id, count;
};

/* PERF_RECORD_THROTTLE and PERF_RECORD_UNTHROTTLE. */
struct rs_throttle_record {
    uint64_t time, id, stream_id;
};

struct rs_read_record {
    uint32_t pid, tid;
    struct rs_values values;
};

struct rs_aux_record {
    uint64_t offset, size, flags;
};

struct rs_itrace_start_record {
    uint32_t pid, tid;
};

/* PERF_RECORD_SWITCH (both are UINT32_MAX) and _CPU_WIDE. PERF_RECORD_MISC_SWITCH_OUT gives the direction. */
struct rs_switch_record {
    uint32_t other_pid, other_tid; /* the next thread when switching out, the previous one when switching in */
};

struct rs_namespaces_record {
    uint32_t pid, tid;
    uint64_t count;
    const struct perf_ns_link_info *links; /* indexed by NET_NS_INDEX and its kin */
};

struct rs_ksymbol_record {
    uint64_t address;
    uint32_t length;
    uint16_t type, flags;
    const char *name;
};

struct rs_bpf_record {
    uint16_t type, flags;
    uint32_t id;
    uint8_t tag[8];
};

struct rs_cgroup_record {
    uint64_t id;
    const char *path;
};

struct rs_text_poke_record {
    uint64_t address;
    uint16_t old_size, new_size;
    const uint8_t *old_bytes, *new_bytes;
};

/* PERF_RECORD_CALLCHAIN_DEFERRED. */
struct rs_deferred_record {
    uint64_t cookie, count;
    const uint64_t *callchain;
};

/* Any kernel record. `type` selects the member of the union; a sample has none, and needs rs_sample_decode(). */
struct rs_record {
    uint32_t type;
    uint16_t misc;
    struct rs_sample_id sample_id;
    union {
        struct rs_mmap_record mmap;
        struct rs_comm_record comm;
        struct rs_task_record task;
        struct rs_lost_record lost;
        struct rs_throttle_record throttle;
        struct rs_read_record read;
        struct rs_aux_record aux;
        struct rs_itrace_start_record itrace_start;
        struct rs_switch_record context_switch;
        struct rs_namespaces_record namespaces;
        struct rs_ksymbol_record ksymbol;
        struct rs_bpf_record bpf;
        struct rs_cgroup_record cgroup;
        struct rs_text_poke_record text_poke;
        uint64_t aux_hw_id;
        struct rs_deferred_record deferred;
        uint64_t reserved[16];
    };
};

/* 0; -EBADMSG for a damaged record; -EOPNOTSUPP, with `type` and `misc` set, for a type that is not the kernel's. */
RS_API int rs_record_decode(const struct rs_layout *layout, const struct perf_event_header *record,
                            struct rs_record *decoded, struct rs_error *error);

/* "MMAP2", as perf spells it, for the kernel's types and perf's own. NULL for any other. The string is static. */
RS_API const char *rs_record_type_name(uint32_t type);

/* One field of any record, without decoding the rest. NULL when the record lacks it or is too short. */
RS_INLINE const void *rs_record_field(const struct perf_event_header *record, struct rs_field_position position)
{
    const uint64_t *words = (const uint64_t *)(const void *)record;
    unsigned count = record->size / 8U;
    if (record->type == PERF_RECORD_SAMPLE)
        return position.in_sample && position.in_sample < count ? words + position.in_sample : NULL;
    if (record->type >= RS_RECORD_TOOL_TYPES || !position.from_end || position.from_end >= count)
        return NULL;
    return words + count - position.from_end;
}

/* 0 when absent. */
RS_INLINE uint64_t rs_record_time(const struct rs_layout *layout, const struct perf_event_header *record)
{
    const uint64_t *field = (const uint64_t *)rs_record_field(record, layout->time);
    return field ? *field : 0;
}

/* 0 when absent. With PERF_SAMPLE_IDENTIFIER, the layout of any event that has that bit finds it. */
RS_INLINE uint64_t rs_record_id(const struct rs_layout *layout, const struct perf_event_header *record)
{
    const uint64_t *field = (const uint64_t *)rs_record_field(record, layout->id);
    return field ? *field : 0;
}

/* These three give UINT32_MAX when absent. */
RS_INLINE uint32_t rs_record_pid(const struct rs_layout *layout, const struct perf_event_header *record)
{
    const uint32_t *field = (const uint32_t *)rs_record_field(record, layout->tid);
    return field ? field[0] : UINT32_MAX;
}

RS_INLINE uint32_t rs_record_tid(const struct rs_layout *layout, const struct perf_event_header *record)
{
    const uint32_t *field = (const uint32_t *)rs_record_field(record, layout->tid);
    return field ? field[1] : UINT32_MAX;
}

RS_INLINE uint32_t rs_record_cpu(const struct rs_layout *layout, const struct perf_event_header *record)
{
    const uint32_t *field = (const uint32_t *)rs_record_field(record, layout->cpu);
    return field ? field[0] : UINT32_MAX;
}

RS_END_DECLS

#endif
