/* SPDX-License-Identifier: MIT */
#include "render.h"

#include "support/loaded.h"
#include "symbol/symbolizer.h"

int render_script(struct rs_source *source, const struct rs_script_options *options, struct rs_sink *sink)
{
    struct rs_error error;
    struct rs_objects_options naming = naming_without_files(source->header);
    struct rs_objects *objects = rs_objects_new(&naming, &error);
    struct rs_symbolizer *symbolizer = objects ? rs_symbolizer_new(objects, &error) : NULL;
    struct rs_script *script = symbolizer ? rs_script_new(source, objects, symbolizer, options, sink, &error) : NULL;
    int result = script ? 1 : -error.code;
    while (result > 0)
        result = rs_script_step(script, &error);
    rs_script_free(script);
    rs_symbolizer_free(symbolizer);
    rs_objects_free(objects);
    return result;
}

int render_report(const struct rs_profile *profile, const struct rs_tally *tally, rs_report_fn *layout,
                  struct rs_text_style style, struct rs_sink *sink)
{
    struct rs_report_options options = {
        .keys = {{RS_KEY_COMM, RS_KEY_DSO, RS_KEY_SYM}, 3},
        .children = true,
        .has_default_keys = true,
        .graph = RS_GRAPH_DEFAULTS,
        .style = style,
    };
    struct rs_findings findings;
    int result = rs_findings_gather(&findings, profile, tally, NULL);
    if (result == 0)
        result = layout(&(struct rs_report){"test.data", profile, tally, &findings, &options}, sink, NULL);
    rs_findings_free(&findings);
    return result;
}
