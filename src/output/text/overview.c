/* SPDX-License-Identifier: MIT */
/* The default report. On a terminal it shares out one screen; anywhere else it is about as short. */
#include <inttypes.h>
#include <math.h>
#include <signal.h>

#include "output/common/columns.h"
#include "output/common/escape.h"
#include "output/common/filter_text.h"
#include "output/common/idle.h"
#include "output/common/number.h"
#include "output/text/gist.h"
#include "output/text/heap_summary.h"
#include "output/text/stack_text.h"
#include "output/text/summary.h"
#include "perfdata/header.h"
#include "profile/crash.h"
#include "profile/heap/heap.h"
#include "profile/import/origin.h"

enum {
    STACK_INDENT = 4,
    FEWEST_ROWS = 4,
    FEWEST_LINES_FOR_A_TREE = 13,
    /* In a file or a pipe: */
    OPENING_LINES = 12,
    ROWS_ALONE = 40,
    ROWS_ABOVE_A_TREE = 20,
    SIDE_ROWS = 10,
    TREE_LINES = 25,
};

struct page {
    const struct rs_report *report; /* whose profile lacks the idle threads */
    const struct rs_profile *whole;
    struct rs_idle idle;
    const struct rs_report_options *options;
    const struct rs_text_style *style;
    struct rs_sink *sink;
    struct rs_buffer *out;
    struct rs_buffer line;
    struct rs_entry_estimates *estimates; /* of the event at hand, or NULL */
};

static const char *plural(uint64_t count, const char *ending)
{
    return count == 1 ? "" : ending;
}

static void put_line(struct page *page, enum rs_ink ink)
{
    rs_put_paragraph(page->out, page->style, ink, &page->line, 0, 0);
}

static size_t count_lines(const struct rs_buffer *text)
{
    size_t lines = 0;
    for (size_t i = 0; i < text->size; i++)
        lines += text->data[i] == '\n';
    return lines;
}

/* What a part may have in a file or a pipe. */
static size_t file_limit(const struct page *page, size_t usual)
{
    return page->options->shows_all ? SIZE_MAX : usual;
}

static void put_crash(struct page *page)
{
    const struct rs_profile *profile = page->whole;
    uint64_t signal, tid;
    if (!rs_header_note_number(profile->header, RS_NOTE_TRIGGER_SIGNAL, &signal) || !signal || signal >= NSIG)
        return;
    uint32_t stack = rs_crash_stack(profile);
    rs_buffer_text(&page->line, strsignal((int)signal));
    if (stack != RS_NONE && rs_header_note_number(profile->header, RS_NOTE_TRIGGER_TID, &tid))
        rs_buffer_printf(&page->line, " in thread %" PRIu64, tid);
    put_line(page, RS_INK_STRONG);
    if (stack != RS_NONE) {
        rs_buffer_fill(page->out, ' ', STACK_INDENT);
        rs_put_stack_line(page->out, page->style, profile, stack, STACK_INDENT);
    }
}

static void put_title(struct page *page)
{
    const struct rs_header *header = page->report->profile->header;
    rs_buffer_text(&page->line, strcmp(page->report->path, "-") ? page->report->path : "stdin");
    if (header->command_line.count || rs_header_note(header, RS_NOTE_COMMAND))
        rs_buffer_text(&page->line, ": ");
    rs_put_subject(&page->line, header);
    rs_put_ink(page->out, page->style, RS_INK_STRONG);
    rs_put_fitted(page->out, rs_buffer_string(&page->line), page->style->columns ? page->style->columns : SIZE_MAX);
    rs_put_ink(page->out, page->style, RS_INK_PLAIN);
    rs_buffer_char(page->out, '\n');
    page->line.size = 0;

    const char *trigger = rs_header_note(header, RS_NOTE_TRIGGER);
    if (trigger) {
        rs_buffer_printf(&page->line, "A snapshot, triggered by %s", trigger);
        put_line(page, RS_INK_PLAIN);
        put_crash(page);
    }
    const char *arguments = rs_header_note(header, RS_NOTE_TRIGGER_ARGUMENTS);
    if (arguments) {
        rs_buffer_printf(&page->line, "Its marker had %s", arguments);
        put_line(page, RS_INK_PLAIN);
    }
}

