/* SPDX-License-Identifier: MIT */
/* Turns a survey into verdicts, each with its cause and the smallest change that allows more. Any thread. */
#ifndef RS_COUNT_DOCTOR_H
#define RS_COUNT_DOCTOR_H

#include "count/access.h"

enum rs_verdict {
    RS_VERDICT_YES,
    RS_VERDICT_PARTLY,
    RS_VERDICT_NO
};

enum rs_ability {
    RS_ABILITY_OWN_PROGRAMS,
    RS_ABILITY_KERNEL,
    RS_ABILITY_KERNEL_NAMES,
    RS_ABILITY_WHOLE_MACHINE,
    RS_ABILITY_OTHER_USERS,
    RS_ABILITY_COUNTERS,
    RS_ABILITY_TRACEPOINTS,
    RS_ABILITY_KPROBES,
    RS_ABILITY_UPROBES,
    RS_ABILITY_BREAKPOINTS,
    RS_ABILITY_RINGS,
    RS_ABILITY_SAMPLE_RATE,
    RS_ABILITY_COUNT
};

struct rs_diagnosis {
    const char *key, *title; /* literals */
    enum rs_verdict verdict;
    char cause[256], fix[320]; /* either may be "" */
};

/* `program` is the tool's path, for setcap. */
void rs_doctor_judge(const struct rs_access *access, const char *program,
                     struct rs_diagnosis findings[RS_ABILITY_COUNT]);

#endif
