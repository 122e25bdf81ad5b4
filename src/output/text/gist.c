/* SPDX-License-Identifier: MIT */
#include "output/text/gist.h"

#include "output/common/chosen_frames.h"
#include "output/common/classes.h"
#include "output/common/columns.h"
#include "profile/import/origin.h"

enum {
    MOST_THREADS = 5,
    MOST_CALLERS = 3,
    LONGEST_NAME = 40,
    LEAST_PERCENT = 3,
};

static unsigned percent(uint64_t part, uint64_t whole)
{
    return whole ? (unsigned)(100 * (double)part / (double)whole + 0.5) : 0;
}

/* Of `count` sums, which is more than 0. */
static size_t heaviest(const uint64_t *sums, size_t count)
{
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        best = sums[i] > sums[best] ? i : best;
    return best;
}

static const char *name_of_class(const struct rs_profile *profile, const uint32_t *class_of_context, size_t class)
{
    size_t context = 0;
    while (class_of_context[context] != class)
        context++;
    return profile->threads.items[profile->contexts.items[context].thread].comm;
}

void rs_put_thread_gist(struct rs_buffer *out, const struct rs_profile *profile, uint32_t event, uint64_t whole)
{
    uint32_t count, *classes = rs_classify_contexts(profile, &(struct rs_sort_keys){{RS_KEY_COMM}, 1}, &count);
    uint64_t *sums = classes ? rs_array_new(count, sizeof *sums) : NULL;
    const struct rs_origin *origin = rs_origin_of(profile);
    const char *opening = origin && origin->roots_name_threads ? "By first name on the stack: " : "By thread: ";
    out->failed |= !sums;
    for (size_t i = 0; sums && count > 1 && i < profile->rows.count; i++)
        if (profile->contexts.items[profile->rows.items[i].context].event == event)
            sums[classes[profile->rows.items[i].context]] += profile->rows.items[i].period;
    for (size_t shown = 0; sums && shown < MOST_THREADS; shown++) {
        size_t class = heaviest(sums, count);
        if (percent(sums[class], whole) < LEAST_PERCENT ||
            (!shown && percent(sums[class], profile->events.items[event].period) >= 90))
            break;
        rs_buffer_printf(out, "%s%s %u%%", shown ? ", " : opening, name_of_class(profile, classes, class),
                         percent(sums[class], whole));
        sums[class] = 0;
    }
    free(sums);
    free(classes);
}

/* By function: what it calls in libraries and the kernel, through no other of the program's own. */
static uint64_t *charge_callers(const struct rs_profile *profile, uint32_t event)
{
    bool *is_own = rs_array_new(profile->functions.count, sizeof *is_own);
    uint64_t *sums = is_own ? rs_array_new(profile->functions.count, sizeof *sums) : NULL;
    for (size_t i = 0; sums && i < profile->functions.count; i++)
        is_own[i] = rs_is_own_code(&profile->functions.items[i], profile->functions.items[i].file);
    for (size_t i = 0; sums && i < profile->rows.count; i++) {
        const struct rs_profile_row *row = &profile->rows.items[i];
        enum rs_code_kind kind = rs_stack_function(profile, row->stack)->kind;
        if (profile->contexts.items[row->context].event != event || (kind != RS_CODE_KERNEL && kind != RS_CODE_LIBRARY))
            continue;
        for (uint32_t stack = row->stack; stack != RS_NONE; stack = profile->stacks.items[stack].parent) {
            uint32_t function = profile->frames.items[profile->stacks.items[stack].frame].function;
            if (is_own[function] && profile->functions.items[function].named) {
                sums[function] += row->period;
                break;
            }
        }
    }
    free(is_own);
    return sums;
}

static void put_callers(struct rs_buffer *out, const struct rs_profile *profile, uint32_t event, uint64_t whole)
{
    uint64_t *sums = charge_callers(profile, event);
    out->failed |= !sums;
    for (size_t shown = 0; sums && shown < MOST_CALLERS; shown++) {
        size_t function = heaviest(sums, profile->functions.count);
        if (percent(sums[function], whole) < LEAST_PERCENT)
            break;
        rs_buffer_text(out, shown ? ", " : ", called from ");
        rs_put_fitted(out, profile->functions.items[function].name, LONGEST_NAME);
        rs_buffer_printf(out, " (%u%%)", percent(sums[function], whole));
        sums[function] = 0;
    }
    free(sums);
}

void rs_put_caller_gist(struct rs_buffer *out, const struct rs_profile *profile, uint32_t event, uint64_t whole)
{
    uint64_t by_kind[RS_CODE_MARKER + 1] = {0};
    for (size_t i = 0; i < profile->rows.count; i++)
        if (profile->contexts.items[profile->rows.items[i].context].event == event)
            by_kind[rs_stack_function(profile, profile->rows.items[i].stack)->kind] += profile->rows.items[i].period;
    unsigned kernel = percent(by_kind[RS_CODE_KERNEL], whole), library = percent(by_kind[RS_CODE_LIBRARY], whole);
    if (2 * (by_kind[RS_CODE_KERNEL] + by_kind[RS_CODE_LIBRARY]) <= profile->events.items[event].period ||
        !(kernel || library))
        return;
    if (kernel)
        rs_buffer_printf(out, "%u%% is in the kernel", kernel);
    if (library)
        rs_buffer_printf(out, "%s%u%%%s in libraries", kernel ? " and " : "", library, kernel ? "" : " is");
    put_callers(out, profile, event, whole);
}
