/* SPDX-License-Identifier: MIT */
#include "object/go/table.h"

#include <pthread.h>

#include "object/go/module.h"
#include "object/section.h"

/* The positions of a function's tables of inlined calls, among its pcdata and its funcdata. */
#define INLINE_INDEXES 2
#define INLINE_TREE 3
#define NO_OFFSET UINT32_MAX
/* A table of values is read in pieces, since its length is not stored. */
#define VALUES_WINDOW (4 * RS_KIB)
#define LONGEST_STEP 20
/* The largest generated functions have some tens of thousands of steps. */
#define STEP_LIMIT (1 << 20)
#define DEPTH_LIMIT 1024
/* So many functions must bear out a candidate for `gofunc`. They are sought among the first few. */
#define PROBE_COUNT 16
#define PROBE_LIMIT 4096

struct rs_go_table {
    struct rs_go_module module;
    pthread_mutex_t lock; /* guards the rest */
    struct rs_section file;
    bool funcdata_sought;
    uint64_t funcdata; /* `gofunc`, as an offset in the file; 0 when unknown */
};

/* runtime._func */
struct record {
    uint32_t entry, name;
    uint32_t frame_sizes, files, lines, inline_indexes; /* tables of values; 0 for none */
    uint32_t unit;
    uint32_t inline_tree; /* from `gofunc`, or NO_OFFSET */
    uint8_t flags;
};

/* runtime.inlinedCall */
struct inlined_call {
    const char *name;
    uint32_t call_site; /* from the function's start: an instruction that has the file and line of the call */
};

/* A walk through a table of values: `value` holds for the code up to `end`, which counts from the function's start. */
struct steps {
    struct rs_cursor window;
    uint64_t window_offset, end;
    uint32_t count;
    int32_t value;
};

struct rs_go_table *rs_go_table_new(const struct rs_elf *elf)
{
    struct rs_go_module module;
    struct rs_go_table *table =
        elf->size < RS_MIN(RS_ELF_SECTION_LIMIT, SIZE_MAX / 2) && rs_go_find_module(elf, &module)
            ? malloc(sizeof *table)
            : NULL;
    if (table)
        *table = (struct rs_go_table){
            module, PTHREAD_MUTEX_INITIALIZER, {.elf = elf, .size = elf->size, .file_size = elf->size}};
    return table;
}

void rs_go_table_free(struct rs_go_table *table)
{
    if (!table)
        return;
    rs_section_close(&table->file);
    pthread_mutex_destroy(&table->lock);
    free(table);
}

static struct rs_cursor bytes_in(struct rs_go_table *table, struct rs_go_span span, uint64_t at, uint64_t size)
{
    return rs_section_cursor(&table->file, span.offset + at, at < span.size ? RS_MIN(size, span.size - at) : 0);
}

/* NULL unless a string starts just there. */
static const char *string_in(struct rs_go_table *table, struct rs_go_span span, uint32_t at)
{
    struct rs_cursor before = bytes_in(table, span, at - !!at, 1);
    if (at >= span.size || (at && rs_cursor_u8(&before)))
        return NULL;
    const char *text = rs_section_string(&table->file, span.offset + at);
    return text && *text && strlen(text) < span.size - at ? text : NULL;
}

static struct steps steps_of(uint32_t values)
{
    return (struct steps){rs_cursor_over(NULL, 0, false), values, .count = values ? 0 : STEP_LIMIT, .value = -1};
}

/* Each step is a change of the value, in zigzag form, and a length of code. No change ends the table. */
static bool next_step(struct rs_go_table *table, struct steps *steps)
{
    if (steps->count >= STEP_LIMIT)
        return false;
    if (rs_cursor_left(&steps->window) < LONGEST_STEP) {
        steps->window_offset += rs_cursor_offset(&steps->window);
        steps->window = bytes_in(table, table->module.values, steps->window_offset, VALUES_WINDOW);
    }
    uint32_t change = (uint32_t)rs_cursor_uleb128(&steps->window);
    if (!change && steps->count)
        return false;
    uint64_t length = (uint32_t)rs_cursor_uleb128(&steps->window);
    if (steps->window.failed)
        return false;
    steps->count++;
    steps->value = (int32_t)((uint32_t)steps->value + (-(change & 1) ^ change >> 1));
    steps->end += length * table->module.quantum;
    return true;
}

/* -1 for none. `budget` is the steps that may yet be taken. */
static int32_t value_at(struct rs_go_table *table, uint32_t values, uint64_t position, uint32_t *budget)
{
    for (struct steps steps = steps_of(values); *budget && next_step(table, &steps); --*budget)
        if (position < steps.end)
            return steps.value;
    return -1;
}

