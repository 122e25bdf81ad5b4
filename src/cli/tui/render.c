/* SPDX-License-Identifier: MIT */
/* The view as lines of text. */
#include "cli/tui/view.h"

#include "output/common/columns.h"
#include "output/common/escape.h"
#include "output/common/labels.h"
#include "output/common/number.h"
#include "output/text/summary.h"

enum {
    SHARE_WIDTH = 8,
    METER_WIDTH = 10,
    WIDEST_COLUMN = 24,
    UNLIMITED = 100000
};

static const char help[] = "  Up Down j k    move; also PgUp, PgDn, Home and End\n"
                           "  Enter          the callers or callees of this row\n"
                           "  Tab            switch between callers and callees\n"
                           "  Right Left     open or close a branch; also + and -\n"
                           "  Esc Backspace  go back; in the list, clear the filter\n"
                           "  /              filter the list by any part of a name\n"
                           "  s              order by self or by total\n"
                           "  g              group by function, command, file, process, thread or own function\n"
                           "  e              the next event\n"
                           "  i              in wall time, show or fold threads that only wait for work\n"
                           "  m              what is missing: lost samples, cut stacks, absent names\n"
                           "  p Space        pause a live view; sampling goes on\n"
                           "  z              forget what a live view has seen\n"
                           "  q              quit\n"
                           "\n"
                           "  Self is what fell in the row itself, and Total includes what it called.\n"
                           "  Shares stay the same when / filters the list.\n";

struct canvas {
    struct cli_view *view;
    struct rs_buffer *out, text;
    bool has_marks;
    size_t columns, used; /* of the present line */
    size_t widths[RS_KEY_COUNT];
};

static void ink(struct canvas *canvas, enum rs_ink ink)
{
    if (canvas->has_marks)
        rs_buffer_char(canvas->out, (char)(CLI_MARK_INK + ink));
}

static size_t room(const struct canvas *canvas)
{
    return canvas->columns - RS_MIN(canvas->used, canvas->columns);
}

static void pad(struct canvas *canvas, size_t count)
{
    count = RS_MIN(count, room(canvas));
    rs_buffer_fill(canvas->out, ' ', count);
    canvas->used += count;
}

/* Pads to `width`, unless that is 0. */
static void put_name(struct canvas *canvas, const char *name, size_t width)
{
    size_t taken = rs_put_fitted(canvas->out, name, RS_MIN(width ? width : UNLIMITED, room(canvas)));
    canvas->used += taken;
    pad(canvas, width - RS_MIN(width, taken));
}

/* Cuts off what does not fit. */
RS_PRINTF(2, 3) static void put(struct canvas *canvas, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    canvas->text.size = 0;
    rs_buffer_vprintf(&canvas->text, format, arguments);
    va_end(arguments);
    struct rs_buffer *out = canvas->out;
    size_t start = out->size;
    rs_escape(out, RS_ESCAPE_TERMINAL, rs_buffer_string(&canvas->text));
    if (out->size == start)
        return;
    while (rs_columns_of(out->data + start, out->size - start) > room(canvas))
        while ((out->data[--out->size] & 0xc0) == 0x80)
            continue;
    canvas->used += rs_columns_of(out->data + start, out->size - start);
}

static void end_line(struct canvas *canvas)
{
    rs_end_line(canvas->out);
    canvas->used = 0;
}

/* A clock samples idle CPUs too. */
static uint64_t busy_time(const struct cli_view *view)
{
    const struct rs_profile *profile = view->profile;
    uint64_t busy = 0;
    for (size_t i = 0; i < view->breakdown->row_count; i++) {
        const struct rs_profile_row *row = &profile->rows.items[view->breakdown->rows[i]];
        busy += profile->threads.items[profile->contexts.items[row->context].thread].tid ? row->period : 0;
    }
    return busy;
}