static const char *other_view(const struct rs_profile *profile)
{
    if (profile->main_event >= profile->header->events.count || profile->events.items[profile->main_event].weighing)
        return NULL;
    const struct perf_event_attr *attr = &profile->header->events.items[profile->main_event].attr;
    if ((attr->sample_type & PERF_SAMPLE_BRANCH_STACK) && !(attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK))
        return "Branches were recorded too: see -b";
    bool has_latencies = (attr->sample_type & PERF_SAMPLE_WEIGHT_TYPE) && attr->type != PERF_TYPE_SOFTWARE;
    return has_latencies && (attr->sample_type & PERF_SAMPLE_DATA_SRC)
               ? "Memory accesses were recorded too: see --mem-mode, and 'ringside c2c'"
               : NULL;
}

static void put_opening(struct page *page)
{
    const struct rs_profile *profile = page->whole;
    const struct rs_profile_account *account = &profile->account;
    size_t processes, threads;
    page->out->failed |= !rs_count_tasks(profile, &processes, &threads);
    put_title(page);
    uint64_t samples = rs_count_samples(profile);
    rs_buffer_printf(&page->line, "%s sample%s", rs_count_text(samples).text, plural(samples, "s"));
    if (rs_recorded_duration(profile))
        rs_buffer_printf(&page->line, " over %s", rs_duration_text(rs_recorded_duration(profile)).text);
    const struct rs_origin *origin = rs_origin_of(profile);
    if (account->lost)
        rs_buffer_printf(&page->line, ", %s lost", rs_count_text(account->lost).text);
    else if (!origin)
        rs_buffer_text(&page->line, ", none lost");
    if (threads && (!origin || origin->has_thread_ids))
        rs_buffer_printf(&page->line, "; %s thread%s in %s process%s", rs_count_text(threads).text,
                         plural(threads, "s"), rs_count_text(processes).text, plural(processes, "es"));
    put_line(page, RS_INK_PLAIN);
    rs_buffer_text(&page->line, "Filtered by ");
    if (rs_put_filter_flags(&page->line, profile))
        put_line(page, RS_INK_PLAIN);
    page->line.size = 0;
    if (profile->wall_event == RS_NONE && !page->options->quiet && rs_header_note(profile->header, RS_NOTE_OFF_CPU)) {
        rs_buffer_text(&page->line, "Time off the CPU was recorded too: see --wall");
        put_line(page, RS_INK_FAINT);
    }
    const char *hint = page->options->has_default_keys && !page->options->quiet ? other_view(profile) : NULL;
    if (hint) {
        rs_buffer_text(&page->line, hint);
        put_line(page, RS_INK_FAINT);
    }
}

static bool shows_only_the_heap(const struct rs_report *report)
{
    for (uint32_t i = 0; i < report->profile->events.count; i++)
        if (rs_report_shows_event(report, i) && !rs_is_heap_view(rs_heap_of(report->profile), i))
            return false;
    return rs_heap_of(report->profile) != NULL;
}

static void put_findings(struct page *page)
{
    bool is_of_heap = shows_only_the_heap(page->report);
    const struct rs_findings *findings = page->report->findings;
    size_t shown = 0, most_lines = page->style->lines ? page->style->lines / 5 : file_limit(page, OPENING_LINES);
    for (; shown < findings->list.count && findings->list.items[shown].serious; shown++) {
        if (shown && count_lines(page->out) >= most_lines)
            break;
        if (!is_of_heap || !rs_is_about_cpu_time(&findings->list.items[shown]))
            rs_put_finding(page->out, page->style, &findings->list.items[shown]);
    }
    size_t left = findings->list.count - shown;
    if (left) {
        rs_buffer_printf(&page->line, "%zu %s gap%s in the data: see 'ringside info'", left,
                         findings->list.items[shown].serious ? "more" : "minor", plural(left, "s"));
        put_line(page, RS_INK_FAINT);
    }
}

