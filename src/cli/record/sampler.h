/* SPDX-License-Identifier: MIT */
/* Where the heap sampler is, and the environment that preloads it. Main thread only. */
#ifndef RS_CLI_RECORD_SAMPLER_H
#define RS_CLI_RECORD_SAMPLER_H

#include <limits.h>

#include "base/buffer.h"
#include "base/vector.h"
#include "cli/options.h"

/* All zeroes is no --heap. */
struct cli_sampler {
    uint64_t interval;
    bool has_interval; /* the user gave it */
    char path[PATH_MAX];
    struct rs_buffer settings;
    RS_VECTOR(char *) environment; /* ours and the settings, then NULL */
};

/* --heap[=BYTES], into a struct cli_sampler. */
cli_store_fn cli_store_heap;

/* Sets the path and the environment. */
int cli_sampler_prepare(struct cli_sampler *sampler, struct rs_error *error);
void cli_sampler_free(struct cli_sampler *sampler);

#endif
