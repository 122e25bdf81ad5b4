/* SPDX-License-Identifier: MIT */
/* The flags that choose a viewer's format, and the conversion to it, for the commands that record. Any thread. */
#ifndef RS_CLI_EXPORT_CONVERT_H
#define RS_CLI_EXPORT_CONVERT_H

#include "cli/options.h"

struct rs_export_directory;
struct rs_format;
struct rs_header;

/* All zeroes asks for no conversion. Add CLI_GROUP(struct settings, output, cli_format_options) to a command's table.
 */
struct cli_format {
    const struct rs_format *format; /* NULL for perf.data itself */
    struct cli_list labels;         /* each "KEY=VALUE", already checked */
    bool wall;                      /* not a flag here: set it for a recording made with --off-cpu */
};

/* --format and --label. */
extern const struct cli_option cli_format_options[];
/* Checks one KEY=VALUE and adds it to a struct cli_list. */
cli_store_fn cli_store_label;

bool cli_format_is_directory(const struct cli_format *format);

/* What ends the name of a file in this format: ".pb.gz", ".html", or ".data" for no conversion. */
const char *cli_format_extension(const struct cli_format *format);

/* Puts the labels in a recording's notes, where a later export finds them. */
int cli_format_note_labels(const struct cli_format *format, struct rs_header *header, struct rs_error *error);

/*
 * Writes the perf.data at `recording` in the format, which must be set. The file is created 0600 and appears at `path`
 * only when whole; "-" is stdout. It uses one thread, shows no progress and leaves `recording` alone.
 */
int cli_convert(const struct cli_format *format, const char *recording, const char *path, struct rs_error *error);
/* The same for a format that is a directory. */
int cli_convert_into(const struct cli_format *format, const char *recording,
                     const struct rs_export_directory *directory, struct rs_error *error);

#endif
