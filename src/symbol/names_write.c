/* SPDX-License-Identifier: MIT */
/* Encodes the NAMES section; docs/names.md has the layout. */
#include "symbol/names_write.h"

#include <zstd.h>

#include "object/jit_trust.h"
#include "symbol/sources.h"

#define COMPRESSION_LEVEL 3

struct rs_names_encoder {
    struct rs_symbolizer *symbolizer;
    uint64_t since;
    struct rs_names_alias alias; /* all zeroes stores objects as they are */
    struct rs_string_table strings;
    struct rs_map numbers; /* of strings, by their address: most come again and again */
    struct rs_buffer objects, entries, runtime_problems;
    size_t object_count, entry_count;
    uint64_t last_offset;
    struct rs_pid_position pids; /* read for the first JIT process */
    bool failed;
};

static void put_string(struct rs_names_encoder *encoder, struct rs_buffer *out, const char *text)
{
    struct rs_map_entry *known = text ? rs_map_insert(&encoder->numbers, (uintptr_t)text) : NULL;
    if (known && !known->value)
        known->value = (uint32_t)(rs_string_table_id(&encoder->strings, text, strlen(text)) + 1);
    encoder->failed |= text && (!known || !known->value);
    rs_buffer_uleb128(out, known ? known->value : 0);
}

static uint64_t aliased_time(const struct rs_names_encoder *encoder, uint64_t time)
{
    return encoder->alias.start + (time - RS_MIN(time, encoder->alias.first_time));
}

static void put_entry(struct rs_names_encoder *encoder, const struct rs_cached_answer *location, uint64_t from)
{
    struct rs_buffer *out = &encoder->entries;
    rs_buffer_uleb128(out, location->offset - encoder->last_offset);
    rs_buffer_uleb128(out, (unsigned)location->count << RS_NAMES_FLAG_BITS | (from ? RS_NAMES_TIMED : 0) |
                               (location->synthetic ? RS_NAMES_SYNTHETIC : 0));
    if (from)
        rs_buffer_uleb128(out, aliased_time(encoder, from));
    if (location->count) {
        rs_buffer_uleb128(out, location->offset - location->start);
        rs_buffer_uleb128(out, location->size);
    }
    /* Outermost first, so that neighbours begin alike and compress well. */
    for (size_t i = location->count; i--;) {
        put_string(encoder, out, location->frames[i].raw_name);
        put_string(encoder, out, location->frames[i].file);
        rs_buffer_uleb128(out, location->frames[i].line);
    }
    encoder->last_offset = location->offset;
    encoder->entry_count++;
}

static void put_offset(struct rs_names_encoder *encoder, struct rs_object *object, uint64_t offset)
{
    static const struct rs_code_version always;
    const rs_code_history *history = &rs_object_names(object)->history;
    encoder->failed |= object->changes && !rs_sources_history(encoder->symbolizer, object, offset);
    size_t count = object->changes ? history->count : 1;
    for (size_t i = 0; i < count && !encoder->failed; i++) {
        struct rs_code_version version = object->changes ? history->items[i] : always;
        if (i + 1 < count && history->items[i + 1].from <= encoder->since)
            continue;
        const struct rs_cached_answer *location =
            rs_symbolizer_locate(encoder->symbolizer, object, version.epoch, offset, true);
        if (!location)
            encoder->failed = true;
        else if (location->count || count > 1)
            put_entry(encoder, location, version.from);
    }
}

static uint64_t pid_claim(struct rs_names_encoder *encoder, struct rs_object_state *state)
{
    if (!encoder->pids.last_pid)
        encoder->pids = rs_pid_position_now();
    pthread_mutex_lock(&state->lock);
    uint64_t claim = rs_jit_pid_claim(state, encoder->pids);
    pthread_mutex_unlock(&state->lock);
    return claim;
}

static void put_object(struct rs_names_encoder *encoder, struct rs_symbolizer *symbolizer,
                       const struct rs_used_offsets *used)
{
    struct rs_object *object = used->object;
    struct rs_object_state *state = rs_object_state(object);
    struct rs_buffer *out = &encoder->objects;
    encoder->entries.size = encoder->entry_count = 0;
    encoder->last_offset = -encoder->alias.shift;
    encoder->symbolizer = symbolizer;
    const char *runtime_problem = rs_runtime_problem(object);
    if (runtime_problem) {
        rs_buffer_uleb128(&encoder->runtime_problems, encoder->object_count);
        put_string(encoder, &encoder->runtime_problems, runtime_problem);
    }
    encoder->object_count++;
    pthread_mutex_lock(&rs_object_names(object)->lock);
    for (size_t i = 0; i < used->offsets.count && !state->is_disowned; i++)
        put_offset(encoder, object, used->offsets.items[i]);
    pthread_mutex_unlock(&rs_object_names(object)->lock);

    const struct rs_object *alias = encoder->alias.object, *stored = alias ? alias : object;
    struct rs_binary_id id = alias ? alias->identity.build_id : rs_object_build_id(object);
    rs_buffer_char(out, (char)stored->kind);
    put_string(encoder, out, stored->recorded_path);
    rs_buffer_char(out, (char)(alias ? encoder->alias.id_from_mapping : state->id_from_mapping));
    rs_buffer_char(out, (char)id.size);
    rs_buffer_add(out, id.bytes, id.size);
    uint64_t generation = state->jit && !alias ? pid_claim(encoder, state) : stored->identity.generation;
    const uint64_t numbers[] = {stored->identity.inode, generation, stored->base, stored->pid,
                                aliased_time(encoder, state->first_mapped)};
    for (size_t i = 0; i < RS_COUNT_OF(numbers); i++)
        rs_buffer_uleb128(out, numbers[i]);
    put_string(encoder, out, rs_symbolizer_problem(encoder->symbolizer, object));
    rs_buffer_uleb128(out, encoder->entry_count);
    rs_buffer_add(out, encoder->entries.data, encoder->entries.size);
}

