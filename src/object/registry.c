/* SPDX-License-Identifier: MIT */
/* Keeps one object for each distinct thing that is mapped. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "object/archive.h"
#include "object/debuginfod.h"
#include "object/files.h"
#include "object/jit_files.h"
#include "object/kallsyms.h"
#include "object/live.h"
#include "object/naming.h"
#include "object/pin.h"
#include "object/zip.h"
#include "perfdata/header.h"

/* A whole distribution's build maps about a hundredth of this. */
#define OBJECT_LIMIT (1u << 22)
#define SEVERAL_IDS UINT64_MAX
#define FEWEST_FOR_SWEEP 64

void rs_objects_warn(struct rs_objects *objects, const char *format, ...)
{
    char message[1024];
    if (!objects->options.warn)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    pthread_mutex_lock(&objects->lock);
    objects->options.warn(objects->options.warn_context, message);
    pthread_mutex_unlock(&objects->lock);
}

void rs_problem_set(char **problem, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        text = NULL;
    va_end(arguments);
    free(*problem);
    *problem = text;
}

bool rs_objects_recorded_here(const struct rs_objects *objects)
{
    const struct rs_header *header = objects->options.header;
    struct utsname system;
    if (objects->options.live)
        return true;
    /* Old perf sends a pipe no facts at all, neither the host nor build ids. */
    return header->hostname ? uname(&system) == 0 && !strcmp(header->hostname, system.nodename) : !header->is_pipe;
}

bool rs_objects_recorded_on_this_release(const struct rs_objects *objects)
{
    const char *release = objects->options.header->os_release;
    struct utsname system;
    return objects->options.live ||
           (rs_objects_recorded_here(objects) && uname(&system) == 0 && (!release || !strcmp(release, system.release)));
}

static int check_readable(const char *path, struct rs_error *error)
{
    int fd = path ? rs_file_open_regular(path, error) : 0;
    if (path && fd >= 0)
        close(fd);
    return RS_MIN(fd, 0);
}

static void read_clock(struct rs_objects *objects)
{
    const struct rs_header *header = objects->options.header;
    if (header->clock.wall_time)
        objects->clock_to_date = header->clock.wall_time - header->clock.time;
}

struct rs_objects *rs_objects_new(const struct rs_objects_options *options, struct rs_error *error)
{
    static const struct rs_header no_header;
    struct rs_objects *objects = calloc(1, sizeof *objects);
    if (!objects) {
        rs_fail_memory(error);
        return NULL;
    }
    if (options)
        objects->options = *options;
    options = &objects->options;
    if (!options->header)
        objects->options.header = &no_header;
    objects->symfs = -1;
    objects->created = rs_clock_read(CLOCK_REALTIME);
    pthread_mutex_init(&objects->lock, NULL);
    read_clock(objects);
    rs_live_start(objects);
    if (options->live)
        objects->first_pid_position = rs_pid_position_now();
    int result = check_readable(options->kallsyms, error);
    if (!result)
        result = check_readable(options->vmlinux, error);
    if (!result && options->symfs && (objects->symfs = open(options->symfs, O_PATH | O_DIRECTORY | O_CLOEXEC)) < 0)
        result = rs_fail_errno(error, "cannot open the folder %s", options->symfs);
    if (result < 0) {
        rs_objects_free(objects);
        return NULL;
    }
    return objects;
}

static void free_object(struct rs_objects *objects, struct rs_object_state *state)
{
    if (!state)
        return;
    if (objects->observer.release)
        objects->observer.release(objects->observer.context, &state->public);
    if (rs_map_pointer(&objects->by_key, state->key) == state)
        rs_map_remove(&objects->by_key, state->key);
    rs_pin_forget(state);
    rs_object_close_files(state);
    rs_jit_files_free(state);
    rs_root_release(state->root);
    pthread_mutex_destroy(&state->lock);
    free(state);
}

void rs_objects_free(struct rs_objects *objects)
{
    if (!objects)
        return;
    for (size_t i = 0; i < objects->all.count; i++)
        free_object(objects, objects->all.items[i]);
    rs_live_drop_roots(objects, UINT64_MAX);
    rs_vector_free(&objects->roots);
    rs_vector_free(&objects->all);
    rs_map_free(&objects->by_key);
    rs_map_free(&objects->by_build_id);
    rs_map_free(&objects->doubtful);
    rs_map_free(&objects->header_ids);
    rs_map_free(&objects->by_path);
    rs_map_free(&objects->jit_by_pid);
    rs_debuginfod_free(objects->debuginfod);
    rs_file_close(&objects->symfs);
    pthread_mutex_destroy(&objects->lock);
    free(objects);
}

