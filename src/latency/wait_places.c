/* SPDX-License-Identifier: MIT */
#include "latency/wait_places.h"

#include "base/text.h"

#define SEVERAL UINT64_MAX

static uint32_t function_of(const struct rs_profile *profile, uint32_t stack)
{
    return profile->frames.items[profile->stacks.items[stack].frame].function;
}

static uint32_t caller_of(const struct rs_profile *profile, uint32_t stack)
{
    do
        stack = profile->stacks.items[stack].parent;
    while (stack != RS_NONE &&
           (rs_stack_function(profile, stack)->inlined || rs_stack_function(profile, stack)->kind == RS_CODE_MARKER));
    return stack;
}

bool rs_wait_places_learn(struct rs_wait_places *places, uint32_t stack)
{
    for (uint32_t caller; (caller = caller_of(places->profile, stack)) != RS_NONE; stack = caller) {
        struct rs_map_entry *entry = rs_map_insert(&places->callers, function_of(places->profile, stack));
        if (!entry)
            return false;
        uint64_t value = (uint64_t)function_of(places->profile, caller) + 1;
        entry->value = !entry->value || entry->value == value ? value : SEVERAL;
    }
    return true;
}

static bool contains(const char *text, const char *const *words)
{
    while (*words && !strcasestr(text, *words))
        words++;
    return *words;
}

static bool is_standard(const struct rs_profile *profile, const struct rs_profile_function *function)
{
    static const char *const modules[] = {"libc.so", "libc-", "libpthread", "libstdc++", "libc++", "ld-musl", NULL};
    static const char *const names[] = {"std::", "java.", "jdk.", "sun.", "runtime.", "syscall.", "internal/", NULL};
    const char *file = function->kind == RS_CODE_JIT && function->file ? function->file : "";
    return rs_starts_with_any(profile->modules.items[function->module].name, modules) ||
           rs_starts_with_any(function->name, names) || rs_starts_with(file, "node:") ||
           (strstr(file, "/lib/python3") && !strstr(file, "-packages/"));
}

static bool is_shared_helper(const struct rs_wait_places *places, uint32_t stack)
{
    static const char *const words[] = {"wait", "sleep", "park", "poll", "futex", NULL};
    const struct rs_map_entry *entry = rs_map_find(&places->callers, function_of(places->profile, stack));
    return entry && entry->value == SEVERAL && contains(rs_stack_function(places->profile, stack)->name, words);
}

/* The innermost that is no helper: of a runtime's language, or else of the program, or else of a library. */
uint32_t rs_wait_place(const struct rs_wait_places *places, uint32_t stack)
{
    static const enum rs_code_kind kinds[] = {RS_CODE_JIT, RS_CODE_PROGRAM, RS_CODE_LIBRARY};
    const struct rs_profile *profile = places->profile;
    for (size_t i = 0; i < RS_COUNT_OF(kinds); i++) {
        uint32_t outermost_helper = RS_NONE;
        for (uint32_t at = rs_stack_outside_inlines(profile, stack); at != RS_NONE; at = caller_of(profile, at)) {
            const struct rs_profile_function *function = rs_stack_function(profile, at);
            if (function->kind != kinds[i])
                continue;
            if (!is_standard(profile, function) && !is_shared_helper(places, at))
                return at;
            outermost_helper = at;
        }
        /* As in a runtime's own threads, whose outermost function tells which they are. */
        if (outermost_helper != RS_NONE && kinds[i] == RS_CODE_JIT)
            return outermost_helper;
        if (outermost_helper != RS_NONE)
            break;
    }
    return rs_stack_site(profile, stack);
}

void rs_wait_places_free(struct rs_wait_places *places)
{
    rs_map_free(&places->callers);
}
