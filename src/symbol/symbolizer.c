/* SPDX-License-Identifier: MIT */
/* The symbolizer's life, and its cache of answers. */
#include "object/naming.h"
#include "symbol/names_section.h"
#include "symbol/sources.h"

/* Bytes of them, for one process that runs for weeks: its code may take ever new addresses. */
#define MOST_JIT_ANSWERS RS_MIB

static int read_header(void *context)
{
    struct rs_symbolizer *symbolizer = context;
    const struct rs_header *header = symbolizer->objects->options.header;
    for (size_t *next = &symbolizer->embedded_indexed; *next < header->files.count; ++*next) {
        struct rs_map_entry *entry =
            rs_map_insert(&symbolizer->embedded_by_path, rs_hash_text(header->files.items[*next].path));
        if (!entry)
            return -ENOMEM;
        entry->value = *next;
    }
    const struct rs_header_section *section = rs_header_section(header, RS_SECTION_NAMES);
    if (!section || symbolizer->has_stored || symbolizer->objects->options.live)
        return 0;
    symbolizer->has_stored = true;
    struct rs_error error;
    int result = section->version == RS_NAMES_VERSION
                     ? rs_stored_names_read(&symbolizer->stored, section->contents.data, section->contents.size, &error)
                     : rs_fail(&error, ENOTSUP, "a newer ringside wrote it (version %u)", section->version);
    if (result < 0 && result != -ENOMEM)
        rs_objects_warn(symbolizer->objects, "the recording's section of names is not used: %s", error.message);
    return result == -ENOMEM ? result : 0;
}

static void find_embedded_table(const struct rs_symbolizer *symbolizer, struct rs_object *object)
{
    const struct rs_header *header = symbolizer->objects->options.header;
    struct rs_embedded_names *embedded = &rs_object_names(object)->embedded;
    const char *path = object->kind == RS_OBJECT_KERNEL ? RS_KERNEL_NAME : object->path;
    const struct rs_map_entry *entry = rs_map_find(&symbolizer->embedded_by_path, rs_hash_text(path));
    if (entry && !embedded->file.path && !strcmp(header->files.items[entry->value].path, path))
        embedded->file = header->files.items[entry->value];
}

static bool find_stored_names(const struct rs_symbolizer *symbolizer, struct rs_object *object)
{
    struct rs_object_state *state = rs_object_state(object);
    rs_stored_matches *stored = &rs_object_names(object)->stored;
    if (!rs_stored_names_match(&symbolizer->stored, object, state->id_from_mapping, stored))
        return false;
    /* The recorder saw the very file, so its build id beats one that the header lists by path. */
    if (stored->count == 1 && !state->id_from_mapping && stored->items[0]->object.identity.build_id.size) {
        object->identity.build_id = stored->items[0]->object.identity.build_id;
        state->contested = false;
    }
    for (size_t i = 0; i < stored->count; i++)
        state->has_recorded_names |= stored->items[i]->entry_count > 0;
    object->changes |= stored->count > 1 && !state->id_from_mapping;
    return true;
}

static bool is_clock_monotonic(const struct rs_objects_options *options)
{
    const struct rs_header *header = options->header;
    if (!header->events.count)
        return options->live;
    return header->events.items[0].attr.use_clockid && header->events.items[0].attr.clockid == CLOCK_MONOTONIC;
}

static void drop_answers(struct rs_object_names *names)
{
    rs_map_free(&names->locations[0]);
    rs_map_free(&names->locations[1]);
    rs_map_free(&names->demangled);
    rs_map_free(&names->synthetic);
    rs_arena_free(&names->arena);
}

static void release(void *context, struct rs_object *object)
{
    struct rs_symbolizer *symbolizer = context;
    struct rs_object_names *names = rs_object_names(object);
    if (!names)
        return;
    if (names->jit)
        rs_jit_names_free(names->jit);
    free(names->jit);
    rs_runtime_frames_free(names->runtime_frames);
    free(names->runtime_problem);
    free(names->runtime_facts);
    rs_binary_release(&symbolizer->binaries, names->binary);
    rs_symbol_table_free(&names->embedded.table);
    rs_vector_free(&names->stored);
    rs_vector_free(&names->history);
    rs_string_table_free(&names->problems);
    drop_answers(names);
    pthread_mutex_destroy(&names->lock);
    free(names);
    rs_object_state(object)->names = NULL;
}

