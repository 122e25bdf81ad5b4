/* SPDX-License-Identifier: MIT */
/* A profile's rows and stacks. */
#include <limits.h>

#include "api/profile.h"
#include "output/common/labels.h"

static double share(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

static bool add_row(struct rs_public_profile *self, const struct rs_breakdown *breakdown, const struct rs_entry *entry,
                    struct rs_buffer *label)
{
    const struct rs_sort_keys *keys = &breakdown->options.keys;
    const char **texts = rs_arena_alloc(&self->row_text, (keys->count + 1) * sizeof *texts);
    if (!texts)
        return false;
    for (size_t i = 0; i < keys->count; i++) {
        const char *text = rs_entry_label(label, breakdown, entry, keys->items[i], 0);
        if (label->failed || !(texts[i] = rs_arena_string(&self->row_text, text, strlen(text))))
            return false;
    }
    texts[keys->count] = NULL;
    struct rs_row_total row = {
        .keys = texts,
        .self_samples = entry->self.samples,
        .self_period = entry->self.period,
        .total_samples = entry->total.samples,
        .total_period = entry->total.period,
        .self_share = share(entry->self.period, breakdown->whole.period),
        .total_share = share(entry->total.period, breakdown->whole.period),
    };
    return rs_vector_push(&self->rows, row);
}

static bool has_labels(const struct rs_analysis_options *has, const struct rs_analysis_options *needs)
{
    for (size_t i = 0; *needs->labels[i]; i++) {
        size_t at = 0;
        while (*has->labels[at] && strcmp(has->labels[at], needs->labels[i]) != 0)
            at++;
        if (!*has->labels[at])
            return false;
    }
    return true;
}

int rs_profile_list_rows(struct rs_profile *profile, const char *event, const char *keys, unsigned flags,
                         struct rs_error *error)
{
    struct rs_public_profile *self = rs_public_profile_of(profile);
    self->rows.count = 0;
    rs_arena_free(&self->row_text);
    if (flags & ~(unsigned)RS_ROWS_CHILDREN)
        return rs_fail(error, EINVAL, "a flag for rows is unknown");
    int found = rs_public_profile_find_event(self, event, error);
    struct rs_breakdown_options options = {.event = (uint32_t)found, .children = flags & RS_ROWS_CHILDREN};
    if (found < 0 || rs_sort_keys_parse(keys ? keys : "", &options.keys, error) < 0)
        return found < 0 ? found : -EINVAL;
    struct rs_analysis_options needs = {0};
    rs_sort_keys_prepare(&options.keys, RS_DEFAULT_TIME_QUANTUM, &needs);
    if (!rs_public_profile_has(self, &needs) || !has_labels(&self->analysis, &needs))
        return rs_fail(error, EINVAL,
                       "the profile was loaded without what '%s' needs; give it as `keys` in rs_profile_options", keys);

    struct rs_breakdown *breakdown = rs_breakdown_new(profile, &options, error);
    if (!breakdown)
        return -ENOMEM;
    struct rs_buffer label = {0};
    bool ok = breakdown->entries.count <= INT_MAX;
    for (size_t i = 0; ok && i < breakdown->entries.count; i++)
        ok = add_row(self, breakdown, &breakdown->entries.items[i], &label);
    rs_buffer_free(&label);
    rs_breakdown_free(breakdown);
    self->rows.count = ok ? self->rows.count : 0;
    return ok ? (int)self->rows.count : rs_fail_memory(error);
}

const struct rs_row_total *rs_profile_row(const struct rs_profile *profile, size_t index)
{
    const struct rs_public_profile *self = rs_public_profile_of(profile);
    return index < self->rows.count ? &self->rows.items[index] : NULL;
}

static struct rs_stack_frame *make_frames(const struct rs_profile *profile)
{
    struct rs_stack_frame *frames = calloc(profile->stacks.count + 1, sizeof *frames);
    for (size_t i = 0; frames && i < profile->stacks.count; i++) {
        const struct rs_profile_stack *node = &profile->stacks.items[i];
        const struct rs_profile_frame *frame = &profile->frames.items[node->frame];
        const struct rs_profile_function *function = &profile->functions.items[frame->function];
        frames[i] = (struct rs_stack_frame){
            .caller = node->parent == RS_NONE ? NULL : &frames[node->parent],
            .function = function->name,
            .module = profile->modules.items[function->module].name,
            .file = frame->file,
            .line = frame->line,
            .is_inlined = function->inlined,
            .is_kernel = function->kind == RS_CODE_KERNEL,
        };
    }
    return frames;
}

int rs_profile_list_stacks(struct rs_profile *profile, const char *event, struct rs_error *error)
{
    struct rs_public_profile *self = rs_public_profile_of(profile);
    self->stacks.count = 0;
    int found = rs_public_profile_find_event(self, event, error);
    if (found < 0)
        return found;
    if (profile->rows.count > INT_MAX || !rs_vector_reserve(&self->stacks, profile->rows.count) ||
        (!self->frames && !(self->frames = make_frames(profile))))
        return rs_fail_memory(error);
    for (size_t i = 0; i < profile->rows.count; i++) {
        const struct rs_profile_row *row = &profile->rows.items[i];
        const struct rs_profile_context *context = &profile->contexts.items[row->context];
        const struct rs_profile_thread *thread = &profile->threads.items[context->thread];
        if (context->event == (uint32_t)found)
            self->stacks.items[self->stacks.count++] = (struct rs_stack_total){
                &self->frames[row->stack],    row->samples, row->period, thread->comm, thread->pid, thread->tid,
                rs_state_name(context->state)};
    }
    return (int)self->stacks.count;
}

const struct rs_stack_total *rs_profile_stack(const struct rs_profile *profile, size_t index)
{
    const struct rs_public_profile *self = rs_public_profile_of(profile);
    return index < self->stacks.count ? &self->stacks.items[index] : NULL;
}
