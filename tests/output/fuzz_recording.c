/* SPDX-License-Identifier: MIT */
/*
 * Any bytes as a recording, through every output. Setting a reading up costs more than a small input does, so each
 * run makes only one, and the input's hash picks its options and its family of outputs.
 */
#include <unistd.h>

#include "base/hash.h"
#include "latency/path.h"
#include "output/annotate/annotation.h"
#include "output/common/tidy.h"
#include "output/diff/diff.h"
#include "output/export/export.h"
#include "output/export/fleet/tables.h"
#include "output/hardware/cache_lines.h"
#include "output/hardware/field_keys.h"
#include "output/text/explain.h"
#include "output/text/latency.h"
#include "output/text/processes.h"
#include "profile/processes.h"
#include "render.h"
#include "support/loaded.h"

struct run {
    struct rs_file_source_settings file;
    struct rs_sink sink;
    uint64_t choices;
};

static const struct rs_text_style style = {100, 50, true, true};

static unsigned choose(struct run *run, unsigned count)
{
    unsigned choice = (unsigned)(run->choices % count);
    run->choices /= count;
    return choice;
}

static void run_script(struct run *run)
{
    struct rs_error error;
    struct rs_source *source = rs_file_source_open(&run->file, &error);
    if (!source)
        return;
    struct rs_script_options options = {.threads = 1, .json = choose(run, 2), .inline_frames = true, .records = ~0U};
    uint64_t sample_type = source->header->events.count ? source->header->events.items[0].attr.sample_type : 0;
    for (size_t type = 0; type <= PERF_TYPE_MAX; type++)
        options.fields.by_type[type].added = rs_fields_in(sample_type) & ~RS_FIELD_TOD;
    render_script(source, &options, &run->sink);
    rs_source_close(source);
}

static bool load(struct run *run, struct rs_loaded *loaded, struct rs_analysis_options options)
{
    struct rs_error error;
    options.threads = 1;
    options.stacks = true;
    options.wall |= choose(run, 2);
    options.inline_frames = choose(run, 2);
    return load_recording(loaded, &run->file, false, &options, &error) == 0;
}

static uint32_t shown_event(struct run *run, const struct rs_profile *profile)
{
    return profile->wall_event != RS_NONE && choose(run, 2) ? profile->wall_event : profile->main_event;
}

static void run_reports(struct run *run, struct rs_loaded *loaded)
{
    static rs_report_fn *const layouts[] = {rs_report_overview, rs_report_classic, rs_report_json,
                                            rs_report_stats,    rs_info_text,      rs_info_json};
    if (!load(run, loaded, (struct rs_analysis_options){0}))
        return;
    rs_put_header(&run->sink.buffer, loaded->source->header, choose(run, 2));
    for (size_t i = 0; i < RS_COUNT_OF(layouts); i++)
        render_report(loaded->profile, loaded->source->tally, layouts[i], style, &run->sink);
}

static void show(struct run *run, const struct rs_loaded *loaded, rs_report_fn *layout,
                 const struct rs_report_options *options)
{
    struct rs_findings findings;
    if (rs_findings_gather(&findings, loaded->profile, loaded->source->tally, NULL) == 0)
        layout(&(struct rs_report){"", loaded->profile, loaded->source->tally, &findings, options}, &run->sink, NULL);
    rs_findings_free(&findings);
}

/* The analysers that sort keys bring in, under a filter. */
static void run_keys(struct run *run, struct rs_loaded *loaded)
{
    static const char *const keys[] = {
        "symbol_from,dso_to,srcline_to,addr_from,mispredict,cycles",
        "mem,snoop,tlb,locked,blocked,operation,phys_daddr,data_page_size",
        "weight,local_ins_lat,variable,symbol_daddr,dcacheline",
        "trace," RS_FIELD_KEY_PREFIX "pid," RS_FIELD_KEY_PREFIX "comm," RS_FIELD_KEY_PREFIX "common_pid/raw",
        "state,waker,reason,syscall,site",
        "cmdline,mode,cpu,cgroup,time,tid",
        "line,parent,sym",
    };
    static const struct rs_filter_options filters[] = {
        {0}, {0}, {.time = "30%-70%"}, {.ignore = "kernel"}, {.pids = "700"}};
    struct rs_report_options report = {
        .children = choose(run, 2), .folds_idle = true, .graph = RS_GRAPH_DEFAULTS, .style = style};
    struct rs_analysis_options analysis = {.filter = filters[choose(run, RS_COUNT_OF(filters))]};
    if (rs_sort_keys_parse(keys[choose(run, RS_COUNT_OF(keys))], &report.keys, NULL) < 0)
        abort();
    rs_sort_keys_prepare(&report.keys, UINT64_C(1) << 56, &analysis);
    if (!load(run, loaded, analysis))
        return;
    show(run, loaded, rs_report_classic, &report);
    show(run, loaded, rs_report_json, &report);
    if (rs_profile_tidy(loaded->profile, false))
        show(run, loaded, rs_report_overview, &report);
}

static void run_cache_lines_or_processes(struct run *run, struct rs_loaded *loaded)
{
    static const struct rs_cache_line_settings lines = {64, (1 << RS_TRANSFER_NONE) - 1};
    bool of_lines = choose(run, 2);
    struct rs_analysis_options analysis = {.detail = RS_DETAIL_LINES};
    rs_analysis_use(&analysis, of_lines ? &rs_cache_line_analyser : &rs_process_tree_analyser, &lines);
    if (!load(run, loaded, analysis))
        return;
    show(run, loaded, of_lines ? rs_cache_lines_text : rs_processes_text, &(struct rs_report_options){.style = style});
    show(run, loaded, of_lines ? rs_cache_lines_json : rs_processes_json, &(struct rs_report_options){0});
}

