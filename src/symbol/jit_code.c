/* SPDX-License-Identifier: MIT */
#include "symbol/jit_code.h"

struct kept_history {
    size_t count;
    struct rs_code_version versions[];
};

void rs_jit_code_forget_histories(struct rs_jit_code *code)
{
    rs_map_free(&code->histories);
    rs_arena_free(&code->history_memory);
}

int rs_jit_code_add(struct rs_jit_code *code, struct rs_jit_function function)
{
    if (code->functions.count >= RS_JIT_FUNCTION_LIMIT)
        return -E2BIG;
    if (!rs_vector_reserve(&code->functions, 1) ||
        !rs_ranges_add(&code->ranges, function.start, function.size, code->functions.count))
        return -ENOMEM;
    code->functions.items[code->functions.count++] = function;
    if (code->histories.count)
        rs_jit_code_forget_histories(code);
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

/*
 * Turns the functions that covered an address, in order, into its history. There is room for two entries each.
 * True if it had to guess, for lack of times.
 */
static bool replay(struct rs_jit_code *code, const struct rs_code_version *covering, size_t count,
                   rs_code_history *history)
{
    const struct rs_jit_function *previous = NULL;
    bool in_first_batch = true, guessed = false;
    for (size_t i = 0; i < count; i++) {
        const struct rs_jit_function *function = &code->functions.items[covering[i].epoch - 1];
        in_first_batch &= !previous || previous->by == function->by;
        if (previous && previous->name != function->name) {
            /* Of several that were announced together, as by a buffered writer, none is known to be the earliest. */
            uint64_t doubt_from = in_first_batch ? 0 : function->after;
            if (doubt_from < function->by)
                append(history, doubt_from, 0);
            guessed |= !function->by;
        }
        /* The first serves for earlier times too, since some compilers write their map only when they exit. */
        append(history, previous ? function->by : 0, covering[i].epoch);
        previous = function;
    }
    return guessed;
}

/* Keeps only what was current at `known_from` or came later, each from its own time on. There is room for one more. */
static void cut_unknown_past(const struct rs_jit_code *code, rs_code_history *history)
{
    size_t first = 0;
    while (first + 1 < history->count && history->items[first + 1].from <= code->known_from)
        first++;
    struct rs_code_version *kept = &history->items[first];
    if (!first && kept->epoch)
        kept->from = code->functions.items[kept->epoch - 1].by;
    /* Its successor may have come as soon as it did. */
    if (!first && history->count > 1 && kept->from >= kept[1].from)
        *kept = (struct rs_code_version){0};
    if (!kept->from)
        return;
    history->count -= first;
    memmove(history->items + 1, kept, history->count++ * sizeof *kept);
    history->items[0] = (struct rs_code_version){0};
}

static bool is_valid(const struct rs_jit_code *code, const struct rs_jit_function *function)
{
    return !code->valid_until || function->by <= code->valid_until;
}

static bool work_out_history(struct rs_jit_code *code, uint64_t address, rs_code_history *history)
{
    history->count = 0;
    struct rs_range_search search = rs_ranges_search(&code->ranges, address);
    for (const struct rs_range *range; (range = rs_ranges_next(&code->ranges, &search));)
        if (is_valid(code, &code->functions.items[range->id]) &&
            !rs_vector_push(history, (struct rs_code_version){0, range->id + 1}))
            return false;
    size_t count = history->count;
    if (!count || (count == 1 && !code->known_from))
        return true;
    rs_vector_sort(history, by_epoch);
    if (!rs_vector_reserve(history, 2 * count))
        return false;
    struct rs_code_version *covering = memcpy(history->items + 2 * count, history->items, count * sizeof *covering);
    history->count = 0;
    bool guessed = replay(code, covering, count, history);
    code->untimed_reuse |= guessed && !code->never_guesses;
    if (guessed && code->never_guesses)
        history->count = 0;
    else if (code->known_from)
        cut_unknown_past(code, history);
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

uint32_t rs_jit_code_at(const struct rs_jit_code *code, uint64_t address, uint64_t time)
{
    uint32_t last = 0, before = 0;
    bool has_later = false;
    struct rs_range_search search = rs_ranges_search(&code->ranges, address);
    for (const struct rs_range *range; (range = rs_ranges_next(&code->ranges, &search));) {
        const struct rs_jit_function *function = &code->functions.items[range->id];
        has_later |= function->by > time;
        if (function->after <= time && is_valid(code, function)) {
            before = RS_MAX(before, RS_MIN(last, range->id + 1));
            last = RS_MAX(last, range->id + 1);
        }
    }
    if (!last || (has_later && time < code->replaced_by))
        return 0;
    const struct rs_jit_function *function = &code->functions.items[last - 1];
    bool may_be_later = !function->by || function->by > time;
    return may_be_later && before && code->functions.items[before - 1].name != function->name ? 0 : last;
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
    rs_jit_code_forget_histories(code);
    rs_string_table_free(&code->strings);
}