/* The generation is left out, since mappings described from /proc have none. */
static uint64_t hash_key(const struct rs_object *object)
{
    const struct rs_file_identity *identity = &object->identity;
    bool has_id = identity->build_id.size > 0;
    const uint64_t numbers[] = {object->kind,
                                object->base,
                                object->size,
                                object->pid,
                                has_id ? 0 : identity->inode,
                                has_id ? 0 : (uint64_t)identity->major << 32 | identity->minor};
    uint64_t hash = rs_hash_bytes(numbers, sizeof numbers, rs_hash_text(object->recorded_path));
    return rs_hash_bytes(identity->build_id.bytes, sizeof identity->build_id.bytes, hash);
}

static bool has_key(const struct rs_object_state *state, const struct rs_object *key)
{
    const struct rs_object *object = &state->public;
    const struct rs_file_identity *ours = &object->identity, *theirs = &key->identity;
    if (state->retired || object->kind != key->kind || object->base != key->base || object->size != key->size ||
        object->pid != key->pid || strcmp(object->recorded_path, key->recorded_path) != 0)
        return false;
    if (theirs->build_id.size || state->id_from_mapping)
        return state->id_from_mapping && rs_binary_id_equal(&ours->build_id, &theirs->build_id);

    return ours->inode == theirs->inode && ours->major == theirs->major && ours->minor == theirs->minor &&
           (ours->generation == theirs->generation || !ours->generation || !theirs->generation);
}

static struct rs_object_state *find_object(const struct rs_objects *objects, const struct rs_object *key)
{
    struct rs_object_state *state = rs_map_pointer(&objects->by_key, hash_key(key));
    return state && has_key(state, key) ? state : NULL;
}

static struct rs_binary_id listed_id(const struct rs_objects *objects, uint64_t number)
{
    const struct rs_header_build_id *listed = &objects->options.header->build_ids.items[number - 1];
    return rs_binary_id_from(listed->bytes, listed->size);
}

static bool index_header_ids(struct rs_objects *objects)
{
    const struct rs_header *header = objects->options.header;
    for (size_t *next = &objects->header_ids_indexed; *next < header->build_ids.count; ++*next) {
        struct rs_binary_id id = listed_id(objects, *next + 1);
        if (!id.size)
            continue;
        struct rs_map_entry *entry =
            rs_map_insert(&objects->header_ids, rs_hash_text(header->build_ids.items[*next].path));
        if (!entry)
            return false;
        struct rs_binary_id earlier =
            entry->value && entry->value != SEVERAL_IDS ? listed_id(objects, entry->value) : id;
        entry->value = entry->value == SEVERAL_IDS || !rs_binary_id_equal(&id, &earlier) ? SEVERAL_IDS : *next + 1;
    }
    return true;
}

/* Gives an object that has no build id the one that the header lists for its path. */
static bool take_id_from_header(struct rs_objects *objects, struct rs_object_state *state)
{
    struct rs_object *object = &state->public;
    if (objects->options.live || object->identity.build_id.size || (object->kind == RS_OBJECT_VDSO && object->base))
        return true;
    if (!index_header_ids(objects))
        return false;
    const struct rs_map_entry *entry = rs_map_find(&objects->header_ids, rs_hash_text(object->path));
    if (!entry && object->kind == RS_OBJECT_MODULE)
        entry = rs_map_find(&objects->header_ids, rs_hash_text(object->name));
    if (!entry && object->kind == RS_OBJECT_KERNEL && strcmp(object->name, RS_GUEST_KERNEL_NAME) != 0) {
        const char *vmlinux = rs_recorded_vmlinux(objects->options.header);
        entry = rs_map_find(&objects->header_ids, rs_hash_text(vmlinux ? vmlinux : RS_KERNEL_NAME));
    }
    if (entry && entry->value == SEVERAL_IDS)
        state->contested = true;
    else if (entry)
        object->identity.build_id = listed_id(objects, entry->value);
    return true;
}

