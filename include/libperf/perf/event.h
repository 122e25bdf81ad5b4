/* SPDX-License-Identifier: MIT */
/*
 * Records as plain structs: the kernel's, and those of the perf.data format. A string is declared at its longest and
 * is shorter in a real record, and the sample id that may end a record is not declared. ringside/record.h has a
 * decoder that checks sizes.
 */
#ifndef RS_LIBPERF_EVENT_H
#define RS_LIBPERF_EVENT_H

#include <linux/limits.h>
#include <linux/perf_event.h>
#include <linux/types.h>
#include <stddef.h>
#include <sys/types.h>

/* Whether a record is long enough to have `member`, which later releases appended. */
#define event_contains(record, member) ((record).header.size > offsetof(__typeof__(record), member))

#define KSYM_NAME_LEN 512
#define MAX_EVENT_NAME 64
#define MAX_AUXTRACE_ERROR_MSG 64
#define MAX_ID_HDR_ENTRIES 6
#define PERF_RECORD_MISC_BUILD_ID_SIZE (1 << 15)
#define PERF_RECORD_MISC_LOST_SAMPLES_BPF (1 << 15)

/* The kernel's records ----------------------------------------------------------------------------------------------
 */

struct perf_record_mmap {
    struct perf_event_header header;
    __u32 pid, tid;
    __u64 start, len, pgoff;
    char filename[PATH_MAX];
};

struct perf_record_mmap2 {
    struct perf_event_header header;
    __u32 pid, tid;
    __u64 start, len, pgoff;
    union {
        struct {
            __u32 maj, min;
            __u64 ino, ino_generation;
        };
        struct { /* with PERF_RECORD_MISC_MMAP_BUILD_ID */
            __u8 build_id_size, __reserved_1;
            __u16 __reserved_2;
            __u8 build_id[20];
        };
    };
    __u32 prot, flags;
    char filename[PATH_MAX];
};

struct perf_record_comm {
    struct perf_event_header header;
    __u32 pid, tid;
    char comm[16];
};

struct perf_record_namespaces {
    struct perf_event_header header;
    __u32 pid, tid;
    __u64 nr_namespaces;
    struct perf_ns_link_info link_info[];
};

/* PERF_RECORD_EXIT too. */
struct perf_record_fork {
    struct perf_event_header header;
    __u32 pid, ppid, tid, ptid;
    __u64 time;
};

struct perf_record_lost {
    struct perf_event_header header;
    __u64 id, lost;
};

struct perf_record_lost_samples {
    struct perf_event_header header;
    __u64 lost;
};

struct perf_record_lost_samples_and_ids {
    struct perf_record_lost_samples lost;
    __u64 sample_ids[MAX_ID_HDR_ENTRIES];
};

/* Right only for a read_format with both times, the id and the lost count, and no group. */
struct perf_record_read {
    struct perf_event_header header;
    __u32 pid, tid;
    __u64 value, time_enabled, time_running, id, lost;
};

struct perf_record_throttle {
    struct perf_event_header header;
    __u64 time, id, stream_id;
};

struct perf_record_ksymbol {
    struct perf_event_header header;
    __u64 addr;
    __u32 len;
    __u16 ksym_type, flags;
    char name[KSYM_NAME_LEN];
};

struct perf_record_bpf_event {
    struct perf_event_header header;
    __u16 type, flags;
    __u32 id;
    __u8 tag[8];
};

struct perf_record_cgroup {
    struct perf_event_header header;
    __u64 id;
    char path[PATH_MAX];
};

struct perf_record_text_poke_event {
    struct perf_event_header header;
    __u64 addr;
    __u16 old_len, new_len;
    __u8 bytes[];
};

struct perf_record_sample {
    struct perf_event_header header;
    __u64 array[];
};

struct perf_record_switch {
    struct perf_event_header header;
    __u32 next_prev_pid, next_prev_tid;
};

struct perf_record_aux {
    struct perf_event_header header;
    __u64 aux_offset, aux_size, flags;
};

struct perf_record_itrace_start {
    struct perf_event_header header;
    __u32 pid, tid;
};

struct perf_record_aux_output_hw_id {
    struct perf_event_header header;
    __u64 hw_id;
};

