/* SPDX-License-Identifier: MIT */
/* What counters_open.c leaves for counters_read.c. */
#ifndef RS_COUNT_COUNTER_H
#define RS_COUNT_COUNTER_H

#include "count/counters.h"

struct rs_counter {
    const struct rs_event_spec *spec;
    const char *cgroup;
    union rs_attr attr;     /* as it is opened, after any fall-backs */
    struct rs_event *event; /* NULL when it is not open */
    struct rs_cpus *cpus;   /* that its group was to open on; NULL for any */
    bool refused;           /* by the kernel */
    bool fell_back;         /* to user space only */
    bool by_cpu;            /* nothing but the CPU tells the kernel which PMU is meant */
    bool follows_threads;
    RS_VECTOR(struct rs_count) earlier; /* the last reading of each CPU, by its number, or of each cell */
};

struct rs_counter_group {
    struct rs_event_list *list;
    bool starts_at_exec;
};

struct rs_counters {
    struct rs_counters_request request;
    struct rs_counter *all;
    size_t count;
    RS_VECTOR(struct rs_counter_group) groups;
};

/* Whether counting only user space hides every occurrence of the event. */
bool rs_counter_is_blind(const struct rs_counter *counter);

#endif
