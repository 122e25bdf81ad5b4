/* SPDX-License-Identifier: MIT */
#include "support/loaded.h"

#include <stdio.h>
#include <sys/mman.h>

#include "base/file.h"
#include "symbol/symbolizer.h"

int load_recording(struct rs_loaded *loaded, const struct rs_file_source_settings *file, bool uses_files,
                   const struct rs_analysis_options *options, struct rs_error *error)
{
    /* Only the header tells whether a recording brings its own kernel names. */
    *loaded = (struct rs_loaded){file->path, rs_file_source_open(file, error)};
    if (!loaded->source)
        return rs_negative(-error->code);
    const struct rs_header *header = loaded->source->header;
    struct rs_objects_options naming = uses_files ? (struct rs_objects_options){header} : naming_without_files(header);
    if (!(loaded->objects = rs_objects_new(&naming, error)) ||
        !(loaded->symbolizer = rs_symbolizer_new(loaded->objects, error)))
        return rs_negative(-error->code);
    return rs_loaded_analyze(loaded, options, NULL, NULL, error);
}

struct memory_file memory_file_of(const void *data, size_t size)
{
    struct memory_file file = {memfd_create("recording", MFD_CLOEXEC)};
    if (file.fd < 0 || rs_file_write_all(file.fd, data, size) < 0)
        abort();
    snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.fd);
    return file;
}