struct perf_record_callchain_deferred {
    struct perf_event_header header;
    __u64 cookie, nr;
    __u64 ips[];
};

/* The records of perf.data ------------------------------------------------------------------------------------------
 */

enum perf_user_event_type {
    PERF_RECORD_USER_TYPE_START = 64,
    PERF_RECORD_HEADER_ATTR = PERF_RECORD_USER_TYPE_START,
    PERF_RECORD_HEADER_EVENT_TYPE,
    PERF_RECORD_HEADER_TRACING_DATA,
    PERF_RECORD_HEADER_BUILD_ID,
    PERF_RECORD_FINISHED_ROUND,
    PERF_RECORD_ID_INDEX,
    PERF_RECORD_AUXTRACE_INFO,
    PERF_RECORD_AUXTRACE,
    PERF_RECORD_AUXTRACE_ERROR,
    PERF_RECORD_THREAD_MAP,
    PERF_RECORD_CPU_MAP,
    PERF_RECORD_STAT_CONFIG,
    PERF_RECORD_STAT,
    PERF_RECORD_STAT_ROUND,
    PERF_RECORD_EVENT_UPDATE,
    PERF_RECORD_TIME_CONV,
    PERF_RECORD_HEADER_FEATURE,
    PERF_RECORD_COMPRESSED,
    PERF_RECORD_FINISHED_INIT,
    PERF_RECORD_COMPRESSED2,
    PERF_RECORD_BPF_METADATA,
    PERF_RECORD_SCHEDSTAT_CPU,
    PERF_RECORD_SCHEDSTAT_DOMAIN,
    PERF_RECORD_HEADER_MAX
};

struct perf_record_header_attr {
    struct perf_event_header header;
    struct perf_event_attr attr;
    __u64 id[]; /* right only when the writer's attribute has our size; prefer the macro */
};

#define perf_record_header_attr_id(event) ((void *)((char *)&(event)->attr.attr + (event)->attr.attr.size))

struct perf_trace_event_type {
    __u64 event_id;
    char name[MAX_EVENT_NAME];
};

struct perf_record_header_event_type {
    struct perf_event_header header;
    struct perf_trace_event_type event_type;
};

struct perf_record_header_tracing_data {
    struct perf_event_header header;
    __u32 size, pad;
};

struct perf_record_header_build_id {
    struct perf_event_header header;
    pid_t pid;
    union {
        __u8 build_id[24];
        struct { /* with PERF_RECORD_MISC_BUILD_ID_SIZE */
            __u8 data[20];
            __u8 size, reserved1__;
            __u16 reserved2__;
        };
    };
    char filename[];
};

struct perf_record_header_feature {
    struct perf_event_header header;
    __u64 feat_id;
    char data[];
};

struct id_index_entry {
    __u64 id, idx, cpu, tid;
};

struct id_index_entry_2 {
    __u64 machine_pid, vcpu;
};

struct perf_record_id_index {
    struct perf_event_header header;
    __u64 nr;
    struct id_index_entry entries[];
};

struct perf_record_auxtrace_info {
    struct perf_event_header header;
    __u32 type, reserved__;
    __u64 priv[];
};

struct perf_record_auxtrace {
    struct perf_event_header header;
    __u64 size, offset, reference;
    __u32 idx, tid, cpu, reserved__;
};

struct perf_record_auxtrace_error {
    struct perf_event_header header;
    __u32 type, code, cpu, pid, tid, fmt;
    __u64 ip, time;
    char msg[MAX_AUXTRACE_ERROR_MSG];
    __u32 machine_pid, vcpu;
};

struct perf_record_thread_map_entry {
    __u64 pid;
    char comm[16];
};

struct perf_record_thread_map {
    struct perf_event_header header;
    __u64 nr;
    struct perf_record_thread_map_entry entries[];
};

enum {
    PERF_CPU_MAP__CPUS,
    PERF_CPU_MAP__MASK,
    PERF_CPU_MAP__RANGE_CPUS
};

struct cpu_map_entries {
    __u16 nr;
    __u16 cpu[0];
};

struct perf_record_mask_cpu_map32 {
    __u16 nr, long_size;
    __u32 mask[0];
};

