/* SPDX-License-Identifier: MIT */
/*
 * Everything about a recording but its records, as plain data. A recorder fills one for the writer; the reader gives
 * one. All zeroes is empty, and what a file does not say is zero or NULL. The header owns all that it points to, in its
 * arena (rs_header_text copies a string there). Any number of threads may read it while none changes it.
 */
#ifndef RS_PERFDATA_HEADER_H
#define RS_PERFDATA_HEADER_H

#include <ringside/record.h>

#include "base/arena.h"
#include "base/error.h"
#include "base/map.h"
#include "base/vector.h"
#include "perfdata/format.h"
#include "perfdata/note_keys.h"

#define RS_BUILD_ID_ROOM 20

struct rs_header_event {
    /* Native byte order. `attr.size` is the file's; bytes past it are zero, so any member may be read. */
    union {
        struct perf_event_attr attr;
        union rs_attr whole_attr;
    };
    struct rs_layout layout;
    const char *name; /* never NULL in a header from the reader: the file's, or else the one perf would give */
    RS_VECTOR(uint64_t) ids;
    uint32_t leader;        /* the index of its group's leader; its own if it is in no group */
    uint32_t members;       /* of a leader, the group's size with itself; its members follow it. Otherwise 0. */
    const char *group_name; /* of a leader; may be NULL */
};

struct rs_header_build_id {
    const char *path; /* "[kernel.kallsyms]", "[vdso]" or a file */
    int32_t pid;      /* of the machine: -1 for the host */
    uint16_t cpumode; /* PERF_RECORD_MISC_KERNEL, _USER, _GUEST_KERNEL or _GUEST_USER */
    bool exact_size;  /* false in old files, which pad every id with zeroes to 20 bytes */
    uint8_t size;
    uint8_t bytes[RS_BUILD_ID_ROOM];
};

struct rs_header_pair {
    const char *key, *value;
};

struct rs_header_pmu {
    const char *name;
    uint32_t type;
};

/* One line of what `perf report --header` says of a feature that has no member of its own below. */
struct rs_header_detail {
    enum rs_feature feature;
    const char *key, *value; /* "sibling threads", "0-1" */
};

/* Bytes, 8-aligned, with a NUL after the last. */
struct rs_blob {
    const void *data;
    size_t size;
};

/* One of our own sections. Whoever owns a tag defines its contents, which are little-endian on every machine. */
struct rs_header_section {
    char tag[8]; /* at most 7 letters */
    uint32_t version;
    struct rs_blob contents;
};

#define RS_SECTION_NAMES "NAMES"

/* An entry of the symbol tables that simpleperf puts in its files. */
struct rs_header_symbol {
    uint64_t address, size; /* the address is the ELF file's own, or the kernel's */
    const char *name;       /* may be mangled */
};

enum rs_header_file_kind {
    RS_HEADER_FILE_KERNEL,
    RS_HEADER_FILE_MODULE,
    RS_HEADER_FILE_ELF,
    RS_HEADER_FILE_DEX,        /* addresses are file offsets */
    RS_HEADER_FILE_SYMBOL_MAP, /* addresses are the process's */
    RS_HEADER_FILE_UNKNOWN,
};

struct rs_header_file {
    const char *path;
    enum rs_header_file_kind kind;
    /*
     * `min_address` is the lowest executable address, and `min_offset` its offset in an ELF file or in a module's
     * memory. Old files lack that (UINT64_MAX): there `min_address` is the address of the mapping's first byte.
     */
    uint64_t min_address, min_offset;
    RS_VECTOR(struct rs_header_symbol) symbols; /* in no order */
};

enum rs_recorder_kind {
    RS_RECORDED_BY_PERF,
    RS_RECORDED_BY_SIMPLEPERF,
    RS_RECORDED_BY_RINGSIDE
};

struct rs_header {
    RS_VECTOR(struct rs_header_event) events;

    const char *hostname, *os_release, *version, *arch, *cpu_description, *cpuid;
    uint32_t cpus_available, cpus_online;
    uint64_t total_memory_kib;
    RS_VECTOR(const char *) command_line;
    RS_VECTOR(struct rs_header_pmu) pmus;
    RS_VECTOR(struct rs_header_build_id) build_ids;
    struct rs_blob tracing_data;                     /* see perfdata/tracing.h, which sets these three */
    const struct rs_tracing_format *tracing_formats; /* by rising id */
    size_t tracing_format_count;
    uint64_t first_sample_time, last_sample_time;

    /* Two clocks read at one moment, which turns sample times into dates. Present if `wall_time` is not 0. */
    struct {
        uint32_t id; /* CLOCK_MONOTONIC, ... */
        uint64_t wall_time, time, resolution;
    } clock;

