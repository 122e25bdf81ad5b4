/* SPDX-License-Identifier: MIT */
/* A recording opened for reading, with its files, its names and, once it is analyzed, its profile. One thread at a
 * time. */
#ifndef RS_PROFILE_LOADED_H
#define RS_PROFILE_LOADED_H

#include "object/object.h"
#include "profile/analysis.h"
#include "stream/source.h"

/* All zeroes is closed. */
struct rs_loaded {
    const char *path; /* borrowed; NULL for a descriptor */
    struct rs_source *source;
    struct rs_import *import; /* what `source` belongs to, if the file is no recording; the next three are then NULL */
    struct rs_objects *objects;
    struct rs_symbolizer *symbolizer;
    struct rs_analysis *analysis;
    struct rs_profile *profile;
};

/* `naming` gets its header and its warning callback from the file. Close it after a failure too. */
int rs_loaded_open(struct rs_loaded *loaded, const struct rs_file_source_settings *file,
                   struct rs_objects_options naming, struct rs_error *error);
/* Frees everything, the profile included. */
void rs_loaded_close(struct rs_loaded *loaded);

/* Told after each batch. After the last, while names are looked up, `read` equals `total`, which is 0 for a pipe. */
typedef void rs_progress_fn(void *context, uint64_t read, uint64_t total);

/* Reads the whole recording into `profile`. `progress` may be NULL. */
int rs_loaded_analyze(struct rs_loaded *loaded, const struct rs_analysis_options *options, rs_progress_fn *progress,
                      void *context, struct rs_error *error);

#endif