/* perf lists one build id for a path, read when recording ends, however many files had that path meanwhile. */
static bool note_path(struct rs_objects *objects, struct rs_object_state *state)
{
    if (objects->options.live || state->id_from_mapping || !state->public.identity.inode)
        return true;
    struct rs_map_entry *entry = rs_map_insert(&objects->by_path, rs_hash_text(state->public.path));
    if (!entry)
        return false;
    struct rs_object_state *earlier = entry->pointer;
    if (earlier) {
        pthread_mutex_lock(&earlier->lock);
        earlier->contested = state->contested = true;
        pthread_mutex_unlock(&earlier->lock);
    }
    entry->pointer = state;
    return true;
}

static struct rs_object_state *new_object(struct rs_objects *objects, const struct rs_object *draft,
                                          const struct rs_mapping_facts *facts)
{
    size_t text_size = strlen(draft->name) + strlen(draft->path) + strlen(draft->recorded_path) + 3;
    struct rs_object_state *state = calloc(1, sizeof *state + text_size);
    if (!state)
        return NULL;
    state->public = *draft;
    state->objects = objects;
    state->first_mapped = rs_is_injected_file(draft->path) ? 0 : facts->time;
    state->first_pid = facts->pid;

    state->first_offset = facts->page_offset;
    state->id_from_mapping = draft->identity.build_id.size > 0;
    pthread_mutex_init(&state->lock, NULL);
    char *text = state->text;
    const char **strings[] = {&state->public.name, &state->public.path, &state->public.recorded_path};
    for (size_t i = 0; i < RS_COUNT_OF(strings); i++) {
        const char *borrowed = *strings[i];
        *strings[i] = text;
        text = stpcpy(text, borrowed) + 1;
    }
    return state;
}

static bool adopt(struct rs_objects *objects, struct rs_object_state *state)
{
    return take_id_from_header(objects, state) &&
           (!objects->observer.adopt || objects->observer.adopt(objects->observer.context, &state->public) == 0);
}

static int find_or_add(struct rs_objects *objects, const struct rs_object *draft, const struct rs_mapping_facts *facts,
                       struct rs_object_state **found, struct rs_error *error)
{
    if ((*found = find_object(objects, draft)))
        return 0;
    while (objects->first_gap < objects->all.count && objects->all.items[objects->first_gap])
        objects->first_gap++;
    size_t index = objects->first_gap;
    if (index >= OBJECT_LIMIT)
        return rs_fail(error, E2BIG, "more than %u different files are mapped", OBJECT_LIMIT);
    if (index == objects->all.count && !rs_vector_push(&objects->all, NULL))
        return rs_fail_memory(error);
    struct rs_object_state *state = new_object(objects, draft, facts);
    if (!state)
        return rs_fail_memory(error);
    state->public.index = (uint32_t)index;
    state->key = hash_key(draft);
    struct rs_map_entry *entry = rs_map_insert(&objects->by_key, state->key);
    if (!entry || (draft->kind == RS_OBJECT_JIT && !rs_jit_files_start(state)) || !adopt(objects, state) ||
        !note_path(objects, state)) {
        free_object(objects, state);
        return rs_fail_memory(error);
    }
    entry->pointer = state;
    objects->added++;
    *found = objects->all.items[index] = state;
    return 0;
}

static int add_jitdump(struct rs_objects *objects, const struct rs_mapping_facts *facts, struct rs_error *error)
{
    struct rs_object_draft draft;
    struct rs_object_state *jit;
    rs_jit_describe(facts->pid, &draft);
    int result = find_or_add(objects, &draft.object, facts, &jit, error);
    if (result < 0)
        return result;
    return rs_jit_files_set_dump(jit, facts) ? 0 : rs_fail_memory(error);
}

static struct rs_object *find_kernel(const struct rs_objects *objects)
{
    for (size_t i = 0; i < objects->all.count; i++) {
        struct rs_object *object = rs_objects_at(objects, (uint32_t)i);
        if (object && object->kind == RS_OBJECT_KERNEL && strcmp(object->name, RS_GUEST_KERNEL_NAME) != 0)
            return object;
    }
    return NULL;
}

