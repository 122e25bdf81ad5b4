/* SPDX-License-Identifier: MIT */
#include "output/text/table.h"

#include <math.h>
#include <stdio.h>

#include "output/common/columns.h"
#include "output/common/escape.h"
#include "output/common/labels.h"
#include "output/common/number.h"
#include "profile/hardware/hardware.h"

enum {
    GAP = 2,
    AHEAD = 4,
    BAR_WIDTH = 10,
    NARROWEST_KEY = 6,
    /* One enormous C++ name must not pad every line of a file. */
    WIDEST_PADDING = 100,
};

static const struct {
    const char *field, *heading, *classic_heading;
    size_t classic_width;
} figures[RS_FIGURE_COUNT] = {
    [RS_FIGURE_SELF] = {"overhead", "Self", "Self", 8},
    [RS_FIGURE_TOTAL] = {"overhead_children", "Total", "Children", 8},
    [RS_FIGURE_SAMPLES] = {"sample", "Samples", "Samples", 12},
    [RS_FIGURE_PERIOD] = {"period", "Period", "Period", 12},
    [RS_FIGURE_BAR] = {NULL, "", "", 0},
    [RS_FIGURE_SIZE] = {NULL, "Size", "", 0},
    [RS_FIGURE_MARGIN] = {NULL, "Margin", "", 0},
    [RS_FIGURE_OBJECTS] = {NULL, "Objects", "", 0},
    [RS_FIGURE_WALL] = {"wall", "Wall", "Wall", 8},
    [RS_FIGURE_RUNNING] = {"running", "Running", "Running", 8},
    [RS_FIGURE_BLOCKED] = {"blocked", "Blocked", "Blocked", 8},
    [RS_FIGURE_RUNNABLE] = {"runnable", "Runnable", "Runnable", 8},
};

static void add_column(struct rs_columns *columns, enum rs_figure figure, enum rs_sort_key key)
{
    for (size_t i = 0; i < columns->count; i++)
        if (columns->items[i].figure == figure && columns->items[i].key == key)
            return;
    columns->items[columns->count++] = (struct rs_column){figure, key, 0};
}

void rs_columns_add_figure(struct rs_columns *columns, enum rs_figure figure)
{
    add_column(columns, figure, RS_KEY_COUNT);
}

void rs_columns_add_keys(struct rs_columns *columns, const struct rs_sort_keys *keys)
{
    for (size_t i = 0; i < keys->count; i++)
        add_column(columns, RS_FIGURE_NONE, keys->items[i]);
}

static int add_field(const char *word, struct rs_columns *columns, struct rs_sort_keys *keys, struct rs_error *error)
{
    for (enum rs_figure figure = 0; figure < RS_FIGURE_COUNT; figure++) {
        if (figures[figure].field && strcmp(figures[figure].field, word + 1) == 0) {
            rs_columns_add_figure(columns, figure);
            return 0;
        }
    }
    struct rs_sort_keys one = {0};
    int result = rs_sort_keys_parse(word, &one, error);
    if (result == 0)
        result = rs_sort_keys_parse(word, keys, error);
    /* Each set of keys numbers its own labels. */
    for (size_t i = 0; result == 0 && one.count && i < keys->count; i++)
        if (strcmp(rs_sort_key_name(keys, keys->items[i]), rs_sort_key_name(&one, one.items[0])) == 0)
            add_column(columns, RS_FIGURE_NONE, keys->items[i]);
    return result;
}

int rs_columns_parse(const char *text, struct rs_columns *columns, struct rs_sort_keys *keys, struct rs_error *error)
{
    static const char separators[] = ",+ \t\r\n";
    int result = 0;
    for (size_t length; result == 0 && *(text += strspn(text, separators)); text += length) {
        char word[64];
        length = strcspn(text, separators);
        snprintf(word, sizeof word, "+%.*s", (int)RS_MIN(length, sizeof word), text);
        result = add_field(word, columns, keys, error);
    }
    return result == 0 && !columns->count ? rs_fail(error, EINVAL, "no field is named") : result;
}