static int adopt(void *context, struct rs_object *object)
{
    struct rs_symbolizer *symbolizer = context;
    struct rs_object_state *state = rs_object_state(object);
    if (!state->names) {
        struct rs_object_names *names = calloc(1, sizeof *names);
        if (!names || (state->jit && !(names->jit = calloc(1, sizeof *names->jit)))) {
            free(names);
            return -ENOMEM;
        }
        pthread_mutex_init(&names->lock, NULL);
        if (names->jit) {
            names->jit->needed_since = &symbolizer->needed_since;
            names->jit->dump_reader.clock_is_monotonic = is_clock_monotonic(&symbolizer->objects->options);
        }
        state->names = names;
    }
    /* What a pipe's late sections say overrides what was found without them. */
    rs_map_free(&rs_object_names(object)->locations[0]);
    rs_map_free(&rs_object_names(object)->locations[1]);
    find_embedded_table(symbolizer, object);
    if (!find_stored_names(symbolizer, object))
        return -ENOMEM;
    if (object->kind == RS_OBJECT_KERNEL)
        rs_kernel_names_adopt(&symbolizer->kernel, object);
    return 0;
}

/* Whoever holds the lock is reading the files, or will be. */
static void read_ahead(void *context RS_UNUSED, struct rs_object *object)
{
    struct rs_object_names *names = rs_object_names(object);
    if (pthread_mutex_trylock(&names->lock) == 0) {
        rs_jit_read_ahead(names->jit, object);
        pthread_mutex_unlock(&names->lock);
    }
}

struct rs_symbolizer *rs_symbolizer_new(struct rs_objects *objects, struct rs_error *error)
{
    if (objects->observer.context) {
        rs_fail(error, EBUSY, "the registry has a symbolizer already");
        return NULL;
    }
    struct rs_symbolizer *symbolizer = calloc(1, sizeof *symbolizer);
    if (!symbolizer) {
        rs_fail_memory(error);
        return NULL;
    }
    symbolizer->objects = symbolizer->kernel.objects = objects;
    symbolizer->kernel.binaries = &symbolizer->binaries;
    pthread_mutex_init(&symbolizer->binaries.lock, NULL);
    pthread_mutex_init(&symbolizer->kernel.lock, NULL);
    objects->observer = (struct rs_object_observer){read_header, adopt, release, read_ahead, symbolizer};
    if (rs_objects_reread_header(objects, error) < 0) {
        rs_symbolizer_free(symbolizer);
        return NULL;
    }
    return symbolizer;
}

void rs_symbolizer_free(struct rs_symbolizer *symbolizer)
{
    if (!symbolizer)
        return;
    for (uint32_t i = 0; i < rs_objects_count(symbolizer->objects); i++)
        if (rs_objects_at(symbolizer->objects, i))
            release(symbolizer, rs_objects_at(symbolizer->objects, i));
    symbolizer->objects->observer = (struct rs_object_observer){0};
    rs_kernel_names_free(&symbolizer->kernel);
    rs_stored_names_free(&symbolizer->stored);
    rs_map_free(&symbolizer->embedded_by_path);
    rs_map_free(&symbolizer->binaries.by_contents);
    pthread_mutex_destroy(&symbolizer->binaries.lock);
    free(symbolizer);
}

