/* SPDX-License-Identifier: MIT */
/* A window that slides over a stretch of a file, or over a pipe. Nothing is mapped, so a file may shrink under it. */
#ifndef RS_PERFDATA_INPUT_H
#define RS_PERFDATA_INPUT_H

#include <sys/types.h>

#include "base/buffer.h"

struct rs_input {
    int fd;
    bool is_stream;
    uint64_t position, end; /* of the next byte, and of the stretch; a stream's end is UINT64_MAX */
    uint64_t deadline;      /* if not 0, a stream that is silent at this time gives -EAGAIN */
    bool keeps_all;         /* a stream's bytes stay in the window, so that rs_input_seek can go back */
    struct rs_buffer window;
    size_t at; /* the next byte's place in the window */
};

/* Points the input at another stretch. */
void rs_input_reset(struct rs_input *input, int fd, bool is_stream, uint64_t start, uint64_t end);
void rs_input_free(struct rs_input *input);

ssize_t rs_input_fill(struct rs_input *input, size_t size);

/* Brings `size` bytes to rs_input_bytes. Gives how many are there, which is fewer only at the end, or -errno. */
static inline ssize_t rs_input_need(struct rs_input *input, size_t size)
{
    size_t ready = input->window.size - input->at;
    return RS_LIKELY(ready >= size) ? (ssize_t)ready : rs_input_fill(input, size);
}

/* Valid until the next rs_input_need or rs_input_seek. */
static inline const uint8_t *rs_input_bytes(const struct rs_input *input)
{
    return (const uint8_t *)input->window.data + input->at;
}

/* Steps over bytes that rs_input_need brought. */
static inline void rs_input_advance(struct rs_input *input, size_t size)
{
    input->at += size;
    input->position += size;
}

/* 1, or 0 if the input ends first, or -errno. */
int rs_input_seek(struct rs_input *input, uint64_t position);

#endif