enum rs_ink rs_code_ink(const struct rs_profile_function *function)
{
    static const enum rs_ink inks[] = {
        [RS_CODE_PROGRAM] = RS_INK_PLAIN, [RS_CODE_LIBRARY] = RS_INK_LIBRARY, [RS_CODE_KERNEL] = RS_INK_KERNEL,
        [RS_CODE_JIT] = RS_INK_JIT,       [RS_CODE_UNKNOWN] = RS_INK_FAINT,   [RS_CODE_MARKER] = RS_INK_WARM,
    };
    return inks[function->kind];
}

enum rs_ink rs_share_ink(uint64_t part, uint64_t whole)
{
    return !part ? RS_INK_FAINT : part >= whole / 10 ? RS_INK_HOT : part >= whole / 50 ? RS_INK_WARM : RS_INK_PLAIN;
}

static const char *heading(const struct rs_table *table, const struct rs_column *column)
{
    if (!column->figure)
        return (table->classic ? rs_sort_key_heading : rs_sort_key_plain_heading)(&table->breakdown->options.keys,
                                                                                  column->key);
    if (column->figure == RS_FIGURE_SELF && table->classic && !table->breakdown->options.children)
        return "Overhead";
    return table->classic ? figures[column->figure].classic_heading : figures[column->figure].heading;
}

static void put_bar(struct rs_buffer *out, const struct rs_table *table, uint64_t part)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    double share = table->whole ? RS_MIN((double)part / (double)table->whole, 1.0) : 0;
    size_t length = (size_t)(share * BAR_WIDTH * 8 + 0.5);
    if (!table->style.unicode) {
        rs_buffer_fill(out, '#', (length + 4) / 8);
        return;
    }
    for (size_t i = 0; i < length / 8; i++)
        rs_buffer_text(out, "█");
    rs_buffer_text(out, eighths[length % 8]);
}

static void put_count(struct rs_buffer *out, const struct rs_table *table, uint64_t count)
{
    if (table->classic)
        rs_put_unsigned(out, count, 0);
    else
        rs_buffer_text(out, rs_count_text(count).text);
}

static enum rs_ink put_heap_figure(struct rs_buffer *out, const struct rs_table *table, enum rs_figure figure,
                                   const struct rs_entry *entry)
{
    bool is_self = table->columns.items[0].figure == RS_FIGURE_SELF;
    uint64_t bytes = is_self ? entry->self.period : entry->total.period;
    struct rs_rounded_estimate estimate =
        is_self ? table->estimates[entry->id].self : table->estimates[entry->id].total;
    if (!bytes)
        rs_buffer_char(out, '-');
    else if (figure == RS_FIGURE_MARGIN)
        rs_buffer_printf(out, "%.0f%%", ceil(100 * (double)estimate.margin / (double)bytes));
    else
        rs_buffer_text(out, figure == RS_FIGURE_SIZE ? rs_size_text(bytes).text : rs_count_text(estimate.objects).text);
    return bytes && figure != RS_FIGURE_MARGIN ? RS_INK_PLAIN : RS_INK_FAINT;
}

static enum rs_ink put_figure(struct rs_buffer *out, const struct rs_table *table, const struct rs_column *column,
                              const struct rs_entry *entry)
{
    bool is_bar = column->figure == RS_FIGURE_BAR;
    enum rs_figure figure = is_bar ? column[-1].figure : column->figure;
    if (figure == RS_FIGURE_SAMPLES || figure == RS_FIGURE_PERIOD) {
        put_count(out, table, figure == RS_FIGURE_SAMPLES ? entry->self.samples : entry->self.period);
        return RS_INK_PLAIN;
    }
    if (figure >= RS_FIGURE_SIZE && figure <= RS_FIGURE_OBJECTS)
        return put_heap_figure(out, table, figure, entry);
    uint64_t part = figure == RS_FIGURE_SELF     ? entry->self.period
                    : figure < RS_FIGURE_RUNNING ? entry->total.period
                                                 : entry->total.by_state[figure - RS_FIGURE_RUNNING];
    if (is_bar)
        put_bar(out, table, part);
    else if (figure < RS_FIGURE_WALL)
        rs_put_percent(out, part, table->whole, 0);
    else if (table->separator)
        rs_put_unsigned(out, part, 0);
    else
        rs_buffer_text(out, part ? rs_duration_text(part).text : "-");
    bool leads = is_bar || column == table->columns.items || table->classic;
    return leads || !part ? rs_share_ink(part, table->whole) : RS_INK_PLAIN;
}