/* An archive has no build id, and is looked into only until it has been seen to be some other file. */
static bool may_be_in_archive(struct rs_objects *objects, const struct rs_object *draft)
{
    /* Most programs and libraries are spared by their names. */
    if (draft->identity.build_id.size || !strchr(draft->name, '.') || strstr(draft->name, ".so") ||
        strstr(draft->path, RS_ZIP_MARK))
        return false;
    const struct rs_object_state *known = find_object(objects, draft);
    if (known && known->code_length)
        return false;
    return !index_header_ids(objects) || !rs_map_find(&objects->header_ids, rs_hash_text(draft->path));
}

static void note_code(struct rs_object_state *state, const struct rs_mapping_facts *facts)
{
    /* A build id in the header is that of the last file at the path, and most of those were never overwritten. */
    if (state->code_length && !state->was_doubted && !state->id_from_mapping && !state->objects->options.live &&
        facts->time && facts->page_offset == state->code_offset &&
        (facts->pid == state->first_pid || !state->public.identity.build_id.size)) {
        state->was_doubted = true;
        rs_object_doubt_file(state);
    }
    if (state->code_length)
        return;
    pthread_mutex_lock(&state->lock);
    state->code_offset = facts->page_offset;
    state->code_length = facts->length;
    pthread_mutex_unlock(&state->lock);
}

int rs_objects_for_mapping(struct rs_objects *objects, const struct rs_mapping_facts *facts,
                           struct rs_placement *placement, struct rs_error *error)
{
    struct rs_object_draft draft;
    enum rs_mapping_role role = rs_mapping_describe(facts, &objects->options, &draft, placement);
    if (role == RS_MAPPING_TRAMPOLINE)
        placement->object = find_kernel(objects);
    if (role == RS_MAPPING_TRAMPOLINE || role == RS_MAPPING_IGNORED)
        return 0;
    int result = role == RS_MAPPING_JITDUMP ? add_jitdump(objects, facts, error) : 0;
    bool is_code = draft.object.kind == RS_OBJECT_FILE && facts->executable, pins = is_code && objects->options.live;
    struct rs_mapping_facts member;
    char member_path[PATH_MAX];
    if (is_code && may_be_in_archive(objects, &draft.object) &&
        rs_archive_member_of(objects, facts, &member, member_path))
        return rs_objects_for_mapping(objects, &member, placement, error);
    if (pins)
        rs_pin_review(objects, find_object(objects, &draft.object), facts);
    struct rs_object_state *state;
    if (result < 0 || (result = find_or_add(objects, &draft.object, facts, &state, error)) < 0)
        return result;
    if (is_code)
        note_code(state, facts);
    if (pins)
        rs_pin(state, facts);
    placement->object = &state->public;
    return 0;
}

int rs_objects_visit_trampolines(const struct rs_objects *objects, struct rs_object *kernel,
                                 bool (*visit)(void *context, const struct rs_placement *placement), void *context)
{
    struct rs_kernel_text text = {0};
    /* Whatever else is wrong with the file is told when its names are read. */
    bool good =
        !objects->options.kallsyms || rs_kernel_text_read(objects->options.kallsyms, true, &text, NULL) != -ENOMEM;
    /* KASLR moves the text, but not its aliases. */
    uint64_t target = text.trampoline_target + (kernel->base ? kernel->base - text.start : 0);
    for (size_t i = 0; good && i < text.trampolines.count; i++) {
        uint64_t start = text.trampolines.items[i];
        good = visit(context, &(struct rs_placement){start, start + RS_ENTRY_TRAMPOLINE_SIZE, target, kernel});
    }
    rs_vector_free(&text.trampolines);
    return good ? 0 : -ENOMEM;
}

int rs_objects_for_ksymbol(struct rs_objects *objects, const char *name, uint64_t address, uint64_t length,
                           struct rs_placement *placement, struct rs_error *error)
{
    struct rs_object draft = {
        .kind = RS_OBJECT_KSYMBOL, .name = name, .path = name, .recorded_path = name, .base = address, .size = length};
    struct rs_object_state *state;
    int result = find_or_add(objects, &draft, &(struct rs_mapping_facts){0}, &state, error);
    *placement = (struct rs_placement){address, address + RS_MIN(length, UINT64_MAX - address), 0,
                                       result < 0 ? NULL : &state->public};
    return result;
}

