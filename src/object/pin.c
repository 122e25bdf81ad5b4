/* SPDX-License-Identifier: MIT */
#include "object/pin.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/system.h"
#include "object/files.h"
#include "object/live.h"
#include "object/loaded.h"
#include "object/naming.h"

#define FRESH_FOR (600 * RS_SECOND)
#define LARGEST_COPY (8 * RS_MIB)
#define ALL_COPIES (32 * RS_MIB)
/* With what is copied from processes, which there is no other way to have. */
#define ALL_BYTES (256 * RS_MIB)
#define MOST_DESCRIPTORS 4096
/* A process may map one file over and over, and looking into it is slow. */
#define MEMORY_RETRY_INTERVAL RS_SECOND
#define MISSES_BEFORE_THINNING 64
#define THINNING 16
#define BEHIND (RS_SECOND / 4)

static uint64_t hash_id(const struct rs_binary_id *id)
{
    return rs_hash_bytes(id->bytes, sizeof id->bytes, 0);
}

static uint64_t hash_load(const char *path, uint32_t pid)
{
    return rs_hash_bytes(path, rs_path_length_undeleted(path), pid);
}

static bool can_be_told(const struct rs_object_state *state)
{
    return state->public.identity.build_id.size || state->public.identity.inode;
}

static bool open_through_process(struct rs_object_state *state, const struct rs_mapping_facts *facts)
{
    char path[RS_MAP_FILES_PATH_SIZE];
    if (rs_object_try_file(state, rs_root_fd(state->root), state->public.path))
        return true;
    if (!can_be_told(state))
        return false;
    /* These reach deleted files. The first needs privileges; the second serves only the main program. */
    if (rs_object_try_file(state, -1, rs_map_files_path(facts, path)))
        return true;
    snprintf(path, sizeof path, "/proc/%" PRIu32 "/exe", facts->pid);
    return rs_object_try_file(state, -1, path);
}

/* The process may be gone, while its container is not. */
static bool open_through_other_roots(struct rs_object_state *state)
{
    struct rs_objects *objects = state->objects;
    if (!can_be_told(state))
        return false;
    for (size_t i = objects->roots.count; i--;) {
        struct rs_root *root = objects->roots.items[i];
        if (root != state->root && rs_object_try_file(state, root->fd, state->public.path)) {
            rs_root_release(state->root);
            state->root = root;
            root->references++;
            return true;
        }
    }
    return state->root && rs_object_try_file(state, -1, state->public.path);
}

/* The same build as another object has it, or NULL. */
static struct rs_elf *find_twin(const struct rs_object_state *state)
{
    const struct rs_binary_id *id = &state->public.identity.build_id;
    const struct rs_object_state *twin = id->size ? rs_map_pointer(&state->objects->by_build_id, hash_id(id)) : NULL;
    return twin && rs_elf_has_build_id(twin->elf, id) && !rs_elf_is_lost(twin->elf) ? twin->elf : NULL;
}

static bool may_keep_descriptor(const struct rs_objects *objects, int fd)
{
    return objects->pinned.descriptors < RS_MIN(rs_descriptor_limit() / 4, MOST_DESCRIPTORS) &&
           !rs_descriptor_is_scarce(fd);
}

/*
 * What was written a moment ago may well be again. A date that was put back hides that, which matters most with no
 * build id. Other files go by their date, or every library of a newly unpacked image would count.
 */
static bool is_fresh(const struct rs_elf *elf)
{
    uint64_t written = elf->build_id.size ? rs_modified_at(&elf->stamp) : rs_changed_at(&elf->stamp);
    return written + FRESH_FOR > rs_clock_read(CLOCK_REALTIME);
}

/* Copies the opened file, keeps it open, leaves it to be opened again or gives it up, as the budget allows. */
static void hold(struct rs_object_state *state)
{
    struct rs_elf *elf = state->elf, *twin = find_twin(state);
    struct rs_objects *objects = state->objects;
    /* A stripped copy has the same build id, but not the same size. */
    if (twin && twin->size == elf->size && (twin->copy || (twin->fd >= 0 && !elf->path))) {
        state->elf = rs_elf_retain(twin);
        rs_elf_release(elf);
        return;
    }
    /* A descriptor outlasts deletion, but not `cp` over the file. */
    if (elf->size <= LARGEST_COPY && objects->pinned.bytes + elf->size <= ALL_COPIES && is_fresh(elf))
        rs_elf_keep_copy(elf);
    /* Without a build id in the records, only the file itself can tell that it was overwritten. */
    bool needs_descriptor = !elf->copy || !state->id_from_mapping;
    if (!needs_descriptor || !may_keep_descriptor(objects, elf->fd))
        rs_file_close(&elf->fd);
    if (elf->copy || elf->path || elf->fd >= 0)
        rs_elf_count_in(elf, &objects->pinned);
    else
        rs_object_give_up_file(state);
}

static bool copy_from_process(struct rs_object_state *state, const struct rs_mapping_facts *facts)
{
    struct rs_elf_holdings *pinned = &state->objects->pinned;
    if (!can_be_told(state) ||
        (facts->pid == state->last_copied_pid && facts->time - state->last_copied < MEMORY_RETRY_INTERVAL))
        return false;
    state->last_copied_pid = facts->pid;
    state->last_copied = facts->time;
    if (pinned->bytes < ALL_BYTES && (state->elf = rs_elf_of_mapping(facts, ALL_BYTES - pinned->bytes)))
        rs_elf_count_in(state->elf, pinned);
    return state->elf != NULL;
}

