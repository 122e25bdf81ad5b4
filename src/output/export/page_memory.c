/* SPDX-License-Identifier: MIT */
#include "output/export/page_memory.h"

#include "profile/heap/heap.h"

#define MOST_STEPS 8192

static void put_level(const struct rs_export *job, const struct rs_heap_level *level, struct rs_json *json)
{
    rs_json_array(json, NULL);
    rs_json_unsigned(json, NULL, rs_summary_elapsed(&job->summary, level->time));
    rs_json_unsigned(json, NULL, level->live);
    rs_json_unsigned(json, NULL, level->resident);
    rs_json_close(json);
}

/* Of each short step it keeps the highest of either curve, and the last, so that no peak is smoothed away. */
void rs_page_memory_json(const struct rs_export *job, struct rs_json *json)
{
    const struct rs_heap *heap = rs_heap_of(job->profile);
    if (!heap)
        return;
    const struct rs_heap_level *levels = heap->levels.items;
    uint64_t step = (job->summary.end - job->summary.start) / MOST_STEPS;
    rs_json_array(json, "memory");
    for (size_t first = 0, end; first < heap->levels.count; first = end) {
        size_t live = first, resident = first;
        for (end = first + 1; end < heap->levels.count && levels[end].time - levels[first].time <= step; end++) {
            live = levels[end].live > levels[live].live ? end : live;
            resident = levels[end].resident > levels[resident].resident ? end : resident;
        }
        for (size_t i = first; i < end; i++)
            if (i == live || i == resident || i + 1 == end)
                put_level(job, &levels[i], json);
    }
    rs_json_close(json);
}
