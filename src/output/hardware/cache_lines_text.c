/* SPDX-License-Identifier: MIT */
#include <inttypes.h>

#include "output/common/columns.h"
#include "output/common/labels.h"
#include "output/common/number.h"
#include "output/hardware/cache_lines.h"
#include "output/text/summary.h"

enum {
    MOST_SITES = 8,
    MOST_NAMED = 3,
    NARROWEST_NAME = 12,
    WIDEST_NAME = 60,
};

enum column {
    OFFSET,
    CONTENDED,
    CYCLES,
    LOADS,
    STORES,
    LOCKED,
    DATA, /* the first that holds names */
    CODE,
    THREADS,
    COLUMN_COUNT
};

struct view {
    const struct rs_report *report;
    const struct rs_profile *profile;
    const struct rs_text_style *style;
    const struct rs_cache_lines *lines;
    struct rs_buffer *out, text;
    RS_VECTOR(struct rs_line_site) sites; /* of the line at hand */
};

static void put_counted(struct rs_buffer *out, uint64_t count, const char *noun)
{
    rs_buffer_printf(out, "%s %s%s", rs_count_text(count).text, noun, count == 1 ? "" : "s");
}

static void put_paragraph(struct view *view, enum rs_ink ink, size_t indent)
{
    rs_put_paragraph(view->out, view->style, ink, &view->text, indent, indent);
}

static void put_opening(struct view *view)
{
    const struct rs_cache_lines *lines = view->lines;
    struct rs_buffer *text = &view->text;
    if (lines->all.contended) {
        rs_buffer_printf(text, "%s of ", rs_count_text(lines->all.contended).text);
        put_counted(text, lines->all.loads, "sampled load");
        rs_buffer_printf(text, " (%s) took data from another core's cache, on ",
                         rs_share_text(lines->all.contended, lines->all.loads).text);
        put_counted(text, lines->lines.count, "line");
    } else {
        rs_buffer_text(text, lines->has_snoops ? "No contended cache line in " : "Nothing can be told from ");
        put_counted(text, lines->all.loads, "sampled load");
    }
    put_paragraph(view, RS_INK_STRONG, 0);
    if (!lines->has_snoops)
        rs_buffer_text(
            text, "No sample says whether another core had its line; 'ringside c2c --help' lists the events that do");
    else if (lines->all.contended && !lines->all.stores)
        rs_buffer_text(text, "No store was sampled, so the writers are missing; record stores too");
    if (text->size)
        put_paragraph(view, RS_INK_WARM, 0);
    const struct rs_findings *findings = view->report->findings;
    for (size_t i = 0; i < findings->list.count && i < MOST_NAMED && findings->list.items[i].serious; i++)
        rs_put_finding(view->out, view->style, &findings->list.items[i]);
}

static void put_subject(struct rs_buffer *out, const struct rs_cache_line *line)
{
    const struct rs_data_name *last = NULL;
    size_t count = 0;
    for (const struct rs_line_access *at = line->accesses; at < line->accesses + line->access_count; at++) {
        if (!at->name.variable || (last && !strcmp(last->variable, at->name.variable)))
            continue;
        last = &at->name;
        if (count++ < MOST_NAMED)
            rs_buffer_printf(out, "%s%s", count > 1 ? ", " : "", last->variable);
    }
    if (count > MOST_NAMED)
        rs_buffer_printf(out, " and %zu more", count - MOST_NAMED);
    const char *file = last ? last->file : line->accesses->name.file;
    rs_buffer_printf(out, "%s%#" PRIx64 " in %s", last ? " at " : "", line->address,
                     strcmp(file, "anon") ? file : "anonymous memory");
}

