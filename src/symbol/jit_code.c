/* SPDX-License-Identifier: MIT */
#include "symbol/jit_code.h"

struct kept_history {
    size_t count;
    struct rs_code_version versions[];
};

int rs_jit_code_add(struct rs_jit_code *code, struct rs_jit_function function)
{
    if (code->functions.count >= RS_JIT_FUNCTION_LIMIT)
        return -E2BIG;
    if (!rs_vector_reserve(&code->functions, 1) ||
        !rs_ranges_add(&code->ranges, function.start, function.size, code->functions.count))
        return -ENOMEM;
    code->functions.items[code->functions.count++] = function;
    if (code->histories.count) {
        rs_map_free(&code->histories);
        rs_arena_free(&code->history_memory);
    }
    return 0;
}

static int by_epoch(const void *a, const void *b)
{
    return RS_COMPARE(((const struct rs_code_version *)a)->epoch, ((const struct rs_code_version *)b)->epoch);
}

/* A later announcement overrides whatever was thought from its time on. */
static void append(rs_code_history *history, uint64_t from, uint32_t epoch)
{
    while (history->count && history->items[history->count - 1].from >= from)
        history->count--;
    history->items[history->count++] = (struct rs_code_version){from, epoch};
}

/* Turns the functions that covered an address, in order, into its history. There is room for two entries each. */
static void replay(struct rs_jit_code *code, const struct rs_code_version *covering, size_t count,
                   rs_code_history *history)
{
    const struct rs_jit_function *previous = NULL;
    bool in_first_batch = true;
    for (size_t i = 0; i < count; i++) {
        const struct rs_jit_function *function = &code->functions.items[covering[i].epoch - 1];
        in_first_batch &= !previous || previous->by == function->by;
        if (previous && previous->name != function->name) {
            /* Of several that were announced together, as by a buffered writer, none is known to be the earliest. */
            uint64_t doubt_from = in_first_batch ? 0 : function->after;
            if (doubt_from < function->by)
                append(history, doubt_from, 0);
            code->untimed_reuse |= !function->by;
        }
        /* The first serves for earlier times too, since some compilers write their map only when they exit. */
        append(history, previous ? function->by : 0, covering[i].epoch);
        previous = function;
    }
}

static bool work_out_history(struct rs_jit_code *code, uint64_t address, rs_code_history *history)
{
    history->count = 0;
    struct rs_range_search search = rs_ranges_search(&code->ranges, address);
    for (const struct rs_range *range; (range = rs_ranges_next(&code->ranges, &search));)
        if (!rs_vector_push(history, (struct rs_code_version){0, range->id + 1}))
            return false;
    size_t count = history->count;
    if (count < 2)
        return true;
    rs_vector_sort(history, by_epoch);
    if (!rs_vector_reserve(history, 2 * count))
        return false;
    struct rs_code_version *covering = memcpy(history->items + 2 * count, history->items, count * sizeof *covering);
    history->count = 0;
    replay(code, covering, count, history);
    if (history->count > RS_HISTORY_LIMIT) {
        memmove(history->items, history->items + history->count - RS_HISTORY_LIMIT,
                RS_HISTORY_LIMIT * sizeof *covering);
        history->items[0] = (struct rs_code_version){0};
        history->count = RS_HISTORY_LIMIT;
        code->overused = true;
    }
    return true;
}

bool rs_jit_code_history(struct rs_jit_code *code, uint64_t address, rs_code_history *history)
{
    struct kept_history *kept = rs_map_pointer(&code->histories, address);
    if (kept) {
        history->count = 0;
        if (!rs_vector_reserve(history, kept->count + 1))
            return false;
        memcpy(history->items, kept->versions, kept->count * sizeof *kept->versions);
        history->count = kept->count;
        return true;
    }
    if (!work_out_history(code, address, history))
        return false;
    size_t size = history->count * sizeof *kept->versions;
    struct rs_map_entry *entry = code->functions.count ? rs_map_insert(&code->histories, address) : NULL;
    if (entry && (kept = entry->pointer = rs_arena_alloc(&code->history_memory, sizeof *kept + size))) {
        kept->count = history->count;
        if (size)
            memcpy(kept->versions, history->items, size);
    }
    return true;
}

void rs_jit_code_describe(const struct rs_jit_code *code, uint32_t epoch, uint64_t address, struct rs_answer *answer)
{
    const struct rs_jit_function *function =
        epoch - 1 < code->functions.count ? &code->functions.items[epoch - 1] : NULL;
    if (!function || !function->name)
        return;
    rs_answer_function(answer, function->name, function->start, function->size);
    const struct rs_jit_line *best = NULL;
    for (size_t i = 0; i < function->line_count; i++) {
        const struct rs_jit_line *line = &code->lines.items[function->first_line + i];
        if (line->offset <= address - function->start && (!best || line->offset >= best->offset))
            best = line;
    }
    if (best) {
        answer->frames[0].file = best->file;
        answer->frames[0].line = best->line;
    }
}

void rs_jit_code_free(struct rs_jit_code *code)
{
    rs_vector_free(&code->functions);
    rs_vector_free(&code->lines);
    rs_ranges_free(&code->ranges);
    rs_map_free(&code->histories);
    rs_arena_free(&code->history_memory);
    rs_string_table_free(&code->strings);
}