static bool read_record(struct rs_go_table *table, uint32_t at, struct record *record)
{
    struct rs_go_span functions = table->module.functions;
    struct rs_cursor cursor = bytes_in(table, functions, at, 64);
    *record = (struct record){.inline_tree = NO_OFFSET};
    record->entry = rs_cursor_u32(&cursor);
    record->name = rs_cursor_u32(&cursor);
    rs_cursor_array(&cursor, 2, sizeof(uint32_t)); /* args, deferreturn */
    record->frame_sizes = rs_cursor_u32(&cursor);
    record->files = rs_cursor_u32(&cursor);
    record->lines = rs_cursor_u32(&cursor);
    uint64_t pcdata_count = rs_cursor_u32(&cursor);
    record->unit = rs_cursor_u32(&cursor);
    rs_cursor_bytes(&cursor, table->module.is_1_20 ? 5 : 1); /* startLine, funcID */
    record->flags = rs_cursor_u8(&cursor);
    rs_cursor_u8(&cursor);
    uint8_t funcdata_count = rs_cursor_u8(&cursor);
    uint64_t tree_slot = at + rs_cursor_offset(&cursor) + (pcdata_count + INLINE_TREE) * sizeof(uint32_t);
    if (pcdata_count > INLINE_INDEXES) {
        rs_cursor_array(&cursor, INLINE_INDEXES, sizeof(uint32_t));
        record->inline_indexes = rs_cursor_u32(&cursor);
    }
    if (!cursor.failed && funcdata_count > INLINE_TREE) {
        cursor = bytes_in(table, functions, tree_slot, sizeof(uint32_t));
        record->inline_tree = rs_cursor_u32(&cursor);
    }
    return !cursor.failed;
}

/* The index is pairs of an entry and its record, and ends with the end of the code. */
static uint32_t index_word(struct rs_go_table *table, uint64_t index, bool wants_record)
{
    struct rs_cursor cursor =
        bytes_in(table, table->module.functions, (2 * index + wants_record) * sizeof(uint32_t), sizeof(uint32_t));
    return rs_cursor_u32(&cursor);
}

static bool read_function(struct rs_go_table *table, uint32_t index, struct rs_go_function *function)
{
    struct record record;
    uint32_t entry = index_word(table, index, false), next = index_word(table, index + UINT64_C(1), false);
    *function = (struct rs_go_function){
        .start = table->module.text + entry, .index = index, .record = index_word(table, index, true)};
    if (index >= table->module.function_count || next <= entry || !read_record(table, function->record, &record) ||
        record.entry != entry)
        return false;
    function->name = string_in(table, table->module.names, record.name);
    function->flags = record.flags;
    /* Padding, or another language's code, may lie before the next function. The frame sizes end with this one. */
    struct steps steps = steps_of(record.frame_sizes);
    while (next_step(table, &steps))
        function->largest_frame = RS_MAX(function->largest_frame, (uint32_t)RS_MAX(steps.value, 0));
    function->size = RS_MIN(steps.end, next - entry);
    return function->name && function->size;
}

uint32_t rs_go_function_count(const struct rs_go_table *table)
{
    return table->module.function_count;
}

bool rs_go_function_at(struct rs_go_table *table, uint32_t index, struct rs_go_function *function)
{
    pthread_mutex_lock(&table->lock);
    bool found = read_function(table, index, function);
    pthread_mutex_unlock(&table->lock);
    return found;
}

bool rs_go_find_function(struct rs_go_table *table, uint64_t address, struct rs_go_function *function)
{
    const struct rs_go_module *module = &table->module;
    if (address < module->start || address >= module->end)
        return false;
    pthread_mutex_lock(&table->lock);
    uint32_t low = 0, high = module->function_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (index_word(table, middle, false) <= address - module->text)
            low = middle + 1;
        else
            high = middle;
    }
    bool found = low && read_function(table, low - 1, function) && address - function->start < function->size;
    pthread_mutex_unlock(&table->lock);
    return found;
}

bool rs_go_frame_size(struct rs_go_table *table, const struct rs_go_function *function, uint64_t address,
                      uint32_t *size)
{
    struct record record;
    uint32_t budget = STEP_LIMIT;
    pthread_mutex_lock(&table->lock);
    int32_t value = read_record(table, function->record, &record)
                        ? value_at(table, record.frame_sizes, address - function->start, &budget)
                        : -1;
    pthread_mutex_unlock(&table->lock);
    *size = (uint32_t)value;
    return value >= 0;
}

