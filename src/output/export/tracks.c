/* SPDX-License-Identifier: MIT */
#include "output/export/tracks.h"

#include "base/map.h"
#include "output/export/writer.h"

static bool group_by_track(struct rs_tracks *tracks, const struct rs_profile *profile, const uint32_t *track_of_row)
{
    /* The counts go two places along, so that using each start as its track's cursor leaves the right starts. */
    size_t *starts = tracks->starts;
    for (size_t i = 0; i < profile->moments.count; i++)
        if (track_of_row[profile->moments.items[i].row] != RS_NONE)
            starts[track_of_row[profile->moments.items[i].row] + 2]++;
    for (size_t track = 0; track < profile->threads.count; track++)
        starts[track + 2] += starts[track + 1];

    if (!rs_vector_reserve(&tracks->moments, starts[profile->threads.count + 1]))
        return false;
    tracks->moments.count = starts[profile->threads.count + 1];
    for (size_t i = 0; i < profile->moments.count; i++)
        if (track_of_row[profile->moments.items[i].row] != RS_NONE)
            tracks->moments.items[starts[track_of_row[profile->moments.items[i].row] + 1]++] =
                profile->moments.items[i];
    return true;
}

/* Steps backwards through the waits, or the running time, of one track. NULL past the first. */
static const struct rs_profile_moment *previous(const struct rs_profile *profile, const struct rs_tracks *tracks,
                                                size_t track, size_t *position, bool wait)
{
    while (*position) {
        const struct rs_profile_moment *moment = rs_track_at(tracks, track, --*position);
        enum rs_thread_state state = rs_row_context(profile, moment->row)->state;
        if ((state != RS_STATE_RUNNING && !rs_row_is_steal(profile, moment->row)) == wait)
            return moment;
    }
    return NULL;
}

/*
 * A sample's running time ends at the sample, but may have been gathered in bursts with waits between them. So it is
 * poured backwards from there, around the waits, whose times are exact. Adds the track's moments latest first.
 */
static bool pour(const struct rs_profile *profile, const struct rs_tracks *from, size_t track, struct rs_tracks *to)
{
    size_t wait_position = rs_track_length(from, track), run_position = wait_position;
    const struct rs_profile_moment *wait = previous(profile, from, track, &wait_position, true), *run;
    uint64_t now = UINT64_MAX;
    bool ok = true;
    while (ok && (run = previous(profile, from, track, &run_position, false))) {
        now = RS_MIN(now, run->time + run->period);
        for (uint64_t left = run->period; ok && left && now;) {
            uint64_t floor = wait ? wait->time + wait->period : 0;
            if (wait && floor >= now) {
                ok = rs_vector_push(&to->moments, *wait);
                now = RS_MIN(now, wait->time);
                wait = previous(profile, from, track, &wait_position, true);
                continue;
            }
            uint64_t length = RS_MIN(left, now - floor);
            now -= length;
            left -= length;
            ok = rs_vector_push(&to->moments, (struct rs_profile_moment){now, length, run->row, run->cpu});
        }
    }
    for (; ok && wait; wait = previous(profile, from, track, &wait_position, true))
        ok = rs_vector_push(&to->moments, *wait);
    return ok;
}

static bool separate_wall_time(struct rs_tracks *tracks, const struct rs_profile *profile)
{
    struct rs_tracks poured = {.starts = rs_array_new(profile->threads.count + 1, sizeof *poured.starts)};
    bool ok = poured.starts != NULL;
    for (size_t track = 0; ok && track < profile->threads.count; track++) {
        ok = pour(profile, tracks, track, &poured);
        poured.starts[track + 1] = poured.moments.count;
        for (size_t low = poured.starts[track], high = poured.moments.count; low + 1 < high; low++, high--) {
            struct rs_profile_moment later = poured.moments.items[low];
            poured.moments.items[low] = poured.moments.items[high - 1];
            poured.moments.items[high - 1] = later;
        }
    }
    rs_tracks_free(tracks);
    *tracks = poured;
    return ok;
}

/* A dying thread of any process has the tid -1. */
static uint64_t ids_of(const struct rs_profile_thread *thread)
{
    return thread->tid > 0 ? rs_thread_key(thread) : ~rs_process_key(thread);
}

/* Maps each thread to the index of its busiest name, plus one; of equals, the latest. */
static bool choose_names(const struct rs_profile *profile, struct rs_map *chosen)
{
    double *samples = rs_array_new(profile->threads.count, sizeof *samples);
    bool ok = samples != NULL;
    for (size_t row = 0; ok && row < profile->rows.count; row++)
        samples[rs_row_context(profile, row)->thread] += rs_row_weight(profile, row);
    for (size_t thread = 0; ok && thread < profile->threads.count; thread++) {
        struct rs_map_entry *entry = rs_map_insert(chosen, ids_of(&profile->threads.items[thread]));
        ok = entry != NULL;
        if (ok && (!entry->value || samples[thread] >= samples[entry->value - 1]))
            entry->value = thread + 1;
    }
    free(samples);
    return ok;
}

bool rs_tracks_make(struct rs_tracks *tracks, const struct rs_profile *profile, uint32_t event, enum rs_track_rule rule)
{
    *tracks = (struct rs_tracks){.starts = rs_array_new(profile->threads.count + 2, sizeof *tracks->starts)};
    struct rs_map names = {0};
    uint32_t *track_of_row = rs_array_new(profile->rows.count, sizeof *track_of_row);
    bool ok = tracks->starts && track_of_row && (rule == RS_TRACK_PER_NAME || choose_names(profile, &names));
    for (size_t row = 0; ok && row < profile->rows.count; row++) {
        const struct rs_profile_context *context = rs_row_context(profile, row);
        const struct rs_map_entry *name = rs_map_find(&names, ids_of(&profile->threads.items[context->thread]));
        track_of_row[row] = context->event != event ? RS_NONE : name ? (uint32_t)name->value - 1 : context->thread;
    }
    ok = ok && group_by_track(tracks, profile, track_of_row);
    rs_map_free(&names);
    free(track_of_row);
    return ok && (event != profile->wall_event || separate_wall_time(tracks, profile));
}

void rs_tracks_free(struct rs_tracks *tracks)
{
    rs_vector_free(&tracks->moments);
    free(tracks->starts);
    tracks->starts = NULL;
}