struct perf_record_mask_cpu_map64 {
    __u16 nr, long_size;
    char __pad[4];
    __u64 mask[0];
};

struct perf_record_range_cpu_map {
    __u8 any_cpu, __pad;
    __u16 start_cpu, end_cpu;
};

struct __attribute__((packed)) perf_record_cpu_map_data {
    __u16 type; /* PERF_CPU_MAP__* */
    union {
        struct cpu_map_entries cpus_data;
        struct perf_record_mask_cpu_map32 mask32_data;
        struct perf_record_mask_cpu_map64 mask64_data;
        struct perf_record_range_cpu_map range_cpu_data;
    };
};

struct perf_record_cpu_map {
    struct perf_event_header header;
    struct perf_record_cpu_map_data data;
};

enum {
    PERF_EVENT_UPDATE__UNIT,
    PERF_EVENT_UPDATE__SCALE,
    PERF_EVENT_UPDATE__NAME,
    PERF_EVENT_UPDATE__CPUS
};

struct perf_record_event_update_cpus {
    struct perf_record_cpu_map_data cpus;
};

struct perf_record_event_update_scale {
    double scale;
};

struct perf_record_event_update {
    struct perf_event_header header;
    __u64 type, id;
    union {
        char unit[0];
        struct perf_record_event_update_scale scale;
        char name[0];
        struct perf_record_event_update_cpus cpus;
    };
};

enum {
    PERF_STAT_CONFIG_TERM__AGGR_MODE,
    PERF_STAT_CONFIG_TERM__INTERVAL,
    PERF_STAT_CONFIG_TERM__SCALE,
    PERF_STAT_CONFIG_TERM__AGGR_LEVEL,
    PERF_STAT_CONFIG_TERM__MAX
};

struct perf_record_stat_config_entry {
    __u64 tag, val;
};

struct perf_record_stat_config {
    struct perf_event_header header;
    __u64 nr;
    struct perf_record_stat_config_entry data[];
};

struct perf_record_stat {
    struct perf_event_header header;
    __u64 id;
    __u32 cpu, thread;
    union {
        struct {
            __u64 val, ena, run;
        };
        __u64 values[3];
    };
};

struct perf_record_stat_round {
    struct perf_event_header header;
    __u64 type, time;
};

struct perf_record_time_conv {
    struct perf_event_header header;
    __u64 time_shift, time_mult, time_zero, time_cycles, time_mask;
    __u8 cap_user_time_zero, cap_user_time_short, reserved[6];
};

struct perf_record_compressed {
    struct perf_event_header header;
    char data[];
};

struct perf_record_compressed2 {
    struct perf_event_header header;
    __u64 data_size;
    char data[];
};

#define BPF_METADATA_KEY_LEN 64
#define BPF_METADATA_VALUE_LEN 256
#define BPF_PROG_NAME_LEN KSYM_NAME_LEN

struct perf_record_bpf_metadata_entry {
    char key[BPF_METADATA_KEY_LEN];
    char value[BPF_METADATA_VALUE_LEN];
};

struct perf_record_bpf_metadata {
    struct perf_event_header header;
    char prog_name[BPF_PROG_NAME_LEN];
    __u64 nr_entries;
    struct perf_record_bpf_metadata_entry entries[];
};

/* The columns of /proc/schedstat, for each of its versions. */
#define LIBPERF_SCHEDSTAT_CPU                                                                                          \
    __u32 yld_count, array_exp, sched_count, sched_goidle, ttwu_count, ttwu_local;                                     \
    __u64 rq_cpu_time, run_delay, pcount
#define LIBPERF_SCHEDSTAT_IMBALANCE(state) state##_lb_imbalance
#define LIBPERF_SCHEDSTAT_IMBALANCES(state)                                                                            \
    state##_lb_imbalance_load, state##_lb_imbalance_util, state##_lb_imbalance_task, state##_lb_imbalance_misfit
#define LIBPERF_SCHEDSTAT_BALANCING(state, imbalance)                                                                  \
    __u32 state##_lb_count, state##_lb_balanced, state##_lb_failed, imbalance(state), state##_lb_gained,               \
        state##_lb_hot_gained, state##_lb_nobusyq, state##_lb_nobusyg
