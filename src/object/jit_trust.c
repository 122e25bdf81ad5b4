/* SPDX-License-Identifier: MIT */
#include "object/jit_trust.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/proc.h"
#include "object/live.h"
#include "perfdata/header.h"

/* The kernel rounds file dates and start times to ticks. */
#define DATE_SLACK (100 * RS_MILLISECOND)
#define CLAIM_IS_POSITION (UINT64_C(1) << 63)
#define PID_BITS 22

/* The file lists the offsets for the process's children, which are mostly its own. */
static void read_clock_offset(struct rs_jit_files *files, uint32_t pid)
{
    char own_path[48], children_path[48];
    struct stat own, children;
    snprintf(own_path, sizeof own_path, "/proc/%" PRIu32 "/ns/time", pid);
    snprintf(children_path, sizeof children_path, "/proc/%" PRIu32 "/ns/time_for_children", pid);
    if (stat(own_path, &own) == 0 && stat(children_path, &children) == 0 && own.st_ino == children.st_ino &&
        rs_time_namespace_read((pid_t)pid, CLOCK_MONOTONIC, &files->clock.offset))
        files->clock.offset_known = true;
}

bool rs_jit_ask_process(struct rs_jit_files *files, uint32_t pid)
{
    /* A user in many groups has a long line before NSpid. */
    struct rs_buffer text = {0};
    char path[32], *at;
    snprintf(path, sizeof path, "/proc/%" PRIu32 "/status", pid);
    const char *status = rs_file_load(path, RS_MIB, &text, NULL) == 0 ? rs_buffer_string(&text) : "";
    bool runs = *status;
    if ((at = rs_status_value(status, "Uid"))) {
        files->owners[0] = (uid_t)strtoul(at, &at, 10);
        files->owners[1] = (uid_t)strtoul(at, NULL, 10);
    }
    /* One pid for each namespace, the innermost last. */
    for (at = rs_status_value(status, "NSpid"); at && *at == '\t';)
        files->own_pid = (uint32_t)strtoul(at + 1, &at, 10);
    rs_buffer_free(&text);
    read_clock_offset(files, pid);
    return runs;
}

/* The date of a time in a recording that is being read, or 0. */
static uint64_t date_of(const struct rs_object_state *state, uint64_t time)
{
    uint64_t clock_to_date = state->objects->clock_to_date;
    return time && clock_to_date ? time + clock_to_date : 0;
}

static uint64_t date_of_note(const struct rs_object_state *state, const char *key)
{
    uint64_t time;
    return rs_header_note_number(state->objects->options.header, key, &time) ? date_of(state, time) : 0;
}

/* A date at which the recorded process had the pid, or 0. */
static uint64_t date_seen(const struct rs_object_state *state)
{
    const struct rs_jit_files *files = state->jit;
    return RS_MAX(date_of(state, files->recorded.is_set ? files->recorded.first_mapped : state->first_mapped),
                  date_of_note(state, RS_NOTE_START_TIME));
}

static bool has_seen_end(const struct rs_jit_files *files)
{
    return files->recorded.claim && !(files->recorded.claim & CLAIM_IS_POSITION);
}

void rs_jit_ask_survivor(struct rs_object_state *state)
{
    struct rs_jit_files *files = state->jit;
    uint32_t pid = state->public.pid;
    if (files->owner_known || !rs_objects_recorded_here(state->objects))
        return;
    uint64_t started = rs_process_start_date(pid), seen = date_seen(state);
    if (seen ? !started || started > seen + RS_LONGEST_TICK : !rs_process_outlived_recording(state->objects, pid)) {
        files->successor_started = state->objects->options.header->modified > 0 || seen ? started : 0;
        return;
    }
    files->owner_known = true;
    files->started = started;
    state->root = rs_private_root(state->objects, pid);
    rs_jit_ask_process(files, pid);
}

/* Root may write a map for any process, as an agent does, or as the process did before it gave up its rights. */
static bool has_right_owner(const struct rs_jit_files *files, const struct stat *status)
{
    return status->st_uid == files->owners[0] || status->st_uid == files->owners[1] ||
           (status->st_uid == 0 && !(files->owner_known && status->st_mode & S_IWOTH));
}

static bool check_owner(struct rs_object_state *state, const char *path, const struct stat *status)
{
    struct rs_jit_files *files = state->jit;
    /* The process may have changed its user since we first saw it. */
    if (files->owner_known && !files->ended && !has_right_owner(files, status))
        rs_jit_ask_process(files, state->public.pid);
    if (has_right_owner(files, status))
        return true;
    rs_problem_set(&state->problem, "%s is not trusted, since user %u owns it and %s", path, status->st_uid,
                   !status->st_uid      ? "anyone may write it; chmod it to 644 if it is right"
                   : files->owner_known ? "the process is another user's"
                                        : "that is neither you nor root; chown it if it is right");
    return false;
}

/* For a recording with names of its own: whether the pid was still the recorded process's, or nobody's, at a date. */
static bool was_pid_kept_until(const struct rs_object_state *state, uint64_t date)
{
    const struct rs_jit_files *files = state->jit;
    uint64_t claim = files->recorded.claim, boot = rs_clock_read(CLOCK_REALTIME) - rs_clock_read(CLOCK_BOOTTIME);
    if (has_seen_end(files))
        return date <= date_of(state, claim);
    if (files->owner_known || date <= date_of_note(state, RS_NOTE_END_TIME))
        return true;
    struct rs_pid_position then = {(claim & ~CLAIM_IS_POSITION) >> PID_BITS, claim & ((1u << PID_BITS) - 1)};
    return boot <= date_seen(state) && !rs_pid_uses_between(then, rs_pid_position_now(), state->public.pid);
}

static bool check_date(struct rs_object_state *state, const char *path, uint64_t written)
{
    const struct rs_jit_files *files = state->jit;
    uint64_t earliest = files->started           ? files->started
                        : files->recorded.is_set ? date_seen(state)
                                                 : date_of(state, files->forked);
    if (written + DATE_SLACK < earliest)
        rs_problem_set(&state->problem, "%s is older than the process, so an earlier one with this pid left it", path);
    else if (files->successor_started && written + RS_LONGEST_TICK >= files->successor_started)
        rs_problem_set(&state->problem, "a later process has the same pid, and %s is that one's", path);
    else if (files->recorded.is_set && !was_pid_kept_until(state, written))
        rs_problem_set(&state->problem,
                       "%s was written later, perhaps by another program with that pid; pass --symfs / if it is right",
                       path);
    else
        return true;
    return false;
}

bool rs_jit_trusts(struct rs_object_state *state, const char *path, const struct stat *status, bool is_given)
{
    if (!is_given && state->jit->recorded.is_set && !rs_objects_recorded_here(state->objects))
        return false;
    return check_owner(state, path, status) && (is_given || check_date(state, path, rs_modified_at(status)));
}

uint64_t rs_jit_pid_claim(const struct rs_object_state *state, struct rs_pid_position now)
{
    const struct rs_jit_files *files = state->jit;
    if (files->valid_until)
        return files->valid_until;
    unsigned own_uses = files->started + RS_LONGEST_TICK >= state->objects->created;
    if (files->ended && rs_pid_uses_between(state->objects->first_pid_position, now, state->public.pid) > own_uses)
        return RS_MAX(files->ended_at, 1);
    return CLAIM_IS_POSITION | now.forks << PID_BITS | now.last_pid;
}
