/* SPDX-License-Identifier: MIT */
#include "output/annotate/annotation.h"

#include "output/common/columns.h"
#include "output/common/escape.h"
#include "output/common/labels.h"
#include "output/common/number.h"

enum {
    SHARE_WIDTH = 8,
    TEXT_WIDTH = 44,
    TAB_WIDTH = 8,
    CONTEXT_INSTRUCTIONS = 6,
    SHORT_BODY = 60, /* instructions; so few are all shown */
    MOST_BODIES = 3
};

struct page {
    const struct rs_annotation *annotation;
    const struct rs_text_style *style;
    struct rs_buffer *out;
    bool has_totals; /* the function called something, so Total differs from Self */
};

static void put_name(const struct page *page, enum rs_ink ink, const char *name)
{
    rs_put_ink(page->out, page->style, ink);
    rs_escape(page->out, RS_ESCAPE_TERMINAL, name);
    rs_put_ink(page->out, page->style, RS_INK_PLAIN);
}

static void put_share(const struct page *page, uint64_t part, uint64_t samples)
{
    uint64_t whole = page->annotation->cost.total;
    rs_put_ink(page->out, page->style,
               part >= whole / 5    ? RS_INK_HOT
               : part >= whole / 20 ? RS_INK_WARM
                                    : RS_INK_PLAIN);
    if (samples)
        rs_put_percent(page->out, part, whole, SHARE_WIDTH);
    else
        rs_buffer_fill(page->out, ' ', SHARE_WIDTH);
    rs_put_ink(page->out, page->style, RS_INK_PLAIN);
}

static void put_cost(const struct page *page, const struct rs_cost *cost)
{
    put_share(page, cost->self, cost->self_samples);
    if (page->has_totals)
        put_share(page, cost->total, cost->total_samples);
}

static void put_titles(const struct page *page, const char *column, int width, const char *prefix, const char *name)
{
    rs_buffer_char(page->out, '\n');
    rs_put_ink(page->out, page->style, RS_INK_STRONG);
    rs_buffer_printf(page->out, "%*s%*s %*s  %s", SHARE_WIDTH, "Self", page->has_totals ? SHARE_WIDTH : 0,
                     page->has_totals ? "Total" : "", width, column, prefix);
    put_name(page, RS_INK_STRONG, name);
    rs_end_line(page->out);
}

static void put_gap(const struct page *page)
{
    rs_buffer_fill(page->out, ' ', (page->has_totals ? 2 : 1) * SHARE_WIDTH + 6);
    rs_put_inked(page->out, page->style, RS_INK_FAINT, "...");
    rs_end_line(page->out);
}

static void put_source(struct rs_buffer *out, const char *text)
{
    for (size_t column = 0; *text;) {
        size_t length = strcspn(text, "\t"), start = out->size;
        rs_escape_bytes(out, RS_ESCAPE_TERMINAL, text, length);
        column += out->size - start;
        text += length;
        if (*text == '\t') {
            rs_buffer_fill(out, ' ', TAB_WIDTH - column % TAB_WIDTH);
            column = 0;
            text++;
        }
    }
}

static void put_lines(const struct page *page)
{
    const struct rs_annotated_line *lines = page->annotation->lines.items;
    for (size_t i = 0; i < page->annotation->lines.count && lines->file; i++) {
        if (!i || lines[i].file != lines[i - 1].file)
            put_titles(page, "Line", 8, "", lines[i].file ? lines[i].file : "Code with no line");
        else if (lines[i].text && lines[i].number != lines[i - 1].number + 1)
            put_gap(page);
        put_cost(page, &lines[i].cost);
        rs_buffer_printf(page->out, " %8.0u  ", lines[i].number);
        put_source(page->out, lines[i].text ? lines[i].text : "");
        rs_end_line(page->out);
    }
}

static int address_width(const struct rs_annotated_instruction *instruction)
{
    return instruction->address > UINT32_MAX ? 16 : 8;
}

