/* SPDX-License-Identifier: MIT */
/* The time that threads were blocked, by place and reason. */
#include <inttypes.h>

#include "latency/kinds.h"
#include "profile/wall.h"

struct waits {
    struct rs_latency_table table;
    uint64_t borrowed;
};

static bool see_wait(void *context, struct rs_totals *totals, const struct rs_wait *wait)
{
    struct waits *waits = context;
    struct rs_latency_span span = {wait->thread, wait->start, wait->end, wait->stack, wait->cpu};
    if (wait->state != RS_STATE_BLOCKED)
        return true;
    waits->borrowed += wait->is_borrowed && rs_latency_keeps(totals, &span);
    return rs_latency_add(&waits->table, totals, (uint64_t)wait->cause.reason << 32 | wait->stack, &span);
}

static int start(void *state, struct rs_totals *totals, const void *settings RS_UNUSED, struct rs_error *error)
{
    totals->see_wait = see_wait;
    totals->wait_context = state;
    return rs_latency_need_waits(totals, error) < 0 ? -ENODATA : 1;
}

static void name_row(void *context RS_UNUSED, const struct rs_profile *profile, struct rs_latency_row *row,
                     struct rs_buffer *name)
{
    rs_buffer_text(name, rs_stack_function(profile, rs_stack_site(profile, row->worst.stack))->name);
    row->reason = rs_wait_reason_name((enum rs_wait_reason)(row->key >> 32));
    if (row->reason)
        rs_buffer_printf(name, " (%s)", row->reason);
}

static bool publish(void *state, struct rs_profile *profile, const struct rs_renumbering *numbers)
{
    struct waits *waits = state;
    return (!waits->borrowed ||
            rs_latency_note(&waits->table,
                            "%" PRIu64
                            " short waits had no stack, and count under that of a recent one of their length",
                            waits->borrowed)) &&
           rs_latency_publish(&waits->table, profile, numbers, name_row, NULL);
}

static void release(void *state)
{
    rs_latency_table_free(&((struct waits *)state)->table);
}

const struct rs_analyser rs_wait_latency_analyser = {sizeof(struct waits), start, .publish = publish,
                                                     .release = release};
