/* SPDX-License-Identifier: MIT */
/*
 * The HTML page. Its data is gzipped and in base64, so no name ever stands in the markup. Unpacked, it is a line of
 * JSON and then columns of LEB128 numbers, which page/data.js reads in the order that they are written here.
 */
#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "output/common/filter_text.h"
#include "output/common/idle.h"
#include "output/export/embedded.h"
#include "output/export/gzip.h"
#include "output/export/page_memory.h"
#include "output/export/page_path.h"
#include "output/export/quotes.h"
#include "output/export/tracks.h"
#include "output/export/writer.h"
#include "pipeline/worker_pool.h"
#include "profile/import/origin.h"

enum {
    AHEAD = 16
};

struct page {
    const struct rs_export *job;
    const struct rs_profile *profile;
    uint32_t chosen_event;
    struct rs_buffer data;
    struct rs_json json;
    struct rs_idle idle;
    struct rs_sites sites;
    struct rs_key_tree tree;
    struct rs_tracks chosen_tracks;
    bool is_prepared[2];
};

static uint32_t opening_event(const struct rs_profile *profile, uint32_t wanted)
{
    /* Without switches, wall time is CPU time, and lanes drawn from it would claim that no thread ever waited. */
    if (!rs_export_has_waits(profile))
        return wanted == profile->wall_event ? profile->main_event : wanted;
    return wanted == profile->main_event && !profile->events.items[wanted].samples ? profile->wall_event : wanted;
}

static bool has_series(const struct page *page, uint32_t event)
{
    if (event == page->chosen_event)
        return true;
    return event == page->profile->wall_event ? rs_export_has_waits(page->profile)
                                              : rs_export_shows_event(page->profile, event);
}

static uint64_t elapsed(const struct page *page, uint64_t time)
{
    return rs_summary_elapsed(&page->job->summary, time);
}

static void describe_recording(struct page *page)
{
    const struct rs_summary *summary = &page->job->summary;
    struct rs_json *json = &page->json;
    rs_json_string(json, "title", summary->title);
    rs_json_string(json, "version", RS_VERSION);
    rs_json_bool(json, "countsSamples", !rs_origin_of(page->profile));
    rs_json_unsigned(json, "duration", summary->end - summary->start);
    /* As text, since a clock that counts from 1970 has more digits than JavaScript's numbers. */
    char origin[24];
    snprintf(origin, sizeof origin, "%" PRIu64, summary->start);
    rs_json_string(json, "origin", origin);
    rs_summary_facts_json(json, "facts", summary->facts.items, summary->facts.count);
    rs_summary_facts_json(json, "labels", summary->labels.items, summary->labels.count);
    rs_findings_json(&summary->findings, json, "findings");
    rs_json_array(json, "losses");
    for (size_t i = 0; i < page->profile->losses.count; i++) {
        rs_json_array(json, NULL);
        rs_json_unsigned(json, NULL, elapsed(page, page->profile->losses.items[i].time));
        rs_json_unsigned(json, NULL, page->profile->losses.items[i].count);
        rs_json_close(json);
    }
    rs_json_close(json);
    if (!summary->trigger.text)
        return;
    rs_json_object(json, "trigger");
    rs_json_string(json, "text", summary->trigger.text);
    rs_json_unsigned(json, "start", elapsed(page, summary->trigger.start));
    rs_json_unsigned(json, "time", elapsed(page, summary->trigger.time));
    rs_json_signed(json, "tid", summary->trigger.tid);
    rs_json_string(json, "signal", summary->trigger.signal);
    rs_json_close(json);
}

static bool describe_filter(struct page *page)
{
    struct rs_buffer flags = {0};
    rs_put_filter_flags(&flags, page->profile);
    rs_json_string(&page->json, "filter", rs_buffer_string(&flags));
    bool ok = !flags.failed;
    rs_buffer_free(&flags);
    return ok;
}

static void describe_events_and_threads(struct page *page)
{
    const struct rs_profile *profile = page->profile;
    struct rs_json *json = &page->json;
    rs_json_array(json, "events");
    for (uint32_t event = 0; event < profile->events.count; event++) {
        if (!has_series(page, event))
            continue;
        rs_json_object(json, NULL);
        rs_json_string(json, "name", profile->events.items[event].name);
        rs_json_bool(json, "isTime", profile->events.items[event].period_is_time);
        rs_json_bool(json, "isBytes", profile->events.items[event].period_is_bytes);
        rs_json_bool(json, "isWall", event == profile->wall_event);
        rs_json_bool(json, "isChosen", event == page->chosen_event);
        rs_json_unsigned(json, "decimals", rs_origin_of(profile) ? rs_origin_of(profile)->decimals : 0);
        rs_json_unsigned(json, "interval", rs_export_interval(profile, event));
        rs_json_close(json);
    }
    rs_json_close(json);
    rs_json_array(json, "threads");
    for (size_t i = 0; i < profile->threads.count; i++) {
        rs_json_object(json, NULL);
        rs_json_string(json, "name", profile->threads.items[i].comm);
        rs_json_string(json, "process", profile->threads.items[i].process);
        rs_json_signed(json, "pid", profile->threads.items[i].pid);
        rs_json_signed(json, "tid", profile->threads.items[i].tid);
        rs_json_bool(json, "isIdle", page->idle.count && page->idle.threads[i]);
        rs_json_close(json);
    }
    rs_json_close(json);
}