static void replace_separators(struct rs_buffer *text, const char *separator)
{
    size_t length = strlen(separator);
    for (char *at = text->data;
         length && at && (at = memmem(at, text->size - (size_t)(at - text->data), separator, length)); at += length)
        memset(at, separator[0] == '.' ? '_' : '.', length);
}

static const struct rs_label *label_of(const struct rs_table *table, enum rs_sort_key key, const struct rs_entry *entry)
{
    return rs_sort_key_label(&table->breakdown->options.keys, key, table->breakdown->profile, entry->context);
}

static enum rs_ink put_key(struct rs_table *table, enum rs_sort_key key, const struct rs_entry *entry, size_t limit)
{
    const struct rs_profile_function *function = rs_entry_function(table->breakdown, entry);
    const char *label = rs_entry_label(&table->label, table->breakdown, entry, key, table->label_flags);
    if (table->classic && (key == RS_KEY_SYM || key == RS_KEY_SYMOFF))
        rs_buffer_text(&table->cell, function->kind == RS_CODE_KERNEL ? "[k] " : "[.] ");
    if (table->classic && rs_sort_key_form(&table->breakdown->options.keys, key) == RS_FORM_PLACE &&
        label_of(table, key, entry))
        rs_buffer_text(&table->cell, rs_place_label_is_in_kernel(label_of(table, key, entry)) ? "[k] " : "[.] ");
    if (table->classic && (key == RS_KEY_PID || key == RS_KEY_TID || key == RS_KEY_TGID) && !table->separator)
        rs_buffer_fill(&table->cell, ' ', 7 - RS_MIN(strcspn(label, ":"), 7));
    if (limit == SIZE_MAX)
        rs_escape(&table->cell, RS_ESCAPE_TERMINAL, label);
    else
        rs_put_fitted(&table->cell, label, limit);
    if (table->separator)
        replace_separators(&table->cell, table->separator);
    return key > RS_KEY_DSO                       ? rs_code_ink(function)
           : key == RS_KEY_DSO && !table->classic ? RS_INK_FAINT
                                                  : RS_INK_PLAIN;
}

/* Leaves the text in table->cell. */
static enum rs_ink make_cell(struct rs_table *table, const struct rs_column *column, const struct rs_entry *entry,
                             size_t limit)
{
    table->cell.size = 0;
    return column->figure ? put_figure(&table->cell, table, column, entry) : put_key(table, column->key, entry, limit);
}

static bool fits_terminal(const struct rs_table *table)
{
    return table->style.columns && !table->classic;
}

/* A function's name says most, so it gives way last. */
static struct rs_column *most_yielding(struct rs_table *table)
{
    struct rs_column *choice = NULL;
    size_t best = 0;
    for (size_t i = 0; i < table->columns.count; i++) {
        struct rs_column *column = &table->columns.items[i];
        size_t score = column->width * (column->key > RS_KEY_DSO || rs_sort_key_chooses_frame(column->key) ? 2 : 5);
        if (!column->figure && column->width > NARROWEST_KEY && score > best) {
            choice = column;
            best = score;
        }
    }
    return choice;
}

static void drop_absent_fields(struct rs_table *table, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < table->columns.count; i++) {
        struct rs_column column = table->columns.items[i];
        bool is_shown = column.figure || rs_sort_key_form(&table->breakdown->options.keys, column.key) != RS_FORM_FIELD;
        for (size_t row = 0; !is_shown && row < count; row++)
            is_shown = label_of(table, column.key, &table->breakdown->entries.items[row]) != NULL;
        if (is_shown)
            table->columns.items[kept++] = column;
    }
    table->columns.count = kept;
}

