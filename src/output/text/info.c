/* SPDX-License-Identifier: MIT */
/* What a recording is, holds and lacks. */
#include <inttypes.h>
#include <time.h>

#include "base/clock.h"
#include "object/object.h"
#include "output/common/number.h"
#include "output/text/summary.h"
#include "perfdata/header.h"
#include "perfdata/tally.h"
#include "profile/import/origin.h"

enum {
    KEY_WIDTH = 10
};

static const char *const recorders[] = {
    [RS_RECORDED_BY_PERF] = "perf", [RS_RECORDED_BY_SIMPLEPERF] = "simpleperf", [RS_RECORDED_BY_RINGSIDE] = "ringside"};

static const char *form(const struct rs_header *header)
{
    return header->is_pipe ? "pipe" : header->is_directory ? "directory" : "file";
}

struct listing {
    struct rs_buffer *out;
    const struct rs_text_style *style;
    struct rs_buffer value;
};

/* Writes listing->value if there is one, and empties it. */
static void put_fact(struct listing *listing, const char *key)
{
    if (!listing->value.size)
        return;
    rs_put_inked(listing->out, listing->style, RS_INK_STRONG, key);
    rs_buffer_fill(listing->out, ' ', KEY_WIDTH - strlen(key));
    rs_put_wrapped(listing->out, listing->style, rs_buffer_string(&listing->value), KEY_WIDTH);
    rs_buffer_char(listing->out, '\n');
    listing->value.size = 0;
}

RS_PRINTF(2, 3) static void add_part(struct listing *listing, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (listing->value.size)
        rs_buffer_text(&listing->value, ", ");
    rs_buffer_vprintf(&listing->value, format, arguments);
    va_end(arguments);
}

static void add_text(struct listing *listing, const char *text)
{
    if (text && *text)
        add_part(listing, "%s", text);
}

static void put_origin(struct listing *listing, const struct rs_report *report)
{
    const struct rs_header *header = report->profile->header;
    add_text(listing, strcmp(report->path, "-") ? report->path : "stdin");
    if (rs_origin_of(report->profile)) {
        add_text(listing, rs_is_folded(report->profile) ? "folded stacks" : "a pprof profile");
        put_fact(listing, "File");
        return;
    }
    add_part(listing, "%s of records",
             rs_size_text(RS_MAX(report->tally->bytes_total, report->tally->bytes_done)).text);
    if (header->is_pipe || header->is_directory)
        add_part(listing, "%s form", form(header));
    add_text(listing, header->compression_level ? "compressed" : NULL);
    add_text(listing, header->is_big_endian ? "big-endian" : NULL);
    put_fact(listing, "File");

    bool names_itself = header->version && strstr(header->version, recorders[header->recorder]);
    add_part(listing, "%s%s%s", names_itself ? "" : recorders[header->recorder],
             header->version && !names_itself ? " " : "", header->version ? header->version : "");
    put_fact(listing, "Recorder");
    for (size_t i = 0; i < header->command_line.count; i++)
        rs_buffer_printf(&listing->value, "%s%s", i ? " " : "", header->command_line.items[i]);
    put_fact(listing, "Command");

    add_text(listing, header->hostname);
    if (header->os_release)
        add_part(listing, "Linux %s", header->os_release);
    add_text(listing, header->arch);
    if (header->cpus_online)
        add_part(listing, "%u CPU%s", header->cpus_online, header->cpus_online == 1 ? "" : "s");
    add_text(listing, header->cpu_description);
    put_fact(listing, "Machine");

    struct tm date;
    char text[64];
    time_t seconds = (time_t)(header->clock.wall_time / RS_SECOND);
    if (seconds && localtime_r(&seconds, &date) && strftime(text, sizeof text, "%F %T %Z", &date))
        add_text(listing, text);
    put_fact(listing, "Date");
}

static void put_contents(struct listing *listing, const struct rs_report *report)
{
    const struct rs_profile *profile = report->profile;
    const struct rs_profile_account *account = &profile->account;
    size_t processes, threads;
    listing->out->failed |= !rs_count_tasks(profile, &processes, &threads);
    if (rs_recorded_duration(profile))
        add_text(listing, rs_duration_text(rs_recorded_duration(profile)).text);
    put_fact(listing, "Duration");
    uint64_t samples = rs_count_samples(profile);
    const struct rs_origin *origin = rs_origin_of(profile);
    if (origin)
        add_text(listing, rs_count_text(samples).text);
    else
        add_part(listing, "%s kept, %s lost", rs_count_text(samples).text, rs_count_text(account->lost).text);
    if (!origin || origin->has_thread_ids)
        add_part(listing, "from %s thread%s in %s process%s", rs_count_text(threads).text, threads == 1 ? "" : "s",
                 rs_count_text(processes).text, processes == 1 ? "" : "es");
    if (account->samples > samples)
        add_part(listing, "and %s more for waits", rs_count_text(account->samples - samples).text);
    put_fact(listing, "Samples");
    if (account->stacks)
        add_part(listing, "%s, of which %s are known to stop short", rs_count_text(account->stacks).text,
                 rs_count_text(account->truncated).text);
    put_fact(listing, "Stacks");

    for (uint32_t i = 0; i < profile->events.count; i++) {
        const struct rs_profile_event *event = &profile->events.items[i];
        rs_buffer_text(&listing->value, event->name);
        rs_put_rate(&listing->value, profile, i);
        rs_buffer_printf(&listing->value, ": %s sample%s, %s%s", rs_count_text(event->samples).text,
                         event->samples == 1 ? "" : "s",
                         event->period_is_time || event->period_is_bytes ? "" : "a count of ",
                         rs_period_text(event, event->period).text);
        put_fact(listing, i ? "" : "Events");
    }
    for (size_t slot = 0; slot < RS_TALLY_SLOTS; slot++)
        if (report->tally->records[slot])
            add_part(listing, "%s=%" PRIu64, rs_file_record_name(rs_tally_type(slot)), report->tally->records[slot]);
    put_fact(listing, "Records");
    for (size_t i = 0; i < profile->header->notes.count; i++) {
        const struct rs_header_pair *note = &profile->header->notes.items[i];
        add_part(listing, "%s: %.300s%s", note->key, note->value, strlen(note->value) > 300 ? "..." : "");
        put_fact(listing, i ? "" : "Notes");
    }
}

