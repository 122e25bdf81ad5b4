/* SPDX-License-Identifier: MIT */
/* The time that threads were blocked, by place and reason. */
#include "latency/kinds.h"
#include "latency/wait_places.h"
#include "profile/wall.h"

static bool see_wait(void *table, struct rs_totals *totals, const struct rs_wait *wait)
{
    struct rs_latency_span span = {wait->thread, wait->start, wait->end, wait->stack, wait->cpu};
    return wait->state != RS_STATE_BLOCKED ||
           rs_latency_add(table, totals, (uint64_t)wait->cause.reason << 32 | wait->stack, &span);
}

static int start(void *table, struct rs_totals *totals, const void *settings RS_UNUSED, struct rs_error *error)
{
    totals->see_wait = see_wait;
    totals->wait_context = table;
    return rs_latency_need_waits(totals, error) < 0 ? -ENODATA : 1;
}

static void name_row(void *places, const struct rs_profile *profile, struct rs_latency_row *row, struct rs_buffer *name)
{
    rs_buffer_text(name, rs_stack_function(profile, rs_wait_place(places, row->worst.stack))->name);
    row->reason = rs_wait_reason_name((enum rs_wait_reason)(row->key >> 32));
    if (row->reason)
        rs_buffer_printf(name, " (%s)", row->reason);
}

static bool publish(void *state, struct rs_profile *profile, const struct rs_renumbering *numbers)
{
    struct rs_latency_table *table = state;
    struct rs_wait_places places = {profile};
    bool ok = true;
    for (size_t i = 0; ok && i < table->rows.count; i++)
        ok = rs_wait_places_learn(&places, rs_renumbered_stack(numbers, table->rows.items[i].worst.stack));
    ok = ok && rs_latency_publish(table, profile, numbers, name_row, &places);
    rs_wait_places_free(&places);
    return ok;
}

static void release(void *table)
{
    rs_latency_table_free(table);
}

const struct rs_analyser rs_wait_latency_analyser = {sizeof(struct rs_latency_table), start, .publish = publish,
                                                     .release = release};