static void put_instruction(const struct page *page, const struct rs_annotated_instruction *instruction,
                            bool shows_line)
{
    struct rs_buffer *out = page->out;
    put_cost(page, &instruction->cost);
    rs_buffer_printf(out, " %*llx  ", address_width(instruction), (unsigned long long)instruction->address);
    const char *text = instruction->text ? instruction->text : "?";
    size_t width = strlen(text);
    rs_buffer_text(out, text);
    if (instruction->target) {
        rs_buffer_text(out, " <");
        width +=
            3 + rs_put_fitted(out, instruction->target, page->style->columns ? page->style->columns / 2 : SIZE_MAX);
        rs_buffer_char(out, '>');
    }
    if (shows_line && instruction->file) {
        rs_buffer_fill(out, ' ', 2 + TEXT_WIDTH - RS_MIN(width, TEXT_WIDTH));
        put_name(page, RS_INK_FAINT, rs_base_name(instruction->file));
        rs_put_ink(out, page->style, RS_INK_FAINT);
        rs_buffer_printf(out, ":%u", instruction->line);
        rs_put_ink(out, page->style, RS_INK_PLAIN);
    }
    rs_end_line(out);
}

static bool is_near_sample(const struct rs_annotated_body *body, size_t at)
{
    size_t end = RS_MIN(body->instructions.count, at + CONTEXT_INSTRUCTIONS + 1);
    for (size_t i = at - RS_MIN(at, CONTEXT_INSTRUCTIONS); i < end; i++)
        if (body->instructions.items[i].cost.total_samples)
            return true;
    return false;
}

static void put_body(const struct page *page, const struct rs_annotated_body *body)
{
    const struct rs_annotation *annotation = page->annotation;
    const struct rs_annotated_instruction *instructions = body->instructions.items, *previous = NULL;
    bool is_own = annotation->chosen[body->function - annotation->profile->functions.items];
    bool shows_all = annotation->options.all || body->instructions.count <= SHORT_BODY;
    put_titles(page, "Address", address_width(instructions), is_own ? "" : "Inlined into ", body->function->name);
    for (size_t i = 0; i < body->instructions.count; i++) {
        const struct rs_annotated_instruction *instruction = &instructions[i];
        bool is_shown = shows_all || is_near_sample(body, i);
        if (is_shown)
            put_instruction(page, instruction, !previous || previous->line != instruction->line);
        else if (previous || !i)
            put_gap(page);
        previous = is_shown ? instruction : NULL;
    }
}

static void put_summary(const struct page *page)
{
    const struct rs_annotation *annotation = page->annotation;
    const struct rs_profile_event *event = &annotation->profile->events.items[annotation->options.event];
    struct rs_buffer *out = page->out;
    put_name(page, RS_INK_STRONG, annotation->function->name);
    rs_buffer_text(out, annotation->function->inlined ? " (inlined) in " : " in ");
    put_name(page, RS_INK_PLAIN, annotation->profile->modules.items[annotation->function->module].name);
    rs_buffer_printf(out, "\n%s of ", rs_share_text(annotation->cost.total, event->period).text);
    put_name(page, RS_INK_PLAIN, event->name);
    rs_buffer_printf(out, ", in %s sample%s", rs_count_text(annotation->cost.total_samples).text,
                     annotation->cost.total_samples == 1 ? "" : "s");
    if (page->has_totals)
        rs_buffer_printf(out, "; %s without its calls", rs_share_text(annotation->cost.self, event->period).text);
    rs_buffer_text(out, ". The shares below are of those samples.\n");
    for (size_t i = 0; i < annotation->notes.count; i++) {
        rs_put_inked(out, page->style, RS_INK_WARM, "! ");
        rs_put_wrapped(out, page->style, annotation->notes.items[i], 2);
        rs_end_line(out);
    }
}

void rs_annotation_text(const struct rs_annotation *annotation, const struct rs_text_style *style,
                        struct rs_buffer *out)
{
    struct page page = {annotation, style, out, annotation->cost.total != annotation->cost.self};
    put_summary(&page);
    put_lines(&page);
    if (annotation->options.no_instructions)
        return;
    size_t shown = annotation->options.all ? annotation->bodies.count : RS_MIN(annotation->bodies.count, MOST_BODIES);
    for (size_t i = 0; i < shown; i++)
        put_body(&page, &annotation->bodies.items[i]);
    if (shown < annotation->bodies.count)
        rs_buffer_printf(out, "\nIt has samples in %zu more functions; --all shows them.\n",
                         annotation->bodies.count - shown);
}
