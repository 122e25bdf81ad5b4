/* SPDX-License-Identifier: MIT */
#include "profile/processes.h"

#include <stdio.h>

#include "base/clock.h"
#include "pipeline/pipeline.h"

struct labeller {
    rs_command_line_vector lines;
    struct rs_map exited; /* by pid: its last line, for the samples that follow the first thread's exit */
    struct rs_buffer text;
    /* The last sample's. */
    uint64_t serial;
    const struct rs_command_line *line;
    uint32_t set_before, set_after;
};

/* False for any other record, and for one that is about the idle task. */
static bool decode_task_record(const struct rs_totals *totals, const struct rs_pipeline_item *item,
                               struct rs_record *record, uint32_t *pid, bool *is_leader)
{
    uint32_t type = item->record->type, event = item->layout_event == RS_NONE ? 0 : item->layout_event;
    if ((type != PERF_RECORD_FORK && type != PERF_RECORD_COMM && type != PERF_RECORD_EXIT) ||
        rs_record_decode(&totals->header->events.items[event].layout, item->record, record, NULL) < 0)
        return false;
    *pid = type == PERF_RECORD_COMM ? record->comm.pid : record->task.pid;
    *is_leader = *pid == (type == PERF_RECORD_COMM ? record->comm.tid : record->task.tid);
    return (int32_t)*pid > 0;
}

static int start_labels(void *state, struct rs_totals *totals, const void *settings RS_UNUSED, struct rs_error *error)
{
    return rs_command_lines_read(totals->header, &((struct labeller *)state)->lines) ? 1 : rs_fail_memory(error);
}

static bool follow_exits(void *state, struct rs_totals *totals, const struct rs_pipeline_item *item)
{
    struct labeller *self = state;
    struct rs_record record;
    uint32_t pid;
    bool is_leader;
    if (!self->lines.count || !decode_task_record(totals, item, &record, &pid, &is_leader) || !is_leader)
        return true;
    if (record.type == PERF_RECORD_FORK || record.misc & PERF_RECORD_MISC_COMM_EXEC)
        rs_map_remove(&self->exited, pid);
    if (record.type != PERF_RECORD_EXIT)
        return true;
    struct rs_map_entry *entry = rs_map_insert(&self->exited, pid);
    if (entry)
        entry->pointer = (void *)rs_command_lines_find(&self->lines, pid, item->time - 1);
    return entry != NULL;
}

static bool label(void *state, struct rs_totals *totals, struct rs_analysed_sample *sample)
{
    struct labeller *self = state;
    const struct rs_thread *thread = sample->item->task.thread;
    const struct rs_command_line *line = rs_command_lines_find(&self->lines, (uint32_t)thread->pid, sample->item->time);
    line = line ? line : rs_map_pointer(&self->exited, (uint32_t)thread->pid);
    if (!self->text.size || thread->serial != self->serial || line != self->line ||
        sample->labels != self->set_before) {
        self->serial = thread->serial;
        self->line = line;
        self->set_before = self->set_after = sample->labels;
        self->text.size = 0;
        if (line)
            rs_command_line_join(&self->text, line);
        else
            rs_buffer_printf(&self->text, "[%s]", thread->process);
        if (!rs_totals_label(totals, &self->set_after, (struct rs_label){"cmdline", rs_buffer_string(&self->text)}))
            return false;
    }
    sample->labels = self->set_after;
    return !self->text.failed;
}

static void release_labels(void *state)
{
    struct labeller *self = state;
    rs_vector_free(&self->lines);
    rs_map_free(&self->exited);
    rs_buffer_free(&self->text);
}

const struct rs_analyser rs_command_line_analyser = {
    sizeof(struct labeller), start_labels, follow_exits, label, .release = release_labels,
};