static void put_event_heading(struct page *page, uint32_t index)
{
    const struct rs_profile_event *event = &page->report->profile->events.items[index];
    struct rs_buffer *line = &page->line;
    rs_buffer_char(page->out, '\n');
    rs_buffer_text(line, event->name);
    rs_put_rate(line, page->report->profile, index);
    const struct rs_heap *heap = rs_heap_of(page->report->profile);
    enum rs_heap_view view = rs_heap_view_of(heap, index);
    if (event->role == RS_ROLE_WALL)
        rs_buffer_printf(line, ": %s, summed over threads", rs_duration_text(event->period).text);
    else if (event->weighing == RS_WEIGHING_BRANCHES)
        rs_buffer_printf(line, ": %s branch%s", rs_count_text(event->period).text, plural(event->period, "es"));
    else if (event->weighing == RS_WEIGHING_WEIGHT && event->period > event->samples) /* each weighs at least 1 */
        rs_buffer_printf(line, ": a latency of %s cycles", rs_count_text(event->period).text);
    else if (rs_origin_of(page->report->profile))
        rs_buffer_printf(line, ": %s", rs_period_text(event, event->period).text);
    else if (event->period_is_time)
        rs_buffer_printf(line, ": %s of CPU time", rs_duration_text(event->period).text);
    else if (view != RS_HEAP_VIEW_COUNT)
        rs_buffer_printf(line, ": %s, give or take %s,", rs_size_text(event->period).text,
                         rs_size_text(rs_margin_of(heap->totals[view].variance)).text);
    else if (rs_heap_counts_objects(heap, index))
        rs_buffer_printf(line, ": %s object%s", rs_count_text(event->period).text, plural(event->period, "s"));
    else
        rs_buffer_printf(line, ": %s event%s", rs_count_text(event->period).text, plural(event->period, "s"));
    if (event->role != RS_ROLE_WALL && event->weighing != RS_WEIGHING_BRANCHES &&
        !(rs_origin_of(page->report->profile) && event->period == event->samples))
        rs_buffer_printf(line, " in %s sample%s", rs_count_text(event->samples).text, plural(event->samples, "s"));
    if (event->period < event->all_period)
        rs_buffer_printf(line, "; the filter keeps %s%s", rs_share_text(event->period, event->all_period).text,
                         page->options->relative && event->period ? ", shown as 100%" : "");
    put_line(page, RS_INK_STRONG);
}

static bool have_one_comm(const struct rs_breakdown *breakdown, size_t count)
{
    const struct rs_profile *profile = breakdown->profile;
    const struct rs_entry *entries = breakdown->entries.items;
    for (size_t i = 0; i < count; i++) {
        uint32_t thread = profile->contexts.items[entries[i].context].thread;
        uint32_t first = profile->contexts.items[entries[0].context].thread;
        if (entries[i].has_many_comms ||
            strcmp(profile->threads.items[thread].comm, profile->threads.items[first].comm) != 0)
            return false;
    }
    return true;
}

/* Rows by function name their threads too. On a screen, a name that every row has gives its room to the others. */
static void add_key_columns(const struct page *page, struct rs_table *table, size_t count)
{
    struct rs_sort_keys keys = table->breakdown->options.keys;
    if (page->options->has_default_keys && (keys.items[0] == RS_KEY_COMM || keys.items[0] == RS_KEY_DSO)) {
        if (keys.items[0] == RS_KEY_COMM)
            memmove(keys.items, keys.items + 1, --keys.count * sizeof *keys.items);
        if (!page->style->lines || !have_one_comm(table->breakdown, count))
            rs_columns_add_keys(&table->columns, &(struct rs_sort_keys){{RS_KEY_COMM}, 1});
    }
    rs_columns_add_keys(&table->columns, &keys);
}