int rs_objects_reread_header(struct rs_objects *objects, struct rs_error *error)
{
    read_clock(objects);
    if (objects->observer.reread && objects->observer.reread(objects->observer.context) < 0)
        return rs_fail_memory(error);
    for (size_t i = 0; i < objects->all.count; i++) {
        struct rs_object_state *state = objects->all.items[i];
        if (!state)
            continue;
        if (!adopt(objects, state))
            return rs_fail_memory(error);
        rs_object_recheck_file(state);
    }
    return 0;
}

void rs_objects_end_process(struct rs_objects *objects, uint32_t pid, uint64_t time, bool by_exec)
{
    struct rs_object_state *state = rs_map_pointer(&objects->jit_by_pid, pid);
    if (!state)
        return;
    rs_jit_files_end(state, time, by_exec);
    state->retired = true;
}

int rs_objects_for_fork(struct rs_objects *objects, uint32_t parent_pid, uint32_t pid, uint64_t time,
                        struct rs_object **jit, struct rs_error *error)
{
    struct rs_object_state *parent = rs_map_pointer(&objects->jit_by_pid, parent_pid), *child;
    struct rs_object_draft draft;
    *jit = NULL;
    if (!parent || parent->retired)
        return 0;
    rs_jit_describe(pid, &draft);
    int result =
        find_or_add(objects, &draft.object, &(struct rs_mapping_facts){.pid = pid, .time = time}, &child, error);
    if (result < 0)
        return result;
    rs_jit_files_inherit(child, parent);
    *jit = &child->public;
    return 0;
}

void rs_objects_poll(struct rs_objects *objects, uint64_t now)
{
    if (!objects->options.live)
        return;
    objects->clock_to_date = rs_clock_read(CLOCK_REALTIME) - now;
    /* A recorder under load drains far more often than JIT maps are worth a look. */
    if (now - objects->last_poll < 5 * RS_MILLISECOND)
        return;
    objects->last_poll = now;
    for (struct rs_map_entry *entry = NULL; (entry = rs_map_next(&objects->jit_by_pid, entry));)
        rs_jit_files_follow(entry->pointer);
    rs_live_drop_roots(objects, now);
}

uint64_t rs_objects_now(const struct rs_objects *objects)
{
    uint64_t clock_to_date = objects->clock_to_date;
    return objects->options.live && clock_to_date ? rs_clock_read(CLOCK_REALTIME) - clock_to_date : 0;
}

const struct rs_header *rs_objects_header(const struct rs_objects *objects)
{
    return objects->options.header;
}

uint32_t rs_objects_count(const struct rs_objects *objects)
{
    return (uint32_t)objects->all.count;
}

struct rs_object *rs_objects_at(const struct rs_objects *objects, uint32_t index)
{
    return index < objects->all.count && objects->all.items[index] ? &objects->all.items[index]->public : NULL;
}

uint64_t rs_object_sweeps(struct rs_object *object)
{
    return rs_object_state(object)->objects->sweeps;
}

bool rs_objects_want_sweep(const struct rs_objects *objects)
{
    return objects->added >= RS_MAX(objects->kept / 2, FEWEST_FOR_SWEEP);
}

void rs_object_mark(struct rs_object *object)
{
    rs_object_state(object)->marked = true;
}

/* A running process's JIT object holds its dump, which is announced only once. A child needs its ancestors' names. */
static void mark_jit_objects(struct rs_objects *objects)
{
    for (size_t i = 0; i < objects->all.count; i++) {
        struct rs_object_state *state = objects->all.items[i];
        if (state && state->jit && (state->marked || !state->retired))
            for (; state; state = state->jit->parent)
                state->marked = true;
    }
}

size_t rs_objects_sweep(struct rs_objects *objects)
{
    size_t freed = 0;

    mark_jit_objects(objects);
    rs_map_free(&objects->by_path);
    objects->first_gap = 0;
    for (size_t i = 0; i < objects->all.count; i++) {
        struct rs_object_state *state = objects->all.items[i];
        if (!state)
            continue;
        if (state->marked) {
            state->marked = false;
        } else {
            free_object(objects, state);
            objects->all.items[i] = NULL;
            freed++;
        }
    }
    objects->sweeps++;
    objects->kept += objects->added - freed;
    objects->added = 0;
    return freed;
}
