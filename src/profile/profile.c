/* SPDX-License-Identifier: MIT */
#include "profile/profile.h"

#include "profile/core_kinds.h"

#define FEW_EVENTS 64
#define MOST_STEPS (UINT64_C(1) << 30)

void rs_event_add(struct rs_profile_event *sum, const struct rs_profile_event *part)
{
    sum->has_stacks |= part->has_stacks;
    sum->period_varies |= part->period_varies;
    sum->samples += part->samples;
    sum->period += part->period;
    sum->all_samples += part->all_samples;
    sum->all_period += part->all_period;
    sum->all_period_squares += part->all_period_squares;
    sum->lost += part->lost;
}

static bool begins_with_name(const char *text, const char *name)
{
    size_t length = strlen(name);
    return length && strncmp(text, name, length) == 0 && (strchr(":/", text[length]) || name[length - 1] == '/');
}

bool rs_event_is_named(const struct rs_profile_event *event, const char *name)
{
    size_t kind = rs_core_kind_length(event->name);
    return event->role != RS_ROLE_PART &&
           (begins_with_name(event->name, name) || (kind && begins_with_name(event->name + kind, name)));
}

int rs_profile_check_breadth(const struct rs_profile *profile, const char *remedy, struct rs_error *error)
{
    size_t events = 0;
    for (size_t i = 0; i < profile->events.count; i++)
        events += profile->events.items[i].all_samples != 0;
    /* Frames and contexts are hashed, where the rest is only stepped over. */
    uint64_t steps = profile->rows.count + profile->stacks.count + profile->moments.count / 4 +
                     16 * (uint64_t)(profile->frames.count + profile->contexts.count);
    if (events <= FEW_EVENTS || steps <= MOST_STEPS / events)
        return 0;
    return rs_fail(error, E2BIG,
                   "%zu events have samples, which is too many to show together in a recording this large; %s", events,
                   remedy);
}

bool rs_profile_attach(struct rs_profile *profile, struct rs_profile_result result)
{
    if (rs_vector_push(&profile->results, result))
        return true;
    result.free(result.result);
    return false;
}

const void *rs_profile_result_of(const struct rs_profile *profile, const struct rs_analyser *analyser)
{
    for (size_t i = 0; i < profile->results.count; i++)
        if (profile->results.items[i].analyser == analyser)
            return profile->results.items[i].result;
    return NULL;
}

void rs_profile_free(struct rs_profile *profile)
{
    if (!profile)
        return;
    for (size_t i = 0; i < profile->results.count; i++)
        profile->results.items[i].free(profile->results.items[i].result);
    rs_vector_free(&profile->results);
    rs_vector_free(&profile->events);
    rs_vector_free(&profile->threads);
    rs_vector_free(&profile->modules);
    rs_vector_free(&profile->functions);
    rs_vector_free(&profile->frames);
    rs_vector_free(&profile->stacks);
    rs_vector_free(&profile->contexts);
    rs_vector_free(&profile->rows);
    rs_vector_free(&profile->moments);
    rs_vector_free(&profile->spans);
    rs_vector_free(&profile->losses);
    rs_string_table_free(&profile->strings);
    free(profile);
}

uint32_t rs_stack_site(const struct rs_profile *profile, uint32_t leaf)
{
    uint32_t site = rs_stack_outside_inlines(profile, leaf);
    for (uint32_t stack = site; stack != RS_NONE; stack = profile->stacks.items[stack].parent) {
        const struct rs_profile_function *function = rs_stack_function(profile, stack);
        if (function->inlined)
            continue;
        if (function->kind == RS_CODE_PROGRAM || function->kind == RS_CODE_JIT)
            return stack;
        if (function->kind == RS_CODE_LIBRARY && rs_stack_function(profile, site)->kind == RS_CODE_KERNEL)
            site = stack;
    }
    return site;
}
