/* SPDX-License-Identifier: MIT */
#include "output/common/labels.h"
#include "output/text/summary.h"
#include "profile/label_sets.h"

static void put_optional(struct rs_json *json, const char *key, uint32_t value)
{
    if (value == RS_NONE)
        rs_json_string(json, key, NULL);
    else
        rs_json_unsigned(json, key, value);
}

static void put_waker(struct rs_json *json, const struct rs_profile *profile, uint32_t waker)
{
    rs_json_string(json, "waker", waker == RS_NONE ? NULL : profile->threads.items[waker].comm);
    put_optional(json, "waker_tid", waker == RS_NONE ? RS_NONE : (uint32_t)profile->threads.items[waker].tid);
}

/* A field goes by its bare name, unless a row may have another member of that name. */
static const char *member_name(const struct rs_sort_keys *keys, enum rs_sort_key key)
{
    static const char *const taken[] = {"event", "samples", "generation", "inlined"};
    const char *name = rs_sort_key_name(keys, key), *bare = rs_sort_key_heading(keys, key);
    bool is_bare = !rs_label_key_find(name)->heading && !rs_is_sort_key(bare);
    for (size_t i = 0; i < RS_COUNT_OF(taken); i++)
        is_bare &= strcmp(bare, taken[i]) != 0;
    return is_bare ? bare : name;
}

static void put_label(struct rs_json *json, const struct rs_breakdown *breakdown, const struct rs_entry *entry,
                      enum rs_sort_key key)
{
    const struct rs_label *label = rs_sort_key_label(&breakdown->options.keys, key, breakdown->profile, entry->context);
    rs_json_key(json, member_name(&breakdown->options.keys, key));
    if (label && !label->text)
        rs_json_signed(json, NULL, rs_entry_number(breakdown, entry, key, label));
    else
        rs_json_string(json, NULL, label ? label->text : NULL);
}

static void put_keys(struct rs_json *json, const struct rs_breakdown *breakdown, const struct rs_entry *entry,
                     unsigned flags, struct rs_buffer *label)
{
    const struct rs_sort_keys *keys = &breakdown->options.keys;
    const struct rs_profile_context *context = &breakdown->profile->contexts.items[entry->context];
    const struct rs_profile_thread *thread = &breakdown->profile->threads.items[context->thread];
    for (size_t i = 0; i < keys->count; i++) {
        enum rs_sort_key key = keys->items[i];
        const char *name = rs_sort_key_name(keys, key);
        if (key == RS_KEY_PID || key == RS_KEY_TID || key == RS_KEY_TGID)
            rs_json_signed(json, name, key == RS_KEY_TID ? thread->tid : thread->pid);
        else if (key == RS_KEY_CPU)
            put_optional(json, name, context->cpu);
        else if (key == RS_KEY_TIME)
            rs_json_unsigned(json, name, context->time);
        else if (key == RS_KEY_CGROUP)
            rs_json_string(json, name, context->cgroup);
        else if (rs_sort_key_is_label(key))
            put_label(json, breakdown, entry, key);
        else if (key == RS_KEY_WAKER)
            put_waker(json, breakdown->profile, context->waker);
        else
            rs_json_string(json, name, rs_entry_label(label, breakdown, entry, key, flags));
    }
    if (rs_sort_keys_have(keys, RS_KEY_PID) && !rs_sort_keys_have(keys, RS_KEY_TID))
        rs_json_signed(json, "tid", thread->tid);
    uint32_t generation = rs_sort_keys_have(keys, RS_KEY_PID) || rs_sort_keys_have(keys, RS_KEY_TID)
                              ? thread->generation
                          : rs_sort_keys_have(keys, RS_KEY_TGID) ? thread->process_generation
                                                                 : 0;
    if (generation)
        rs_json_unsigned(json, "generation", generation);
    if (rs_sort_keys_have(keys, RS_KEY_SYM) && rs_entry_function(breakdown, entry)->inlined)
        rs_json_bool(json, "inlined", true);
}

static void put_weights(struct rs_json *json, const struct rs_entry *entry, bool children, bool wall)
{
    static const char *const total_keys[] = {"children_running", "children_blocked", "children_runnable"};
    rs_json_unsigned(json, "samples", entry->self.samples);
    rs_json_unsigned(json, "period", entry->self.period);
    for (enum rs_thread_state state = 0; wall && state <= RS_STATE_RUNNABLE; state++)
        rs_json_unsigned(json, rs_state_name(state), entry->self.by_state[state]);
    if (!children)
        return;
    rs_json_unsigned(json, "children_samples", entry->total.samples);
    rs_json_unsigned(json, "children_period", entry->total.period);
    for (size_t state = 0; wall && state < RS_STATE_COUNT; state++)
        rs_json_unsigned(json, total_keys[state], entry->total.by_state[state]);
}

static void put_estimates(struct rs_json *json, const struct rs_entry_estimates *estimates, bool children)
{
    rs_json_unsigned(json, "margin", estimates->self.margin);
    rs_json_unsigned(json, "objects", estimates->self.objects);
    if (!children)
        return;
    rs_json_unsigned(json, "children_margin", estimates->total.margin);
    rs_json_unsigned(json, "children_objects", estimates->total.objects);
}

static int put_rows(const struct rs_report *report, uint32_t event, struct rs_json *json, struct rs_sink *sink,
                    struct rs_error *error)
{
    const struct rs_report_options *options = report->options;
    struct rs_breakdown *breakdown = rs_report_breakdown(report, event, RS_ORDER_TOTAL, error);
    struct rs_entry_estimates *estimates;
    if (!breakdown || rs_breakdown_estimate(breakdown, &estimates, error) < 0) {
        rs_breakdown_free(breakdown);
        return -ENOMEM;
    }
    struct rs_buffer label = {0};
    size_t count = options->max_rows ? RS_MIN(options->max_rows, breakdown->entries.count) : breakdown->entries.count;
    for (size_t i = 0; i < count && rs_sink_spill(sink); i++) {
        rs_json_object(json, NULL);
        rs_json_string(json, "event", report->profile->events.items[event].name);
        put_keys(json, breakdown, &breakdown->entries.items[i], options->label_flags & ~RS_LABEL_MARK_INLINED, &label);
        put_weights(json, &breakdown->entries.items[i], options->children, event == report->profile->wall_event);
        if (estimates)
            put_estimates(json, &estimates[breakdown->entries.items[i].id], options->children);
        rs_json_close(json);
    }
    sink->buffer.failed |= label.failed;
    rs_buffer_free(&label);
    free(estimates);
    rs_breakdown_free(breakdown);
    return 0;
}

int rs_report_json(const struct rs_report *report, struct rs_sink *sink, struct rs_error *error)
{
    if (rs_report_check_breadth(report, error) < 0)
        return -E2BIG;
    struct rs_json json = {.out = &sink->buffer, .line_depth = 2};
    rs_json_object(&json, NULL);
    rs_summary_json(report, &json);
    rs_json_array(&json, "rows");
    int result = 0;
    for (uint32_t i = 0; i < report->profile->events.count && result == 0; i++)
        if (rs_report_shows_event(report, i))
            result = put_rows(report, i, &json, sink, error);
    rs_json_close(&json);
    rs_json_close(&json);
    return result;
}
