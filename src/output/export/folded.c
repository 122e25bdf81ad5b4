/* SPDX-License-Identifier: MIT */
/* Folded stacks: "comm;outermost;...;leaf COUNT", one line for each distinct stack, in order of name. */
#include "output/common/escape.h"
#include "output/common/number.h"
#include "output/export/name_tree.h"
#include "output/export/pieces.h"
#include "output/export/writer.h"
#include "perfdata/header.h"
#include "profile/crash.h"
#include "profile/heap/heap.h"
#include "profile/import/origin.h"

/* Turns periods into counts of samples. What rounding takes from one stack goes to the next, so callers stay right. */
static void scale_to_samples(struct rs_name_tree *tree, const struct rs_profile_event *event)
{
    uint64_t period = 0, given = 0;
    for (size_t i = 0; i < tree->calls.nodes.count; i++) {
        uint64_t *self = &tree->weights[i].self[0];
        period += *self;
        *self = (uint64_t)RS_MIN(rs_event_weigh(event, period) + 0.5, (double)event->samples) - given;
        given += *self;
    }
}

/* Its last name. Threads of one name may share their rows. */
static const char *comm_of(const struct rs_profile *profile, uint64_t tid)
{
    for (size_t i = profile->threads.count; i--;)
        if ((uint64_t)profile->threads.items[i].tid == tid)
            return profile->threads.items[i].comm;
    return "";
}

/* A crash's sample has a period of 1, as it took no time. It still counts as one. */
static void weigh(struct rs_name_tree *tree, const struct rs_profile *profile, uint32_t event)
{
    struct rs_profile_event others = profile->events.items[event];
    uint32_t stack = rs_crash_stack(profile);
    uint64_t tid = 0, *crash = NULL;
    if (stack != RS_NONE)
        rs_header_note_number(profile->header, RS_NOTE_TRIGGER_TID, &tid);
    for (size_t row = 0; stack != RS_NONE && event == 0 && !crash && row < profile->rows.count; row++) {
        uint32_t node = tree->calls.row_nodes.items[row];
        if (node != RS_NONE && profile->rows.items[row].stack == stack && profile->rows.items[row].period &&
            !strcmp(profile->threads.items[rs_row_context(profile, row)->thread].comm, comm_of(profile, tid)))
            crash = &tree->weights[node].self[0];
    }
    if (crash)
        --*crash, others.period--, others.samples--;
    scale_to_samples(tree, &others);
    if (crash)
        ++*crash;
}

static void put_line(struct rs_buffer *out, const struct rs_buffer *names, uint64_t count, unsigned decimals)
{
    /* Readers take a line that begins with # for a comment. */
    bool has_hash = names->size && names->data[0] == '#';
    rs_buffer_text(out, has_hash ? "\\x23" : "");
    rs_buffer_add(out, names->data + has_hash, names->size - has_hash);
    rs_buffer_char(out, ' ');
    for (; decimals && count % 10 == 0; decimals--)
        count /= 10;
    if (decimals)
        rs_put_fixed(out, count, decimals, 0);
    else
        rs_put_unsigned(out, count, 0);
    rs_buffer_char(out, '\n');
}

static bool write_lines(const struct rs_name_tree *tree, const struct rs_pieces *names, unsigned decimals,
                        struct rs_sink *sink)
{
    struct rs_buffer line = {0};
    size_t *prefix_sizes = rs_array_new(tree->calls.depth + 1, sizeof *prefix_sizes); /* by depth */
    for (size_t i = 0; prefix_sizes && i < tree->calls.nodes.count && !line.failed && rs_sink_spill(sink); i++) {
        const struct rs_key_node *node = &tree->calls.nodes.items[i];
        line.size = prefix_sizes[node->depth];
        if (node->depth)
            rs_buffer_char(&line, ';');
        rs_pieces_copy(names, node->key, &line);
        prefix_sizes[node->depth + 1] = line.size;
        if (tree->weights[i].self[0] && line.data)
            put_line(&sink->buffer, &line, tree->weights[i].self[0], decimals);
    }
    bool ok = prefix_sizes && !line.failed;
    free(prefix_sizes);
    rs_buffer_free(&line);
    return ok;
}

int rs_write_folded(const struct rs_export *job, struct rs_sink *sink, struct rs_error *error)
{
    uint32_t event = job->options->event;
    const struct rs_profile_event *totals = &job->profile->events.items[event];
    const struct rs_origin *origin = rs_origin_of(job->profile);
    bool shows_periods = job->options->by_period || event == job->profile->wall_event || totals->period_is_bytes ||
                         rs_heap_counts_objects(rs_heap_of(job->profile), event) ||
                         (origin && origin->unsampled_events >> event & 1);
    bool weighs = !shows_periods && totals->period_varies && totals->period;
    struct rs_name_tree_input input = {job->profile, event, shows_periods || weighs};
    struct rs_name_tree tree;
    struct rs_pieces names = {0};
    bool ok = rs_name_tree_make(&tree, &input, 1, error) >= 0;
    if (ok && weighs)
        weigh(&tree, job->profile, event);
    for (size_t i = 0; ok && i < tree.names.strings.count; i++) {
        rs_escape(&names.text, RS_ESCAPE_FOLDED, tree.names.strings.items[i]);
        ok = rs_pieces_end(&names);
    }
    ok = ok && write_lines(&tree, &names, origin ? origin->decimals : 0, sink);
    rs_pieces_free(&names);
    rs_name_tree_free(&tree);
    return ok ? 0 : rs_fail_memory(error);
}
