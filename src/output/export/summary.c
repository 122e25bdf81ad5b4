/* SPDX-License-Identifier: MIT */
#include "output/export/summary.h"

#include "base/clock.h"
#include "base/map.h"
#include "output/common/filter_text.h"
#include "output/common/number.h"
#include "output/export/writer.h"
#include "perfdata/header.h"

static void find_extent(struct rs_summary *summary, const struct rs_profile *profile)
{
    summary->start = profile->account.first_time;
    summary->end = RS_MAX(profile->account.last_time, summary->start);
    if (!profile->moments.count)
        return;
    /* A filter may have kept only a part. */
    summary->end = summary->start = profile->moments.items[0].time;
    for (size_t i = 0; i < profile->moments.count; i++) {
        const struct rs_profile_moment *moment = &profile->moments.items[i];
        bool lasts = profile->wall_event != RS_NONE && profile->events.items[profile->wall_event].samples &&
                     rs_row_context(profile, moment->row)->event == profile->wall_event;
        summary->end = RS_MAX(summary->end, moment->time + (lasts ? moment->period : 0));
    }
}

static void find_trigger(struct rs_summary *summary, const struct rs_header *header)
{
    uint64_t time, start, tid, signal;
    const char *text = rs_header_note(header, RS_NOTE_TRIGGER);
    if (!text || !rs_header_note_number(header, RS_NOTE_TRIGGER_TIME, &time))
        return;
    bool lasted = rs_header_note_number(header, RS_NOTE_TRIGGER_START, &start) && start && start < time;
    summary->trigger.text = text;
    summary->trigger.time = time;
    summary->trigger.start = lasted ? start : time;
    summary->trigger.tid = rs_header_note_number(header, RS_NOTE_TRIGGER_TID, &tid) && tid ? (int32_t)tid : -1;
    if (rs_header_note_number(header, RS_NOTE_TRIGGER_SIGNAL, &signal) && signal && signal < 32)
        summary->trigger.signal = strsignal((int)signal);
    summary->start = summary->end ? RS_MIN(summary->start, time) : summary->trigger.start;
    summary->end = RS_MAX(summary->end, time);
}

/* The process with most samples, and how many others have some. */
static bool describe_processes(const struct rs_profile *profile, struct rs_buffer *title)
{
    struct rs_map samples_by_pid = {0};
    const char *busiest = "Empty recording";
    uint64_t most = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < profile->rows.count; i++) {
        const struct rs_profile_context *context = rs_row_context(profile, i);
        const struct rs_profile_thread *thread = &profile->threads.items[context->thread];
        if (!rs_export_shows_event(profile, context->event))
            continue;
        struct rs_map_entry *entry = rs_map_insert(&samples_by_pid, (uint32_t)thread->pid);
        ok = entry != NULL;
        /* The idle task names nothing that anyone was looking at. */
        uint64_t thousandths = thread->pid ? (uint64_t)RS_MIN(1000 * rs_row_weight(profile, i), 0x1p52) : 0;
        if (ok && (entry->value += thousandths) >= most) {
            most = entry->value;
            busiest = thread->process;
        }
    }
    size_t others = samples_by_pid.count ? samples_by_pid.count - 1 : 0;
    rs_buffer_text(title, busiest);
    if (others)
        rs_buffer_printf(title, " and %s other process%s", rs_count_text(others).text, others == 1 ? "" : "es");
    rs_map_free(&samples_by_pid);
    return ok;
}

/* Empties `text` into the summary's own memory. */
static const char *keep(struct rs_summary *summary, struct rs_buffer *text)
{
    const char *string = rs_buffer_string(text);
    const char *kept = text->failed ? NULL : rs_arena_string(&summary->arena, string, text->size);
    rs_buffer_free(text);
    return kept;
}

static bool set_label(struct rs_summary *summary, const char *key, size_t key_length, const char *value)
{
    struct rs_fact label = {rs_arena_string(&summary->arena, key, key_length), value};
    if (!label.key)
        return false;
    for (size_t i = 0; i < summary->labels.count; i++) {
        if (!strcmp(summary->labels.items[i].key, label.key)) {
            summary->labels.items[i] = label;
            return true;
        }
    }
    return rs_vector_push(&summary->labels, label);
}