/* Sorted entries lead all over the profile, so the names of those after `row` are fetched, one link at a time. */
static void prefetch_names(const struct rs_breakdown *breakdown, size_t row)
{
    if (row + 3 * (size_t)AHEAD >= breakdown->entries.count)
        return;
    const struct rs_entry *entry = &breakdown->entries.items[row];
    rs_prefetch(&breakdown->profile->frames.items[entry[3 * (size_t)AHEAD].frame]);
    rs_prefetch(&rs_entry_function(breakdown, &entry[2 * (size_t)AHEAD])->name);
    rs_prefetch(&rs_entry_function(breakdown, &entry[2 * (size_t)AHEAD])->kind);
    rs_prefetch(rs_entry_function(breakdown, &entry[AHEAD])->name);
}

void rs_table_measure(struct rs_table *table, size_t count)
{
    drop_absent_fields(table, count);
    size_t used = 0;
    for (size_t i = 0; i < table->columns.count; i++) {
        struct rs_column *column = &table->columns.items[i];
        bool needs_width =
            !table->separator && (fits_terminal(table) || column->figure || i + 1 < table->columns.count);
        column->width =
            RS_MAX(strlen(heading(table, column)), table->classic ? figures[column->figure].classic_width : 0);
        for (size_t row = 0; row < count && needs_width; row++) {
            if (!column->figure)
                prefetch_names(table->breakdown, row);
            make_cell(table, column, &table->breakdown->entries.items[row], SIZE_MAX);
            size_t width = rs_columns_of(table->cell.data, table->cell.size);
            column->width = RS_MAX(column->width, RS_MIN(width, RS_MAX(table->style.columns, WIDEST_PADDING)));
        }
        used += GAP + column->width;
    }
    for (struct rs_column *column;
         fits_terminal(table) && used > table->style.columns && (column = most_yielding(table)); used--)
        column->width--;
}

/* Adds table->cell, with what stands before it. */
static void put_cell(struct rs_table *table, const struct rs_column *column, enum rs_ink ink, struct rs_buffer *out)
{
    size_t width = rs_columns_of(table->cell.data, table->cell.size);
    size_t padding = table->separator || width > column->width ? 0 : column->width - width;
    bool on_the_right = column->figure && column->figure != RS_FIGURE_BAR;
    if (column != table->columns.items)
        rs_buffer_text(out, table->separator ? table->separator : "  ");
    rs_buffer_fill(out, ' ', on_the_right ? padding : 0);
    if (ink)
        rs_put_ink(out, &table->style, ink);
    rs_buffer_add(out, table->cell.data, table->cell.size);
    if (ink)
        rs_put_ink(out, &table->style, RS_INK_PLAIN);
    rs_buffer_fill(out, ' ', on_the_right ? 0 : padding);
}

void rs_table_put_heading(struct rs_table *table, struct rs_buffer *out)
{
    rs_buffer_text(out, table->classic ? "# " : "  ");
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct rs_column *column = &table->columns.items[i];
        const char *text = heading(table, column);
        table->cell.size = 0;
        rs_buffer_add(&table->cell, text, RS_MIN(strlen(text), column->width));
        put_cell(table, column, table->classic ? RS_INK_PLAIN : RS_INK_STRONG, out);
    }
    rs_end_line(out);
    if (!table->classic || table->separator)
        return;
    for (size_t i = 0; i < table->columns.count; i++) {
        rs_buffer_text(out, i ? "  " : "# ");
        rs_buffer_fill(out, '.', table->columns.items[i].width);
    }
    rs_buffer_text(out, "\n#\n");
}

void rs_table_put_row(struct rs_table *table, const struct rs_entry *entry, struct rs_buffer *out)
{
    prefetch_names(table->breakdown, (size_t)(entry - table->breakdown->entries.items));
    rs_buffer_text(out, table->separator ? "" : "  ");
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct rs_column *column = &table->columns.items[i];
        put_cell(table, column, make_cell(table, column, entry, fits_terminal(table) ? column->width : SIZE_MAX), out);
    }
    if (table->separator)
        rs_buffer_char(out, '\n');
    else
        rs_end_line(out);
}

void rs_table_finish(struct rs_table *table, struct rs_buffer *out)
{
    out->failed |= table->label.failed || table->cell.failed;
    rs_buffer_free(&table->label);
    rs_buffer_free(&table->cell);
}
