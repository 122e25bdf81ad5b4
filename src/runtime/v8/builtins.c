/* SPDX-License-Identifier: MIT */
#include "runtime/v8/builtins.h"

#include <stdio.h>

#include "base/cursor.h"

#define MAX_BUILTINS 8192
#define MAX_NAME 128
#define ALIGNMENT 32
#define MAX_PADDING 64
#define BLOB_HEADER 24
#define METADATA_SIZE 24

static bool begins_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

static bool ends_with(const char *text, const char *suffix)
{
    return strlen(text) >= strlen(suffix) && !strcmp(text + strlen(text) - strlen(suffix), suffix);
}

static bool add(struct rs_v8_builtins *builtins, const char *symbol, uint64_t start, uint64_t size, bool keeps_name)
{
    const char *name = symbol + strlen(RS_V8_BUILTIN_PREFIX);
    struct rs_v8_builtin builtin = {
        start,
        keeps_name ? rs_arena_string(&builtins->names, symbol, strlen(symbol)) : NULL,
        begins_with(name, "InterpreterEntryTrampoline") || begins_with(name, "InterpreterEnterAt") ||
            begins_with(name, "BaselineOrInterpreterEnterAt"),
        begins_with(name, "Interpreter") || begins_with(name, "Baseline") || ends_with(name, "Handler"),
    };
    builtins->end = RS_MAX(builtins->end, start + size + 1);
    return builtins->list.count < MAX_BUILTINS && rs_vector_push(&builtins->list, builtin);
}

void rs_v8_builtins_add_symbol(struct rs_v8_builtins *builtins, const char *symbol, uint64_t address, uint64_t size)
{
    add(builtins, symbol, address, size, false);
}

/* The table that a one-line function begins by loading the address of: `lea TABLE(%rip), %rax`. */
static uint64_t table_of(struct rs_runtime_process *process, uint64_t function, bool *is_dereferenced)
{
    static const uint8_t widen_argument[] = {0x48, 0x63, 0xff}, lea[] = {0x48, 0x8d, 0x05}, load[] = {0x48, 0x8b, 0x00};
    static const uint8_t endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa};
    uint8_t code[24];
    int32_t distance;
    if (!function || !rs_runtime_read(process, function + process->bias, code, sizeof code))
        return 0;
    size_t at = memcmp(code, endbr64, sizeof endbr64) ? 0 : sizeof endbr64;
    at += memcmp(code + at, widen_argument, sizeof widen_argument) ? 0 : sizeof widen_argument;
    if (memcmp(code + at, lea, sizeof lea) != 0)
        return 0;
    memcpy(&distance, code + at + sizeof lea, sizeof distance);
    at += sizeof lea + sizeof distance;
    *is_dereferenced = !memcmp(code + at, load, sizeof load);
    return function + process->bias + at + (uint64_t)distance;
}

/* What such a function returns: the table, or a pointer in it. */
static uint64_t pointer_from(struct rs_runtime_process *process, uint64_t function)
{
    bool is_dereferenced = false;
    uint64_t address = table_of(process, function, &is_dereferenced);
    return !is_dereferenced || rs_runtime_read(process, address, &address, sizeof address) ? address : 0;
}

static bool read_symbol(struct rs_runtime_process *process, uint64_t metadata, char *symbol, size_t size)
{
    char name[MAX_NAME + 1] = "";
    uint64_t address;
    if (!rs_runtime_read(process, metadata, &address, sizeof address))
        return false;
    process->read(process, address, name, MAX_NAME);
    size_t length = strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_");
    snprintf(symbol, size, RS_V8_BUILTIN_PREFIX "%s", name);
    return length && !name[length];
}

/* An entry begins with an offset and a length, and has more or less after them. The first two builtins are neighbours.
 */
static uint64_t find_entry_size(struct rs_runtime_process *process, uint64_t data)
{
    uint32_t words[12];
    if (!rs_runtime_read(process, data + BLOB_HEADER, words, sizeof words))
        return 0;
    for (size_t next = 2; next < RS_COUNT_OF(words); next++)
        if (words[next] - words[0] - words[1] - 1 < MAX_PADDING)
            return next * sizeof *words;
    return 0;
}

void rs_v8_builtins_read_tables(struct rs_v8_builtins *builtins, struct rs_runtime_process *process,
                                const struct rs_v8_builtin_accessors *accessors)
{
    bool ignored, is_in_last_group = false;
    uint32_t code_size, place[2];
    uint64_t code = pointer_from(process, accessors->code), data = pointer_from(process, accessors->data);
    uint64_t names = table_of(process, accessors->name, &ignored),
             entry_size = data ? find_entry_size(process, data) : 0;
    if (!code || !entry_size || !names ||
        !rs_runtime_read(process, table_of(process, accessors->code_size, &ignored), &code_size, sizeof code_size))
        return;
    /* No count is stored. The list ends with the handlers for the widest operands. */
    for (uint64_t i = 0;; i++) {
        char symbol[sizeof RS_V8_BUILTIN_PREFIX + MAX_NAME];
        bool is_read = read_symbol(process, names + i * METADATA_SIZE, symbol, sizeof symbol) &&
                       rs_runtime_read(process, data + BLOB_HEADER + i * entry_size, place, sizeof place) && place[1] &&
                       place[0] % ALIGNMENT == 0 && (uint64_t)place[0] + place[1] <= code_size;
        bool is_widest = is_read && ends_with(symbol, "ExtraWideHandler");
        /* The prefix's own handler is the second of all the handlers. */
        if (is_in_last_group && !is_widest)
            return;
        is_in_last_group = is_widest && !ends_with(symbol, "_ExtraWideHandler") && !strstr(symbol, "DebugBreak");
        if (!is_read || !add(builtins, symbol, code - process->bias + place[0], place[1], true))
            break;
    }
    rs_v8_builtins_free(builtins);
}

static int by_start(const void *left, const void *right)
{
    const struct rs_v8_builtin *a = left, *b = right;
    return RS_COMPARE(a->start, b->start);
}

void rs_v8_builtins_finish(struct rs_v8_builtins *builtins)
{
    rs_vector_sort(&builtins->list, by_start);
    builtins->start = builtins->list.count ? builtins->list.items[0].start : 0;
}

void rs_v8_builtins_free(struct rs_v8_builtins *builtins)
{
    rs_vector_free(&builtins->list);
    rs_arena_free(&builtins->names);
    *builtins = (struct rs_v8_builtins){0};
}

const struct rs_v8_builtin *rs_v8_builtin_at(const struct rs_v8_builtins *builtins, uint64_t address)
{
    if (!builtins->list.count || address < builtins->start || address >= builtins->end)
        return NULL;
    size_t low = 0, high = builtins->list.count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (builtins->list.items[middle].start <= address)
            low = middle;
        else
            high = middle;
    }
    return &builtins->list.items[low];
}