/* A file's date is that of the last tick, or on some file systems of the last even second. */
static uint64_t end_of_tick(const struct rs_objects *objects, const struct stat *stamp)
{
    struct timespec tick = {0};
    clock_getres(CLOCK_REALTIME_COARSE, &tick);
    uint64_t end = rs_changed_at(stamp) + 2 * (stamp->st_ctim.tv_nsec ? (uint64_t)tick.tv_nsec : RS_SECOND);
    return end > objects->clock_to_date && objects->clock_to_date ? end - objects->clock_to_date : 0;
}

static bool get_file(struct rs_object_state *state, const struct rs_mapping_facts *facts)
{
    rs_root_release(state->root);
    state->root = rs_live_root(state->objects, facts->pid);
    if (open_through_process(state, facts) || open_through_other_roots(state))
        hold(state);
    if (state->elf)
        state->doubtful_until = end_of_tick(state->objects, &state->elf->stamp);
    /* The next file with this path may get the same inode number, which is all that a process shows. */
    else if (!(state->elf = rs_elf_retain(find_twin(state))) && copy_from_process(state, facts))
        state->doubtful_until = rs_objects_now(state->objects);
    return state->elf != NULL;
}

/* Without memory for these, a file is only opened once more, or trusted. */
static void remember(struct rs_map *map, uint64_t key, struct rs_object_state *state)
{
    struct rs_map_entry *entry = rs_map_insert(map, key);
    if (entry)
        entry->pointer = state;
}

/*
 * Files can come and go faster than we can fail to find them, and the backlog would then grow for ever. So while we are
 * behind and every file is gone, only some are looked for. One that is passed over is still opened if it is sampled,
 * and its build id then guards against another file.
 */
static bool is_futile(const struct rs_object_state *state, const struct rs_mapping_facts *facts)
{
    struct rs_objects *objects = state->objects;
    return objects->missed_pins++ >= MISSES_BEFORE_THINNING && objects->missed_pins % THINNING &&
           state->id_from_mapping && facts->time && facts->time + BEHIND < rs_objects_now(objects);
}

void rs_pin(struct rs_object_state *state, const struct rs_mapping_facts *facts)
{
    if (atomic_load_explicit(&state->opened, memory_order_acquire) || is_futile(state, facts))
        return;
    pthread_mutex_lock(&state->lock);
    if (!state->opened && get_file(state, facts)) {
        state->objects->missed_pins = 0;
        if (state->id_from_mapping)
            remember(&state->objects->by_build_id, hash_id(&state->public.identity.build_id), state);
        else if (facts->time < state->doubtful_until)
            remember(&state->objects->doubtful, hash_load(state->public.path, state->first_pid), state);
        atomic_store_explicit(&state->opened, true, memory_order_release);
    }
    pthread_mutex_unlock(&state->lock);
}

/* A process that loads a path again so soon may have written it in between, and neither date nor inode would show. */
static void disown_if_reloaded(struct rs_objects *objects, const struct rs_mapping_facts *facts)
{
    struct rs_object_state *earlier = rs_map_pointer(&objects->doubtful, hash_load(facts->path, facts->pid));
    if (earlier && facts->time && facts->time < earlier->doubtful_until &&
        facts->page_offset < earlier->code_offset + earlier->code_length &&
        earlier->code_offset < facts->page_offset + facts->length)
        earlier->is_disowned = earlier->retired = true;
}

/* Whether a new object would get the file that this one did not. */
static bool is_in_reach_now(struct rs_object_state *state, const struct rs_mapping_facts *facts)
{
    struct rs_object_state trial = {.public = state->public,
                                    .objects = state->objects,
                                    .id_from_mapping = state->id_from_mapping,
                                    .first_mapped = facts->time,
                                    .last_copied_pid = state->last_copied_pid,
                                    .last_copied = state->last_copied};
    bool is_in_reach = get_file(&trial, facts);
    state->last_copied_pid = trial.last_copied_pid;
    state->last_copied = trial.last_copied;
    rs_object_close_files(&trial);
    rs_root_release(trial.root);
    return is_in_reach;
}

static bool is_stale(const struct rs_object_state *state, const struct rs_mapping_facts *facts)
{
    const struct rs_elf *elf = state->elf;
    if (state->id_from_mapping)
        return rs_elf_is_lost(elf);
    /* What came from a process was deleted, and a new file with its inode number has another generation. */
    if (!elf->stamp.st_ino)
        return facts->time && (!facts->identity.generation || !state->public.identity.generation);
    return rs_elf_has_changed(elf);
}

void rs_pin_review(struct rs_objects *objects, struct rs_object_state *state, const struct rs_mapping_facts *facts)
{
    disown_if_reloaded(objects, facts);
    if (!state || state->retired)
        return;
    bool opened = atomic_load_explicit(&state->opened, memory_order_acquire);
    if (opened && state->elf)
        state->retired = is_stale(state, facts);
    else if (opened || !state->id_from_mapping) /* or else rs_pin() tries again, for the earlier mappings too */
        state->retired = is_in_reach_now(state, facts);
}

static void forget(struct rs_map *map, uint64_t key, const struct rs_object_state *state)
{
    if (rs_map_pointer(map, key) == state)
        rs_map_remove(map, key);
}

void rs_pin_forget(struct rs_object_state *state)
{
    forget(&state->objects->by_build_id, hash_id(&state->public.identity.build_id), state);
    forget(&state->objects->doubtful, hash_load(state->public.path, state->first_pid), state);
}
