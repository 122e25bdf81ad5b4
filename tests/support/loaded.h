/* SPDX-License-Identifier: MIT */
/* A recording with its profile, as the tool loads one. For tests and fuzzers; one thread at a time. */
#ifndef RS_TESTS_LOADED_H
#define RS_TESTS_LOADED_H

#include "profile/loaded.h"

/* Neither this machine's files nor its kernel give names: the folder has no program, and the file no symbol. */
static inline struct rs_objects_options naming_without_files(const struct rs_header *header)
{
    return (struct rs_objects_options){header, "/usr/include",
                                       header && header->kallsyms.size ? NULL : "/proc/version"};
}

/* Close it after a failure too. */
int load_recording(struct rs_loaded *loaded, const struct rs_file_source_settings *file, bool uses_files,
                   const struct rs_analysis_options *options, struct rs_error *error);

/* A file that holds these bytes, and has a path until `fd` is closed. Aborts on failure. */
struct memory_file {
    int fd;
    char path[32];
};

struct memory_file memory_file_of(const void *data, size_t size);

#endif
