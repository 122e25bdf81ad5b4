/* SPDX-License-Identifier: MIT */
/* The memory of a made-up Python process, for the unit test and the fuzzer. */
#ifndef RS_TESTS_RUNTIME_CPYTHON_IMAGE_H
#define RS_TESTS_RUNTIME_CPYTHON_IMAGE_H

#include <errno.h>

#include "runtime/cpython/examine.h"
#include "runtime/cpython/reader.h"

#define IMAGE_BASE 0x10000
#define IMAGE_CODE_TYPE 0x7070
#define IMAGE_PTHREAD 0x7000

/* Its first two bytes are the minor version and whether it is free-threaded. _PyRuntime is at its start too. */
struct image {
    const uint8_t *bytes;
    size_t size;
    void (*before_copy)(struct image *image); /* lets the process run; may be NULL */
};

static ssize_t image_copy(void *context, const struct iovec *ours, const struct iovec *theirs, size_t count)
{
    struct image *image = context;
    size_t total = 0;
    if (image->before_copy)
        image->before_copy(image);
    for (size_t i = 0; i < count; total += ours[i++].iov_len) {
        size_t at = (uintptr_t)theirs[i].iov_base - IMAGE_BASE, size = theirs[i].iov_len;
        /* Memory comes in whole pages. */
        if (at >= rs_align_up(image->size, RS_CPYTHON_PAGE_SIZE) ||
            size > rs_align_up(image->size, RS_CPYTHON_PAGE_SIZE) - at)
            return total ? (ssize_t)total : -EFAULT;
        memset(ours[i].iov_base, 0, size);
        if (at < image->size)
            memcpy(ours[i].iov_base, image->bytes + at, RS_MIN(size, image->size - at));
    }
    return (ssize_t)total;
}

static bool image_interpreter(const struct image *image, struct rs_cpython_interpreter *python)
{
    const struct rs_cpython_layout *layout =
        image->size >= 2 ? rs_cpython_layout_of(image->bytes[0], image->bytes[1]) : NULL;
    if (!layout)
        return false;
    *python = (struct rs_cpython_interpreter){*layout, IMAGE_BASE, IMAGE_CODE_TYPE, .loop = 0x100, .loop_size = 0x100};
    if (layout->published.runtime_interpreters) {
        python->layout.runtime_interpreters = 8;
        python->layout.interpreter_threads = 8;
    }
    return true;
}

#endif
