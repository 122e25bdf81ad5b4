/* SPDX-License-Identifier: MIT */
/*
 * The output's one kernel space. perf knows of one kernel, which is the first that a sample uses. Another boot of the
 * same build is moved onto it. Any other kernel passes as a module, "[kernel@2]", at addresses that nothing else has,
 * so that no reader gives it the first one's names. All zeroes is empty. One thread at a time.
 */
#ifndef RS_MERGE_KERNELS_H
#define RS_MERGE_KERNELS_H

#include "base/map.h"
#include "base/string_table.h"
#include "object/object.h"
#include "perfdata/header.h"
#include "process/space.h"

/* A kernel, module or generated function. Of an object's strings, only `recorded_path` is set. */
struct rs_kernel_place {
    struct rs_object given, object; /* as the first input with it had it, and as the output has it */
    const char *host;
    uint32_t kernel; /* which kernel it is or belongs to, from 1 */
    uint32_t input;  /* that brought it */
    uint64_t start, end;
    uint64_t shift; /* from the offsets of `given` to those of `object` */
};

struct rs_kernels {
    RS_VECTOR(struct rs_kernel_place) places;
    struct rs_index index;
    struct rs_map names;             /* the places' paths in the output, by their address in `strings` */
    const struct rs_space *occupied; /* by all but the first kernel's own text; the objects in it mean nothing */
    uint64_t text_start, text_end;
    bool has_text;
    struct rs_string_table strings;
    uint32_t kernel_count;
    uint32_t input; /* the caller counts them */
    uint64_t spare_used;
};

/* An input's sample has `offset` of `object` in its stack. */
struct rs_kernel_use {
    const struct rs_header *header;
    const struct rs_object *kernel; /* the input's; NULL if it has mapped none */
    const struct rs_space *space;
    const struct rs_object *object;
    uint64_t offset;
};

/* Finds or adds the object's place; the copy's `shift` is for this object. 1 when it is new, 0 when known, or -ENOMEM.
 */
int rs_kernels_place(struct rs_kernels *kernels, const struct rs_kernel_use *use, struct rs_kernel_place *place);
/* The record that tells a reader of a place. It borrows the place's path. */
struct rs_record rs_kernel_place_record(const struct rs_kernel_place *place);
/* For an address that was in no mapping: the same, unless the output has something there. */
uint64_t rs_kernels_unmapped(const struct rs_kernels *kernels, uint64_t address);
void rs_kernels_free(struct rs_kernels *kernels);

#define RS_KERNEL_NOWHERE UINT64_C(0xff00000000000000)

#endif