/* Returns the lines that it took. */
static size_t put_table(struct page *page, const struct rs_breakdown *breakdown, const enum rs_figure *figures,
                        size_t most)
{
    struct rs_table table = {
        .breakdown = breakdown,
        .whole = rs_report_whole(page->report, breakdown->options.event),
        .style = *page->style,
        .label_flags = page->options->label_flags,
        .estimates = page->estimates,
    };
    for (; *figures; figures++)
        if (*figures != RS_FIGURE_BAR || (page->style->lines && page->style->columns >= 100))
            rs_columns_add_figure(&table.columns, *figures);
    size_t count = RS_MIN(most, breakdown->entries.count);
    if (!count)
        return 0;
    add_key_columns(page, &table, count);
    rs_table_measure(&table, count);
    rs_table_put_heading(&table, page->out);
    for (size_t i = 0; i < count && rs_sink_spill(page->sink); i++)
        rs_table_put_row(&table, &breakdown->entries.items[i], page->out);
    rs_table_finish(&table, page->out);
    return count + 1;
}

static void put_rest(struct page *page, const struct rs_breakdown *breakdown, size_t shown, size_t all)
{
    uint64_t period = 0;
    for (size_t i = shown; i < all; i++)
        period += breakdown->entries.items[i].self.period;
    rs_buffer_printf(&page->line, "%s more row%s, with %s; see --all", rs_count_text(all - shown).text,
                     plural(all - shown, "s"),
                     rs_share_text(period, rs_report_whole(page->report, breakdown->options.event)).text);
    rs_buffer_text(page->out, page->style->columns && page->style->columns < 70 ? "" : "  ");
    put_line(page, RS_INK_FAINT);
}

/* Puts boilerplate after the first `most` other entries, and gives the number of those. */
static size_t bring_forward(struct rs_breakdown *breakdown, size_t most)
{
    struct rs_entry *entries = breakdown->entries.items;
    size_t count = 0;
    for (size_t i = 0; i < breakdown->entries.count && count < most; i++) {
        struct rs_entry entry = entries[i];
        if (rs_entry_is_boilerplate(breakdown, &entry))
            continue;
        entries[i] = entries[count];
        entries[count++] = entry;
    }
    return count;
}

static size_t put_main_table(struct page *page, struct rs_breakdown *breakdown, bool by_total, size_t lines)
{
    enum rs_figure figures[RS_FIGURE_COUNT] = {by_total ? RS_FIGURE_TOTAL : RS_FIGURE_SELF, RS_FIGURE_BAR};
    size_t count = 2;
    if (breakdown->options.event == breakdown->profile->wall_event)
        for (enum rs_figure state = RS_FIGURE_RUNNING; state <= RS_FIGURE_RUNNABLE; state++)
            figures[count++] = state;
    else if (breakdown->options.children && rs_sort_keys_have_code(&breakdown->options.keys))
        figures[count++] = by_total ? RS_FIGURE_SELF : RS_FIGURE_TOTAL;
    for (enum rs_figure figure = RS_FIGURE_SIZE; page->estimates && figure <= RS_FIGURE_OBJECTS; figure++)
        figures[count++] = figure;
    if (page->options->show_samples)
        figures[count++] = RS_FIGURE_SAMPLES;
    if (page->options->show_period)
        figures[count++] = RS_FIGURE_PERIOD;

    size_t all = breakdown->entries.count;
    size_t most = page->options->max_rows ? page->options->max_rows
                  : all < lines           ? all
                                          : RS_MAX(lines, FEWEST_ROWS + 2) - 2;
    most = page->options->shows_all ? most : bring_forward(breakdown, most);
    size_t used = put_table(page, breakdown, figures, RS_MIN(most, all));
    if (most < all)
        put_rest(page, breakdown, most, all);
    return used + (most < all);
}

