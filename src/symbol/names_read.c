/* SPDX-License-Identifier: MIT */
#include "symbol/names_read.h"

#include <zstd.h>

#include "base/cursor.h"
#include "base/hash.h"

static int damaged(struct rs_error *error)
{
    return rs_fail(error, EINVAL, "it is damaged");
}

static int unpack(struct rs_stored_names *names, struct rs_cursor section, struct rs_error *error)
{
    uint8_t packing = rs_cursor_u8(&section);
    uint64_t size = rs_cursor_uleb128(&section);
    size_t left = rs_cursor_left(&section);
    if (section.failed || packing > RS_NAMES_ZSTD || size / RS_NAMES_EXPANSION_LIMIT > left ||
        (packing == RS_NAMES_PLAIN && size > left))
        return damaged(error);
    if (size > RS_NAMES_SIZE_LIMIT)
        return rs_fail(error, EFBIG, "it exceeds the limit of %zu MiB", RS_NAMES_SIZE_LIMIT / RS_MIB);
    names->size = (size_t)size;
    if (!(names->bytes = malloc(names->size + 1)))
        return rs_fail_memory(error);
    if (packing == RS_NAMES_PLAIN)
        memcpy(names->bytes, section.at, names->size);
    else if (ZSTD_decompress(names->bytes, names->size, section.at, left) != size)
        return damaged(error);
    return 0;
}

/* Strings are numbered from 1; 0 is none. */
static const char *take_string(const struct rs_stored_names *names, struct rs_cursor *cursor)
{
    uint64_t number = rs_cursor_uleb128(cursor);
    if (number > names->strings.count)
        rs_cursor_fail(cursor);
    return number && !cursor->failed ? names->strings.items[number - 1] : NULL;
}

static void take_answer(const struct rs_stored_names *names, struct rs_cursor *cursor, uint64_t offset,
                        struct rs_answer *answer)
{
    uint64_t head = rs_cursor_uleb128(cursor), count = head >> RS_NAMES_FLAG_BITS;
    if (head & RS_NAMES_TIMED)
        rs_cursor_uleb128(cursor);
    if (count > RS_COUNT_OF(answer->frames))
        rs_cursor_fail(cursor);
    if (!count || cursor->failed)
        return;
    answer->synthetic = head & RS_NAMES_SYNTHETIC;
    answer->start = offset - rs_cursor_uleb128(cursor);
    answer->size = rs_cursor_uleb128(cursor);
    answer->count = (uint32_t)count;
    for (struct rs_source_frame *frame = answer->frames + count; frame-- > answer->frames;) {
        frame->name = NULL;
        frame->raw_name = take_string(names, cursor);
        frame->file = take_string(names, cursor);
        frame->line = (uint32_t)rs_cursor_uleb128(cursor);
        if (!frame->raw_name && frame != &answer->frames[count - 1])
            rs_cursor_fail(cursor);
    }
}

static bool read_entries(struct rs_stored_names *names, struct rs_cursor *cursor, struct rs_stored_object *object)
{
    struct rs_stored_entry entry = {0};
    struct rs_answer ignored;
    object->first_entry = names->entries.count;
    for (uint64_t count = rs_cursor_uleb128(cursor); count && !cursor->failed; count--) {
        if (__builtin_add_overflow(entry.offset, rs_cursor_uleb128(cursor), &entry.offset))
            rs_cursor_fail(cursor);
        entry.position = (uint32_t)rs_cursor_offset(cursor);
        struct rs_cursor ahead = *cursor;
        entry.from = rs_cursor_uleb128(&ahead) & RS_NAMES_TIMED ? rs_cursor_uleb128(&ahead) : 0;
        take_answer(names, cursor, entry.offset, &ignored);
        if (!rs_vector_push(&names->entries, entry))
            return false;
    }
    object->entry_count = names->entries.count - object->first_entry;
    return true;
}

static uint64_t key_of(const struct rs_object *object, bool by_build_id)
{
    const struct rs_file_identity *identity = &object->identity;
    uint64_t hash = rs_hash_bytes(object->recorded_path, strlen(object->recorded_path), object->base ^ object->pid);
    return by_build_id ? rs_hash_bytes(identity->build_id.bytes, sizeof identity->build_id.bytes, hash)
                       : rs_hash_pair(hash, identity->inode);
}

static bool add_object(struct rs_stored_names *names, struct rs_stored_object stored)
{
    struct rs_map_entry *entry = rs_map_insert(&names->by_key, key_of(&stored.object, stored.id_from_mapping));
    if (!entry)
        return false;
    stored.same_key = (size_t)entry->value;
    entry->value = names->objects.count + 1;
    return rs_vector_push(&names->objects, stored);
}

static bool read_object(struct rs_stored_names *names, struct rs_cursor *cursor)
{
    struct rs_stored_object stored = {0};
    struct rs_object *object = &stored.object;
    object->kind = rs_cursor_u8(cursor);
    object->recorded_path = take_string(names, cursor);
    stored.id_from_mapping = rs_cursor_u8(cursor);
    size_t id_size = rs_cursor_u8(cursor);
    const void *id = rs_cursor_bytes(cursor, id_size);
    object->identity.build_id = rs_binary_id_from(id, id ? id_size : 0);
    object->identity.inode = rs_cursor_uleb128(cursor);
    object->identity.generation = rs_cursor_uleb128(cursor);
    object->base = rs_cursor_uleb128(cursor);
    object->pid = (uint32_t)rs_cursor_uleb128(cursor);
    stored.from = rs_cursor_uleb128(cursor);
    stored.problem = take_string(names, cursor);
    if (!object->recorded_path) {
        rs_cursor_fail(cursor);
        return true;
    }
    return read_entries(names, cursor, &stored) && add_object(names, stored);
}

