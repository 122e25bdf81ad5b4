/* SPDX-License-Identifier: MIT */
/* Carries each input's names of locks, and the times when a quota held it back, over to the output's pids and clock. */
#include "merge/state.h"

#include "latency/lock_names.h"

static bool copy_lock_names(struct rs_merge *merge)
{
    rs_lock_names names = {0};
    bool is_read = rs_lock_names_read(merge->input.header, &names);
    for (size_t i = 0; is_read && i < names.count; i++) {
        struct rs_lock_name name = names.items[i];
        name.pid = rs_id_of_task(&merge->tasks, name.pid);
        rs_lock_names_add(&merge->lock_names, name);
    }
    rs_vector_free(&names);
    return is_read;
}

static bool copy_throttlings(struct rs_merge *merge)
{
    rs_throttlings all = {0};
    bool ok = rs_throttlings_read(merge->input.header, &all);
    for (size_t i = 0; ok && i < all.count; i++) {
        struct rs_throttling one = all.items[i];
        one.from = rs_merge_time(&merge->input, one.from);
        /* The next input's time begins there. */
        one.until = RS_MIN(rs_merge_time(&merge->input, one.until), merge->now);
        ok = one.from >= one.until || rs_vector_push(&merge->throttlings, one);
    }
    rs_vector_free(&all);
    return ok;
}

bool rs_merge_copy_latency(struct rs_merge *merge)
{
    return copy_lock_names(merge) && copy_throttlings(merge);
}

int rs_merge_settle_latency(struct rs_merge *merge, struct rs_error *error)
{
    int result = rs_lock_names_write(&merge->header, &merge->lock_names, error);
    return result < 0 ? result : rs_throttlings_write(&merge->header, &merge->throttlings, 0, error);
}