#define LIBPERF_SCHEDSTAT_DOMAIN(first, second, imbalance)                                                             \
    LIBPERF_SCHEDSTAT_BALANCING(first, imbalance);                                                                     \
    LIBPERF_SCHEDSTAT_BALANCING(second, imbalance);                                                                    \
    LIBPERF_SCHEDSTAT_BALANCING(newidle, imbalance);                                                                   \
    __u32 alb_count, alb_failed, alb_pushed, sbe_count, sbe_balanced, sbe_pushed, sbf_count, sbf_balanced, sbf_pushed, \
        ttwu_wake_remote, ttwu_move_affine, ttwu_move_balance

struct perf_record_schedstat_cpu_v15 {
    LIBPERF_SCHEDSTAT_CPU;
};

struct perf_record_schedstat_cpu_v16 {
    LIBPERF_SCHEDSTAT_CPU;
};

struct perf_record_schedstat_cpu_v17 {
    LIBPERF_SCHEDSTAT_CPU;
};

struct perf_record_schedstat_cpu {
    struct perf_event_header header;
    __u64 timestamp;
    __u32 cpu;
    __u16 version;
    char __pad[2];
    union {
        struct perf_record_schedstat_cpu_v15 v15;
        struct perf_record_schedstat_cpu_v16 v16;
        struct perf_record_schedstat_cpu_v17 v17;
    };
};

struct perf_record_schedstat_domain_v15 {
    LIBPERF_SCHEDSTAT_DOMAIN(idle, busy, LIBPERF_SCHEDSTAT_IMBALANCE);
};

struct perf_record_schedstat_domain_v16 {
    LIBPERF_SCHEDSTAT_DOMAIN(busy, idle, LIBPERF_SCHEDSTAT_IMBALANCE);
};

struct perf_record_schedstat_domain_v17 {
    LIBPERF_SCHEDSTAT_DOMAIN(busy, idle, LIBPERF_SCHEDSTAT_IMBALANCES);
};

struct perf_record_schedstat_domain {
    struct perf_event_header header;
    __u64 timestamp;
    __u32 cpu;
    __u16 version, domain;
    union {
        struct perf_record_schedstat_domain_v15 v15;
        struct perf_record_schedstat_domain_v16 v16;
        struct perf_record_schedstat_domain_v17 v17;
    };
};

union perf_event {
    struct perf_event_header header;

    struct perf_record_aux aux;
    struct perf_record_aux_output_hw_id aux_output_hw_id;
    struct perf_record_bpf_event bpf;
    struct perf_record_callchain_deferred callchain_deferred;
    struct perf_record_cgroup cgroup;
    struct perf_record_comm comm;
    struct perf_record_fork fork;
    struct perf_record_itrace_start itrace_start;
    struct perf_record_ksymbol ksymbol;
    struct perf_record_lost lost;
    struct perf_record_lost_samples lost_samples;
    struct perf_record_mmap mmap;
    struct perf_record_mmap2 mmap2;
    struct perf_record_namespaces namespaces;
    struct perf_record_read read;
    struct perf_record_sample sample;
    struct perf_record_switch context_switch;
    struct perf_record_text_poke_event text_poke;
    struct perf_record_throttle throttle;

    struct perf_record_auxtrace auxtrace;
    struct perf_record_auxtrace_error auxtrace_error;
    struct perf_record_auxtrace_info auxtrace_info;
    struct perf_record_bpf_metadata bpf_metadata;
    struct perf_record_compressed pack;
    struct perf_record_compressed2 pack2;
    struct perf_record_cpu_map cpu_map;
    struct perf_record_event_update event_update;
    struct perf_record_header_attr attr;
    struct perf_record_header_build_id build_id;
    struct perf_record_header_event_type event_type;
    struct perf_record_header_feature feat;
    struct perf_record_header_tracing_data tracing_data;
    struct perf_record_id_index id_index;
    struct perf_record_schedstat_cpu schedstat_cpu;
    struct perf_record_schedstat_domain schedstat_domain;
    struct perf_record_stat stat;
    struct perf_record_stat_config stat_config;
    struct perf_record_stat_round stat_round;
    struct perf_record_thread_map thread_map;
    struct perf_record_time_conv time_conv;
};

#endif