static void put_heading(struct canvas *canvas)
{
    struct cli_view *view = canvas->view;
    const struct rs_profile_event *event = &view->profile->events.items[cli_view_event(view)];
    const char *state = view->has_ended ? "  ENDED" : view->is_paused ? "  PAUSED" : "";
    ink(canvas, RS_INK_STRONG);
    canvas->used += rs_put_fitted(canvas->out, view->title, room(canvas) - RS_MIN(room(canvas), strlen(state)));
    ink(canvas, RS_INK_WARM);
    put(canvas, "%s", state);
    end_line(canvas);

    view->scratch.size = 0;
    rs_put_rate(&view->scratch, view->profile, cli_view_event(view));
    put(canvas, "%s%s: ", event->name, rs_buffer_string(&view->scratch));
    if (event->role == RS_ROLE_WALL)
        put(canvas, "%s of threads' time", rs_duration_text(event->period).text);
    else
        put(canvas, "%s sample%s", rs_count_text(event->samples).text, event->samples == 1 ? "" : "s");
    put(canvas, " %s %s, ", view->is_live ? "in the last" : "over", rs_duration_text(view->span).text);
    uint64_t lost = view->profile->account.lost;
    ink(canvas, lost ? RS_INK_HOT : RS_INK_PLAIN);
    put(canvas, "%s lost", lost ? rs_count_text(lost).text : "none");
    ink(canvas, RS_INK_PLAIN);
    if (event->period_is_time && event->role == RS_ROLE_MEASURE && view->span && event->samples)
        put(canvas, ", %.2f CPUs busy", (double)busy_time(view) / (double)view->span);
    const struct rs_profile_event *recorded = &view->whole->events.items[cli_view_event(view)];
    if (recorded->period < recorded->all_period)
        put(canvas, "; filtered to %s", rs_share_text(recorded->period, recorded->all_period).text);
    if (event->role == RS_ROLE_WALL && view->profile != view->whole)
        put(canvas, "; %s idle left out (%s)", rs_count_text(view->idle.count).text,
            canvas->has_marks ? "i" : "--idle");
    end_line(canvas);
}

static void put_gravest_finding(struct canvas *canvas)
{
    const struct cli_view *view = canvas->view;
    const struct rs_finding *first = view->findings.list.count ? view->findings.list.items : NULL;
    if (first && first->serious) {
        ink(canvas, RS_INK_WARM);
        put(canvas, "! %s", first->text);
    } else if (canvas->has_marks && (first || (view->warnings && *view->warnings))) {
        ink(canvas, RS_INK_FAINT);
        put(canvas, "Minor gaps in the data: press m");
    }
    end_line(canvas);
}

static void put_share(struct canvas *canvas, uint64_t part)
{
    uint64_t whole = canvas->view->breakdown->whole.period;
    double percent = whole ? 100.0 * (double)part / (double)whole : 0;
    ink(canvas, percent >= 20 ? RS_INK_HOT : percent >= 5 ? RS_INK_WARM : part ? RS_INK_PLAIN : RS_INK_FAINT);
    put(canvas, "%*.2f%%", SHARE_WIDTH - 1, percent);
    ink(canvas, RS_INK_PLAIN);
}

static size_t meter_width(const struct canvas *canvas)
{
    return canvas->has_marks && canvas->view->style.unicode && canvas->columns >= 80 ? METER_WIDTH + 1 : 0;
}