static int decode(struct rs_stored_names *names, struct rs_error *error)
{
    struct rs_cursor cursor = rs_cursor_over(names->bytes, names->size, false);
    for (uint64_t count = rs_cursor_uleb128(&cursor); count && !cursor.failed; count--)
        if (!rs_vector_push(&names->strings, rs_cursor_string(&cursor)))
            return rs_fail_memory(error);
    for (uint64_t count = rs_cursor_uleb128(&cursor); count && !cursor.failed; count--)
        if (!read_object(names, &cursor))
            return rs_fail_memory(error);
    while (rs_cursor_left(&cursor)) {
        uint64_t index = rs_cursor_uleb128(&cursor);
        if (index >= names->objects.count)
            return damaged(error);
        names->objects.items[index].runtime_problem = take_string(names, &cursor);
    }
    return cursor.failed ? damaged(error) : 0;
}

int rs_stored_names_read(struct rs_stored_names *names, const void *section, size_t size, struct rs_error *error)
{
    int result = unpack(names, rs_cursor_over(section, size, false), error);
    if (!result)
        result = decode(names, error);
    if (result < 0)
        rs_stored_names_free(names);
    return result;
}

void rs_stored_names_free(struct rs_stored_names *names)
{
    rs_vector_free(&names->strings);
    rs_vector_free(&names->objects);
    rs_vector_free(&names->entries);
    rs_map_free(&names->by_key);
    free(names->bytes);
    *names = (struct rs_stored_names){0};
}

static bool stands_for(const struct rs_object *object, bool id_from_mapping, const struct rs_stored_object *stored)
{
    const struct rs_file_identity *ours = &object->identity, *theirs = &stored->object.identity;
    if (object->kind != stored->object.kind || object->base != stored->object.base ||
        object->pid != stored->object.pid || strcmp(object->recorded_path, stored->object.recorded_path) != 0)
        return false;
    if (id_from_mapping || stored->id_from_mapping)
        return rs_binary_id_equal(&ours->build_id, &theirs->build_id);
    return ours->inode == theirs->inode &&
           (ours->generation == theirs->generation || !ours->generation || !theirs->generation);
}

static int by_age(const void *a, const void *b)
{
    const struct rs_stored_object *left = *(const void *const *)a, *right = *(const void *const *)b;
    return left->from != right->from ? RS_COMPARE(left->from, right->from) : RS_COMPARE(left, right);
}

bool rs_stored_names_match(const struct rs_stored_names *names, const struct rs_object *object, bool id_from_mapping,
                           rs_stored_matches *matches)
{
    matches->count = 0;
    const struct rs_map_entry *entry = rs_map_find(&names->by_key, key_of(object, id_from_mapping));
    /* Whoever rewrote the records may have moved the build ids to the header. */
    if (!entry && object->identity.build_id.size)
        entry = rs_map_find(&names->by_key, key_of(object, true));
    size_t seen = 0;
    for (size_t next = entry ? (size_t)entry->value : 0; next; next = names->objects.items[next - 1].same_key) {
        /* Those with one build id are the same code, so some of them are as good as far as they go. */
        if (++seen > RS_HISTORY_LIMIT) {
            matches->count = id_from_mapping ? matches->count : 0;
            break;
        }
        if (stands_for(object, id_from_mapping, &names->objects.items[next - 1]) &&
            !rs_vector_push(matches, &names->objects.items[next - 1]))
            return false;
    }
    rs_vector_sort(matches, by_age);
    return true;
}

static size_t first_at_or_after(const struct rs_stored_names *names, const struct rs_stored_object *object,
                                uint64_t offset)
{
    size_t low = object->first_entry, high = low + object->entry_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (names->entries.items[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool rs_stored_names_history(const struct rs_stored_names *names, const rs_stored_matches *matches, uint64_t offset,
                             rs_code_history *history)
{
    history->count = 0;
    for (size_t i = 0; i < matches->count; i++) {
        const struct rs_stored_object *object = matches->items[i];
        size_t first = first_at_or_after(names, object, offset), past = object->first_entry + object->entry_count;
        size_t at = first;
        for (; at < past && names->entries.items[at].offset == offset && history->count <= 2 * RS_HISTORY_LIMIT; at++) {
            struct rs_code_version version = {RS_MAX(object->from, names->entries.items[at].from), (uint32_t)at + 1};
            if (!rs_vector_push(history, version))
                return false;
        }
        /* Objects with one build id are the same code. Any other lends no name to its successor. */
        if (at == first && !object->id_from_mapping && matches->count > 1 &&
            !rs_vector_push(history, (struct rs_code_version){object->from, 0}))
            return false;
    }
    return true;
}

void rs_stored_names_describe(const struct rs_stored_names *names, uint32_t epoch, struct rs_answer *answer)
{
    if (epoch - 1 >= names->entries.count)
        return;
    const struct rs_stored_entry *entry = &names->entries.items[epoch - 1];
    struct rs_cursor cursor = rs_cursor_over(names->bytes, names->size, false);
    rs_cursor_seek(&cursor, entry->position);
    take_answer(names, &cursor, entry->offset, answer);
}