static void pack(const struct rs_buffer *plain, struct rs_buffer *section)
{
    size_t start = section->size, bound = ZSTD_compressBound(plain->size);
    rs_buffer_char(section, RS_NAMES_ZSTD);
    rs_buffer_uleb128(section, plain->size);
    char *room = rs_buffer_room(section, bound);
    if (!room)
        return;
    size_t size = ZSTD_compress(room, bound, plain->data, plain->size, COMPRESSION_LEVEL);
    if (!ZSTD_isError(size) && plain->size / RS_NAMES_EXPANSION_LIMIT <= size) {
        section->size += size;
    } else {
        section->data[start] = RS_NAMES_PLAIN;
        rs_buffer_add(section, plain->data, plain->size);
    }
}

struct rs_names_encoder *rs_names_encoder_new(void)
{
    return calloc(1, sizeof(struct rs_names_encoder));
}

void rs_names_encoder_free(struct rs_names_encoder *encoder)
{
    if (!encoder)
        return;
    rs_buffer_free(&encoder->objects);
    rs_buffer_free(&encoder->entries);
    rs_buffer_free(&encoder->runtime_problems);
    rs_map_free(&encoder->numbers);
    rs_string_table_free(&encoder->strings);
    free(encoder);
}

void rs_names_encoder_add(struct rs_names_encoder *encoder, struct rs_symbolizer *symbolizer,
                          const struct rs_used_offsets *used, const struct rs_names_alias *alias)
{
    /* A build id that was listed by path proves nothing once other files had that path. */
    struct rs_object object = *alias->object;
    if (!alias->id_from_mapping && rs_object_state(used->object)->contested)
        object.identity.build_id = (struct rs_binary_id){0};
    encoder->alias = *alias;
    encoder->alias.object = &object;
    put_object(encoder, symbolizer, used);
    encoder->alias.object = NULL;
    rs_map_free(&encoder->numbers);
}

int rs_names_encoder_finish(struct rs_names_encoder *encoder, struct rs_buffer *section, struct rs_error *error)
{
    struct rs_buffer plain = {0};
    rs_buffer_uleb128(&plain, encoder->strings.strings.count);
    for (size_t i = 0; i < encoder->strings.strings.count; i++)
        rs_buffer_add(&plain, encoder->strings.strings.items[i], strlen(encoder->strings.strings.items[i]) + 1);
    rs_buffer_uleb128(&plain, encoder->object_count);
    rs_buffer_add(&plain, encoder->objects.data, encoder->objects.size);
    rs_buffer_add(&plain, encoder->runtime_problems.data, encoder->runtime_problems.size);

    int result = 0;
    if (encoder->failed || encoder->objects.failed || encoder->entries.failed || encoder->runtime_problems.failed ||
        plain.failed)
        result = rs_fail_memory(error);
    else if (plain.size > RS_NAMES_SIZE_LIMIT)
        result = rs_fail(error, EFBIG, "the names exceed the limit of %zu MiB", RS_NAMES_SIZE_LIMIT / RS_MIB);
    else
        pack(&plain, section);
    rs_buffer_free(&plain);
    return !result && section->failed ? rs_fail_memory(error) : result;
}

void rs_names_encoder_keep(struct rs_names_encoder *encoder, struct rs_symbolizer *symbolizer,
                           const struct rs_used_offsets *used)
{
    put_object(encoder, symbolizer, used);
    rs_map_free(&encoder->numbers);
    encoder->pids = (struct rs_pid_position){0};
}

int rs_names_encode(struct rs_names_encoder *encoder, struct rs_symbolizer *symbolizer,
                    struct rs_used_offsets *const *used, size_t count, uint64_t since, struct rs_buffer *section,
                    struct rs_error *error)
{
    size_t kept_size = encoder->objects.size, kept_count = encoder->object_count;
    size_t kept_problems = encoder->runtime_problems.size;
    encoder->since = since;
    for (size_t i = 0; i < count; i++)
        put_object(encoder, symbolizer, used[i]);
    int result = rs_names_encoder_finish(encoder, section, error);
    encoder->objects.size = kept_size;
    encoder->object_count = kept_count;
    encoder->runtime_problems.size = kept_problems;
    rs_map_free(&encoder->numbers);
    return result;
}

bool rs_used_offsets_add(struct rs_used_offsets *used, uint64_t offset)
{
    if (!rs_vector_reserve(&used->offsets, 1) || !rs_index_add(&used->seen, rs_hash_u64(offset), used->offsets.count))
        return false;
    used->offsets.items[used->offsets.count++] = offset;
    return true;
}

static int compare_offsets(const void *a, const void *b)
{
    return RS_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

bool rs_used_offsets_sort(struct rs_used_offsets *used)
{
    bool good = true;
    rs_vector_sort(&used->offsets, compare_offsets);
    rs_index_clear(&used->seen);
    for (size_t i = 0; i < used->offsets.count; i++)
        good &= rs_index_add(&used->seen, rs_hash_u64(used->offsets.items[i]), i);
    return good;
}

void rs_used_offsets_free(struct rs_used_offsets *used)
{
    rs_vector_free(&used->offsets);
    rs_index_free(&used->seen);
}