static const char *kind_of(const struct rs_sites *sites, size_t id)
{
    const struct rs_site_function *function = &sites->functions.items[id];
    if (function->is_thread)
        return "thread";
    if (id == sites->sites.items[sites->keys.blocked].function)
        return rs_export_state_name(RS_STATE_BLOCKED);
    if (id == sites->sites.items[sites->keys.runnable].function)
        return rs_export_state_name(RS_STATE_RUNNABLE);
    return rs_export_kind_name(function->kind == RS_CODE_MARKER ? RS_CODE_UNKNOWN : function->kind);
}

static void describe_code(struct page *page)
{
    const struct rs_sites *sites = &page->sites;
    struct rs_json *json = &page->json;
    rs_json_array(json, "functions");
    for (size_t i = 0; i < sites->functions.count; i++) {
        uint32_t module = sites->functions.items[i].module;
        rs_json_object(json, NULL);
        rs_json_string(json, "name", sites->functions.items[i].name);
        rs_json_string(json, "module", module == RS_NONE ? "" : page->profile->modules.items[module].name);
        rs_json_string(json, "kind", kind_of(sites, i));
        rs_json_close(json);
    }
    rs_json_close(json);
    rs_json_array(json, "files");
    for (size_t i = 0; i < sites->files.strings.count; i++)
        rs_json_string(json, NULL, sites->files.strings.items[i]);
    rs_json_close(json);
}

static void put_sites_and_nodes(struct page *page)
{
    struct rs_buffer *out = &page->data;
    rs_buffer_uleb128(out, page->sites.sites.count);
    for (size_t i = 0; i < page->sites.sites.count; i++) {
        const struct rs_site *site = &page->sites.sites.items[i];
        rs_buffer_uleb128(out, (uint64_t)site->function * 2 + site->inlined);
        rs_buffer_uleb128(out, (uint32_t)(site->file + 1));
        rs_buffer_uleb128(out, site->line);
    }
    /* In depth-first order, a node's place is given by the number of levels that it climbs from the one before. */
    const struct rs_key_node *nodes = page->tree.nodes.items;
    rs_buffer_uleb128(out, page->tree.nodes.count);
    for (size_t i = 0; i < page->tree.nodes.count; i++) {
        rs_buffer_uleb128(out, (i ? nodes[i - 1].depth + 1 : 0) - nodes[i].depth);
        rs_buffer_uleb128(out, nodes[i].key);
    }
}

/* Leaves fall into classes by the number of bits in their count of moments, which orders them well enough. */
static unsigned popularity_class(uint32_t moments)
{
    return (unsigned)__builtin_clz(moments);
}

/* Lists the nodes at which moments end, commonest first, so that most moments name theirs in a byte or two. */
static bool put_leaves(struct page *page, const struct rs_tracks *tracks, uint32_t *rank_of_row)
{
    const uint32_t *row_nodes = page->tree.row_nodes.items;
    size_t node_count = page->tree.nodes.count, row_count = page->profile->rows.count;
    uint32_t *counts = rs_array_new(node_count, sizeof *counts), next[33] = {0};
    if (!counts)
        return false;
    for (size_t i = 0; i < tracks->moments.count; i++)
        rank_of_row[tracks->moments.items[i].row]++;
    for (size_t row = 0; row < row_count; row++)
        counts[row_nodes[row]] += rank_of_row[row];
    for (size_t node = 0; node < node_count; node++)
        next[popularity_class(counts[node] | 1) + 1] += counts[node] != 0;
    for (size_t i = 1; i < RS_COUNT_OF(next); i++)
        next[i] += next[i - 1];

    uint32_t leaf_count = next[RS_COUNT_OF(next) - 1], *leaves = rs_array_new(leaf_count, sizeof *leaves);
    for (uint32_t node = 0; leaves && node < node_count; node++)
        if (counts[node])
            leaves[counts[node] = next[popularity_class(counts[node])]++] = node;
    for (size_t row = 0; row < row_count; row++)
        rank_of_row[row] = counts[row_nodes[row]];
    rs_buffer_uleb128(&page->data, leaf_count);
    for (uint32_t rank = 0; leaves && rank < leaf_count; rank++)
        rs_buffer_uleb128(&page->data, leaves[rank]);
    bool ok = leaves != NULL;
    free(leaves);
    free(counts);
    return ok;
}

static void put_signed(struct rs_buffer *out, int64_t value)
{
    rs_buffer_uleb128(out, (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0));
}