int rs_info_text(const struct rs_report *report, struct rs_sink *sink, struct rs_error *error RS_UNUSED)
{
    struct listing listing = {.out = &sink->buffer, .style = &report->options->style};
    put_origin(&listing, report);
    put_contents(&listing, report);
    rs_buffer_char(listing.out, '\n');
    if (!report->findings->list.count)
        rs_put_inked(listing.out, listing.style, RS_INK_GOOD, "Nothing is known to be missing.\n");
    for (size_t i = 0; i < report->findings->list.count && rs_sink_spill(sink); i++)
        rs_put_finding(listing.out, listing.style, &report->findings->list.items[i]);
    listing.out->failed |= listing.value.failed;
    rs_buffer_free(&listing.value);
    return 0;
}

static void put_origin_json(struct rs_json *json, const struct rs_profile *profile)
{
    const struct rs_header *header = profile->header;
    rs_json_object(json, "header");
    rs_json_string(json, "recorder", rs_origin_of(profile) ? NULL : recorders[header->recorder]);
    rs_json_string(json, "version", header->version);
    rs_json_string(json, "form", form(header));
    rs_json_bool(json, "compressed", header->compression_level);
    rs_json_bool(json, "big_endian", header->is_big_endian);
    rs_json_string(json, "hostname", header->hostname);
    rs_json_string(json, "os_release", header->os_release);
    rs_json_string(json, "arch", header->arch);
    rs_json_string(json, "cpu", header->cpu_description);
    rs_json_unsigned(json, "cpus_online", header->cpus_online);
    rs_json_array(json, "command_line");
    for (size_t i = 0; i < header->command_line.count; i++)
        rs_json_string(json, NULL, header->command_line.items[i]);
    rs_json_close(json);
    rs_json_close(json);

    rs_json_object(json, "notes");
    for (size_t i = 0; i < header->notes.count; i++) {
        rs_json_key(json, header->notes.items[i].key);
        rs_json_string(json, NULL, header->notes.items[i].value);
    }
    rs_json_close(json);
}

static void put_account_json(struct rs_json *json, const struct rs_profile *profile)
{
    const struct rs_profile_account *account = &profile->account;
    rs_json_unsigned(json, "first_time", account->first_time);
    rs_json_unsigned(json, "last_time", account->last_time);
    rs_json_unsigned(json, "lost_records", account->lost_records);
    rs_json_unsigned(json, "throttles", account->throttles);
    rs_json_unsigned(json, "stacks", account->stacks);
    rs_json_unsigned(json, "truncated", account->truncated);
    rs_json_array(json, "files");
    for (size_t i = 0; i < profile->modules.count; i++) {
        const struct rs_profile_module *module = &profile->modules.items[i];
        if (!module->object)
            continue;
        rs_json_object(json, NULL);
        rs_json_string(json, "dso", module->name);
        rs_json_string(json, "path", module->path);
        char id[RS_BINARY_ID_TEXT_SIZE];
        const struct rs_binary_id *build_id = &module->object->identity.build_id;
        rs_json_string(json, "build_id", build_id->size ? rs_binary_id_format(build_id, id) : NULL);
        rs_json_unsigned(json, "samples", module->samples);
        rs_json_unsigned(json, "unnamed_samples", module->unnamed_samples);
        rs_json_close(json);
    }
    rs_json_close(json);
}

int rs_info_json(const struct rs_report *report, struct rs_sink *sink, struct rs_error *error RS_UNUSED)
{
    struct rs_json json = {.out = &sink->buffer, .line_depth = 2};
    rs_json_object(&json, NULL);
    rs_summary_json(report, &json);
    rs_json_object(&json, "records");
    for (size_t slot = 0; slot < RS_TALLY_SLOTS; slot++)
        if (report->tally->records[slot])
            rs_json_unsigned(&json, rs_file_record_name(rs_tally_type(slot)), report->tally->records[slot]);
    if (report->tally->unknown_records)
        rs_json_unsigned(&json, "UNKNOWN", report->tally->unknown_records);
    rs_json_close(&json);
    rs_json_bool(&json, "cut_short", report->tally->cut_short);
    put_account_json(&json, report->profile);
    put_origin_json(&json, report->profile);
    rs_json_close(&json);
    return 0;
}
