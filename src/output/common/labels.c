/* SPDX-License-Identifier: MIT */
#include "output/common/labels.h"

#include "base/clock.h"
#include "output/common/number.h"
#include "profile/import/origin.h"
#include "profile/label_sets.h"

const char *rs_state_name(enum rs_thread_state state)
{
    return state == RS_STATE_RUNNING ? "running" : state == RS_STATE_BLOCKED ? "blocked" : "runnable";
}

void rs_put_timestamp(struct rs_buffer *out, uint64_t time, bool nanoseconds, int seconds_width)
{
    uint64_t fraction = time % RS_SECOND;
    rs_put_unsigned(out, time / RS_SECOND, seconds_width);
    rs_buffer_char(out, '.');
    rs_put_zero_padded(out, nanoseconds ? fraction : fraction / RS_MICROSECOND, nanoseconds ? 9 : 6);
}

const char *rs_frame_label(struct rs_buffer *scratch, const struct rs_profile *profile, uint32_t frame_index,
                           enum rs_sort_key key, unsigned flags)
{
    const struct rs_profile_frame *frame = &profile->frames.items[frame_index];
    const struct rs_profile_function *function = &profile->functions.items[frame->function];
    scratch->size = 0;
    if (key == RS_KEY_DSO) {
        rs_buffer_text(scratch, profile->modules.items[function->module].name);
    } else if ((key == RS_KEY_SRCLINE || key == RS_KEY_SRCFILE) && frame->file) {
        rs_buffer_text(scratch, flags & RS_LABEL_FULL_PATH ? frame->file : rs_base_name(frame->file));
        if (key == RS_KEY_SRCLINE)
            rs_buffer_printf(scratch, ":%u", frame->line);
    } else if (key == RS_KEY_SRCFILE) {
        rs_buffer_text(scratch, "[unknown]");
    } else {
        rs_buffer_text(scratch, function->name);
        if (key != RS_KEY_SYM && function->named && !function->inlined && function->kind != RS_CODE_MARKER &&
            !rs_origin_of(profile)) {
            rs_buffer_text(scratch, "+0x");
            rs_put_hex(scratch, frame->offset - function->start, 0);
        }
        if (function->inlined && (flags & RS_LABEL_MARK_INLINED))
            rs_buffer_text(scratch, " (inlined)");
    }
    return rs_buffer_string(scratch);
}

static const char *function_label(struct rs_buffer *scratch, const struct rs_breakdown *breakdown, uint32_t frame,
                                  unsigned flags)
{
    unsigned inlining = breakdown->inlining_of_code[breakdown->code_of_frame[frame]];
    rs_frame_label(scratch, breakdown->profile, frame, RS_KEY_SYM, 0);
    if (flags & RS_LABEL_MARK_INLINED && inlining & RS_IS_INLINED)
        rs_buffer_text(scratch, inlining & RS_IS_CALLED ? " (partly inlined)" : " (inlined)");
    return rs_buffer_string(scratch);
}

static const char *chosen_label(struct rs_buffer *scratch, const struct rs_profile *profile, uint32_t frame,
                                enum rs_sort_key key, unsigned flags)
{
    if (frame == RS_NONE) {
        rs_buffer_text(scratch, "[other]");
        return rs_buffer_string(scratch);
    }
    rs_frame_label(scratch, profile, frame, key == RS_KEY_LINE ? RS_KEY_SRCLINE : RS_KEY_SYM, flags);
    if (key == RS_KEY_LINE && profile->is_tidy && profile->frames.items[frame].file)
        rs_buffer_printf(scratch, " in %s", profile->functions.items[profile->frames.items[frame].function].name);
    return rs_buffer_string(scratch);
}

int64_t rs_entry_number(const struct rs_breakdown *breakdown, const struct rs_entry *entry, enum rs_sort_key key,
                        const struct rs_label *label)
{
    bool is_summed = rs_sort_key_form(&breakdown->options.keys, key) == RS_FORM_SUMMED;
    return is_summed ? (int64_t)((uint64_t)label->number * entry->total.samples) : label->number;
}

const char *rs_entry_label(struct rs_buffer *scratch, const struct rs_breakdown *breakdown,
                           const struct rs_entry *entry, enum rs_sort_key key, unsigned flags)
{
    const struct rs_profile *profile = breakdown->profile;
    const struct rs_profile_context *context = &profile->contexts.items[entry->context];
    const struct rs_profile_thread *threads = profile->threads.items;
    const struct rs_profile_thread *final = &threads[breakdown->final_thread[context->thread]];
    scratch->size = 0;
    if (rs_sort_key_is_label(key)) {
        const struct rs_label *label = rs_sort_key_label(&breakdown->options.keys, key, profile, entry->context);
        if (label && !label->text)
            rs_buffer_printf(scratch, "%lld", (long long)rs_entry_number(breakdown, entry, key, label));
        else
            rs_buffer_text(scratch, label ? label->text : "-");
        return rs_buffer_string(scratch);
    }
    switch (key) {
    case RS_KEY_COMM:
        rs_buffer_text(scratch, entry->has_many_comms ? "[several]" : threads[context->thread].comm);
        break;
    case RS_KEY_PID:
    case RS_KEY_TID:
        rs_buffer_printf(scratch, "%d:%s", final->tid, final->comm);
        break;
    case RS_KEY_TGID:
        rs_buffer_printf(scratch, "%d:%s", threads[context->thread].pid, final->process);
        break;
    case RS_KEY_CPU:
        rs_buffer_printf(scratch, "%.3d", (int32_t)context->cpu);
        break;
    case RS_KEY_CGROUP:
        rs_buffer_text(scratch, context->cgroup ? context->cgroup : "N/A");
        break;
    case RS_KEY_TIME:
        rs_put_timestamp(scratch, context->time, flags & RS_LABEL_NANOSECONDS, 0);
        break;
    case RS_KEY_STATE:
        rs_buffer_text(scratch, rs_state_name(context->state));
        break;
    case RS_KEY_WAKER:
        if (context->waker == RS_NONE)
            rs_buffer_char(scratch, '-');
        else
            rs_buffer_printf(scratch, "%d:%s", threads[context->waker].tid, threads[context->waker].comm);
        break;
    case RS_KEY_SITE:
    case RS_KEY_LINE:
    case RS_KEY_PARENT:
        return chosen_label(scratch, profile, rs_chosen_frame(breakdown, key, entry->row), key, flags);
    case RS_KEY_SYM:
        return function_label(scratch, breakdown, entry->frame, flags);
    default:
        return rs_frame_label(scratch, profile, entry->frame, key, flags);
    }
    return rs_buffer_string(scratch);
}