static void put_verdict(struct view *view, const struct rs_cache_line *line, size_t index)
{
    static const struct {
        const char *name, *advice;
    } verdicts[] = {
        [RS_SHARING_UNKNOWN] = {"Contention for", "No other thread was seen to write it."},
        [RS_SHARING_FALSE] = {"False sharing of",
                              "Threads write next to what others use: give each part its own line."},
        [RS_SHARING_TRUE] = {"True sharing of", "Threads write what others use: padding will not help."},
        [RS_SHARING_BOTH] = {"True and false sharing of", "Threads write what others use, and next to it too."},
    };
    const struct rs_access_counts *counts = &line->counts;
    struct rs_buffer *text = &view->text;
    rs_buffer_char(view->out, '\n');
    rs_buffer_printf(text, "%zu. %s ", index + 1, verdicts[line->sharing].name);
    put_subject(text, line);
    put_paragraph(view, RS_INK_STRONG, 0);

    rs_buffer_printf(text, "%s of the contended loads",
                     rs_share_text(counts->contended, view->lines->all.contended).text);
    uint64_t remote = 0;
    for (enum rs_transfer kind = RS_TRANSFER_REMOTE_HITM; kind <= RS_TRANSFER_REMOTE_PEER; kind += 2)
        remote += view->lines->settings.transfers >> kind & 1 ? counts->transfers[kind] : 0;
    if (remote)
        rs_buffer_printf(text, " (%s of its %s from another node)", rs_count_text(remote).text,
                         rs_count_text(counts->contended).text);
    rs_buffer_text(text, "; ");
    put_counted(text, line->threads, "thread");
    if (line->cpus) {
        rs_buffer_text(text, " on ");
        put_counted(text, line->cpus, "CPU");
    }
    rs_buffer_printf(text, ". %s", verdicts[line->sharing].advice);
    put_paragraph(view, RS_INK_PLAIN, 3);
}

static void put_threads(struct rs_buffer *out, const struct rs_profile *profile, const struct rs_line_site *site)
{
    const struct rs_profile_thread *threads = profile->threads.items;
    bool has_one_name = true;
    for (size_t i = 1; i < site->count; i++)
        has_one_name &= !strcmp(threads[site->accesses[i].thread].comm, threads[site->accesses->thread].comm);
    if (has_one_name && site->count > 2) {
        rs_buffer_printf(out, "%zu named %s", site->count, threads[site->accesses->thread].comm);
        return;
    }
    for (size_t i = 0; i < RS_MIN(site->count, 2); i++) {
        const struct rs_profile_thread *thread = &threads[site->accesses[i].thread];
        rs_buffer_printf(out, "%s%d:%s", i ? ", " : "", thread->tid, thread->comm);
    }
    if (site->count > 2)
        rs_buffer_printf(out, " and %zu more", site->count - 2);
}

/* Empty where there is nothing to say. It lasts until view->text is used again. */
static const char *cell(struct view *view, const struct rs_line_site *site, enum column column)
{
    const struct rs_access_counts *counts = &site->counts;
    const struct rs_data_name *name = &site->accesses->name;
    const uint64_t numbers[DATA] = {
        [CONTENDED] = counts->contended,
        [CYCLES] = counts->contended ? (counts->contended_weight + counts->contended / 2) / counts->contended : 0,
        [LOADS] = counts->loads,
        [STORES] = counts->stores,
        [LOCKED] = counts->locked,
    };
    struct rs_buffer *text = &view->text;
    text->size = 0;
    if (column == OFFSET)
        rs_buffer_printf(text, "0x%02x", site->accesses->offset);
    else if (column < DATA && numbers[column])
        rs_buffer_text(text, rs_count_text(numbers[column]).text);
    else if (column == DATA && name->variable)
        rs_buffer_printf(text, "%s+0x%" PRIx64, name->variable, name->offset);
    else if (column == CODE && site->source->file)
        rs_buffer_printf(text, "%s %s:%u", site->function->name, rs_base_name(site->source->file), site->source->line);
    else if (column == CODE && site->function->named)
        rs_buffer_printf(text, "%s+0x%" PRIx64, site->function->name, site->source->offset - site->function->start);
    else if (column == CODE)
        rs_buffer_printf(text, "%s+0x%" PRIx64, view->profile->modules.items[site->function->module].name,
                         site->source->offset);
    else if (column == THREADS)
        put_threads(text, view->profile, site);
    return rs_buffer_string(text);
}

static const char *const headings[COLUMN_COUNT] = {"Offset", "Contended", "Cycles", "Loads",  "Stores",
                                                   "Locked", "Data",      "Code",   "Threads"};