/* Into memory, where the format itself would make files. */
static void write_tables(struct run *run, const struct rs_profile *profile, const struct rs_export_options *options)
{
    struct rs_error error;
    struct rs_export job = {profile, options};
    struct rs_fleet_rows rows = {0};
    if (rs_summary_make(&job.summary, profile, options, &error) >= 0 && rs_fleet_rows_make(&rows, &job, &error) >= 0) {
        rs_fleet_write_stacks(&rows, rs_fleet_day(rows.start), &run->sink);
        rs_fleet_write_samples(&rows, rs_fleet_day(rows.start), &run->sink);
    }
    rs_fleet_rows_free(&rows);
    rs_summary_free(&job.summary);
}

static void run_export(struct run *run, struct rs_loaded *loaded)
{
    static const char *const names[] = {"folded", "html", "svg", "pprof", "firefox", "speedscope", "trace"};
    const struct rs_format *format = rs_format_find(names[choose(run, RS_COUNT_OF(names))], NULL);
    struct rs_analysis_options analysis = {0};
    rs_format_prepare(format, &analysis);
    if (!load(run, loaded, analysis))
        return;
    struct rs_error error;
    struct rs_export_options options = {.event = shown_event(run, loaded->profile), .tally = loaded->source->tally};
    rs_export(format, loaded->profile, &options, &run->sink, &error);
    if (format->timeline && options.event < loaded->profile->events.count)
        write_tables(run, loaded->profile, &options);
}

static void run_annotate_and_diff(struct run *run, struct rs_loaded *loaded)
{
    if (!load(run, loaded, (struct rs_analysis_options){.detail = RS_DETAIL_LINES}))
        return;
    struct rs_profile *profile = loaded->profile;
    uint32_t event = shown_event(run, profile);
    struct rs_error error;
    const char *const names[] = {NULL, "spin", "wor"};
    struct rs_annotation annotation = {profile, {event, names[choose(run, RS_COUNT_OF(names))]}};
    if (rs_annotate(&annotation, &error) == 0) {
        rs_annotation_text(&annotation, &style, &run->sink.buffer);
        rs_annotation_json(&annotation, &run->sink.buffer);
    }
    rs_annotation_free(&annotation);

    struct rs_diff_run runs[] = {{"a", profile, event}, {"b", profile, profile->main_event}};
    struct rs_diff diff = {.sides = {{runs, 1}, {runs + 1, 1}}, .children = choose(run, 2), .shares = choose(run, 2)};
    if (rs_diff_compute(&diff, &error) == 0) {
        rs_diff_write_table(&diff, true, &style, &run->sink);
        rs_diff_write_json(&diff, NULL, &run->sink);
        rs_diff_write_svg(&diff, RS_AFTER, &run->sink, &error);
    }
    rs_diff_free(&diff);
}

static void run_explain(struct run *run, struct rs_loaded *loaded)
{
    struct rs_path_settings stretch = {0};
    if (load(run, loaded, (struct rs_analysis_options){0}) && loaded->profile->threads.count)
        stretch.tid = loaded->profile->threads.items[choose(run, (unsigned)loaded->profile->threads.count)].tid;
    rs_loaded_close(loaded);
    struct rs_analysis_options analysis = {.wall = true, .analysers = {{&rs_path_analyser, &stretch}}};
    if (lseek(run->file.fd, 0, SEEK_SET) == 0 && load(run, loaded, analysis) && rs_path_of(loaded->profile)) {
        struct rs_explain_report report = {loaded->profile, &(struct rs_findings){0}, style, 8};
        rs_explain_text(&report, &run->sink.buffer);
        rs_explain_json(&report, &run->sink.buffer);
    }
    rs_loaded_close(loaded);
}

static void run_latency(struct run *run, struct rs_loaded *loaded)
{
    run_explain(run, loaded);
    for (const struct rs_latency_kind *kind = rs_latency_kinds; kind->name; kind++) {
        struct rs_analysis_options analysis = {.wall = kind->needs_wall, .analysers = {{kind->analyser}}};
        if (lseek(run->file.fd, 0, SEEK_SET) == 0 && load(run, loaded, analysis)) {
            struct rs_latency_report report = {loaded->profile, kind, &(struct rs_findings){0}, 0, 3, style};
            rs_latency_text(&report, &run->sink);
            rs_latency_json(&report, &run->sink);
        }
        rs_loaded_close(loaded);
        *loaded = (struct rs_loaded){0};
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct run run = {{.fd = memory_file_of(data, size).fd}, .choices = rs_hash_bytes(data, size, 0)};
    if (lseek(run.file.fd, 0, SEEK_SET) < 0 || rs_sink_open(&run.sink, "/dev/null", NULL) < 0)
        abort();
    struct rs_loaded loaded = {0};
    unsigned family = choose(&run, 9);
    if (family == 0)
        run_script(&run);
    else if (family == 1)
        run_reports(&run, &loaded);
    else if (family == 2)
        run_annotate_and_diff(&run, &loaded);
    else if (family == 3)
        run_latency(&run, &loaded);
    else if (family == 4)
        run_cache_lines_or_processes(&run, &loaded);
    else if (family <= 6)
        run_keys(&run, &loaded);
    else
        run_export(&run, &loaded);
    rs_loaded_close(&loaded);
    rs_sink_abandon(&run.sink);
    close(run.file.fd);
    return 0;
}
