/* SPDX-License-Identifier: MIT */
#include "profile/crash.h"

#include "perfdata/header.h"

/* The recorder adds the stack as a sample at the trigger's own time. An earlier sample would blame the wrong code. */
struct crash {
    uint64_t time, tid;
    uint32_t stack;
};

static int start(void *state, struct rs_totals *totals, const void *settings RS_UNUSED,
                 struct rs_error *error RS_UNUSED)
{
    struct crash *crash = state;
    const char *source = rs_header_note(totals->header, RS_NOTE_TRIGGER_STACK);
    crash->stack = RS_NONE;
    return rs_header_note(totals->header, RS_NOTE_TRIGGER_SIGNAL) && !(source && strcmp(source, "none") == 0) &&
           rs_header_note_number(totals->header, RS_NOTE_TRIGGER_TIME, &crash->time) &&
           rs_header_note_number(totals->header, RS_NOTE_TRIGGER_TID, &crash->tid);
}

static bool see_sample(void *state, struct rs_totals *totals, struct rs_analysed_sample *sample)
{
    struct crash *crash = state;
    const struct rs_pipeline_item *item = sample->item;
    if (item->time != crash->time || (uint64_t)item->task.thread->tid != crash->tid || sample->stack == RS_NONE)
        return true;
    crash->stack = sample->stack;
    return rs_totals_keep_stack(totals, sample->stack);
}

static bool publish(void *state, struct rs_profile *profile, const struct rs_renumbering *numbers)
{
    const struct crash *crash = state;
    uint32_t *stack = malloc(sizeof *stack);
    if (!stack)
        return false;
    *stack = rs_renumbered_stack(numbers, crash->stack);
    return rs_profile_attach(profile, (struct rs_profile_result){&rs_crash_analyser, stack, free});
}

const struct rs_analyser rs_crash_analyser = {
    .state_size = sizeof(struct crash), .start = start, .sample = see_sample, .publish = publish};

uint32_t rs_crash_stack(const struct rs_profile *profile)
{
    const uint32_t *stack = rs_profile_result_of(profile, &rs_crash_analyser);
    return stack ? *stack : RS_NONE;
}
