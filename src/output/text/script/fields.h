/* SPDX-License-Identifier: MIT */
/* Which facts `script` shows for each event: perf script's -F. Any thread. */
#ifndef RS_OUTPUT_TEXT_SCRIPT_FIELDS_H
#define RS_OUTPUT_TEXT_SCRIPT_FIELDS_H

#include "perfdata/header.h"

enum rs_field {
    RS_FIELD_COMM = 1 << 0,
    RS_FIELD_PID = 1 << 1,
    RS_FIELD_TID = 1 << 2,
    RS_FIELD_CPU = 1 << 3,
    RS_FIELD_MISC = 1 << 4,
    RS_FIELD_TOD = 1 << 5,
    RS_FIELD_TIME = 1 << 6,
    RS_FIELD_PERIOD = 1 << 7,
    RS_FIELD_EVENT = 1 << 8,
    RS_FIELD_FLAGS = 1 << 9,
    RS_FIELD_TRACE = 1 << 10,
    RS_FIELD_ADDR = 1 << 11,
    RS_FIELD_DATA_SRC = 1 << 12,
    RS_FIELD_WEIGHT = 1 << 13,
    RS_FIELD_INS_LAT = 1 << 14,
    RS_FIELD_RETIRE_LAT = 1 << 15,
    RS_FIELD_CGROUP = 1 << 16,
    RS_FIELD_IP = 1 << 17,
    RS_FIELD_SYM = 1 << 18,
    RS_FIELD_SYMOFF = 1 << 19,
    RS_FIELD_DSO = 1 << 20,
    RS_FIELD_DSOFF = 1 << 21,
    RS_FIELD_SRCLINE = 1 << 22,
    RS_FIELD_IREGS = 1 << 23,
    RS_FIELD_UREGS = 1 << 24,
    RS_FIELD_BRSTACK = 1 << 25,
    RS_FIELD_BRSTACKSYM = 1 << 26,
    RS_FIELD_BRSTACKOFF = 1 << 27,
    RS_FIELD_PHYS_ADDR = 1 << 28,
    RS_FIELD_DATA_PAGE_SIZE = 1 << 29,
    RS_FIELD_CODE_PAGE_SIZE = 1 << 30,

    RS_FIELDS_OF_CODE = RS_FIELD_SYM | RS_FIELD_SYMOFF | RS_FIELD_DSO | RS_FIELD_DSOFF | RS_FIELD_SRCLINE,
    RS_FIELDS_OF_BRANCHES = RS_FIELD_BRSTACK | RS_FIELD_BRSTACKSYM | RS_FIELD_BRSTACKOFF,
    /* Those that need the record to be decoded again. */
    RS_FIELDS_OF_DETAIL = RS_FIELD_TRACE | RS_FIELD_ADDR | RS_FIELD_DATA_SRC | RS_FIELD_WEIGHT | RS_FIELD_INS_LAT |
                          RS_FIELD_RETIRE_LAT | RS_FIELD_IREGS | RS_FIELD_UREGS | RS_FIELDS_OF_BRANCHES |
                          RS_FIELD_PHYS_ADDR | RS_FIELD_DATA_PAGE_SIZE | RS_FIELD_CODE_PAGE_SIZE,
};

/* All zeroes is perf's defaults. */
struct rs_field_choice {
    struct {
        bool replaced;
        uint32_t added, removed;
    } by_type[PERF_TYPE_MAX + 1]; /* the last is for the events of every other PMU */
};

/* Applies one -F: "comm,tid,ip", "+pid,-period", or either after "hw:", "sw:", "trace:", "raw:" or "break:". */
int rs_field_choice_parse(const char *text, struct rs_field_choice *choice, struct rs_error *error);

/* Fills fields[] for each event. A field that was asked for fails only if no event has it. */
int rs_fields_for_events(const struct rs_field_choice *choice, const struct rs_header *header, bool json,
                         uint32_t *fields, struct rs_error *error);

/* The fields that samples with these PERF_SAMPLE_* bits can show. */
uint32_t rs_fields_in(uint64_t sample_type);
bool rs_event_has_stacks(const struct perf_event_attr *attr);

#endif
