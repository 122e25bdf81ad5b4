/* SPDX-License-Identifier: MIT */
/* The overview's call tree: a line for each run of calls, and as many of the heaviest runs as there is room for. */
#include "output/common/columns.h"
#include "output/common/labels.h"
#include "output/common/number.h"
#include "output/text/table.h"
#include "output/text/tree_text.h"

enum {
    MOST_LINES = 200,
    MOST_NAMES = 8, /* on one line */
    FIGURE_WIDTH = 11,
    LEAST_ROOM = 24, /* for names; a deeper level would leave less */
    LONGEST_CALLER = 40,
    LONGEST_CALLEE = 72,
    MOST_LIBRARY_CALLS = 3,
    KERNEL_DISCOUNT = 8,
};

struct run {
    uint32_t first, last; /* nodes */
    uint32_t parent;      /* a run, or RS_NONE */
    unsigned depth;
};

struct outline {
    const struct rs_tree_text *text;
    const struct rs_tree_node *nodes;
    size_t columns;
    uint64_t least_branch;
    struct run chosen[MOST_LINES];
    size_t count;
    struct rs_buffer label, name, margin;
};

static const struct rs_profile_function *function_of(const struct outline *outline, uint32_t node)
{
    const struct rs_profile *profile = outline->text->tree->breakdown->profile;
    return &profile->functions.items[profile->frames.items[outline->nodes[node].frame].function];
}

static enum rs_code_kind kind_of(const struct outline *outline, uint32_t node)
{
    return node ? function_of(outline, node)->kind : RS_CODE_MARKER;
}

/* Whether a line should end here, so that its last frames do not crowd out the program's own. */
static bool has_left_program(const struct outline *outline, uint32_t first, uint32_t last)
{
    if (kind_of(outline, last) == RS_CODE_KERNEL)
        return kind_of(outline, first) != RS_CODE_KERNEL;
    unsigned library_calls = 0;
    for (; last != first && kind_of(outline, last) == RS_CODE_LIBRARY; last = outline->nodes[last].parent)
        library_calls++;
    return library_calls >= MOST_LIBRARY_CALLS && kind_of(outline, last) != RS_CODE_LIBRARY;
}

/* A run goes on while the callee has nine tenths of its weight, and no other callee is likely to get a line. */
static struct run run_from(const struct outline *outline, uint32_t first, uint32_t parent)
{
    const struct rs_tree_node *nodes = outline->nodes;
    uint64_t least = nodes[first].weight.period - nodes[first].weight.period / 10;
    uint32_t last = first;
    for (uint32_t next; (next = nodes[last].first_child) != RS_NONE && nodes[next].weight.period >= least; last = next)
        if ((nodes[next].next_sibling != RS_NONE &&
             nodes[nodes[next].next_sibling].weight.period >= outline->least_branch) ||
            (outline->text->favours_program && has_left_program(outline, first, last)))
            break;
    return (struct run){first, last, parent, parent == RS_NONE ? 0 : outline->chosen[parent].depth + 1};
}

/* 0 for a run that is not worth a line. The inside of the kernel counts for less, where a program has called it. */
static uint64_t worth_of(const struct outline *outline, const struct run *run)
{
    uint64_t period = outline->nodes[run->first].weight.period;
    uint32_t caller = outline->nodes[run->first].parent, outer = caller;
    while (kind_of(outline, outer) == RS_CODE_KERNEL)
        outer = outline->nodes[outer].parent;
    if (!outline->text->favours_program || outer == caller || !outer || kind_of(outline, run->first) != RS_CODE_KERNEL)
        return period;
    /* The system call has named the wait already. */
    bool only_waits = strcmp(function_of(outline, run->last)->name, "schedule") == 0;
    return only_waits || period < outline->text->whole / 20 ? 0 : period / KERNEL_DISCOUNT;
}

/* Each choice brings up at most two candidates: its heaviest callee, and its next sibling. */
static void choose_runs(struct outline *outline, size_t lines)
{
    const struct rs_tree_node *nodes = outline->nodes;
    struct run candidates[MOST_LINES + 2];
    size_t count = 0, deepest = (outline->columns - FIGURE_WIDTH - LEAST_ROOM) / 2;
    if (nodes[0].first_child != RS_NONE)
        candidates[count++] = run_from(outline, nodes[0].first_child, RS_NONE);
    while (count && outline->count < RS_MIN(lines, MOST_LINES)) {
        size_t best = 0;
        for (size_t i = 1; i < count; i++)
            if (worth_of(outline, &candidates[i]) > worth_of(outline, &candidates[best]))
                best = i;
        struct run run = candidates[best];
        if (!worth_of(outline, &run))
            break;
        candidates[best] = candidates[--count];
        outline->chosen[outline->count++] = run;
        if (nodes[run.first].next_sibling != RS_NONE)
            candidates[count++] = run_from(outline, nodes[run.first].next_sibling, run.parent);
        if (nodes[run.last].first_child != RS_NONE && run.depth < deepest)
            candidates[count++] = run_from(outline, nodes[run.last].first_child, (uint32_t)outline->count - 1);
    }
}

