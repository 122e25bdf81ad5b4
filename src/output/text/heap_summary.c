/* SPDX-License-Identifier: MIT */
#include "output/text/heap_summary.h"

#include "output/common/number.h"
#include "output/text/stack_text.h"
#include "profile/heap/heap.h"

#define GROWING_ON_A_SCREEN 3
#define GROWING_IN_A_FILE 10

static uint64_t bytes_of(const struct rs_profile *profile, const struct rs_heap *heap, enum rs_heap_view view)
{
    return profile->events.items[heap->bytes[view]].period;
}

void rs_put_heap_summary(const struct rs_report *report, struct rs_buffer *out)
{
    const struct rs_profile *profile = report->profile;
    const struct rs_text_style *style = &report->options->style;
    const struct rs_heap *heap = rs_heap_of(profile);
    struct rs_buffer line = {0};
    if (!heap)
        return;
    rs_buffer_printf(&line, "Heap: %s allocated, %s at the peak",
                     rs_size_text(bytes_of(profile, heap, RS_HEAP_VIEW_ALLOCATED)).text,
                     rs_size_text(bytes_of(profile, heap, RS_HEAP_VIEW_PEAK)).text);
    if (heap->peak_time > profile->account.first_time)
        rs_buffer_printf(&line, " (%s in)", rs_duration_text(heap->peak_time - profile->account.first_time).text);
    rs_buffer_printf(&line, ", %s live at the end", rs_size_text(bytes_of(profile, heap, RS_HEAP_VIEW_LIVE)).text);
    if (heap->most_resident)
        rs_buffer_printf(&line, "; up to %s resident", rs_size_text(heap->most_resident).text);
    rs_put_wrapped(out, style, rs_buffer_string(&line), 0);
    rs_buffer_char(out, '\n');

    size_t shown = RS_MIN(heap->growing.count, style->lines ? GROWING_ON_A_SCREEN : GROWING_IN_A_FILE);
    if (shown) {
        rs_put_inked(out, style, RS_INK_STRONG, "Stacks that keep growing");
        if (shown < heap->growing.count)
            rs_buffer_printf(out, " (%zu of %zu; --json has all)", shown, heap->growing.count);
        rs_buffer_char(out, '\n');
    }
    for (size_t i = 0; i < shown; i++) {
        const struct rs_growing_stack *growing = &heap->growing.items[i];
        size_t start = out->size;
        rs_buffer_printf(out, "  %10s/s, now %10s  ", rs_size_text(growing->per_second).text,
                         rs_size_text(growing->live).text);
        rs_put_stack_line(out, style, profile, growing->stack, out->size - start);
    }
    out->failed |= line.failed;
    rs_buffer_free(&line);
}

void rs_heap_summary_json(const struct rs_profile *profile, struct rs_json *json)
{
    static const char *const names[] = {
        [RS_HEAP_VIEW_ALLOCATED] = "allocated", [RS_HEAP_VIEW_PEAK] = "peak", [RS_HEAP_VIEW_LIVE] = "live"};
    const struct rs_heap *heap = rs_heap_of(profile);
    if (!heap)
        return;
    rs_json_object(json, "heap");
    for (enum rs_heap_view view = 0; view < RS_HEAP_VIEW_COUNT; view++) {
        rs_json_object(json, names[view]);
        rs_json_unsigned(json, "bytes", bytes_of(profile, heap, view));
        rs_json_unsigned(json, "margin", rs_margin_of(heap->totals[view].variance));
        rs_json_unsigned(json, "objects", profile->events.items[heap->objects[view]].period);
        rs_json_close(json);
    }
    rs_json_unsigned(json, "interval", heap->interval);
    rs_json_unsigned(json, "peak_time", heap->peak_time);
    rs_json_unsigned(json, "most_resident", heap->most_resident);
    rs_json_array(json, "growing");
    for (size_t i = 0; i < heap->growing.count; i++) {
        const struct rs_growing_stack *growing = &heap->growing.items[i];
        rs_json_object(json, NULL);
        rs_json_unsigned(json, "bytes", growing->live);
        rs_json_unsigned(json, "bytes_per_second", growing->per_second);
        rs_stack_json(json, "stack", profile, growing->stack);
        rs_json_close(json);
    }
    rs_json_close(json);
    rs_json_close(json);
}
