/* SPDX-License-Identifier: MIT */
/* The entries of a report in columns. One thread at a time. */
#ifndef RS_OUTPUT_TEXT_TABLE_H
#define RS_OUTPUT_TEXT_TABLE_H

#include "output/common/estimates.h"
#include "output/text/style.h"

enum rs_figure {
    RS_FIGURE_NONE, /* the column is a sort key */
    RS_FIGURE_SELF,
    RS_FIGURE_TOTAL,
    RS_FIGURE_SAMPLES,
    RS_FIGURE_PERIOD,
    RS_FIGURE_BAR, /* of the figure before it */
    /* Of the heap: bytes, their margin and their objects, of the same part as the first column. */
    RS_FIGURE_SIZE,
    RS_FIGURE_MARGIN,
    RS_FIGURE_OBJECTS,
    /* Durations, of the total. */
    RS_FIGURE_WALL,
    RS_FIGURE_RUNNING,
    RS_FIGURE_BLOCKED,
    RS_FIGURE_RUNNABLE,
    RS_FIGURE_COUNT
};

struct rs_column {
    enum rs_figure figure;
    enum rs_sort_key key;
    size_t width;
};

struct rs_columns {
    struct rs_column items[RS_FIGURE_COUNT + RS_KEY_COUNT];
    size_t count;
};

/* These ignore a column that is there already. */
void rs_columns_add_figure(struct rs_columns *columns, enum rs_figure figure);
void rs_columns_add_keys(struct rs_columns *columns, const struct rs_sort_keys *keys);
/* perf report's -F: "overhead,overhead_children,sample,period" and sort keys, which are added to `keys`. */
int rs_columns_parse(const char *text, struct rs_columns *columns, struct rs_sort_keys *keys, struct rs_error *error);

/* Set the first group of members, zero the rest, and end with rs_table_finish. */
struct rs_table {
    const struct rs_breakdown *breakdown;
    struct rs_columns columns;
    uint64_t whole;
    struct rs_text_style style;
    unsigned label_flags;
    bool classic;                               /* perf's headings, widths and [.] marks */
    const char *separator;                      /* between cells that are not padded; NULL for columns */
    const struct rs_entry_estimates *estimates; /* for the heap's figures */

    struct rs_buffer label, cell;
};

/* Sizes the columns for the first `count` entries, and shares out the style's width if it has one. */
void rs_table_measure(struct rs_table *table, size_t count);
void rs_table_put_heading(struct rs_table *table, struct rs_buffer *out);
/* `entry` is in the array of the breakdown. */
void rs_table_put_row(struct rs_table *table, const struct rs_entry *entry, struct rs_buffer *out);
/* Frees the scratch space; if that ever ran out, `out` fails. */
void rs_table_finish(struct rs_table *table, struct rs_buffer *out);

enum rs_ink rs_code_ink(const struct rs_profile_function *function);
enum rs_ink rs_share_ink(uint64_t part, uint64_t whole);

#endif