/* A column with nothing in it gets no width. */
static void measure(struct view *view, size_t widths[COLUMN_COUNT])
{
    size_t used = 1;
    for (enum column column = 0; column < COLUMN_COUNT; column++) {
        for (size_t i = 0; i < view->sites.count; i++) {
            const char *text = cell(view, &view->sites.items[i], column);
            widths[column] = RS_MAX(widths[column], RS_MIN(rs_columns_of(text, strlen(text)), WIDEST_NAME));
        }
        widths[column] = widths[column] ? RS_MAX(widths[column], strlen(headings[column])) : 0;
        used += widths[column] ? widths[column] + 2 : 0;
    }
    for (; view->style->columns && used > view->style->columns; used--) {
        size_t *widest = &widths[DATA];
        for (enum column column = CODE; column < COLUMN_COUNT; column++)
            widest = widths[column] > *widest ? &widths[column] : widest;
        if (*widest <= NARROWEST_NAME)
            break;
        (*widest)--;
    }
}

/* With no site, the headings. */
static void put_row(struct view *view, const struct rs_line_site *site, const size_t widths[COLUMN_COUNT])
{
    rs_buffer_char(view->out, ' ');
    for (enum column column = 0; column < COLUMN_COUNT; column++) {
        if (!widths[column])
            continue;
        const char *text = site ? cell(view, site, column) : headings[column];
        text = *text ? text : "-";
        rs_buffer_fill(view->out, ' ', 2 + (column < DATA ? widths[column] - strlen(text) : 0));
        size_t taken = rs_put_fitted(view->out, text, widths[column]);
        rs_buffer_fill(view->out, ' ', column < DATA ? 0 : widths[column] - RS_MIN(taken, widths[column]));
    }
    rs_end_line(view->out);
    view->text.size = 0;
}

static int compare_places(const void *left, const void *right)
{
    const struct rs_line_site *a = left, *b = right;
    return RS_COMPARE(a->accesses, b->accesses);
}

/* The writers cause the trouble, though only loads show it. */
static int compare_blame(const void *left, const void *right)
{
    const struct rs_access_counts *a = &((const struct rs_line_site *)left)->counts;
    const struct rs_access_counts *b = &((const struct rs_line_site *)right)->counts;
    int blame = RS_COMPARE(b->contended + b->stores + b->locked, a->contended + a->stores + a->locked);
    return blame ? blame : compare_places(left, right);
}

static bool put_sites(struct view *view, const struct rs_cache_line *line)
{
    view->sites.count = 0;
    for (struct rs_line_site site = {0}; rs_next_line_site(view->profile, line, &site);)
        if (!rs_vector_push(&view->sites, site))
            return false;
    size_t all = view->sites.count, widths[COLUMN_COUNT] = {0};
    rs_vector_sort(&view->sites, compare_blame);
    view->sites.count = view->report->options->max_rows ? RS_MIN(all, MOST_SITES) : all;
    rs_vector_sort(&view->sites, compare_places);
    measure(view, widths);
    rs_put_ink(view->out, view->style, RS_INK_FAINT);
    put_row(view, NULL, widths);
    rs_put_ink(view->out, view->style, RS_INK_PLAIN);
    for (size_t i = 0; i < view->sites.count; i++)
        put_row(view, &view->sites.items[i], widths);
    if (view->sites.count < all) {
        rs_buffer_printf(&view->text, "and %s more; see --show-all", rs_count_text(all - view->sites.count).text);
        put_paragraph(view, RS_INK_FAINT, 3);
    }
    return true;
}

int rs_cache_lines_text(const struct rs_report *report, struct rs_sink *sink, struct rs_error *error)
{
    const struct rs_cache_lines *lines = rs_profile_result_of(report->profile, &rs_cache_line_analyser);
    struct view view = {report, report->profile, &report->options->style, lines, &sink->buffer};
    size_t shown = rs_cache_lines_shown(report, lines);
    uint64_t left = lines->all.contended;
    bool ok = true;
    put_opening(&view);
    for (size_t i = 0; ok && i < shown && rs_sink_spill(sink); i++) {
        put_verdict(&view, &lines->lines.items[i], i);
        ok = put_sites(&view, &lines->lines.items[i]);
        left -= lines->lines.items[i].counts.contended;
    }
    if (shown < lines->lines.count) {
        rs_buffer_char(view.out, '\n');
        put_counted(&view.text, lines->lines.count - shown, "more line");
        rs_buffer_printf(&view.text, ", with %s; see --rows N or --show-all",
                         rs_share_text(left, lines->all.contended).text);
        put_paragraph(&view, RS_INK_FAINT, 0);
    }
    ok &= !view.text.failed;
    rs_buffer_free(&view.text);
    rs_vector_free(&view.sites);
    return ok ? 0 : rs_fail_memory(error);
}
