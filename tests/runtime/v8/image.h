/* SPDX-License-Identifier: MIT */
/* A made-up Node process, whose memory is one run of bytes. Its stack, heap and code are all in that. */
#ifndef TESTS_V8_IMAGE_H
#define TESTS_V8_IMAGE_H

#include "runtime/v8/v8.h"

#define IMAGE_BASE UINT64_C(0x40000000)

/* As in Node 22, but for these. */
enum image_type {
    TYPE_MAP = 200,
    TYPE_CLOSURE,
    TYPE_SHARED,
    TYPE_SCOPE_INFO,
    TYPE_SCRIPT,
    TYPE_BYTECODE,
    TYPE_FEEDBACK_VECTOR,
    TYPE_CODE,
    TYPE_STREAM,
    TYPE_BYTE_ARRAY,
    TYPE_ARRAY,
};

enum {
    KIND_BASELINE = 10,
    KIND_MAGLEV,
    KIND_TURBOFAN
};

/* The image begins with the sample. */
struct image_sample {
    uint64_t pc, sp, fp;
    uint64_t variant; /* bits that make the layout that of other versions */
};

struct image {
    struct rs_runtime_process process;
    const uint8_t *bytes; /* borrowed */
    size_t size;
    void *state;
    char names[64][128];
    uint32_t name_count;
    char stack[1024];
};

void image_open(struct image *image, const uint8_t *bytes, size_t size);
void image_open_with(struct image *image, const uint8_t *bytes, size_t size, const struct rs_v8_layout *layout);
void image_close(struct image *image);
/* The program's frames, innermost first, as "name@file:line " or "? ". Times are in milliseconds. */
const char *image_unwind(struct image *image, uint64_t sample_time, uint64_t now);

#endif