struct grower {
    struct rs_process_tree tree;
    rs_command_line_vector lines;
    struct rs_map by_pid; /* the index of its latest holder, plus 1 */
    bool awaits_command;  /* the recording begins with its command's exec */
    uint32_t clock;       /* the event that measures time, as a `whole` */
};

/* A rate in Hz is of the time on a CPU, but only cycles come evenly enough for each sample to stand for as long. */
static bool measures_time(const struct rs_totals *totals, uint32_t event)
{
    const struct perf_event_attr *attr = &totals->header->events.items[event].attr;
    return totals->events.items[event].period_is_time ||
           (attr->freq && attr->sample_freq && attr->type == PERF_TYPE_HARDWARE &&
            (uint32_t)attr->config == PERF_COUNT_HW_CPU_CYCLES);
}

static int start_tree(void *state, struct rs_totals *totals, const void *settings RS_UNUSED, struct rs_error *error)
{
    struct grower *self = state;
    for (uint32_t i = 0; !self->tree.has_cpu_time && i < totals->header->events.count; i++) {
        self->tree.has_cpu_time = measures_time(totals, i);
        self->clock = totals->events.items[self->tree.has_cpu_time ? i : 0].whole;
    }
    const char *scope = rs_header_note(totals->header, RS_NOTE_SCOPE);
    self->awaits_command = scope && !strcmp(scope, "command") && !rs_header_note(totals->header, RS_NOTE_TRIGGER);
    rs_header_note_number(totals->header, RS_NOTE_START_TIME, &self->tree.start);
    rs_header_note_number(totals->header, RS_NOTE_END_TIME, &self->tree.end);
    return rs_command_lines_read(totals->header, &self->lines) ? 1 : rs_fail_memory(error);
}

static void begin_program(struct grower *self, struct rs_process *process, const char *name, uint64_t time)
{
    const struct rs_command_line *line =
        rs_command_lines_find(&self->lines, (uint32_t)process->pid, RS_MAX(time, self->tree.start));
    process->line = line ? *line : (struct rs_command_line){0};
    snprintf(process->name, sizeof process->name, "%s", name);
}

static struct rs_process *process_of(struct grower *self, uint32_t pid, bool is_new, const char *name, uint64_t time)
{
    struct rs_map_entry *entry = rs_map_insert(&self->by_pid, pid);
    if (entry && (is_new || !entry->value)) {
        struct rs_process process = {(int32_t)pid, RS_NONE};
        begin_program(self, &process, name, time);
        if (!rs_vector_push(&self->tree.processes, process))
            return NULL;
        entry->value = self->tree.processes.count;
    }
    return entry ? &self->tree.processes.items[entry->value - 1] : NULL;
}

static void see_time(struct rs_process_tree *tree, uint64_t time)
{
    tree->start = !tree->start || (time && time < tree->start) ? time : tree->start;
    tree->end = RS_MAX(tree->end, time);
}

static bool take_fork(struct grower *self, const struct rs_record *fork, const struct rs_pipeline_item *item)
{
    const char *name = item->task.thread ? item->task.thread->process : "";
    /* A recorder makes such records up for what runs already. */
    bool is_real = item->time && !(fork->misc & PERF_RECORD_MISC_FORK_EXEC);
    uint32_t parent = RS_NONE;
    if (is_real && (int32_t)fork->task.parent_pid > 0 &&
        !process_of(self, fork->task.parent_pid, false, name, item->time))
        return false;
    const struct rs_map_entry *known = rs_map_find(&self->by_pid, fork->task.parent_pid);
    if (known)
        parent = (uint32_t)known->value - 1;
    struct rs_process forker = parent == RS_NONE ? (struct rs_process){0} : self->tree.processes.items[parent];
    struct rs_process *process =
        process_of(self, fork->task.pid, is_real, *forker.name ? forker.name : name, item->time);
    if (!process)
        return false;
    if (parent < process - self->tree.processes.items)
        process->parent = parent;
    process->was_born = is_real;
    process->is_watched |= is_real;
    process->start = is_real ? item->time : 0;
    return true;
}