enum {
    LEAVES,
    TIMES,
    WEIGHTS,
    WAKERS,
    COLUMN_COUNT
};

/*
 * Times are in microseconds since the thread's previous moment ended. A sample's weight is the change from the one
 * before; that of wall time is its length, between rounded ends so that the errors do not add up.
 */
static void put_track(const struct page *page, const struct rs_tracks *tracks, size_t thread, bool is_wall,
                      const uint32_t *rank_of_row, struct rs_buffer *columns)
{
    uint64_t now = 0, period = 0;
    for (size_t i = 0, length = rs_track_length(tracks, thread); i < length; i++) {
        const struct rs_profile_moment *moment = rs_track_at(tracks, thread, i);
        uint64_t start = RS_MAX(now, elapsed(page, moment->time) / RS_MICROSECOND), end = start;
        rs_prefetch(&rank_of_row[rs_track_at(tracks, thread, RS_MIN(i + AHEAD, length - 1))->row]);
        rs_buffer_uleb128(&columns[LEAVES], rank_of_row[moment->row]);
        rs_buffer_uleb128(&columns[TIMES], start - now);
        if (is_wall) {
            end = RS_MAX(start, elapsed(page, moment->time + moment->period) / RS_MICROSECOND);
            rs_buffer_uleb128(&columns[WEIGHTS], end - start);
            rs_buffer_uleb128(&columns[WAKERS], (uint32_t)(rs_row_context(page->profile, moment->row)->waker + 1));
        } else {
            put_signed(&columns[WEIGHTS], (int64_t)(moment->period - period));
        }
        now = end;
        period = moment->period;
    }
}

static bool put_series(struct page *page, uint32_t event)
{
    struct rs_tracks other = {0}, *tracks = event == page->chosen_event ? &page->chosen_tracks : &other;
    struct rs_buffer columns[COLUMN_COUNT] = {0};
    uint32_t *rank_of_row = rs_array_new(page->profile->rows.count, sizeof *rank_of_row);
    bool ok = (tracks != &other || rs_tracks_make(tracks, page->profile, event, RS_TRACK_PER_TID)) && rank_of_row &&
              put_leaves(page, tracks, rank_of_row);
    for (size_t thread = 0; ok && thread < page->profile->threads.count; thread++) {
        rs_buffer_uleb128(&page->data, rs_track_length(tracks, thread));
        put_track(page, tracks, thread, event == page->profile->wall_event, rank_of_row, columns);
    }
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        ok = ok && !columns[i].failed;
        rs_buffer_add(&page->data, columns[i].data, columns[i].size);
        rs_buffer_free(&columns[i]);
    }
    free(rank_of_row);
    rs_tracks_free(tracks);
    return ok;
}

static void prepare(void *context, unsigned worker RS_UNUSED, unsigned job)
{
    struct page *page = context;
    const struct rs_profile *profile = page->profile;
    page->is_prepared[job] =
        job ? rs_idle_find(&page->idle, profile) &&
                  rs_tracks_make(&page->chosen_tracks, profile, page->chosen_event, RS_TRACK_PER_TID)
            : rs_sites_make(&page->sites, profile) &&
                  rs_key_tree_add(&page->tree, profile, RS_NONE, &page->sites.keys) &&
                  rs_key_tree_order(&page->tree, NULL);
}

static bool build_data(struct page *page)
{
    const struct rs_profile *profile = page->profile;
    rs_run_jobs(profile->workers, 2, prepare, page);
    if (!page->is_prepared[0] || !page->is_prepared[1])
        return false;
    rs_json_object(&page->json, NULL);
    describe_recording(page);
    describe_events_and_threads(page);
    describe_code(page);
    rs_page_memory_json(page->job, &page->json);
    bool ok =
        !page->job->options->with_source || rs_quotes_json(page->job, &page->sites, &page->tree, &page->json, "quotes");
    ok = ok && describe_filter(page) && rs_page_path_json(profile, &page->job->summary, &page->json);
    rs_json_close(&page->json);

    put_sites_and_nodes(page);
    for (uint32_t event = 0; ok && event < profile->events.count; event++)
        ok = !has_series(page, event) || put_series(page, event);
    return ok;
}

int rs_write_page(const struct rs_export *job, struct rs_sink *sink, struct rs_error *error)
{
    struct page page = {.job = job, .profile = job->profile, .json = {.out = &page.data}};
    page.chosen_event = opening_event(job->profile, job->options->event);
    bool ok = build_data(&page);
    if (ok) {
        rs_buffer_text(&sink->buffer, rs_embedded_page_head);
        ok = rs_gzip_base64(sink, &page.data, job->options->threads);
        rs_buffer_text(&sink->buffer, rs_embedded_page_tail);
    }
    rs_buffer_free(&page.data);
    rs_idle_free(&page.idle);
    rs_tracks_free(&page.chosen_tracks);
    rs_sites_free(&page.sites);
    rs_key_tree_free(&page.tree);
    return ok ? 0 : rs_fail_memory(error);
}
