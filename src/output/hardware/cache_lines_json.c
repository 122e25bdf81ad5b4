/* SPDX-License-Identifier: MIT */
#include "output/common/json.h"
#include "output/hardware/cache_lines.h"

static void put_counts(struct rs_json *json, const struct rs_access_counts *counts)
{
    static const char *const transfers[RS_TRANSFER_NONE] = {"local_hitm", "remote_hitm", "local_peer", "remote_peer"};
    rs_json_unsigned(json, "contended", counts->contended);
    rs_json_unsigned(json, "contended_weight", counts->contended_weight);
    for (size_t i = 0; i < RS_TRANSFER_NONE; i++)
        rs_json_unsigned(json, transfers[i], counts->transfers[i]);
    rs_json_unsigned(json, "loads", counts->loads);
    rs_json_unsigned(json, "stores", counts->stores);
    rs_json_unsigned(json, "locked", counts->locked);
}

static void put_site(struct rs_json *json, const struct rs_profile *profile, const struct rs_line_site *site)
{
    const struct rs_data_name *name = &site->accesses->name;
    rs_json_object(json, NULL);
    rs_json_unsigned(json, "offset", site->accesses->offset);
    rs_json_string(json, "variable", name->variable);
    if (name->variable)
        rs_json_unsigned(json, "variable_offset", name->offset);
    rs_json_string(json, "data_object", name->file);
    rs_json_string(json, "sym", site->function->name);
    rs_json_string(json, "dso", profile->modules.items[site->function->module].name);
    rs_json_address(json, "code_offset", site->source->offset);
    rs_json_string(json, "file", site->source->file);
    rs_json_unsigned(json, "line", site->source->line);
    put_counts(json, &site->counts);
    rs_json_array(json, "threads");
    for (size_t i = 0; i < site->count; i++) {
        const struct rs_profile_thread *thread = &profile->threads.items[site->accesses[i].thread];
        rs_json_object(json, NULL);
        rs_json_signed(json, "pid", thread->pid);
        rs_json_signed(json, "tid", thread->tid);
        rs_json_string(json, "comm", thread->comm);
        put_counts(json, &site->accesses[i].counts);
        rs_json_close(json);
    }
    rs_json_close(json);
    rs_json_close(json);
}

static void put_line(struct rs_json *json, const struct rs_profile *profile, const struct rs_cache_line *line)
{
    static const char *const sharing[] = {
        [RS_SHARING_UNKNOWN] = "unknown",
        [RS_SHARING_FALSE] = "false",
        [RS_SHARING_TRUE] = "true",
        [RS_SHARING_BOTH] = "both",
    };
    rs_json_object(json, NULL);
    rs_json_address(json, "address", line->address);
    rs_json_string(json, "sharing", sharing[line->sharing]);
    put_counts(json, &line->counts);
    rs_json_unsigned(json, "thread_count", line->threads);
    rs_json_unsigned(json, "cpu_count", line->cpus);
    rs_json_array(json, "accesses");
    for (struct rs_line_site site = {0}; rs_next_line_site(profile, line, &site);)
        put_site(json, profile, &site);
    rs_json_close(json);
    rs_json_close(json);
}

int rs_cache_lines_json(const struct rs_report *report, struct rs_sink *sink, struct rs_error *error RS_UNUSED)
{
    const struct rs_cache_lines *lines = rs_profile_result_of(report->profile, &rs_cache_line_analyser);
    struct rs_json json = {.out = &sink->buffer, .line_depth = 4};
    rs_json_object(&json, NULL);
    rs_json_unsigned(&json, "line_size", lines->settings.line_size);
    put_counts(&json, &lines->all);
    rs_json_unsigned(&json, "without_address", lines->without_address);
    rs_json_bool(&json, "has_snoops", lines->has_snoops);
    rs_json_unsigned(&json, "line_count", lines->lines.count);
    rs_findings_json(report->findings, &json, "findings");
    rs_json_array(&json, "lines");
    for (size_t i = 0; i < rs_cache_lines_shown(report, lines) && rs_sink_spill(sink); i++)
        put_line(&json, report->profile, &lines->lines.items[i]);
    rs_json_close(&json);
    rs_json_close(&json);
    return 0;
}