static bool add_labels(struct rs_summary *summary, const struct rs_header *header,
                       const struct rs_export_options *options)
{
    const size_t prefix = strlen(RS_NOTE_LABEL_PREFIX), most_from_a_file = 256;
    bool ok = !header->hostname || !*header->hostname || set_label(summary, "host", strlen("host"), header->hostname);
    for (size_t i = 0; ok && i < header->notes.count && summary->labels.count <= most_from_a_file; i++) {
        const struct rs_header_pair *note = &header->notes.items[i];
        if (!strncmp(note->key, RS_NOTE_LABEL_PREFIX, prefix))
            ok = set_label(summary, note->key + prefix, strlen(note->key + prefix), note->value);
    }
    for (size_t i = 0; ok && i < options->label_count; i++) {
        const char *label = options->labels[i], *equals = strchrnul(label, '=');
        ok = set_label(summary, label, (size_t)(equals - label), *equals ? equals + 1 : "");
    }
    return ok;
}

static bool add_fact(struct rs_summary *summary, const char *key, const char *value)
{
    return !value || !*value || rs_vector_push(&summary->facts, (struct rs_fact){key, value});
}

static bool add_built_fact(struct rs_summary *summary, const char *key, struct rs_buffer *text)
{
    const char *value = keep(summary, text);
    return value && add_fact(summary, key, value);
}

static bool add_facts(struct rs_summary *summary, const struct rs_header *header)
{
    struct rs_buffer text = {0};
    for (size_t i = 0; i < header->command_line.count; i++)
        rs_buffer_printf(&text, "%s%s", i ? " " : "", header->command_line.items[i]);
    if (!add_built_fact(summary, "Command", &text))
        return false;

    time_t seconds = (time_t)(summary->date / RS_SECOND);
    struct tm parts;
    char date[64];
    if (seconds && gmtime_r(&seconds, &parts) && strftime(date, sizeof date, "%F %T UTC", &parts))
        rs_buffer_text(&text, date);
    if (!add_built_fact(summary, "Started", &text))
        return false;

    if (header->cpus_online)
        rs_buffer_printf(&text, "%u", header->cpus_online);
    return add_built_fact(summary, "CPUs", &text) && add_fact(summary, "Processor", header->cpu_description) &&
           add_fact(summary, "Architecture", header->arch) && add_fact(summary, "Kernel", header->os_release) &&
           add_fact(summary, "Trigger", summary->trigger.text) && add_fact(summary, "Filter", summary->filter);
}

/* The title is all that some viewers show of a profile's facts. */
static bool note_filter(struct rs_summary *summary, const struct rs_profile *profile, uint32_t event)
{
    struct rs_buffer text = {0};
    if (!rs_put_filter_account(&text, profile, event))
        return !text.failed;
    if (!(summary->filter = keep(summary, &text)))
        return false;
    rs_buffer_printf(&text, "%s (filtered by ", summary->title);
    rs_put_filter_flags(&text, profile);
    rs_buffer_char(&text, ')');
    return (summary->title = keep(summary, &text)) != NULL;
}

int rs_summary_make(struct rs_summary *summary, const struct rs_profile *profile,
                    const struct rs_export_options *options, struct rs_error *error)
{
    const struct rs_header *header = profile->header;
    *summary = (struct rs_summary){.title = options->title};
    find_extent(summary, profile);
    find_trigger(summary, header);
    if (header->clock.wall_time && summary->start)
        summary->date = header->clock.wall_time + summary->start - header->clock.time;
    if (!summary->title) {
        struct rs_buffer title = {0};
        if (!describe_processes(profile, &title))
            title.failed = true;
        summary->title = keep(summary, &title);
    }
    bool ok = summary->title && note_filter(summary, profile, options->event) && add_labels(summary, header, options) &&
              add_facts(summary, header);
    return ok ? rs_findings_gather(&summary->findings, profile, options->tally, error) : rs_fail_memory(error);
}

void rs_summary_free(struct rs_summary *summary)
{
    rs_vector_free(&summary->labels);
    rs_vector_free(&summary->facts);
    rs_findings_free(&summary->findings);
    rs_arena_free(&summary->arena);
}

void rs_summary_facts_json(struct rs_json *json, const char *key, const struct rs_fact *facts, size_t count)
{
    rs_json_object(json, key);
    for (size_t i = 0; i < count; i++) {
        rs_json_key(json, facts[i].key);
        rs_json_string(json, NULL, facts[i].value);
    }
    rs_json_close(json);
}
