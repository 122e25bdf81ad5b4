/* SPDX-License-Identifier: MIT */
/* The text of the hottest source lines, read from the files that the debug information names. Any thread. */
#ifndef RS_OUTPUT_EXPORT_QUOTES_H
#define RS_OUTPUT_EXPORT_QUOTES_H

#include "output/export/sites.h"
#include "output/export/writer.h"

/*
 * Writes an object whose keys are "FILE:LINE", FILE being an index into the sites' files. A file that is missing, or
 * is newer than the recording, is passed over. `tree` has the sites' keys. False when out of memory.
 */
RS_MUST_CHECK bool rs_quotes_json(const struct rs_export *job, const struct rs_sites *sites,
                                  const struct rs_key_tree *tree, struct rs_json *json, const char *key);

#endif
