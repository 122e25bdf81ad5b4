/* SPDX-License-Identifier: MIT */
#include "cli/export/convert.h"

#include "cli/export/job.h"
#include "output/export/export.h"
#include "perfdata/header.h"

static int store_format(void *field, const char *text, struct rs_error *error)
{
    const struct rs_format **format = field;
    if (!strcmp(text, "perf")) {
        *format = NULL;
        return 0;
    }
    *format = rs_format_find(text, error);
    return *format ? 0 : -EINVAL;
}

int cli_store_label(void *field, const char *text, struct rs_error *error)
{
    const char *equals = strchr(text, '=');
    if (!equals || equals == text || !equals[1])
        return rs_fail(error, EINVAL, "'%s' is no label; write KEY=VALUE, such as service=checkout", text);
    return cli_store_list(field, text, error);
}

const struct cli_option cli_format_options[] = {
    CLI_OPTION(0, "format", "NAME", struct cli_format, format, store_format,
               "write html, svg, folded, pprof, firefox, speedscope, trace (Perfetto, Chrome) or parquet"),
    CLI_OPTION(0, "label", "KEY=VALUE", struct cli_format, labels, cli_store_label,
               "attach a label, which pprof and parquet have on every sample; may be repeated"),
    CLI_END,
};

bool cli_format_is_directory(const struct cli_format *format)
{
    return format->format && format->format->is_directory;
}

const char *cli_format_extension(const struct cli_format *format)
{
    return format->format ? format->format->extension : ".data";
}

int cli_format_note_labels(const struct cli_format *format, struct rs_header *header, struct rs_error *error)
{
    struct rs_buffer key = {0};
    int result = 0;
    for (size_t i = 0; result >= 0 && i < format->labels.count; i++) {
        const char *label = format->labels.items[i], *equals = strchr(label, '=');
        key.size = 0;
        rs_buffer_printf(&key, RS_NOTE_LABEL_PREFIX "%.*s", (int)(equals - label), label);
        const char *name = rs_buffer_string(&key);
        result = key.failed ? rs_fail_memory(error) : rs_header_set_note(header, name, equals + 1, error);
    }
    rs_buffer_free(&key);
    return result;
}

static struct cli_export_job job_for(const struct cli_format *format, const char *recording, const char *path)
{
    struct cli_export_job job = {.input = CLI_INPUT_DEFAULTS, .format = *format, .output = path};
    job.input.path = recording;
    job.input.quiet = true;
    job.input.threads = 1;
    job.input.wall = format->wall;
    return job;
}

int cli_convert(const struct cli_format *format, const char *recording, const char *path, struct rs_error *error)
{
    struct cli_export_job job = job_for(format, recording, path);
    return cli_export_job_run(&job, error);
}

int cli_convert_into(const struct cli_format *format, const char *recording,
                     const struct rs_export_directory *directory, struct rs_error *error)
{
    struct cli_export_job job = job_for(format, recording, directory->path);
    job.added = directory->added;
    job.added_context = directory->context;
    return cli_export_job_run(&job, error);
}
