/* SPDX-License-Identifier: MIT */
#include "support/loaded.h"

#include <stdio.h>
#include <sys/mman.h>

#include "base/file.h"
#include "symbol/symbolizer.h"

int load_recording(struct loaded *loaded, const struct rs_file_source_settings *file, bool uses_files,
                   const struct rs_analysis_options *options, struct rs_error *error)
{
    *loaded = (struct loaded){rs_file_source_open(file, error)};
    if (!loaded->source)
        return rs_negative(-error->code);
    const struct rs_header *header = loaded->source->header;
    struct rs_objects_options naming = uses_files ? (struct rs_objects_options){header} : naming_without_files(header);
    if (!(loaded->objects = rs_objects_new(&naming, error)) ||
        !(loaded->symbolizer = rs_symbolizer_new(loaded->objects, error)) ||
        !(loaded->analysis = rs_analysis_new(loaded->source, loaded->objects, loaded->symbolizer, options, error)))
        return rs_negative(-error->code);
    int more;
    while ((more = rs_analysis_step(loaded->analysis, error)) > 0)
        continue;
    return more == 0 && (loaded->profile = rs_analysis_take(loaded->analysis, error)) ? 0 : rs_negative(-error->code);
}

void unload_recording(struct loaded *loaded)
{
    rs_profile_free(loaded->profile);
    rs_analysis_free(loaded->analysis);
    rs_symbolizer_free(loaded->symbolizer);
    rs_objects_free(loaded->objects);
    rs_source_close(loaded->source);
    *loaded = (struct loaded){0};
}

struct memory_file memory_file_of(const void *data, size_t size)
{
    struct memory_file file = {memfd_create("recording", MFD_CLOEXEC)};
    if (file.fd < 0 || rs_file_write_all(file.fd, data, size) < 0)
        abort();
    snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.fd);
    return file;
}
