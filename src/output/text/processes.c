/* SPDX-License-Identifier: MIT */
#include "output/text/processes.h"

#include "output/common/columns.h"
#include "output/common/escape.h"
#include "output/common/json.h"
#include "output/common/labels.h"
#include "output/common/number.h"
#include "profile/processes.h"

#define DEEPEST_INDENT 24
#define NARROWEST_COMMAND 40

struct node {
    uint32_t first_child, next_sibling;
    uint64_t samples, cpu_time; /* with its descendants' */
};

struct walk {
    const struct rs_process_tree *tree;
    struct node *nodes; /* one for each process, and then the root */
    uint32_t at;
    unsigned depth;
};

static uint32_t root_of(const struct walk *walk)
{
    return (uint32_t)walk->tree->processes.count;
}

static uint32_t parent_of(const struct walk *walk, uint32_t index)
{
    return RS_MIN(walk->tree->processes.items[index].parent, root_of(walk));
}

static bool begin_walk(const struct rs_report *report, struct walk *walk)
{
    *walk = (struct walk){rs_profile_result_of(report->profile, &rs_process_tree_analyser)};
    uint32_t root = walk->at = root_of(walk);
    struct node *nodes = walk->nodes = rs_array_new((size_t)root + 1, sizeof *nodes);
    if (!nodes)
        return false;
    for (size_t i = 0; i <= root; i++)
        nodes[i].first_child = RS_NONE;
    for (uint32_t i = root; i-- > 0;) {
        nodes[parent_of(walk, i)].samples += nodes[i].samples += walk->tree->processes.items[i].samples;
        nodes[parent_of(walk, i)].cpu_time += nodes[i].cpu_time += walk->tree->processes.items[i].cpu_time;
    }
    for (uint32_t i = root; i-- > 0;) {
        if (!walk->tree->processes.items[i].is_watched ||
            100 * (double)nodes[i].samples < report->options->percent_limit * (double)nodes[root].samples)
            continue;
        nodes[i].next_sibling = nodes[parent_of(walk, i)].first_child;
        nodes[parent_of(walk, i)].first_child = i;
    }
    return true;
}

/* Each process before its children, and those as they began. NULL at the end. */
static const struct rs_process *next_process(struct walk *walk)
{
    uint32_t next = walk->nodes[walk->at].first_child;
    for (walk->depth++; next == RS_NONE && walk->at != root_of(walk); walk->depth--) {
        next = walk->nodes[walk->at].next_sibling;
        walk->at = parent_of(walk, walk->at);
    }
    walk->at = next;
    return next == RS_NONE ? NULL : &walk->tree->processes.items[next];
}

static size_t bytes_within(const char *text, size_t size, size_t columns, bool from_end)
{
    size_t taken = 0;
    for (size_t length; taken < size; taken += length) {
        for (length = 1;
             taken + length < size && (text[from_end ? size - taken - length : taken + length] & 0xc0) == 0x80;)
            length++;
        size_t width = rs_columns_of(text + (from_end ? size - taken - length : taken), length);
        if (width > columns)
            break;
        columns -= width;
    }
    return taken;
}

/* Keeps the program and the words that look like files, without their folders. False when there are none of those. */
static bool put_files(struct rs_buffer *out, const struct rs_command_line *line)
{
    bool has_files = false, has_gap = false;
    rs_buffer_text(out, rs_base_name(line->words));
    for (const char *word = line->words; (word += strlen(word) + 1) < line->words + line->size;) {
        const char *name = rs_base_name(word);
        bool is_file = *word != '-' && *name && strchr(name + 1, '.') && !strchr(word, ' ');
        if (is_file || !has_gap)
            rs_buffer_printf(out, " %s", is_file ? name : "...");
        has_gap = !is_file;
        has_files |= is_file;
    }
    return has_files;
}

/* A line that is too long loses its flags, and then its middle. */
static void put_command(struct rs_buffer *out, const struct rs_process *process, size_t columns)
{
    struct rs_buffer raw = {0}, text = {0};
    if (!process->line.size) {
        rs_buffer_printf(&raw, "[%s]", process->name);
    } else if (process->line.size - 1 <= columns || !put_files(&raw, &process->line)) {
        raw.size = 0;
        rs_command_line_join(&raw, &process->line);
    }
    rs_escape(&text, RS_ESCAPE_TERMINAL, rs_buffer_string(&raw));
    const char *shown = rs_buffer_string(&text);
    if (rs_columns_of(shown, text.size) <= columns) {
        rs_buffer_text(out, shown);
    } else {
        size_t tail = bytes_within(shown, text.size, columns / 2 - 2, true);
        rs_buffer_add(out, shown, bytes_within(shown, text.size, columns / 2 - 1, false));
        rs_buffer_printf(out, "...%s", shown + text.size - tail);
    }
    out->failed |= raw.failed || text.failed;
    rs_buffer_free(&raw);
    rs_buffer_free(&text);
}

