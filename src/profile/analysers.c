/* SPDX-License-Identifier: MIT */
#include "profile/analyser.h"
#include "profile/counting.h"
#include "profile/crash.h"
#include "profile/dropped.h"
#include "profile/heap/heap.h"
#include "profile/wall.h"

/* One that labels or claims samples goes before the totals. */
const struct rs_analyser *const rs_standard_analysers[] = {
    &rs_heap_analyser, &rs_totals_analyser, &rs_wall_analyser, &rs_dropped_analyser, &rs_crash_analyser, NULL,
};

static bool label_mode(void *state RS_UNUSED, struct rs_totals *totals, struct rs_analysed_sample *sample)
{
    static const char *const modes[PERF_RECORD_MISC_CPUMODE_MASK + 1] = {
        [PERF_RECORD_MISC_KERNEL] = "kernel",         [PERF_RECORD_MISC_USER] = "user",
        [PERF_RECORD_MISC_HYPERVISOR] = "hypervisor", [PERF_RECORD_MISC_GUEST_KERNEL] = "guest kernel",
        [PERF_RECORD_MISC_GUEST_USER] = "guest user",
    };
    const char *mode = modes[sample->item->record->misc & PERF_RECORD_MISC_CPUMODE_MASK];
    return !mode || rs_totals_label(totals, &sample->labels, (struct rs_label){"mode", mode});
}

const struct rs_analyser rs_mode_analyser = {.sample = label_mode};
