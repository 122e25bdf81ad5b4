/* SPDX-License-Identifier: MIT */
/* Profiles that are no recording: folded stacks and pprof, gzipped or not. One thread at a time. */
#ifndef RS_PROFILE_IMPORT_IMPORT_H
#define RS_PROFILE_IMPORT_IMPORT_H

#include "perfdata/input.h"
#include "profile/analysis.h"
#include "stream/source.h"

struct rs_import;

/*
 * Reads all of `input`, which the reader has refused. 1 and an import, or a negative errno; or 0, with `error`
 * untouched, if it is in neither format. Without `takes_profiles` in the settings, a profile is an error.
 */
int rs_import_read(struct rs_import **import, struct rs_input *input, const struct rs_file_source_settings *settings,
                   struct rs_error *error);

/* A source with a header and no records. Closing it frees the import. */
struct rs_source *rs_import_source(struct rs_import *import);

/* What an analysis would give, for the caller to free before the import. Asking for what the file lacks is an error. */
struct rs_profile *rs_import_select(struct rs_import *import, const struct rs_analysis_options *options,
                                    struct rs_error *error);

#endif