bool rs_symbolizer_forget(struct rs_symbolizer *symbolizer, uint64_t since)
{
    bool forgot = false;
    symbolizer->needed_since = RS_MAX(since, 1);
    for (uint32_t i = 0; i < rs_objects_count(symbolizer->objects); i++) {
        struct rs_object *object = rs_objects_at(symbolizer->objects, i);
        struct rs_object_names *names = object ? rs_object_names(object) : NULL;
        if (!names || !names->jit || (!rs_jit_tidy(names->jit, object) && names->arena.total < MOST_JIT_ANSWERS))
            continue;
        drop_answers(names);
        rs_jit_code_forget_histories(&names->jit->map);
        rs_jit_code_forget_histories(&names->jit->dump);
        forgot = true;
    }
    return forgot;
}

uint32_t rs_symbolizer_find_epoch(struct rs_symbolizer *symbolizer, struct rs_object *object, uint64_t offset,
                                  uint64_t time)
{
    struct rs_object_names *names = rs_object_names(object);
    pthread_mutex_lock(&names->lock);
    uint32_t epoch = rs_sources_history(symbolizer, object, offset) ? rs_code_history_at(&names->history, time) : 0;
    pthread_mutex_unlock(&names->lock);
    return epoch;
}

static uint64_t cache_key(uint32_t epoch, uint64_t offset)
{
    return offset ^ (uint64_t)epoch << 40;
}

static struct rs_cached_answer *find_cached(struct rs_object_names *names, uint32_t epoch, uint64_t offset,
                                            bool with_source)
{
    struct rs_cached_answer *cached = rs_map_pointer(&names->locations[with_source], cache_key(epoch, offset));
    while (cached && (cached->offset != offset || cached->epoch != epoch))
        cached = cached->next;
    return cached;
}

static struct rs_cached_answer *cache(struct rs_object_names *names, uint32_t epoch, uint64_t offset, bool with_source,
                                      const struct rs_answer *answer)
{
    size_t frames_size = answer->count * sizeof *answer->frames;
    struct rs_map_entry *entry = rs_map_insert(&names->locations[with_source], cache_key(epoch, offset));
    struct rs_cached_answer *cached = entry ? rs_arena_alloc(&names->arena, sizeof *cached + frames_size) : NULL;
    if (!cached)
        return NULL;
    *cached = (struct rs_cached_answer){entry->pointer,          offset,           answer->start, answer->size, epoch,
                                        (uint16_t)answer->count, answer->synthetic};
    memcpy(cached->frames, answer->frames, frames_size);
    return entry->pointer = cached;
}

struct rs_cached_answer *rs_symbolizer_locate(struct rs_symbolizer *symbolizer, struct rs_object *object,
                                              uint32_t epoch, uint64_t offset, bool with_source)
{
    struct rs_object_names *names = rs_object_names(object);
    struct rs_cached_answer *cached = find_cached(names, epoch, offset, with_source);
    struct rs_answer answer;
    rs_answer_clear(&answer);
    if (cached || !rs_sources_describe(symbolizer, object, epoch, offset, with_source, &answer))
        return cached;
    return cache(names, epoch, offset, with_source, &answer);
}

static const char *shown_name(struct rs_object_names *names, const char *raw_name)
{
    if (raw_name[0] != '_')
        return raw_name;
    struct rs_map_entry *entry = rs_map_insert(&names->demangled, (uintptr_t)raw_name);
    if (entry && !entry->pointer) {
        char *demangled = rs_demangle(raw_name);
        entry->pointer = demangled ? rs_arena_string(&names->arena, demangled, strlen(demangled)) : (void *)raw_name;
        free(demangled);
    }
    return entry ? entry->pointer : NULL;
}

/* `frames` are innermost first, and there is at least one. */
static bool show_frames(struct rs_object_names *names, struct rs_source_frame *frames, size_t count, unsigned flags,
                        struct rs_symbol *symbol)
{
    for (size_t i = flags & RS_SYMBOLIZE_INLINE ? 0 : count - 1; i < count && !(flags & RS_SYMBOLIZE_RAW); i++)
        if (frames[i].raw_name && !frames[i].name && !(frames[i].name = shown_name(names, frames[i].raw_name)))
            return false;
    symbol->function = frames[count - 1];
    if (flags & RS_SYMBOLIZE_INLINE) {
        symbol->inlines = count > 1 ? frames : NULL;
        symbol->inline_count = (uint32_t)count - 1;
    } else {
        symbol->function.file = flags & RS_SYMBOLIZE_LINES ? frames[0].file : NULL;
        symbol->function.line = flags & RS_SYMBOLIZE_LINES ? frames[0].line : 0;
    }
    return true;
}

