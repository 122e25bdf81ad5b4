/* SPDX-License-Identifier: MIT */
#include "output/text/summary.h"

#include "output/common/filter_text.h"
#include "output/common/labels.h"
#include "output/common/number.h"
#include "output/text/heap_summary.h"
#include "profile/core_kinds.h"

void rs_put_subject(struct rs_buffer *out, const struct rs_header *header)
{
    const char *const *words = header->command_line.items;
    const char *command = rs_header_note(header, RS_NOTE_COMMAND);
    size_t count = header->command_line.count, first = 0;
    if (command) {
        rs_buffer_text(out, command);
        return;
    }
    while (first < count && strcmp(words[first], "--") != 0)
        first++;
    first = first + 1 < count ? first + 1 : 0;
    for (size_t i = first; i < count; i++) {
        const char *quote = !words[i][0] || strpbrk(words[i], " \t\n") ? "'" : "";
        rs_buffer_printf(out, "%s%s%s%s", i > first ? " " : "", quote, i ? words[i] : rs_base_name(words[i]), quote);
    }
}

void rs_put_rate(struct rs_buffer *out, const struct rs_profile *profile, uint32_t event)
{
    if (event >= profile->header->events.count)
        return;
    const struct perf_event_attr *attr = &profile->header->events.items[event].attr;
    if (attr->freq && attr->sample_freq)
        rs_buffer_printf(out, " at %s Hz", rs_count_text(attr->sample_freq).text);
    else if (attr->sample_period > 1)
        rs_buffer_printf(out, " every %s",
                         profile->events.items[event].period_is_time ? rs_duration_text(attr->sample_period).text
                                                                     : rs_count_text(attr->sample_period).text);
}

uint64_t rs_recorded_duration(const struct rs_profile *profile)
{
    uint64_t start, end, sampled = profile->account.last_time - profile->account.first_time;
    bool known = rs_header_note_number(profile->header, RS_NOTE_START_TIME, &start) &&
                 rs_header_note_number(profile->header, RS_NOTE_END_TIME, &end) && start < end;
    return known ? RS_MAX(end - start, sampled) : sampled;
}

uint64_t rs_count_samples(const struct rs_profile *profile)
{
    uint64_t samples = profile->account.samples;
    for (uint32_t i = 0; i < profile->events.count; i++)
        if (rs_event_serves_wall_time(profile, i))
            samples -= RS_MIN(samples, profile->events.items[i].all_samples);
    return samples;
}

bool rs_count_tasks(const struct rs_profile *profile, size_t *processes, size_t *threads)
{
    struct rs_map pids = {0}, tids = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < profile->contexts.count; i++) {
        /* A wake-up is sampled in whichever thread of the machine caused it. */
        if (profile->events.items[profile->contexts.items[i].event].role == RS_ROLE_WAKE &&
            profile->header->recorder == RS_RECORDED_BY_RINGSIDE)
            continue;
        const struct rs_profile_thread *thread = &profile->threads.items[profile->contexts.items[i].thread];
        ok = rs_map_insert(&pids, rs_process_key(thread)) && rs_map_insert(&tids, rs_thread_key(thread));
    }
    *processes = pids.count;
    *threads = tids.count;
    rs_map_free(&pids);
    rs_map_free(&tids);
    return ok;
}

void rs_put_finding(struct rs_buffer *out, const struct rs_text_style *style, const struct rs_finding *finding)
{
    struct rs_buffer text = {0};
    rs_buffer_printf(&text, "%s.", finding->text);
    if (finding->fix)
        rs_buffer_printf(&text, " Fix: %s.", finding->fix);
    /* In a file the fix is not broken across lines if it can have one of its own. */
    bool fix_apart = finding->fix && style->is_file && text.size + 2 > style->columns;
    text.size = fix_apart ? RS_MIN(text.size, strlen(finding->text) + 1) : text.size;
    rs_put_inked(out, style, finding->serious ? RS_INK_WARM : RS_INK_FAINT, finding->serious ? "! " : "- ");
    rs_put_wrapped(out, style, rs_buffer_string(&text), 2);
    if (fix_apart) {
        text.size = 0;
        rs_buffer_printf(&text, "Fix: %s.", finding->fix);
        rs_buffer_text(out, "\n  ");
        rs_put_wrapped(out, style, rs_buffer_string(&text), 2);
    }
    rs_buffer_char(out, '\n');
    out->failed |= text.failed;
    rs_buffer_free(&text);
}

/* An event for one kind of core names its whole, and a whole its parts. */
static void put_core_kinds_json(const struct rs_profile *profile, uint32_t index, struct rs_json *json)
{
    const struct rs_profile_event *event = &profile->events.items[index];
    if (index >= profile->header->events.count)
        return;
    if (rs_core_kind_length(event->name)) {
        struct rs_buffer name = {0};
        rs_put_whole_name(&name, profile->header->events.items[event->whole].name);
        rs_json_string(json, "part_of", rs_buffer_string(&name));
        json->out->failed |= name.failed;
        rs_buffer_free(&name);
    } else if (strcmp(event->name, profile->header->events.items[index].name) != 0) {
        rs_json_array(json, "parts");
        for (size_t i = index; i < profile->header->events.count; i++)
            if (profile->events.items[i].whole == index)
                rs_json_string(json, NULL, profile->header->events.items[i].name);
        rs_json_close(json);
    }
}

static void put_event_json(const struct rs_profile *profile, uint32_t index, struct rs_json *json)
{
    const struct rs_profile_event *event = &profile->events.items[index];
    rs_json_object(json, NULL);
    rs_json_string(json, "name", event->name);
    rs_json_unsigned(json, "samples", event->samples);
    rs_json_unsigned(json, "period", event->period);
    static const char *const units[] = {"count", [RS_WEIGHING_BRANCHES] = "branches", [RS_WEIGHING_WEIGHT] = "weight"};
    rs_json_string(json, "unit",
                   event->period_is_time    ? "nanoseconds"
                   : event->period_is_bytes ? "bytes"
                                            : units[event->weighing]);
    rs_json_unsigned(json, "lost", event->lost);
    rs_json_bool(json, "stacks", event->has_stacks);
    if (index < profile->header->events.count) {
        const struct perf_event_attr *attr = &profile->header->events.items[index].attr;
        rs_json_unsigned(json, attr->freq ? "sample_frequency" : "sample_period", attr->sample_period);
    }
    put_core_kinds_json(profile, index, json);
    rs_json_close(json);
}

void rs_summary_json(const struct rs_report *report, struct rs_json *json)
{
    const struct rs_profile *profile = report->profile;
    rs_json_unsigned(json, "samples", profile->account.samples);
    rs_json_unsigned(json, "lost", profile->account.lost);
    rs_json_unsigned(json, "duration", rs_recorded_duration(profile));
    struct rs_buffer flags = {0};
    if (rs_put_filter_flags(&flags, profile))
        rs_json_string(json, "filter", rs_buffer_string(&flags));
    json->out->failed |= flags.failed;
    rs_buffer_free(&flags);
    rs_json_array(json, "events");
    for (uint32_t i = 0; i < profile->events.count; i++)
        if (profile->events.items[i].role != RS_ROLE_PART)
            put_event_json(profile, i, json);
    rs_json_close(json);
    rs_heap_summary_json(profile, json);
    rs_findings_json(report->findings, json, "findings");
}
