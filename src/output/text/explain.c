/* SPDX-License-Identifier: MIT */
#include "output/text/explain.h"

#include "output/common/advice.h"
#include "output/common/explanation.h"
#include "output/common/labels.h"
#include "output/common/number.h"
#include "output/text/stack_text.h"
#include "output/text/summary.h"

enum {
    BRIEF_LINES = 3,
    MEANWHILE_LINES = 3,
    LINKS_SHOWN = 6,
    STACK_INDENT = 6,
};

static void put_heading(struct rs_buffer *out, const struct rs_text_style *style, const struct rs_profile *profile,
                        const struct rs_path *path)
{
    struct rs_buffer text = {0};
    rs_buffer_printf(&text, path->is_trigger ? "The slow call took %s in " : "%s of ",
                     rs_duration_text(path->end - path->start).text);
    rs_explain_thread(&text, profile, path->thread);
    rs_buffer_text(&text, ", from ");
    rs_put_timestamp(&text, path->start, false, 0);
    rs_put_paragraph(out, style, RS_INK_STRONG, &text, 0, 0);
}

static void put_arguments(struct rs_buffer *out, const struct rs_text_style *style, const struct rs_header *header)
{
    struct rs_buffer text = {0};
    if (!rs_header_note(header, RS_NOTE_TRIGGER_ARGUMENTS))
        return;
    rs_buffer_printf(&text, "Its marker had %s", rs_header_note(header, RS_NOTE_TRIGGER_ARGUMENTS));
    rs_put_paragraph(out, style, RS_INK_PLAIN, &text, 0, 0);
}

/* "60.1 of 81.5 ms", or "120 us of 81.5 ms". */
static void put_amount(struct rs_buffer *text, uint64_t part, uint64_t whole)
{
    struct rs_quantity some = rs_duration_text(part), all = rs_duration_text(whole);
    char *unit = strchr(some.text, ' ');
    if (unit && strstr(all.text, unit))
        *unit = '\0';
    rs_buffer_printf(text, "%s of %s: ", some.text, all.text);
}

static void put_stack(struct rs_buffer *out, const struct rs_text_style *style, const struct rs_profile *profile,
                      uint32_t stack)
{
    if (stack == RS_NONE)
        return;
    rs_buffer_fill(out, ' ', STACK_INDENT);
    rs_put_stack_line(out, style, profile, stack, STACK_INDENT);
}

static void put_lines(struct rs_buffer *out, const struct rs_text_style *style, const struct rs_profile *profile,
                      const struct rs_explanation *explanation, bool with_stacks)
{
    const struct rs_path *path = rs_path_of(profile);
    struct rs_buffer text = {0};
    for (size_t i = 0; i < explanation->lines.count; i++) {
        const struct rs_explanation_line *line = &explanation->lines.items[i];
        put_amount(&text, line->duration, path->end - path->start);
        rs_buffer_text(&text, line->text);
        rs_put_paragraph(out, style, RS_INK_PLAIN, &text, 2, 4);
        if (with_stacks)
            put_stack(out, style, profile, line->stack);
    }
}

static void put_rest(struct rs_buffer *out, const struct rs_text_style *style, const struct rs_path *path,
                     uint64_t rest, const char *remark)
{
    struct rs_buffer text = {0};
    put_amount(&text, rest, path->end - path->start);
    rs_buffer_text(&text, remark);
    rs_put_paragraph(out, style, RS_INK_FAINT, &text, 2, 4);
}

/* The waits that the lines speak of, from the thread that is explained on. */
static void put_links(const struct rs_explain_report *report, const struct rs_path *path,
                      const struct rs_explanation *explanation, struct rs_buffer *out)
{
    uint32_t shown[LINKS_SHOWN];
    size_t count = 0;
    for (size_t i = 0; i < explanation->lines.count; i++) {
        /* A parent has the lower index, so each pass takes the outermost that is left. */
        for (uint32_t next = 0; count < LINKS_SHOWN && next != RS_NONE;) {
            next = RS_NONE;
            for (uint32_t at = explanation->lines.items[i].largest->link; at != RS_NONE;
                 at = path->links.items[at].parent) {
                size_t j = 0;
                while (j < count && shown[j] != at)
                    j++;
                next = j == count ? at : next;
            }
            if (next != RS_NONE)
                shown[count++] = next;
        }
    }
    rs_put_inked(out, &report->style, RS_INK_STRONG, count ? "\nThe waits on the way\n" : "");
    for (size_t i = 0; i < count; i++) {
        const struct rs_path_link *link = &path->links.items[shown[i]];
        struct rs_buffer text = {0};
        rs_explain_thread(&text, report->profile, link->thread);
        rs_buffer_printf(&text, " %s", rs_explain_wait(report->profile, link->stack, link->reason, link->use));
        rs_put_paragraph(out, &report->style, RS_INK_PLAIN, &text, 2, 4);
        put_stack(out, &report->style, report->profile, link->stack);
    }
}

static bool is_ever_blocked(const struct rs_path *path)
{
    for (size_t i = 0; i < path->parts.count; i++)
        if (path->parts.items[i].state == RS_STATE_BLOCKED)
            return true;
    return false;
}

