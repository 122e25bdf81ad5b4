/* SPDX-License-Identifier: MIT */
/* Finds the variables that waits' futexes are part of, while their files are at hand. One thread at a time. */
#ifndef RS_CAPTURE_LOCK_NAMER_H
#define RS_CAPTURE_LOCK_NAMER_H

#include "latency/lock_names.h"
#include "process/machine.h"

struct rs_sample;
struct rs_symbolizer;

/* Set `symbolizer`, which is borrowed, and zero the rest. */
struct rs_lock_namer {
    struct rs_symbolizer *symbolizer;
    struct rs_map seen;
    struct rs_buffer entries; /* for rs_lock_names_write */
};

/* Takes a sample that begins a wait. False when out of memory. */
bool rs_lock_namer_see(struct rs_lock_namer *namer, const struct rs_task *task, const struct rs_sample *sample);
void rs_lock_namer_free(struct rs_lock_namer *namer);

#endif