static bool read_inlined_call(struct rs_go_table *table, uint64_t funcdata, const struct record *record, int32_t index,
                              struct inlined_call *call)
{
    uint64_t size = table->module.is_1_20 ? 16 : 20;
    struct rs_cursor cursor =
        rs_section_cursor(&table->file, funcdata + record->inline_tree + (uint64_t)index * size, size);
    rs_cursor_bytes(&cursor, table->module.is_1_20 ? 4 : 12);
    uint32_t name = rs_cursor_u32(&cursor);
    call->call_site = rs_cursor_u32(&cursor);
    call->name = cursor.failed ? NULL : string_in(table, table->module.names, name);
    return funcdata && record->inline_tree != NO_OFFSET && call->name;
}

/* A call is listed after the one that it is inlined into. Other data seldom has both that order and whole names. */
static bool is_funcdata(struct rs_go_table *table, uint64_t candidate)
{
    uint32_t passed = 0, budget = STEP_LIMIT;
    bool is_blank = true;
    for (uint32_t i = 0; i < RS_MIN(table->module.function_count, PROBE_LIMIT) && passed < PROBE_COUNT; i++) {
        struct record record;
        struct inlined_call call;
        if (!read_record(table, index_word(table, i, true), &record) || record.inline_tree == NO_OFFSET)
            continue;
        int32_t last = -1;
        struct steps steps = steps_of(record.inline_indexes);
        for (; budget && next_step(table, &steps); budget--)
            last = RS_MAX(last, steps.value);
        if (last < 0)
            continue;
        if (!read_inlined_call(table, candidate, &record, last, &call) || call.call_site >= steps.end ||
            value_at(table, record.inline_indexes, call.call_site, &budget) >= last)
            return false;
        is_blank &= !call.call_site;
        passed++;
    }
    return !is_blank;
}

static uint64_t funcdata_of(struct rs_go_table *table)
{
    for (size_t i = 0; !table->funcdata_sought && !table->funcdata && i < RS_GO_FUNCDATA_CANDIDATES; i++) {
        uint64_t offset;
        if (rs_elf_offset_of(table->file.elf, table->module.funcdata_candidates[i], &offset) &&
            is_funcdata(table, offset))
            table->funcdata = offset;
    }
    table->funcdata_sought = true;
    return table->funcdata;
}

static struct rs_go_source source_at(struct rs_go_table *table, const struct record *record, uint64_t position,
                                     const char *name, uint32_t *budget)
{
    int32_t file = value_at(table, record->files, position, budget);
    int32_t line = value_at(table, record->lines, position, budget);
    struct rs_cursor slot =
        bytes_in(table, table->module.units, ((uint64_t)record->unit + (uint32_t)file) * sizeof(uint32_t), 4);
    uint32_t at = rs_cursor_u32(&slot);
    const char *path = file < 0 || slot.failed ? NULL : string_in(table, table->module.files, at);
    return (struct rs_go_source){name, path, path && line > 0 ? (uint32_t)line : 0};
}

/* 0 when they cannot be read. */
static size_t read_sources(struct rs_go_table *table, const struct rs_go_function *function, uint64_t position,
                           struct rs_go_source *sources, size_t room)
{
    struct record record;
    if (!read_record(table, function->record, &record))
        return 0;
    size_t count = 0;
    uint32_t budget = 4 * STEP_LIMIT;
    int32_t index = value_at(table, record.inline_indexes, position, &budget);
    for (unsigned depth = 0; index >= 0; depth++) {
        struct inlined_call call;
        if (depth == DEPTH_LIMIT || !read_inlined_call(table, funcdata_of(table), &record, index, &call) ||
            call.call_site >= function->size)
            return 0;
        if (count + 1 < room)
            sources[count++] = source_at(table, &record, position, call.name, &budget);
        position = call.call_site;
        int32_t outer = value_at(table, record.inline_indexes, position, &budget);
        if (outer >= index)
            return 0;
        index = outer;
    }
    sources[count++] = source_at(table, &record, position, function->name, &budget);
    return budget ? count : 0;
}

size_t rs_go_sources(struct rs_go_table *table, const struct rs_go_function *function, uint64_t address,
                     struct rs_go_source *sources, size_t room)
{
    pthread_mutex_lock(&table->lock);
    size_t count = read_sources(table, function, address - function->start, sources, room);
    pthread_mutex_unlock(&table->lock);
    if (!count)
        sources[count++] = (struct rs_go_source){function->name};
    return count;
}
