/* SPDX-License-Identifier: MIT */
/*
 * Why a thread waits. The kernel's frames tell most of it. What they cannot tell, and all of it for a sample that was
 * made from /proc, the recorder stores in the wait sample's `addr` and `weight`; see docs/file-format.md.
 */
#ifndef RS_PROFILE_WAIT_CAUSE_H
#define RS_PROFILE_WAIT_CAUSE_H

#include "perfdata/header.h"
#include "pipeline/pipeline.h"

struct rs_symbolizer;
struct rs_totals;

/* The values are stored in recordings: add new ones at the end. */
enum rs_wait_reason {
    RS_WAIT_UNKNOWN,
    RS_WAIT_LOCK, /* any futex, so condition variables too; a file lock, a semaphore, or a lock of the kernel's */
    RS_WAIT_DISK,
    RS_WAIT_NETWORK, /* a socket or a pipe */
    RS_WAIT_SLEEP,
    RS_WAIT_CHILD,
    RS_WAIT_PAGE_FAULT,
    RS_WAIT_POLL,
    RS_WAIT_REASON_COUNT
};

/* All zeroes is "not known". */
struct rs_wait_cause {
    const char *syscall; /* constant text; NULL outside a system call, and when unknown */
    uint64_t argument;   /* the call's first: a futex's address, or a descriptor */
    uint16_t operation;  /* the low bits of its second: a futex's operation */
    bool has_arguments;
    enum rs_wait_reason reason;
    /* Not 0 for a sample from /proc. It holds only if the thread had slept for this long by the sample's time. */
    uint64_t read_time;
};

/* Constant text; NULL for RS_WAIT_UNKNOWN. Any thread. */
const char *rs_wait_reason_name(enum rs_wait_reason reason);
/* What the call's name alone says. */
enum rs_wait_reason rs_wait_reason_of_syscall(const char *name);

/* Set the first two members and zero the rest. One thread at a time. */
struct rs_wait_reader {
    const struct rs_header *header;
    struct rs_symbolizer *symbolizer;
    uint32_t machine;
    struct rs_map frames;   /* what each kernel address says */
    struct rs_map by_stack; /* of objects: the cause that was last kept */
};

/* For a sample of an event with RS_ROLE_WAIT, from a pipeline that gives stacks. False when out of memory. */
bool rs_wait_cause_read(struct rs_wait_reader *reader, const struct rs_pipeline_item *item,
                        struct rs_wait_cause *cause);
void rs_wait_reader_free(struct rs_wait_reader *reader);

/* A wait that borrows a stack gets the cause that was kept for it, less the arguments. False when out of memory. */
bool rs_wait_cause_keep(struct rs_wait_reader *reader, uint32_t stack, const struct rs_wait_cause *cause);
struct rs_wait_cause rs_wait_cause_lend(const struct rs_wait_reader *reader, uint32_t stack);
/* Adds the label "syscall", and for a blocked thread "reason". False when out of memory. */
bool rs_wait_cause_label(struct rs_totals *totals, const struct rs_wait_cause *cause, bool is_blocked,
                         uint32_t *labels);

/* The rest is for recorders, on any thread. */

#define RS_WAIT_SAMPLE_FIELDS (PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT)

/* The user registers that hold the first two arguments; 0 on a machine that we do not know. */
uint64_t rs_wait_registers(uint32_t elf_machine);
/* Stores a cause in a sample. `number` is the system call's, or negative. */
void rs_wait_cause_store(struct rs_sample *sample, int64_t number, const struct rs_wait_cause *cause);
/* Stores what the sample's own registers say, unless it has a cause already. */
void rs_wait_cause_store_registers(struct rs_sample *sample, uint32_t elf_machine);

#endif
