/* SPDX-License-Identifier: MIT */
/* What is missing from a profile of the heap. */
#include "output/common/finders.h"
#include "profile/heap/heap.h"
#include "profile/heap/records.h"

static void find_heap_losses(struct rs_findings *findings, const struct rs_profile *profile, const struct rs_heap *heap)
{
    struct rs_advice advice = rs_advise_on_lost_samples(profile->header);
    uint64_t number,
        produced = heap->lost_allocations + profile->events.items[heap->bytes[RS_HEAP_VIEW_ALLOCATED]].all_samples;
    if (heap->lost_changes)
        rs_findings_add(findings,
                        (struct rs_finding){"heap_lost_frees", NULL, NULL, advice.text, heap->lost_changes, 0, true},
                        "Up to %s sampled free%s got lost, so heap-live and heap-peak may show memory that was freed",
                        COUNT(heap->lost_changes), PLURAL(heap->lost_changes));
    if (heap->lost_allocations)
        rs_findings_add(
            findings,
            (struct rs_finding){"heap_lost_allocations", NULL, NULL, advice.text, heap->lost_allocations, produced},
            "%s of sampled allocations got lost, so the heap's figures are too low",
            SHARE(heap->lost_allocations, produced));
    if (rs_header_note_number(profile->header, RS_NOTE_HEAP_PAUSES, &number))
        rs_findings_add(findings, (struct rs_finding){.kind = "heap_paused", .part = number, .serious = true},
                        "Sampling was paused, so heap-live and heap-peak may show memory that was freed meanwhile");
    if (rs_header_note_number(profile->header, RS_NOTE_HEAP_THINNED_TO, &number))
        rs_findings_add(
            findings, (struct rs_finding){.kind = "heap_thinned", .fix = "raise --max-memory", .serious = true},
            "For want of memory, allocations from before the window were thinned to one in %s, which widens margins",
            rs_size_text(number).text);
}

void rs_find_heap_gaps(struct rs_findings *findings, const struct rs_profile *profile)
{
    const struct rs_heap *heap = rs_heap_of(profile);
    if (!heap)
        return;
    find_heap_losses(findings, profile, heap);
    const struct rs_unseen_programs *bare = &heap->without_sampler, *own = &heap->with_own_allocator;
    if (bare->count)
        rs_findings_add(
            findings,
            (struct rs_finding){.kind = "heap_no_sampler", .subject = bare->name, .part = bare->count, .serious = true},
            "The heap of %s program%s, such as %s, is missing: one that is static, set-user-ID or started without "
            "LD_PRELOAD has no sampler",
            COUNT(bare->count), PLURAL(bare->count), bare->name);
    if (own->count)
        rs_findings_add(findings,
                        (struct rs_finding){"heap_own_allocator", own->name, NULL,
                                            "link with the allocator's shared library", own->count, 0, true},
                        "The sampler sees only the mappings of %s program%s, such as %s, with an allocator linked in",
                        COUNT(own->count), PLURAL(own->count), own->name);
    if (rs_header_note(profile->header, RS_NOTE_HEAP_JOINED))
        rs_findings_add(findings, (struct rs_finding){.kind = "heap_joined_late", .serious = true},
                        "The heap's figures leave out what was allocated before the recording began");
    uint64_t peak = profile->events.items[heap->bytes[RS_HEAP_VIEW_PEAK]].all_period;
    if (heap->most_resident / 2 > peak + 32 * RS_MIB && !own->count &&
        !rs_header_note(profile->header, RS_NOTE_HEAP_JOINED))
        rs_findings_add(
            findings,
            (struct rs_finding){
                .kind = "heap_unexplained", .part = heap->most_resident - peak, .whole = heap->most_resident},
            "Up to %s was resident, and allocations explain only %s; the rest may be mapped files, freed memory that "
            "the allocator keeps, or a private allocator's",
            rs_size_text(heap->most_resident).text, rs_size_text(peak).text);
    if (!bare->count && !own->count && !profile->events.items[heap->bytes[RS_HEAP_VIEW_ALLOCATED]].all_samples &&
        !profile->events.items[heap->bytes[RS_HEAP_VIEW_PEAK]].all_samples)
        rs_findings_add(findings,
                        (struct rs_finding){
                            .kind = "heap_no_samples", .fix = "sample more often, as with --heap=4K", .serious = true},
                        "No allocation was sampled: too little came from malloc, new and mmap");
}