static bool symbolize(struct rs_symbolizer *symbolizer, struct rs_object *object, uint32_t epoch, uint64_t offset,
                      unsigned flags, struct rs_symbol *symbol)
{
    struct rs_object_names *names = rs_object_names(object);
    bool with_source = flags & (RS_SYMBOLIZE_INLINE | RS_SYMBOLIZE_LINES);
    struct rs_cached_answer *cached = find_cached(names, epoch, offset, with_source);
    if (!cached) {
        struct rs_answer answer;
        rs_answer_clear(&answer);
        if (!rs_sources_describe(symbolizer, object, epoch, offset, with_source, &answer))
            return false;
        /* A bare symbol is found again almost as fast as in the cache, which would only take memory. */
        if (!answer.count || (answer.count == 1 && !answer.frames[0].file)) {
            *symbol = (struct rs_symbol){.start = answer.start, answer.size, answer.synthetic, answer.alike};
            return !answer.count || show_frames(names, answer.frames, 1, flags, symbol);
        }
        if (!(cached = cache(names, epoch, offset, with_source, &answer)))
            return false;
    }
    *symbol = (struct rs_symbol){.start = cached->start, cached->size, cached->synthetic};
    return !cached->count || show_frames(names, cached->frames, cached->count, flags, symbol);
}

int rs_symbolize(struct rs_symbolizer *symbolizer, struct rs_object *object, uint32_t epoch, uint64_t offset,
                 unsigned flags, struct rs_symbol *symbol)
{
    struct rs_object_names *names = rs_object_names(object);
    pthread_mutex_lock(&names->lock);
    bool good = symbolize(symbolizer, object, epoch, offset, flags, symbol);
    pthread_mutex_unlock(&names->lock);
    if (!good)
        *symbol = (struct rs_symbol){0};
    return good ? 0 : -ENOMEM;
}

int rs_symbolize_variable(struct rs_symbolizer *symbolizer, struct rs_object *object, uint64_t code_offset,
                          uint64_t distance, const char **name, uint64_t *offset)
{
    struct rs_object_names *names = rs_object_names(object);
    pthread_mutex_lock(&names->lock);
    bool good = rs_sources_variable(symbolizer, object, code_offset, distance, name, offset) &&
                (!*name || (*name = shown_name(names, *name)));
    pthread_mutex_unlock(&names->lock);
    return good ? 0 : -ENOMEM;
}

void rs_symbolizer_expect_kernel(struct rs_symbolizer *symbolizer)
{
    if (!symbolizer->has_stored)
        rs_kernel_names_read_ahead(&symbolizer->kernel);
}

void rs_symbolizer_preload(struct rs_symbolizer *symbolizer, struct rs_object *object, unsigned flags)
{
    struct rs_object_names *names = rs_object_names(object);
    pthread_mutex_lock(&names->lock);
    if (!names->stored.count && !names->embedded.file.path)
        rs_sources_preload(symbolizer, object, flags != 0);
    pthread_mutex_unlock(&names->lock);
}

const char rs_problem_unknown[] = "memory ran out";

const char *rs_symbolizer_problem(struct rs_symbolizer *symbolizer, struct rs_object *object)
{
    struct rs_object_names *names = rs_object_names(object);
    struct rs_buffer text = {0};
    pthread_mutex_lock(&names->lock);
    rs_sources_problem(symbolizer, object, &text);
    const char *problem = text.size ? rs_string_table_intern(&names->problems, rs_buffer_string(&text)) : NULL;
    if (text.failed || (text.size && !problem))
        problem = rs_problem_unknown;
    pthread_mutex_unlock(&names->lock);
    rs_buffer_free(&text);
    return problem;
}