static void put_meter(struct canvas *canvas, uint64_t part)
{
    static const char *const blocks[] = {" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    uint64_t whole = RS_MAX(canvas->view->breakdown->whole.period, 1);
    int eighths = (int)((double)part / (double)whole * 8 * METER_WIDTH + 0.5);
    pad(canvas, meter_width(canvas) > 0);
    ink(canvas, RS_INK_FAINT);
    for (size_t i = 1; i < meter_width(canvas); i++, eighths -= 8)
        put(canvas, "%s", blocks[RS_MAX(0, RS_MIN(eighths, 8))]);
    ink(canvas, RS_INK_PLAIN);
    pad(canvas, 2);
}

static enum rs_ink ink_of(const struct rs_profile_function *function)
{
    static const enum rs_ink inks[] = {
        [RS_CODE_PROGRAM] = RS_INK_PLAIN, [RS_CODE_LIBRARY] = RS_INK_LIBRARY, [RS_CODE_KERNEL] = RS_INK_KERNEL,
        [RS_CODE_JIT] = RS_INK_JIT,       [RS_CODE_UNKNOWN] = RS_INK_FAINT,   [RS_CODE_MARKER] = RS_INK_FAINT,
    };
    return inks[function->kind];
}

static const char *label_of(struct cli_view *view, const struct rs_entry *entry, enum rs_sort_key key)
{
    return rs_entry_label(&view->scratch, view->breakdown, entry, key, RS_LABEL_MARK_INLINED);
}

static void put_entry(struct canvas *canvas, const struct rs_entry *entry)
{
    struct cli_view *view = canvas->view;
    const struct rs_sort_keys *keys = &view->breakdown->options.keys;
    put_share(canvas, entry->self.period);
    put_share(canvas, entry->total.period);
    put_meter(canvas, view->by_total ? entry->total.period : entry->self.period);
    for (size_t i = 0; i < keys->count; i++) {
        if (rs_sort_key_is_code(keys->items[i]))
            ink(canvas, ink_of(rs_entry_function(view->breakdown, entry)));
        put_name(canvas, label_of(view, entry, keys->items[i]), canvas->widths[i]);
        pad(canvas, 2);
    }
}

static void put_node(struct canvas *canvas, const struct cli_row *row)
{
    struct cli_view *view = canvas->view;
    const struct rs_profile *profile = view->profile;
    const struct rs_tree_node *node = row->node;
    const struct rs_profile_function *function = &profile->functions.items[profile->frames.items[node->frame].function];
    put_share(canvas, node->weight.period);
    put_meter(canvas, node->weight.period);
    pad(canvas, RS_MIN(2 * (size_t)row->indent, canvas->columns / 3));
    ink(canvas, RS_INK_FAINT);
    put(canvas, "%s ", node->first_child == RS_NONE ? " " : row->is_open ? "-" : "+");
    ink(canvas, ink_of(function));
    put_name(canvas, rs_frame_label(&view->scratch, profile, node->frame, RS_KEY_SYM, RS_LABEL_MARK_INLINED), 0);
    const char *file = profile->modules.items[function->module].name;
    ink(canvas, RS_INK_FAINT);
    if (room(canvas) >= strlen(file) + 2 && strcmp(file, function->name) != 0)
        put(canvas, "  %s", file);
}

/* By all rows, so that columns stay still while the list scrolls. */
static void measure_columns(struct canvas *canvas)
{
    struct cli_view *view = canvas->view;
    const struct rs_sort_keys *keys = &view->breakdown->options.keys;
    for (size_t i = 0; i + 1 < keys->count; i++) {
        size_t width = strlen(rs_sort_key_plain_heading(keys, keys->items[i])),
               limit = RS_MIN(WIDEST_COLUMN, canvas->columns / 5 + 1);
        for (size_t row = 0; row < view->rows.count && width < limit; row++)
            width = RS_MAX(width, strlen(label_of(view, view->rows.items[row].entry, keys->items[i])));
        canvas->widths[i] = RS_MIN(width, limit);
    }
}

static void put_column_titles(struct canvas *canvas)
{
    struct cli_view *view = canvas->view;
    const struct rs_sort_keys *keys = &view->breakdown->options.keys;
    enum cli_page_kind kind = cli_view_page(view)->kind;
    ink(canvas, RS_INK_STRONG);
    if (kind == CLI_PAGE_LIST) {
        measure_columns(canvas);
        put(canvas, "%*s%*s", SHARE_WIDTH, view->by_total || !canvas->has_marks ? "Self" : "*Self", SHARE_WIDTH,
            view->by_total && canvas->has_marks ? "*Total" : "Total");
        pad(canvas, meter_width(canvas) + 2);
        for (size_t i = 0; i < keys->count; i++)
            put(canvas, "%-*s  ", (int)canvas->widths[i], rs_sort_key_plain_heading(keys, keys->items[i]));
    } else {
        put(canvas, "%*s", SHARE_WIDTH, "Share");
        pad(canvas, meter_width(canvas) + 2);
        put(canvas, "%s%s", kind == CLI_PAGE_CALLERS ? "Callers" : "Callees", view->subject ? " of " : "");
        if (view->subject)
            put_name(canvas, label_of(view, view->subject, keys->items[keys->count - 1]), 0);
    }
    end_line(canvas);
}

static void put_rows(struct canvas *canvas, size_t height)
{
    struct cli_view *view = canvas->view;
    struct cli_page *page = cli_view_page(view);
    page->first_shown = RS_MIN(page->first_shown, view->rows.count - RS_MIN(view->rows.count, height));
    page->first_shown =
        RS_MAX(RS_MIN(page->first_shown, page->cursor), page->cursor + 1 - RS_MIN(page->cursor + 1, height));
    for (size_t i = page->first_shown; i < view->rows.count && i < page->first_shown + height; i++) {
        const struct cli_row *row = &view->rows.items[i];
        if (canvas->has_marks && i == page->cursor)
            rs_buffer_char(canvas->out, CLI_MARK_BAR);
        if (row->entry)
            put_entry(canvas, row->entry);
        else
            put_node(canvas, row);
        end_line(canvas);
    }
    if (!view->rows.count) {
        bool is_filtered = !view->depth && view->filter.size && view->breakdown->entries.count;
        put(canvas, "  %s", is_filtered ? "Nothing matches the filter." : "No samples.");
        end_line(canvas);
    }
}

static void put_gaps(const struct cli_view *view, struct rs_buffer *out)
{
    struct rs_text_style style = {.columns = view->style.columns};
    for (size_t i = 0; i < view->findings.list.count; i++)
        rs_put_finding(out, &style, &view->findings.list.items[i]);
    struct rs_buffer line = {0};
    for (const char *at = view->warnings ? view->warnings : "", *end; (end = strchr(at, '\n')); at = end + 1) {
        line.size = 0;
        rs_buffer_add(&line, at, (size_t)(end - at));
        rs_put_finding(out, &style, &(struct rs_finding){.text = rs_buffer_string(&line)});
    }
    rs_buffer_free(&line);
    if (!out->size)
        rs_buffer_text(out, "  Nothing is known to be missing.\n");
}

static size_t count_lines(const char *text)
{
    size_t count = 0;
    while ((text = strchr(text, '\n')) && ++count)
        text++;
    return count;
}

static void put_overlay(struct canvas *canvas, size_t height)
{
    struct cli_view *view = canvas->view;
    struct rs_buffer gaps = {0};
    if (view->overlay == CLI_OVERLAY_GAPS)
        put_gaps(view, &gaps);
    const char *at = view->overlay == CLI_OVERLAY_GAPS ? rs_buffer_string(&gaps) : help;
    size_t count = count_lines(at);
    view->overlay_scroll = RS_MIN(view->overlay_scroll, count - RS_MIN(count, height));
    ink(canvas, RS_INK_STRONG);
    put(canvas, "%s", view->overlay == CLI_OVERLAY_GAPS ? "What is missing" : "Keys");
    end_line(canvas);
    for (size_t line = 0; line < RS_MIN(count, view->overlay_scroll + height); line++) {
        size_t length = strcspn(at, "\n") + 1;
        if (line >= view->overlay_scroll)
            rs_buffer_add(canvas->out, at, length);
        at += length;
    }
    rs_buffer_free(&gaps);
}

static void put_hints(struct canvas *canvas)
{
    struct cli_view *view = canvas->view;
    const char *pause = !view->is_live || view->has_ended ? "" : view->is_paused ? "p resume  " : "p pause  ";
    if (!view->overlay && !view->depth && (view->is_typing || view->filter.size)) {
        ink(canvas, RS_INK_STRONG);
        put(canvas, "Filter: %s%s  ", rs_buffer_string(&view->filter), view->is_typing ? "_" : "");
    }
    ink(canvas, RS_INK_FAINT);
    if (view->overlay)
        put(canvas, "Up and Down scroll; any other key goes back");
    else if (view->is_typing)
        put(canvas, "Enter keep  Esc clear");
    else if (view->depth)
        put(canvas, "? help  q quit  Esc back  Tab %s  Right open  Enter go there  %s",
            cli_view_page(view)->kind == CLI_PAGE_CALLERS ? "callees" : "callers", pause);
    else
        put(canvas, "? help  q quit  Enter calls  / filter  %ss self/total  g group  e event", pause);
    end_line(canvas);
}

void cli_view_render(struct cli_view *view, struct rs_buffer *out)
{
    struct canvas canvas = {view, out, .has_marks = true, .columns = view->style.columns};
    size_t height = RS_MAX(view->style.lines, 6) - 5;
    put_heading(&canvas);
    put_gravest_finding(&canvas);
    if (view->overlay) {
        put_overlay(&canvas, height);
    } else {
        put_column_titles(&canvas);
        put_rows(&canvas, height);
    }
    rs_buffer_fill(out, '\n', height + 4 - RS_MIN(height + 4, count_lines(rs_buffer_string(out))));
    put_hints(&canvas);
    rs_buffer_free(&canvas.text);
}

void cli_view_render_plain(struct cli_view *view, size_t rows, struct rs_buffer *out)
{
    struct canvas canvas = {view, out, .columns = view->style.columns ? view->style.columns : UNLIMITED};
    put_heading(&canvas);
    for (size_t i = 0; i < view->findings.list.count && view->findings.list.items[i].serious; i++)
        rs_put_finding(out, &(struct rs_text_style){.columns = view->style.columns}, &view->findings.list.items[i]);
    put_column_titles(&canvas);
    put_rows(&canvas, rows);
    end_line(&canvas);
    rs_buffer_free(&canvas.text);
}
