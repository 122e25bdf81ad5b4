/* SPDX-License-Identifier: MIT */
#include "output/hardware/cache_lines.h"

#include "base/text.h"

/* An atomic operation is inlined from a header, whose line says nothing about the program. */
static bool is_in_header(const struct rs_profile_frame *frame)
{
    return !frame->file || rs_starts_with(frame->file, "/rustc/") || strstr(frame->file, "/include/c++/") ||
           rs_starts_with(frame->file, "/usr/include/") || strstr(frame->file, "/lib/gcc/");
}

static const struct rs_profile_frame *find_source(const struct rs_profile *profile, uint32_t stack)
{
    for (;; stack = profile->stacks.items[stack].parent) {
        const struct rs_profile_frame *frame = &profile->frames.items[profile->stacks.items[stack].frame];
        if (!is_in_header(frame) || !profile->functions.items[frame->function].inlined)
            return frame;
    }
}

bool rs_next_line_site(const struct rs_profile *profile, const struct rs_cache_line *line, struct rs_line_site *site)
{
    const struct rs_line_access *first = site->accesses ? site->accesses + site->count : line->accesses;
    const struct rs_line_access *end = line->accesses + line->access_count;
    if (first == end)
        return false;
    *site = (struct rs_line_site){
        first, .function = rs_stack_function(profile, rs_stack_outside_inlines(profile, first->stack)),
        .source = find_source(profile, first->stack)};
    for (const struct rs_line_access *at = first; at < end && at->offset == first->offset && at->stack == first->stack;
         at++, site->count++)
        rs_access_counts_add(&site->counts, &at->counts);
    return true;
}

size_t rs_cache_lines_shown(const struct rs_report *report, const struct rs_cache_lines *lines)
{
    return report->options->max_rows ? RS_MIN(report->options->max_rows, lines->lines.count) : lines->lines.count;
}
