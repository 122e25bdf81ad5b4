/* SPDX-License-Identifier: MIT */
/* The pinned BPF map through which `perf stat --bpf-counters` shares counters, keyed by their attribute. */
#ifndef RS_LIBPERF_BPF_PERF_H
#define RS_LIBPERF_BPF_PERF_H

#include <linux/types.h>

#define BPF_PERF_DEFAULT_ATTR_MAP_PATH "perf_attr_map"

struct perf_event_attr_map_entry {
    __u32 link_id, diff_map_id;
};

#endif
