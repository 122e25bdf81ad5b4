/* SPDX-License-Identifier: MIT */
/* The names and lines of code objects, by their ids. Any thread. */
#ifndef RS_RUNTIME_CPYTHON_CODE_H
#define RS_RUNTIME_CPYTHON_CODE_H

#include <pthread.h>

#include "base/buffer.h"
#include "base/map.h"
#include "runtime/cpython/walk.h"

/* It keeps some tens of megabytes, and then forgets the code that was longest unused. */
struct rs_cpython_codes {
    pthread_mutex_t lock;
    struct rs_map recent, former;
    size_t recent_size;
};

#define RS_CPYTHON_CODES_INIT ((struct rs_cpython_codes){.lock = PTHREAD_MUTEX_INITIALIZER})
void rs_cpython_codes_free(struct rs_cpython_codes *codes);

/* Copies a struct rs_cpython_description, which need not be aligned. One that is damaged is dropped. */
void rs_cpython_codes_add(struct rs_cpython_codes *codes, const void *description, size_t size);
/* The id of a code object that is there now, whose description it reads unless it has one. 0 on failure. */
uint64_t rs_cpython_codes_learn(struct rs_cpython_codes *codes, struct rs_cpython_walk *walk,
                                const struct rs_cpython_code_object *code);

/* All zeroes to start. Free the two buffers. */
struct rs_cpython_place {
    struct rs_buffer name, file; /* UTF-8 */
    uint32_t line;               /* 0 when not known */
    bool is_partial;             /* reading the code again may give more */
};

/* False when the code is not known. */
bool rs_cpython_codes_find(struct rs_cpython_codes *codes, const struct rs_cpython_frame *frame,
                           struct rs_cpython_place *place);

/* The line of the instruction at `offset`, from a table in the format of Python 3.`minor`; or 0. */
uint32_t rs_cpython_line(unsigned minor, const void *table, size_t size, int32_t first_line, int32_t offset);

#endif