/* Leaves the name in outline->name, and returns its columns. */
static size_t fit_name(struct outline *outline, uint32_t node, size_t limit)
{
    const struct rs_profile *profile = outline->text->tree->breakdown->profile;
    outline->name.size = 0;
    return rs_put_fitted(&outline->name,
                         rs_frame_label(&outline->label, profile, outline->nodes[node].frame, RS_KEY_SYM, 0), limit);
}

static void put_name(struct outline *outline, uint32_t node, size_t limit, bool faint, struct rs_buffer *out)
{
    fit_name(outline, node, limit);
    rs_put_inked(out, outline->text->style, faint ? RS_INK_FAINT : rs_code_ink(function_of(outline, node)),
                 rs_buffer_string(&outline->name));
}

/* The last name comes whole if it can, then the first, then those between them from the inside out. */
static void put_names(struct outline *outline, const struct run *run, size_t room, struct rs_buffer *out)
{
    enum {
        ARROW = 3,
        GAP = 3 + ARROW
    };
    const struct rs_text_style *style = outline->text->style;
    const char *arrow = style->unicode ? " › " : " > ";
    size_t last_limit = run->first == run->last ? room : RS_MAX(room * 3 / 5, RS_MIN(room - GAP, 30));
    last_limit = RS_MIN(last_limit, LONGEST_CALLEE);
    size_t left = room - fit_name(outline, run->last, last_limit), first_limit = 0;
    uint32_t between[MOST_NAMES], node = outline->nodes[run->last].parent;
    size_t count = 0, reserve = node == run->first ? 0 : GAP;
    if (run->first != run->last && left >= reserve + ARROW + 12) {
        first_limit = RS_MIN(left - reserve - ARROW, LONGEST_CALLER);
        left -= fit_name(outline, run->first, first_limit) + ARROW;
    }
    for (; run->first != run->last && node != run->first && count < MOST_NAMES; node = outline->nodes[node].parent) {
        size_t needed = fit_name(outline, node, LONGEST_CALLER) + ARROW;
        if (needed + (first_limit && outline->nodes[node].parent == run->first ? 0 : GAP) > left)
            break;
        between[count++] = node;
        left -= needed;
    }
    if (first_limit) {
        put_name(outline, run->first, first_limit, false, out);
        rs_put_inked(out, style, RS_INK_FAINT, arrow);
    }
    if (run->first != run->last && (node != run->first || !first_limit)) {
        rs_put_inked(out, style, RS_INK_FAINT, "...");
        rs_put_inked(out, style, RS_INK_FAINT, arrow);
    }
    while (count--) {
        put_name(outline, between[count], LONGEST_CALLER, true, out);
        rs_put_inked(out, style, RS_INK_FAINT, arrow);
    }
    put_name(outline, run->last, last_limit, false, out);
}

static bool has_later_sibling(const struct outline *outline, size_t index)
{
    for (size_t i = index + 1; i < outline->count; i++)
        if (outline->chosen[i].parent == outline->chosen[index].parent)
            return true;
    return false;
}

static void put_runs_under(struct outline *outline, uint32_t parent, struct rs_buffer *out)
{
    static const char *const glyphs[2][4] = {{"`-", "|-", "  ", "| "}, {"└ ", "├ ", "  ", "│ "}};
    const struct rs_text_style *style = outline->text->style;
    for (uint32_t i = 0; i < outline->count; i++) {
        const struct run *run = &outline->chosen[i];
        if (run->parent != parent)
            continue;
        bool more = has_later_sibling(outline, i);
        size_t margin_size = outline->margin.size;
        rs_put_percent(out, outline->nodes[run->last].weight.period, outline->text->whole, FIGURE_WIDTH - 2);
        rs_buffer_text(out, "  ");
        if (parent != RS_NONE) {
            rs_put_inked(out, style, RS_INK_FAINT, rs_buffer_string(&outline->margin));
            rs_put_inked(out, style, RS_INK_FAINT, glyphs[style->unicode][more]);
            rs_buffer_text(&outline->margin, glyphs[style->unicode][2 + more]);
        }
        put_names(outline, run, outline->columns - FIGURE_WIDTH - 2 * (size_t)run->depth, out);
        rs_buffer_char(out, '\n');
        put_runs_under(outline, i, out);
        outline->margin.size = margin_size;
    }
}

void rs_put_outline(const struct rs_tree_text *text, size_t lines, struct rs_buffer *out)
{
    struct outline outline = {.text = text, .nodes = text->tree->nodes.items};
    outline.columns = text->style->columns ? RS_MAX(text->style->columns, FIGURE_WIDTH + LEAST_ROOM) : 160;
    outline.least_branch = text->whole / (4 * RS_MAX(RS_MIN(lines, 25), 1));
    choose_runs(&outline, lines);
    put_runs_under(&outline, RS_NONE, out);
    out->failed |= outline.label.failed || outline.name.failed || outline.margin.failed;
    rs_buffer_free(&outline.label);
    rs_buffer_free(&outline.name);
    rs_buffer_free(&outline.margin);
}