    RS_VECTOR(struct rs_header_pair) notes; /* our NOTES section; from simpleperf, its meta info */
    RS_VECTOR(struct rs_header_section) sections;

    /* The rest is set by the reader, and ignored by the writer. */
    enum rs_recorder_kind recorder;
    bool is_pipe, is_directory, is_big_endian;
    bool is_unfinished;         /* our writer had not finished when it wrote this header */
    uint32_t compression_level; /* 0 unless records are compressed */
    uint32_t elf_machine;       /* EM_X86_64, ...: the file's, or that of `arch`, or 0 */
    uint64_t data_offset, data_size;
    uint64_t created;                        /* when the file was made, in nanoseconds since 1970; 0 when unknown */
    int64_t modified;                        /* the file's date, in seconds; 0 for a real pipe */
    uint64_t features[RS_FEATURE_BITS / 64]; /* those that the file has, known or not */
    RS_VECTOR(struct rs_header_detail) details;
    RS_VECTOR(struct rs_header_file) files;
    struct rs_blob kallsyms; /* a copy of /proc/kallsyms, from simpleperf or perf record --kcore */

    struct rs_map event_by_id;
    struct rs_arena arena;
};

/* Frees the contents and leaves the header empty. */
void rs_header_free(struct rs_header *header);

/* The header's own copy of `text`. NULL when out of memory. */
const char *rs_header_text(struct rs_header *header, const char *text);
int rs_header_blob(struct rs_header *header, struct rs_blob *blob, const void *data, size_t size,
                   struct rs_error *error);

/*
 * Adds an event in no group, and gives its index. Reads `attr->size` bytes, or sizeof *attr if that is 0. `name` may be
 * NULL. Events move when one is added.
 */
int rs_header_add_event(struct rs_header *header, const struct perf_event_attr *attr, const char *name,
                        struct rs_error *error);
/* Adds one of the ids (PERF_EVENT_IOC_ID) by which records name the event. A repeat is ignored. */
int rs_header_add_id(struct rs_header *header, uint32_t event, uint64_t id, struct rs_error *error);
/* Makes a group of `members` events, from `leader` on. `name` may be NULL. */
int rs_header_add_group(struct rs_header *header, uint32_t leader, uint32_t members, const char *name,
                        struct rs_error *error);

#define RS_EVENT_NAME_ROOM 128

/* The event's name, or the one that perf gives its attribute, made in `room`. */
const char *rs_header_event_name(const struct rs_header_event *event, char room[RS_EVENT_NAME_ROOM]);

/* The index of the event with this id, or RS_NONE. */
static inline uint32_t rs_header_event_of_id(const struct rs_header *header, uint64_t id)
{
    const struct rs_map_entry *entry = rs_map_find(&header->event_by_id, id);
    return entry ? (uint32_t)entry->value : RS_NONE;
}

/* Adds the build id of one of the host's files. `cpumode` is PERF_RECORD_MISC_KERNEL or _USER. */
int rs_header_add_build_id(struct rs_header *header, const char *path, uint16_t cpumode, const void *bytes, size_t size,
                           struct rs_error *error);

/* Sets a note, in place of any with the same key. Keys and values are any text. */
int rs_header_set_note(struct rs_header *header, const char *key, const char *value, struct rs_error *error);
int rs_header_set_note_number(struct rs_header *header, const char *key, uint64_t value, struct rs_error *error);
/* The value, or NULL. */
const char *rs_header_note(const struct rs_header *header, const char *key);
/* False if the note is absent or no number. */
bool rs_header_note_number(const struct rs_header *header, const char *key, uint64_t *value);

/* Copies in a section, in place of any with the same tag. */
int rs_header_set_section(struct rs_header *header, const char *tag, uint32_t version, const void *data, size_t size,
                          struct rs_error *error);
/* The section, or NULL. Its contents stay in place until the header is freed. */
const struct rs_header_section *rs_header_section(const struct rs_header *header, const char *tag);

static inline bool rs_header_has_feature(const struct rs_header *header, unsigned feature)
{
    return header->features[feature / 64] >> feature % 64 & 1;
}

/*
 * For a recorder: fills in this machine's name, release, architecture, CPUs, memory and PMUs, and our version. `argv`
 * ends with NULL, and may be NULL.
 */
int rs_header_describe_host(struct rs_header *header, const char *const *argv, struct rs_error *error);
/* For a recorder whose events have use_clockid: ties that clock to the date, now. */
void rs_header_set_clock(struct rs_header *header, int clock_id);

/* Copies into an empty header all that the writer would write. */
int rs_header_copy(struct rs_header *to, const struct rs_header *from, struct rs_error *error);

/* Whether `config1` is the address of a probe's name, in the recorder's memory. No file may hold that. */
bool rs_header_points_at_probe(const struct rs_header *header, const struct perf_event_attr *attr);

#endif
