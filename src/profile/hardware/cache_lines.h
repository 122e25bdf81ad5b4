/* SPDX-License-Identifier: MIT */
/* Finds the cache lines that loads took from another core's cache, and who else touched them. */
#ifndef RS_PROFILE_HARDWARE_CACHE_LINES_H
#define RS_PROFILE_HARDWARE_CACHE_LINES_H

#include "profile/analyser.h"
#include "profile/hardware/data_place.h"
#include "profile/hardware/data_source.h"

/* Its settings are a struct rs_cache_line_settings, and its result is a struct rs_cache_lines. */
extern const struct rs_analyser rs_cache_line_analyser;

struct rs_cache_line_settings {
    unsigned line_size; /* a power of two */
    unsigned transfers; /* a bit for each enum rs_transfer that counts as contention */
};

struct rs_access_counts {
    uint64_t loads, stores;
    uint64_t locked; /* of either: atomic operations, which write though most CPUs report them as loads */
    uint64_t transfers[RS_TRANSFER_NONE];
    uint64_t contended, contended_weight; /* the transfers that count, and the sum of their latencies */
};

/* Judged by the writes that were sampled. */
enum rs_sharing {
    RS_SHARING_UNKNOWN, /* no other thread was seen to write */
    RS_SHARING_FALSE,   /* other threads write other parts of the line */
    RS_SHARING_TRUE,    /* they write what is loaded */
    RS_SHARING_BOTH,
};

/* What one thread did at one offset from one instruction. */
struct rs_line_access {
    uint32_t line, offset;
    uint32_t stack, thread; /* the profile's */
    struct rs_access_counts counts;
    struct rs_data_name name;
};

struct rs_cache_line {
    uint64_t address; /* as first seen, where processes share it */
    struct rs_access_counts counts;
    enum rs_sharing sharing;
    uint32_t threads, cpus; /* no CPUs when they were not recorded */
    /* By offset, then code, then thread. */
    const struct rs_line_access *accesses;
    size_t access_count;
};

struct rs_cache_lines {
    struct rs_cache_line_settings settings;
    struct rs_access_counts all; /* on every line, or on none that is known */
    uint64_t without_address;
    bool has_snoops;                       /* some load said whether another cache had its line */
    RS_VECTOR(struct rs_cache_line) lines; /* the contended ones, worst first */
    RS_VECTOR(struct rs_line_access) accesses;
    struct rs_variables variables;
};

void rs_access_counts_add(struct rs_access_counts *sum, const struct rs_access_counts *part);

#endif
