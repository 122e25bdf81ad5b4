/* SPDX-License-Identifier: MIT */
#include "runtime/v8/script.h"

#include <ctype.h>

#include "base/vector.h"
#include "runtime/v8/text.h"

#define SCRIPT_SOURCE 8
#define SCRIPT_NAME 16
#define SCRIPT_LINE_OFFSET 24
#define SCRIPT_ID 64
#define DEBUG_INFO_SCRIPT 24
#define MAX_SOURCE (32 * RS_MIB)
#define MAX_LINES (2 * RS_MIB)
#define HASHED_SOURCE 256

struct line_finder {
    RS_VECTOR(uint32_t) ends;
    uint32_t position;
    bool after_return, failed;
};

static void find_lines(void *context, const uint16_t *units, size_t count)
{
    struct line_finder *finder = context;
    for (size_t i = 0; i < count && !finder->failed; i++, finder->position++) {
        uint16_t unit = units[i];
        if (unit == '\n' && finder->after_return)
            finder->ends.items[finder->ends.count - 1]++;
        else if (unit == '\n' || unit == '\r' || unit == 0x2028 || unit == 0x2029)
            finder->failed = finder->ends.count == MAX_LINES || !rs_vector_push(&finder->ends, finder->position);
        finder->after_return = unit == '\r';
    }
}

static void read_lines(struct rs_v8_heap *heap, const struct rs_v8_object *source, struct rs_v8_script *script)
{
    struct line_finder finder = {0};
    if (source->type == RS_V8_STRING && rs_v8_string_length(source) <= MAX_SOURCE &&
        rs_v8_read_string(heap, source->pointer, MAX_SOURCE, find_lines, &finder) && !finder.failed &&
        rs_vector_push(&finder.ends, finder.position)) {
        script->line_ends = rs_arena_copy(&heap->arena, finder.ends.items, finder.ends.count * sizeof(uint32_t));
        script->line_count = script->line_ends ? finder.ends.count : 0;
    }
    rs_vector_free(&finder.ends);
}

/* A module is named by its URL. */
static void url_to_path(char *name)
{
    if (strncmp(name, "file:///", strlen("file:///")) != 0)
        return;
    for (const char *at = name + strlen("file://"); *at && *at != '?' && *at != '#'; at++) {
        bool is_escape = *at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]);
        *name++ = (char)(is_escape ? strtol((const char[]){at[1], at[2], '\0'}, NULL, 16) : *at);
        at += is_escape ? 2 : 0;
    }
    *name = '\0';
}

static void hash_units(void *context, const uint16_t *units, size_t count)
{
    uint64_t *hash = context;
    *hash = rs_hash_bytes(units, count * sizeof *units, *hash);
}

const struct rs_v8_script *rs_v8_script_at(struct rs_v8_heap *heap, uint64_t value)
{
    struct rs_v8_object object, source;
    char file[RS_V8_NAME_SIZE];
    /* Until V8 11.3, a function with a breakpoint or with coverage reaches its script this way. */
    if (rs_v8_load(heap, value, &object) == RS_V8_DEBUG_INFO)
        rs_v8_load(heap, rs_v8_word(&object, DEBUG_INFO_SCRIPT), &object);
    if (object.type != RS_V8_SCRIPT)
        return NULL;
    rs_v8_read_name(heap, rs_v8_word(&object, SCRIPT_NAME), file);
    rs_v8_load(heap, rs_v8_word(&object, SCRIPT_SOURCE), &source);
    /* A script can move, and each worker thread numbers its own. */
    uint64_t identity[] = {rs_v8_word(&object, SCRIPT_ID), rs_v8_word(&object, SCRIPT_LINE_OFFSET),
                           rs_v8_string_length(&source), rs_hash_bytes(file, strlen(file), 0)};
    uint64_t key = rs_hash_bytes(identity, sizeof identity, 0);
    rs_v8_read_string(heap, source.pointer, HASHED_SOURCE, hash_units, &key);
    struct rs_v8_script *script = rs_map_pointer(&heap->scripts, key);
    if (script) {
        script->pointer = object.pointer;
        return script;
    }
    url_to_path(file);
    script = rs_v8_new(heap, 1, sizeof *script);
    if (!script || !(script->file = rs_arena_string(&heap->arena, file, strlen(file))))
        return NULL;
    script->pointer = object.pointer;
    script->first_line = rs_v8_small_integer(rs_v8_word(&object, SCRIPT_LINE_OFFSET));
    read_lines(heap, &source, script);
    rs_v8_remember(&heap->scripts, key, script);
    return script;
}

uint32_t rs_v8_line_of(const struct rs_v8_script *script, int32_t position)
{
    size_t low = 0, high = script->line_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (script->line_ends[middle] < (uint32_t)position)
            low = middle + 1;
        else
            high = middle;
    }
    int64_t line = (int64_t)low + 1 + script->first_line;
    return position >= 0 && low < script->line_count && line > 0 ? (uint32_t)line : 0;
}