static void take_mapping(struct grower *self, const struct rs_pipeline_item *item)
{
    const struct rs_map_entry *known =
        item->task.thread ? rs_map_find(&self->by_pid, (uint32_t)item->task.thread->pid) : NULL;
    if (!known)
        return;
    self->tree.processes.items[known->value - 1].is_watched = true;
    self->awaits_command = false;
}

static bool take_record(void *state, struct rs_totals *totals, const struct rs_pipeline_item *item)
{
    struct grower *self = state;
    struct rs_record record;
    uint32_t pid, type = item->record->type;
    bool is_leader;
    if (type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2)
        take_mapping(self, item);
    if (!decode_task_record(totals, item, &record, &pid, &is_leader) || (!is_leader && type != PERF_RECORD_EXIT))
        return true;
    see_time(&self->tree, item->time);
    if (type == PERF_RECORD_FORK)
        return take_fork(self, &record, item);
    struct rs_process *process =
        process_of(self, pid, false, item->task.thread ? item->task.thread->process : "", item->time);
    if (!process)
        return false;
    if (type == PERF_RECORD_EXIT) {
        /* Other threads may outlive the first. */
        process->has_ended |= is_leader;
        process->end = item->time;
    } else if (record.misc & PERF_RECORD_MISC_COMM_EXEC) {
        process->has_ended = false;
        process->was_born |= self->awaits_command;
        self->awaits_command = false;
        begin_program(self, process, record.comm.name, item->time);
    } else {
        snprintf(process->name, sizeof process->name, "%s", record.comm.name);
    }
    return true;
}

static bool take_sample(void *state, struct rs_totals *totals, struct rs_analysed_sample *sample)
{
    struct grower *self = state;
    const struct rs_pipeline_item *item = sample->item;
    const struct rs_profile_event *event = &totals->events.items[item->event];
    if (event->whole != self->clock || item->task.thread->pid <= 0)
        return true;
    struct rs_process *process =
        process_of(self, (uint32_t)item->task.thread->pid, false, item->task.thread->process, item->time);
    if (!process)
        return false;
    see_time(&self->tree, item->time);
    process->end = RS_MAX(process->end, item->time);
    process->samples++;
    if (measures_time(totals, item->event))
        process->cpu_time += event->period_is_time
                                 ? item->period
                                 : RS_SECOND / totals->header->events.items[item->event].attr.sample_freq;
    return true;
}

static void free_tree(void *tree)
{
    rs_vector_free(&((struct rs_process_tree *)tree)->processes);
    free(tree);
}

static bool publish_tree(void *state, struct rs_profile *profile, const struct rs_renumbering *numbers RS_UNUSED)
{
    struct grower *self = state;
    struct rs_process_tree *tree = malloc(sizeof *tree);
    if (!tree)
        return false;
    *tree = self->tree;
    self->tree = (struct rs_process_tree){0};
    rs_map_free(&self->by_pid);
    for (size_t i = tree->processes.count; i-- > 0;) {
        struct rs_process *process = &tree->processes.items[i];
        process->is_watched |= process->end || process->line.size;
        if (process->is_watched && process->parent != RS_NONE)
            tree->processes.items[process->parent].is_watched = true;
        process->start = RS_MAX(process->start, tree->start);
        process->end = RS_MAX(process->has_ended ? process->end : tree->end, process->start);
    }
    return rs_profile_attach(profile, (struct rs_profile_result){&rs_process_tree_analyser, tree, free_tree});
}

static void release_tree(void *state)
{
    struct grower *self = state;
    rs_vector_free(&self->tree.processes);
    rs_vector_free(&self->lines);
    rs_map_free(&self->by_pid);
}

const struct rs_analyser rs_process_tree_analyser = {
    sizeof(struct grower), start_tree, take_record, take_sample, .publish = publish_tree, .release = release_tree,
};