static void put_missing_wakers(const struct rs_explain_report *report, const struct rs_path *path,
                               struct rs_buffer *out)
{
    struct rs_explanation meanwhile;
    out->failed |= !rs_explanation_make(&meanwhile, report->profile, path, true, MEANWHILE_LINES);
    if (meanwhile.lines.count)
        rs_put_inked(out, &report->style, RS_INK_STRONG, "\nWhile it was blocked, related or not\n");
    put_lines(out, &report->style, report->profile, &meanwhile, true);
    rs_explanation_free(&meanwhile);

    struct rs_advice advice = rs_advise_on_missing_wakers(report->profile->header);
    rs_buffer_char(out, '\n');
    rs_put_finding(out, &report->style,
                   &(struct rs_finding){
                       .text =
                           "No wakings were recorded, so the path ends at this thread's own waits, and not at whoever "
                           "held the lock or was to answer",
                       .fix = *advice.text ? advice.text : NULL,
                       .serious = true,
                   });
}

void rs_explain_text(const struct rs_explain_report *report, struct rs_buffer *out)
{
    const struct rs_path *path = rs_path_of(report->profile);
    struct rs_explanation explanation;
    out->failed |= !rs_explanation_make(&explanation, report->profile, path, false, report->most_lines);
    put_heading(out, &report->style, report->profile, path);
    if (path->is_trigger)
        put_arguments(out, &report->style, report->profile->header);
    put_lines(out, &report->style, report->profile, &explanation, true);
    if (explanation.rest)
        put_rest(out, &report->style, path, explanation.rest, "smaller parts, which --json has");
    put_links(report, path, &explanation, out);
    rs_explanation_free(&explanation);
    if (!path->has_wakings && is_ever_blocked(path))
        put_missing_wakers(report, path, out);
    bool is_first = true;
    for (size_t i = 0; i < report->findings->list.count; i++) {
        if (!report->findings->list.items[i].serious)
            continue;
        rs_buffer_text(out, is_first ? "\n" : "");
        rs_put_finding(out, &report->style, &report->findings->list.items[i]);
        is_first = false;
    }
}

void rs_explain_briefly(const struct rs_profile *profile, const struct rs_text_style *style, struct rs_buffer *out)
{
    const struct rs_path *path = rs_path_of(profile);
    struct rs_explanation explanation;
    out->failed |= !rs_explanation_make(&explanation, profile, path, false, BRIEF_LINES);
    put_heading(out, style, profile, path);
    put_lines(out, style, profile, &explanation, false);
    rs_put_inked(out, style, RS_INK_FAINT, "  'ringside explain' has the rest, and the stacks\n\n");
    rs_explanation_free(&explanation);
}

static void thread_json(struct rs_json *json, const struct rs_profile *profile, uint32_t thread)
{
    rs_json_signed(json, "pid", profile->threads.items[thread].pid);
    rs_json_signed(json, "tid", profile->threads.items[thread].tid);
    rs_json_string(json, "comm", profile->threads.items[thread].comm);
}

static void part_json(struct rs_json *json, const struct rs_profile *profile, const struct rs_path *path,
                      const struct rs_path_part *part)
{
    static const char *const states[] = {"running", "blocked", "runnable"};
    static const char *const delays[] = {[RS_DELAY_QUOTA] = "quota", [RS_DELAY_HYPERVISOR] = "hypervisor"};
    static const char *const endings[] = {
        [RS_ENDING_THREAD] = "thread", [RS_ENDING_INTERRUPT] = "interrupt", [RS_ENDING_NONE] = "nothing"};
    rs_json_object(json, NULL);
    thread_json(json, profile, part->thread);
    rs_json_string(json, "state", part->is_unknown ? "unknown" : states[part->state]);
    rs_json_string(json, "reason", part->delay ? delays[part->delay] : rs_wait_reason_name(part->reason));
    rs_stack_json(json, "stack", profile, part->stack);
    rs_json_unsigned(json, "duration", part->duration);
    rs_json_string(json, "ended_by", endings[part->ending]);
    if (part->waker != RS_NONE) {
        rs_json_object(json, "waker");
        thread_json(json, profile, part->waker);
        rs_json_close(json);
    }
    rs_json_array(json, "held_up");
    for (uint32_t at = part->link; at != RS_NONE; at = path->links.items[at].parent) {
        rs_json_object(json, NULL);
        thread_json(json, profile, path->links.items[at].thread);
        rs_json_string(json, "reason", rs_wait_reason_name(path->links.items[at].reason));
        rs_stack_json(json, "stack", profile, path->links.items[at].stack);
        rs_json_close(json);
    }
    rs_json_close(json);
    rs_json_close(json);
}

void rs_explain_json(const struct rs_explain_report *report, struct rs_buffer *out)
{
    const struct rs_path *path = rs_path_of(report->profile);
    struct rs_json json = {.out = out, .line_depth = 2};
    rs_json_object(&json, NULL);
    thread_json(&json, report->profile, path->thread);
    rs_json_unsigned(&json, "start", path->start);
    rs_json_unsigned(&json, "duration", path->end - path->start);
    rs_json_bool(&json, "has_wakers", path->has_wakings);
    rs_json_array(&json, "parts");
    for (size_t i = 0; i < path->parts.count; i++)
        part_json(&json, report->profile, path, &path->parts.items[i]);
    rs_json_close(&json);
    rs_findings_json(report->findings, &json, "findings");
    rs_json_close(&json);
}
