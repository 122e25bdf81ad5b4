/* SPDX-License-Identifier: MIT */
#include "output/common/estimates.h"

#include "profile/heap/heap.h"

/* What the whole of each quantity is scaled to. */
#define WHOLE 0x1p62

static struct rs_rounded_estimate unscale(struct rs_weight weight, struct rs_estimate whole)
{
    return (struct rs_rounded_estimate){(uint64_t)fmin((double)weight.samples / WHOLE * whole.objects + 0.5, WHOLE),
                                        rs_margin_of((double)weight.period / WHOLE * whole.variance)};
}

/* Both add up as samples and periods do, so a second breakdown, of rows that hold them instead, finds the sums. */
int rs_breakdown_estimate(const struct rs_breakdown *breakdown, struct rs_entry_estimates **estimates,
                          struct rs_error *error)
{
    const struct rs_heap *heap = rs_heap_of(breakdown->profile);
    enum rs_heap_view view = rs_heap_view_of(heap, breakdown->options.event);
    *estimates = NULL;
    if (view == RS_HEAP_VIEW_COUNT)
        return 0;
    struct rs_estimate whole = {fmax(heap->totals[view].objects, 1), fmax(heap->totals[view].variance, 1)};
    struct rs_profile shadow = *breakdown->profile;
    if (!(shadow.rows.items = rs_array_new(shadow.rows.count, sizeof *shadow.rows.items)))
        return rs_fail_memory(error);
    for (size_t i = 0; i < shadow.rows.count; i++) {
        struct rs_profile_row *row = &shadow.rows.items[i];
        *row = breakdown->profile->rows.items[i];
        row->samples = (uint64_t)(fmin(heap->rows[i].objects / whole.objects, 1) * WHOLE);
        row->period = (uint64_t)(fmin(heap->rows[i].variance / whole.variance, 1) * WHOLE);
    }
    struct rs_breakdown *sums = rs_breakdown_new(&shadow, &breakdown->options, error);
    if (sums && (*estimates = rs_array_new(sums->id_count, sizeof **estimates)))
        for (const struct rs_entry *entry = sums->entries.items; sums->entries.count--; entry++)
            (*estimates)[entry->id] =
                (struct rs_entry_estimates){unscale(entry->self, whole), unscale(entry->total, whole)};
    rs_breakdown_free(sums);
    free(shadow.rows.items);
    return *estimates ? 0 : rs_fail_memory(error);
}
