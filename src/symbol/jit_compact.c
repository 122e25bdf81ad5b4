/* SPDX-License-Identifier: MIT */
/* Keeps the functions of a JIT compiler that runs for weeks to those that a sample can still need. */
#include "symbol/jit_code.h"

/* A function, its range, and its share of the tables. */
#define FUNCTION_BYTES 128
#define LEAST_GROWTH (256 * RS_KIB)

static size_t bytes_of_code(const struct rs_jit_code *code)
{
    return code->functions.count * FUNCTION_BYTES + code->lines.count * sizeof *code->lines.items +
           code->strings.arena.total;
}

static size_t bytes_of_function(const struct rs_jit_function *function)
{
    return FUNCTION_BYTES + function->line_count * sizeof(struct rs_jit_line) +
           (function->name ? strlen(function->name) : 0);
}

bool rs_jit_code_has_grown(const struct rs_jit_code *code)
{
    return bytes_of_code(code) > code->bytes_kept + code->bytes_kept / 4 + LEAST_GROWTH;
}

static bool is_covered(const struct rs_ranges *later, const struct rs_jit_function *function)
{
    uint64_t end = function->start + RS_MIN(function->size, UINT64_MAX - function->start);
    for (uint64_t at = function->start; at < end;) {
        struct rs_range_search search = rs_ranges_search(later, at);
        const struct rs_range *range = rs_ranges_next(later, &search);
        if (!range)
            return false;
        at = range->start + range->size;
    }
    return true;
}

static bool copy_function(struct rs_jit_code *to, const struct rs_jit_code *from, struct rs_jit_function function)
{
    size_t first_line = function.first_line;
    function.first_line = (uint32_t)to->lines.count;
    const char *file = NULL, *copied_file = NULL;
    for (size_t i = 0; i < function.line_count; i++) {
        struct rs_jit_line line = from->lines.items[first_line + i];
        if (line.file && line.file != file && !(copied_file = rs_string_table_intern(&to->strings, file = line.file)))
            return false;
        line.file = line.file ? copied_file : NULL;
        if (!rs_vector_push(&to->lines, line))
            return false;
    }
    if (function.name && !(function.name = rs_string_table_intern(&to->strings, function.name)))
        return false;
    return rs_jit_code_add(to, function) == 0;
}

/* Marks the functions to keep, newest first, and notes in `kept` what that gives up. */
static bool choose(const struct rs_jit_code *code, uint64_t since, size_t limit, bool *keeps, struct rs_jit_code *kept)
{
    const struct rs_jit_function *functions = code->functions.items;
    size_t left = code->functions.count, bytes = 0;
    for (; left && functions[left - 1].by > since && bytes < limit / 3; keeps[left] = true)
        bytes += bytes_of_function(&functions[--left]);
    if (left && functions[left - 1].by > since)
        since = kept->known_from = functions[left - 1].by;

    /* Of the rest, only the last at each address matters. */
    struct rs_ranges later = {0};
    bool good = true;
    while (good && left) {
        const struct rs_jit_function *function = &functions[--left];
        if (is_covered(&later, function)) {
            kept->replaced_by = RS_MAX(kept->replaced_by, since);
        } else if ((bytes += bytes_of_function(function)) > limit) {
            kept->gave_up_live = true;
            kept->known_from = RS_MAX(kept->known_from, RS_MAX(since, 1));
            break;
        } else {
            keeps[left] = true;
            good = rs_ranges_add(&later, function->start, function->size, 0);
        }
    }
    rs_ranges_free(&later);
    return good;
}

bool rs_jit_code_compact(struct rs_jit_code *code, uint64_t since, size_t limit)
{
    struct rs_jit_code kept = {
        .valid_until = code->valid_until,
        .replaced_by = code->replaced_by,
        .known_from = code->gave_up_live || code->known_from > since ? code->known_from : 0,
        .gave_up_live = code->gave_up_live,
    };
    bool *keeps = calloc(code->functions.count + 1, sizeof *keeps);
    bool good = keeps && choose(code, since, limit, keeps, &kept);
    for (size_t i = 0; good && i < code->functions.count; i++)
        good = !keeps[i] || copy_function(&kept, code, code->functions.items[i]);
    free(keeps);
    kept.bytes_kept = bytes_of_code(&kept);
    rs_jit_code_free(good ? code : &kept);
    if (good)
        *code = kept;
    return good;
}
