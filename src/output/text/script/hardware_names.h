/* SPDX-License-Identifier: MIT */
/* perf's words for what a CPU reports with a sample. Strings are static. Any thread. */
#ifndef RS_OUTPUT_TEXT_SCRIPT_HARDWARE_NAMES_H
#define RS_OUTPUT_TEXT_SCRIPT_HARDWARE_NAMES_H

#include <linux/perf_event.h>

#include "base/buffer.h"

/* "|OP LOAD|LVL L1 hit|SNP None|TLB L1 or L2 hit|LCK No|BLK  N/A" */
void rs_put_data_source(struct rs_buffer *out, uint64_t data_source);

struct rs_branch_facts {
    char prediction; /* 'M'ispredicted, 'P'redicted, or '-' */
    bool in_transaction, aborted;
    unsigned cycles;
    const char *type;        /* "COND", "RET"...; "" when unknown */
    const char *speculation; /* "-" when unknown */
};

struct rs_branch_facts rs_describe_branch(const struct perf_branch_entry *branch);

struct rs_register_name {
    char text[12];
};

/* `machine` is an EM_* value, and `number` that of its asm/perf_regs.h. */
struct rs_register_name rs_register_name(uint32_t machine, unsigned number);

#endif
