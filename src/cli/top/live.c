/* SPDX-License-Identifier: MIT */
#include "cli/top/live.h"

#include "base/clock.h"
#include "merge/profiles.h"
#include "symbol/symbolizer.h"

/* A sample is named within this long of later ones. */
#define LATENESS RS_SECOND

int cli_live_open(struct cli_live *live, struct rs_session *session, struct rs_objects_options naming,
                  const struct rs_analysis_options *options, uint64_t window, struct rs_error *error)
{
    *live = (struct cli_live){.session = session, .window = window, .last_cut = rs_now()};
    naming.header = rs_session_header(session);
    naming.live = true;
    bool ok =
        (live->objects = rs_objects_new(&naming, error)) &&
        (live->symbolizer = rs_symbolizer_new(live->objects, error)) &&
        (live->analysis = rs_analysis_new(rs_session_source(session), live->objects, live->symbolizer, options, error));
    /* From here on the names of JIT code have a limit. */
    if (ok)
        rs_symbolizer_forget(live->symbolizer, 0);
    return ok ? 0 : rs_negative(-error->code);
}

static void drop_oldest(struct cli_live *live, size_t count)
{
    for (size_t i = 0; i < live->slices.count; i++) {
        if (i < count) {
            rs_profile_free(live->slices.items[i]);
        } else {
            live->slices.items[i - count] = live->slices.items[i];
            live->starts.items[i - count] = live->starts.items[i];
        }
    }
    live->starts.count = live->slices.count -= count;
}

void cli_live_forget(struct cli_live *live)
{
    drop_oldest(live, live->slices.count);
}

void cli_live_close(struct cli_live *live)
{
    cli_live_forget(live);
    rs_vector_free(&live->slices);
    rs_vector_free(&live->starts);
    rs_analysis_free(live->analysis);
    rs_symbolizer_free(live->symbolizer);
    rs_objects_free(live->objects);
}

int cli_live_read(struct cli_live *live, struct rs_error *error)
{
    int result = rs_analysis_step(live->analysis, error);
    return result == -EAGAIN ? 0 : result;
}

static void mark_modules(const struct rs_profile *profile)
{
    for (size_t i = 0; profile && i < profile->modules.count; i++)
        if (profile->modules.items[i].object)
            rs_object_mark(profile->modules.items[i].object);
}

static int sweep(struct cli_live *live, const struct rs_profile *shown, struct rs_error *error)
{
    uint64_t newest = live->slices.items[live->slices.count - 1]->account.last_time;
    bool forgot = rs_symbolizer_forget(live->symbolizer, newest - RS_MIN(newest, LATENESS));
    if (!forgot && !rs_objects_want_sweep(live->objects))
        return 0;
    mark_modules(shown);
    for (size_t i = 0; i < live->slices.count; i++)
        mark_modules(live->slices.items[i]);
    return rs_analysis_sweep(live->analysis, error);
}

int cli_live_cut(struct cli_live *live, const struct rs_profile *shown, struct rs_error *error)
{
    uint64_t now = rs_now();
    if (!rs_vector_reserve(&live->slices, 1) || !rs_vector_reserve(&live->starts, 1))
        return rs_fail_memory(error);
    struct rs_profile *slice = rs_analysis_take(live->analysis, error);
    if (!slice)
        return rs_negative(-error->code);
    if (!rs_profile_keep_jit_names(slice)) {
        rs_profile_free(slice);
        return rs_fail_memory(error);
    }
    uint64_t lost_records = rs_session_account(live->session).lost_records;
    slice->account.lost_records += lost_records - live->lost_records;
    live->lost_records = lost_records;
    live->slices.items[live->slices.count++] = slice;
    live->starts.items[live->starts.count++] = live->last_cut;
    live->last_cut = now;

    /* A slice goes when its middle has left the window. */
    size_t old = 0;
    while (old + 1 < live->slices.count &&
           now - (live->starts.items[old] / 2 + live->starts.items[old + 1] / 2) > live->window)
        old++;
    drop_oldest(live, old);
    return sweep(live, shown, error);
}

struct rs_profile *cli_live_sum(const struct cli_live *live, uint64_t *span, struct rs_error *error)
{
    *span = live->last_cut - live->starts.items[0];
    struct rs_profile *sum = rs_profile_sum(live->slices.items, live->slices.count, error);
    if (!sum || rs_profile_keep_jit_names(sum))
        return sum;
    rs_profile_free(sum);
    rs_fail_memory(error);
    return NULL;
}