static int put_call_tree(struct page *page, struct rs_breakdown *breakdown, size_t lines, struct rs_error *error)
{
    struct rs_call_tree *tree = rs_call_tree_new(breakdown, RS_KEY_SYM, error);
    if (!tree)
        return -ENOMEM;
    uint64_t whole = rs_report_whole(page->report, breakdown->options.event);
    tree->folds_recursion = true;
    tree->hides_boilerplate = !page->options->shows_all;
    tree->least_period = (uint64_t)ceil(RS_MIN(page->options->graph.threshold, 100) / 100 * (double)whole);
    int result = rs_call_tree_build(tree, NULL, RS_TREE_CALLEES, error);
    if (result == 0 && tree->nodes.count > 1) {
        rs_put_inked(page->out, page->style, RS_INK_STRONG, "\n    Total  Calls");
        rs_buffer_char(page->out, '\n');
        struct rs_tree_text text = {tree, whole, page->style, .favours_program = !page->options->shows_all};
        rs_put_outline(&text, lines, page->out);
    }
    rs_call_tree_free(tree);
    return result;
}

static double least_period(const struct page *page, uint32_t event)
{
    return page->options->percent_limit / 100 * (double)rs_report_whole(page->report, event);
}

static size_t table_lines(const struct page *page, const struct rs_breakdown *breakdown, bool has_tree, size_t lines)
{
    /* Where no function stands out, the tree has the answer. */
    bool is_flat = breakdown->entries.count && breakdown->entries.items[0].self.period < breakdown->whole.period / 20;
    if (page->style->lines)
        return !has_tree ? lines : is_flat && !page->options->order_by_total ? lines / 3 + 1 : lines - lines / 2 + 1;
    /* A limit says itself where the rows end, and a course of time is wanted whole. */
    if (page->options->percent_limit > 0 || rs_sort_keys_have(&page->options->keys, RS_KEY_TIME))
        return SIZE_MAX;
    return file_limit(page, (has_tree ? ROWS_ABOVE_A_TREE : ROWS_ALONE) + 2);
}

/* Takes the lines that it uses off *lines. */
static void put_gist(struct page *page, uint32_t event, size_t *lines)
{
    static rs_gist_fn *const sentences[] = {rs_put_thread_gist, rs_put_caller_gist};
    size_t before = count_lines(page->out);
    for (size_t i = 0; i < RS_COUNT_OF(sentences); i++) {
        sentences[i](&page->line, page->report->profile, event, rs_report_whole(page->report, event));
        if (page->line.size)
            put_line(page, RS_INK_PLAIN);
    }
    *lines -= RS_MIN(*lines, count_lines(page->out) - before);
}

static void drop_running(struct rs_breakdown *breakdown)
{
    size_t kept = 0;
    for (size_t i = 0; i < breakdown->entries.count; i++)
        if (!breakdown->entries.items[i].total.by_state[RS_STATE_RUNNING])
            breakdown->entries.items[kept++] = breakdown->entries.items[i];
    breakdown->entries.count = kept;
}

/* Each thread's time by state, and the longest waits. Takes the lines that it uses off *lines. */
static int put_wall_tables(struct page *page, uint32_t event, size_t *lines, struct rs_error *error)
{
    static const struct {
        struct rs_sort_keys keys;
        enum rs_figure figures[5];
    } tables[] = {
        {{{RS_KEY_TID}, 1}, {RS_FIGURE_WALL, RS_FIGURE_RUNNING, RS_FIGURE_BLOCKED, RS_FIGURE_RUNNABLE}},
        {{{RS_KEY_STATE, RS_KEY_COMM, RS_KEY_SITE, RS_KEY_WAKER}, 4}, {RS_FIGURE_WALL}},
    };
    size_t most = page->style->lines ? RS_MAX(*lines / 6, 3) : file_limit(page, SIDE_ROWS);
    for (size_t i = 0; i < RS_COUNT_OF(tables); i++) {
        struct rs_breakdown *breakdown = rs_breakdown_new(
            page->report->profile, &(struct rs_breakdown_options){event, tables[i].keys, false}, error);
        if (!breakdown)
            return -ENOMEM;
        if (rs_sort_keys_have(&tables[i].keys, RS_KEY_STATE))
            drop_running(breakdown);
        rs_breakdown_keep(breakdown, least_period(page, event));
        if (breakdown->entries.count) {
            size_t used = put_table(page, breakdown, tables[i].figures, most) + 1;
            if (breakdown->entries.count > most) {
                rs_buffer_printf(&page->line, "and %s more", rs_count_text(breakdown->entries.count - most).text);
                rs_buffer_text(page->out, "  ");
                put_line(page, RS_INK_FAINT);
                used++;
            }
            rs_buffer_char(page->out, '\n');
            *lines -= RS_MIN(*lines, used);
        }
        rs_breakdown_free(breakdown);
    }
    return 0;
}

