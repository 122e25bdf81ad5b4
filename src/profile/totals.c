/* SPDX-License-Identifier: MIT */
#include "profile/totals.h"

uint32_t rs_totals_thread(struct rs_totals *totals, const struct rs_thread *thread)
{
    struct rs_map_entry *entry = rs_map_find(&totals->thread_by_serial, thread->serial);
    if (entry)
        return (uint32_t)entry->value;
    if (!rs_vector_reserve(&totals->threads, 1) || !(entry = rs_map_insert(&totals->thread_by_serial, thread->serial)))
        return RS_NONE;
    entry->value = totals->threads.count;
    totals->threads.items[totals->threads.count++] = rs_thread_hold(thread);
    return (uint32_t)entry->value;
}

uint32_t rs_totals_context(struct rs_totals *totals, const struct rs_circumstances *circumstances)
{
    const struct rs_analysis_options *options = totals->options;
    struct rs_profile_context context = {
        .event = circumstances->event,
        .thread = rs_totals_thread(totals, circumstances->thread),
        .cpu = options->by_cpu ? circumstances->cpu : RS_NONE,
        .waker = circumstances->waker ? rs_totals_thread(totals, circumstances->waker) : RS_NONE,
        .state = circumstances->state,
        .cgroup = options->by_cgroup ? rs_machine_cgroup(totals->machine, circumstances->cgroup) : NULL,
        .time = options->time_quantum ? circumstances->time - circumstances->time % options->time_quantum : 0,
        .labels = circumstances->labels,
    };
    if (context.thread == RS_NONE || (circumstances->waker && context.waker == RS_NONE))
        return RS_NONE;
    uint32_t own = rs_row_table_context(&totals->table, &context);
    if (own == RS_NONE || !options->threads_by_name || !circumstances->thread->named)
        return own;

    const char *name = circumstances->thread->comm;
    struct rs_map_entry *first = rs_map_insert(&totals->thread_by_name, rs_hash_bytes(name, strlen(name), 0));
    if (!first)
        return RS_NONE;
    first->value = first->value ? first->value : context.thread + 1;
    context.thread = (uint32_t)first->value - 1;
    return rs_row_table_context(&totals->table, &context);
}

uint32_t rs_totals_row(struct rs_totals *totals, const struct rs_circumstances *circumstances, uint32_t stack)
{
    return rs_row_table_row(&totals->table, rs_totals_context(totals, circumstances), stack);
}

uint32_t rs_totals_add_event(struct rs_totals *totals, struct rs_profile_event event)
{
    event.name = rs_string_table_intern(&totals->event_names, event.name);
    event.whole = (uint32_t)totals->events.count;
    return event.name && rs_vector_push(&totals->events, event) ? event.whole : RS_NONE;
}

bool rs_totals_wants_label(const struct rs_totals *totals, const char *name)
{
    for (size_t i = 0; *totals->options->labels[i]; i++)
        if (strcmp(totals->options->labels[i], name) == 0)
            return true;
    return false;
}

bool rs_totals_label(struct rs_totals *totals, uint32_t *set, struct rs_label label)
{
    uint32_t larger = rs_totals_wants_label(totals, label.name) ? rs_labels_add(&totals->labels, *set, label) : *set;
    if (larger != RS_NONE)
        *set = larger;
    return larger != RS_NONE;
}

bool rs_totals_weigh(struct rs_totals *totals, const struct rs_circumstances *circumstances, uint32_t stack,
                     unsigned samples, uint64_t period)
{
    rs_event_count(&totals->events.items[circumstances->event], samples, period);
    if (stack == RS_NONE)
        return true;
    struct rs_profile_moment moment = {circumstances->time, period, rs_totals_row(totals, circumstances, stack),
                                       circumstances->cpu};
    return moment.row != RS_NONE && rs_totals_add(totals, moment, samples);
}

void rs_totals_restart(struct rs_totals *totals)
{
    rs_vector_free(&totals->kept_stacks);
    rs_row_table_free(&totals->table);
    for (size_t i = 0; i < totals->threads.count; i++)
        rs_thread_release(totals->threads.items[i]);
    rs_vector_free(&totals->threads);
    rs_map_free(&totals->thread_by_serial);
    rs_map_free(&totals->thread_by_name);
    rs_vector_free(&totals->moments);
    rs_vector_free(&totals->spans);
    rs_vector_free(&totals->losses);
    for (size_t i = 0; i < totals->events.count; i++) {
        struct rs_profile_event *event = &totals->events.items[i];
        event->all_samples = event->all_period = event->lost = 0;
        event->all_period_squares = 0;
    }
    totals->account = (struct rs_profile_account){.has_switches = totals->account.has_switches};
}

void rs_totals_free(struct rs_totals *totals)
{
    rs_totals_restart(totals);
    rs_stacks_clear(&totals->stacks);
    rs_label_sets_free(&totals->labels);
    free(totals->every_stack);
    rs_vector_free(&totals->events);
    rs_string_table_free(&totals->event_names);
}
