/* SPDX-License-Identifier: MIT */
#include "profile/loaded.h"

#include "base/file.h"
#include "profile/import/import.h"
#include "symbol/symbolizer.h"

static void open_source(struct rs_loaded *loaded, struct rs_file_source_settings file, struct rs_error *error)
{
    struct rs_input refused = {.fd = -1};
    file.refused = &refused;
    loaded->source = rs_file_source_open(&file, error);
    if (refused.fd >= 0 && rs_import_read(&loaded->import, &refused, &file, error) > 0)
        loaded->source = rs_import_source(loaded->import);
    rs_file_close(&refused.fd);
    rs_input_free(&refused);
}

int rs_loaded_open(struct rs_loaded *loaded, const struct rs_file_source_settings *file,
                   struct rs_objects_options naming, struct rs_error *error)
{
    struct rs_error own;
    error = error ? error : &own;
    *loaded = (struct rs_loaded){file->path};
    open_source(loaded, *file, error);
    if (!loaded->source)
        return rs_negative(-error->code);
    if (loaded->import)
        return 0;
    naming.header = loaded->source->header;
    naming.warn = file->warn;
    naming.warn_context = file->context;
    bool ok = (loaded->objects = rs_objects_new(&naming, error)) &&
              (loaded->symbolizer = rs_symbolizer_new(loaded->objects, error));
    return ok ? 0 : rs_negative(-error->code);
}

void rs_loaded_close(struct rs_loaded *loaded)
{
    rs_profile_free(loaded->profile);
    rs_analysis_free(loaded->analysis);
    rs_symbolizer_free(loaded->symbolizer);
    rs_objects_free(loaded->objects);
    rs_source_close(loaded->source);
    *loaded = (struct rs_loaded){0};
}

int rs_loaded_analyze(struct rs_loaded *loaded, const struct rs_analysis_options *options, rs_progress_fn *progress,
                      void *context, struct rs_error *error)
{
    if (loaded->import)
        return (loaded->profile = rs_import_select(loaded->import, options, error)) ? 0 : rs_negative(-error->code);
    const struct rs_tally *tally = loaded->source->tally;
    loaded->analysis = rs_analysis_new(loaded->source, loaded->objects, loaded->symbolizer, options, error);
    if (!loaded->analysis)
        return rs_negative(-error->code);
    int more;
    do {
        more = rs_analysis_step(loaded->analysis, error);
        if (progress && more >= 0)
            progress(context, more || !tally->bytes_total ? tally->bytes_done : tally->bytes_total, tally->bytes_total);
    } while (more > 0);
    if (more < 0)
        return more;
    loaded->profile = rs_analysis_take(loaded->analysis, error);
    return loaded->profile ? 0 : rs_negative(-error->code);
}