static int put_event(struct page *page, uint32_t index, size_t lines, struct rs_error *error)
{
    const struct rs_profile_event *event = &page->report->profile->events.items[index];
    bool is_wall = event->role == RS_ROLE_WALL,
         by_total = page->options->children && (page->options->order_by_total || is_wall);
    put_event_heading(page, index);
    if (is_wall && page->idle.count) {
        size_t before = count_lines(page->out);
        rs_put_idle_threads(&page->line, &page->idle, page->whole);
        rs_buffer_text(&page->line, "; see --idle");
        put_line(page, RS_INK_FAINT);
        lines -= RS_MIN(lines, count_lines(page->out) - before);
    }
    if (!event->samples && !event->period)
        return 0;
    lines -= RS_MIN(lines, 2);
    if (!is_wall && !event->period_is_bytes && page->options->has_default_keys)
        put_gist(page, index, &lines);
    int result = is_wall && page->options->has_default_keys ? put_wall_tables(page, index, &lines, error) : 0;
    struct rs_breakdown *breakdown =
        result < 0 ? NULL : rs_report_breakdown(page->report, index, by_total ? RS_ORDER_TOTAL : RS_ORDER_SELF, error);
    if (!breakdown)
        return -ENOMEM;
    if (rs_breakdown_estimate(breakdown, &page->estimates, error) < 0) {
        rs_breakdown_free(breakdown);
        return -ENOMEM;
    }
    bool has_tree = event->has_stacks && page->options->graph.type != RS_GRAPH_NONE && lines >= FEWEST_LINES_FOR_A_TREE;
    /* The call tree tells of functions that only call others. */
    if (!by_total && (!page->options->shows_all || page->options->percent_limit > 0))
        rs_breakdown_keep_self(breakdown, least_period(page, index));
    size_t used = put_main_table(page, breakdown, by_total, table_lines(page, breakdown, has_tree, lines));
    free(page->estimates);
    page->estimates = NULL;
    lines -= RS_MIN(lines, used);
    if (has_tree)
        result = put_call_tree(page, breakdown,
                               page->style->lines ? RS_MAX(lines, 5) - 2 : file_limit(page, TREE_LINES), error);
    rs_breakdown_free(breakdown);
    return result;
}

int rs_report_overview(const struct rs_report *report, struct rs_sink *sink, struct rs_error *error)
{
    if (rs_report_check_breadth(report, error) < 0)
        return -E2BIG;
    struct rs_report shown = *report;
    struct page page = {&shown, report->profile, .options = report->options, &report->options->style,
                        sink,   &sink->buffer};
    if (report->options->folds_idle && !rs_idle_find(&page.idle, report->profile))
        return rs_fail_memory(error);
    shown.profile = page.idle.count ? &page.idle.rest : report->profile;
    size_t events = 0;
    for (uint32_t i = 0; i < report->profile->events.count; i++)
        events += rs_report_shows_event(report, i);
    put_opening(&page);
    if (!report->options->quiet)
        put_findings(&page);
    rs_put_heap_summary(report, page.out);
    /* Two lines are the shell's: the command, and the next prompt. */
    size_t taken = count_lines(page.out) + 2, screen = page.style->lines ? page.style->lines : SIZE_MAX;
    size_t lines = (screen - RS_MIN(screen, taken)) / RS_MAX(events, 1);
    int result = 0;
    for (uint32_t i = 0; i < report->profile->events.count && result == 0; i++)
        if (rs_report_shows_event(report, i))
            result = put_event(&page, i, lines, error);
    page.out->failed |= page.line.failed;
    rs_buffer_free(&page.line);
    rs_idle_free(&page.idle);
    return result;
}
