/* SPDX-License-Identifier: MIT */
/* Any bytes as folded stacks or pprof, through one output and one set of options, which the input's hash picks. */
#include <unistd.h>

#include "../output/render.h"
#include "base/hash.h"
#include "output/diff/diff.h"
#include "output/export/export.h"
#include "support/loaded.h"

static void check_totals(const struct rs_profile *profile)
{
    uint64_t period = 0;
    for (size_t i = 0; i < profile->rows.count; i++)
        period += profile->rows.items[i].period;
    for (size_t i = 0; i < profile->events.count; i++)
        period -= profile->events.items[i].period;
    if (period)
        abort();
}

static void write_diff(struct rs_profile *profile, bool shares, struct rs_sink *sink)
{
    struct rs_error error;
    struct rs_diff_run runs[] = {{"a", profile, 0}, {"b", profile, profile->main_event}, {"c", profile, 0}};
    struct rs_diff diff = {.sides = {{runs, 1}, {runs + 1, 2}}, .children = true, .shares = shares};
    if (rs_diff_compute(&diff, &error) == 0) {
        rs_diff_write_table(&diff, true, &(struct rs_text_style){0}, sink);
        rs_diff_write_json(&diff, NULL, sink);
        rs_diff_write_svg(&diff, RS_AFTER, sink, &error);
    }
    rs_diff_free(&diff);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const formats[] = {"folded", "html", "svg", "pprof", "firefox", "speedscope", "trace"};
    static rs_report_fn *const layouts[] = {rs_report_overview, rs_report_classic, rs_report_json};
    struct rs_file_source_settings file = {.fd = memory_file_of(data, size).fd, .takes_profiles = true};
    uint64_t choices = rs_hash_bytes(data, size, 0), output = (choices >> 8) % 12;
    struct rs_analysis_options options = {
        .stacks = choices & 1, .inline_frames = choices & 2, .max_stack = choices & 4};
    const struct rs_format *format = output < RS_COUNT_OF(formats) ? rs_format_find(formats[output], NULL) : NULL;
    if (format)
        rs_format_prepare(format, &options);
    options.filter.ignore = choices & 0x38 ? NULL : "pa";
    rs_analysis_keep_label(&options, "label:tenant");

    struct rs_sink sink;
    struct rs_error error;
    struct rs_loaded loaded = {0};
    if (lseek(file.fd, 0, SEEK_SET) < 0 || rs_sink_open(&sink, "/dev/null", NULL) < 0)
        abort();
    if (rs_loaded_open(&loaded, &file, naming_without_files(NULL), &error) == 0 && loaded.import &&
        rs_loaded_analyze(&loaded, &options, NULL, NULL, &error) == 0) {
        const struct rs_tally *tally = loaded.source->tally;
        check_totals(loaded.profile);
        if (format)
            rs_export(format, loaded.profile, &(struct rs_export_options){.event = loaded.profile->main_event}, &sink,
                      &error);
        else if ((output -= RS_COUNT_OF(formats)) < RS_COUNT_OF(layouts))
            render_report(loaded.profile, tally, layouts[output], (struct rs_text_style){100, 50, true, true}, &sink);
        else
            write_diff(loaded.profile, output % 2, &sink);
    }
    rs_loaded_close(&loaded);
    rs_sink_abandon(&sink);
    close(file.fd);
    return 0;
}