static void put_cost(struct rs_buffer *out, const struct rs_process_tree *tree, uint64_t samples, uint64_t time)
{
    rs_buffer_printf(out, " %9s",
                     !samples ? "-" : (tree->has_cpu_time ? rs_duration_text(time) : rs_count_text(samples)).text);
}

static bool is_user_only(const struct rs_report *report)
{
    return rs_header_note(report->profile->header, RS_NOTE_KERNEL_HIDDEN) != NULL;
}

int rs_processes_text(const struct rs_report *report, struct rs_sink *sink, struct rs_error *error)
{
    const struct rs_text_style *style = &report->options->style;
    struct rs_buffer *out = &sink->buffer;
    struct walk walk;
    if (!begin_walk(report, &walk))
        return rs_fail_memory(error);
    rs_put_ink(out, style, RS_INK_STRONG);
    rs_buffer_printf(out, "%8s %9s %10s %9s %9s  Command", "Pid", "Start", "Wall ",
                     walk.tree->has_cpu_time ? "CPU" : "Samples", "Total");
    rs_put_ink(out, style, RS_INK_PLAIN);
    rs_buffer_char(out, '\n');
    bool has_cut = false, has_unknown = false;
    for (const struct rs_process *process; rs_sink_spill(sink) && (process = next_process(&walk));) {
        size_t start = out->size;
        bool is_whole = process->was_born && process->has_ended;
        rs_buffer_printf(out, "%8d %9s %9s%c", process->pid,
                         process->was_born ? rs_duration_text(process->start - walk.tree->start).text : "-",
                         rs_duration_text(process->end - process->start).text, is_whole ? ' ' : '+');
        put_cost(out, walk.tree, process->samples, process->cpu_time);
        put_cost(out, walk.tree, walk.nodes[walk.at].samples, walk.nodes[walk.at].cpu_time);
        rs_buffer_fill(out, ' ', 2 * (size_t)RS_MIN(walk.depth, DEEPEST_INDENT));
        size_t left = style->columns - RS_MIN(style->columns, out->size - start);
        put_command(out, process, style->columns ? RS_MAX(left, NARROWEST_COMMAND) : SIZE_MAX);
        rs_buffer_char(out, '\n');
        has_cut |= !is_whole;
        has_unknown |= !process->line.size;
    }
    if (has_cut)
        rs_put_inked(out, style, RS_INK_FAINT, "+ only the part of its life that was recorded\n");
    if (is_user_only(report))
        rs_put_inked(out, style, RS_INK_FAINT,
                     "Samples were taken in user space only, so time in the kernel is missing\n");
    if (has_unknown)
        rs_put_inked(out, style, RS_INK_FAINT, "[name]: the recording lacks its command line\n");
    free(walk.nodes);
    return 0;
}

static void put_time_json(struct rs_json *json, const char *key, uint64_t time, bool is_known)
{
    if (is_known)
        rs_json_unsigned(json, key, time);
    else
        rs_json_string(json, key, NULL);
}

static void put_process_json(struct rs_json *json, const struct walk *walk, const struct rs_process *process)
{
    const struct rs_command_line *line = &process->line;
    rs_json_object(json, NULL);
    rs_json_signed(json, "pid", process->pid);
    if (process->parent == RS_NONE)
        rs_json_string(json, "ppid", NULL);
    else
        rs_json_signed(json, "ppid", walk->tree->processes.items[process->parent].pid);
    rs_json_unsigned(json, "depth", walk->depth - 1);
    rs_json_string(json, "comm", process->name);
    if (line->size) {
        rs_json_array(json, "argv");
        for (const char *word = line->words; word < line->words + line->size; word += strlen(word) + 1)
            rs_json_string(json, NULL, word);
        rs_json_close(json);
    } else {
        rs_json_string(json, "argv", NULL);
    }
    put_time_json(json, "start", process->start, process->was_born);
    put_time_json(json, "end", process->end, process->has_ended);
    rs_json_unsigned(json, "wall_time", process->end - process->start);
    rs_json_unsigned(json, "samples", process->samples);
    put_time_json(json, "cpu_time", process->cpu_time, walk->tree->has_cpu_time);
    put_time_json(json, "total_cpu_time", walk->nodes[walk->at].cpu_time, walk->tree->has_cpu_time);
    rs_json_close(json);
}

int rs_processes_json(const struct rs_report *report, struct rs_sink *sink, struct rs_error *error)
{
    struct rs_json json = {.out = &sink->buffer, .line_depth = 2};
    struct walk walk;
    if (!begin_walk(report, &walk))
        return rs_fail_memory(error);
    rs_json_object(&json, NULL);
    rs_json_unsigned(&json, "start", walk.tree->start);
    rs_json_unsigned(&json, "end", walk.tree->end);
    rs_json_bool(&json, "user_only", is_user_only(report));
    rs_json_array(&json, "processes");
    for (const struct rs_process *process; rs_sink_spill(sink) && (process = next_process(&walk));)
        put_process_json(&json, &walk, process);
    rs_json_close(&json);
    rs_json_close(&json);
    free(walk.nodes);
    return 0;
}
