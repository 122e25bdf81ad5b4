/* SPDX-License-Identifier: MIT */
#include "output/export/page_path.h"

#include "output/common/explanation.h"

enum {
    MOST_LINES = 4,
    /* A step that is shorter than this part of the whole is not drawn. */
    RESOLUTION = 20000,
};

bool rs_page_path_json(const struct rs_profile *profile, const struct rs_summary *summary, struct rs_json *json)
{
    const struct rs_path *path = rs_path_of(profile);
    if (!path)
        return true;
    struct rs_explanation explanation;
    bool ok = rs_explanation_make(&explanation, profile, path, false, MOST_LINES);
    rs_json_object(json, "path");
    rs_json_unsigned(json, "duration", path->end - path->start);
    rs_json_unsigned(json, "end", rs_summary_elapsed(summary, path->end));
    rs_json_bool(json, "hasWakers", path->has_wakings);
    rs_json_array(json, "lines");
    for (size_t i = 0; i < explanation.lines.count; i++) {
        rs_json_object(json, NULL);
        rs_json_unsigned(json, "duration", explanation.lines.items[i].duration);
        rs_json_string(json, "text", explanation.lines.items[i].text);
        rs_json_unsigned(json, "thread", explanation.lines.items[i].largest->thread);
        rs_json_close(json);
    }
    rs_json_close(json);
    rs_explanation_free(&explanation);

    rs_json_array(json, "steps");
    for (size_t i = 0; i < path->steps.count; i++) {
        const struct rs_path_step *step = &path->steps.items[i];
        uint64_t end = i + 1 < path->steps.count ? step[1].start : path->end;
        if (i && end - step->start < (path->end - path->start) / RESOLUTION)
            continue;
        rs_json_array(json, NULL);
        rs_json_unsigned(json, NULL, rs_summary_elapsed(summary, step->start));
        rs_json_unsigned(json, NULL, step->thread);
        rs_json_close(json);
    }
    rs_json_close(json);
    rs_json_close(json);
    return ok;
}
