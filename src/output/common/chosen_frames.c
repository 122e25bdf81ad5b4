/* SPDX-License-Identifier: MIT */
#include "output/common/chosen_frames.h"

#include "base/text.h"
#include "profile/heap/heap.h"

static bool is_borrowed(const char *name, const char *file)
{
    static const char *const roots[] = {"/usr/include/",  "/usr/lib",       "/usr/local/include/",
                                        "/usr/local/lib", "/usr/local/go/", "/rustc/",
                                        "<frozen ",       "node:",          NULL};
    static const char *const folders[] = {"/include/c++/", "/lib/gcc/",      "/lib/clang/", "/sysdeps/",
                                          "/lib/python3",  "/node_modules/", "/pkg/mod/",   "/.cargo/registry/"};
    static const char *const packages[] = {"java.", "javax.", "jdk.", "sun.", "runtime.", NULL};
    for (size_t i = 0; i < RS_COUNT_OF(folders); i++)
        if (strstr(file, folders[i]))
            return true;
    return rs_starts_with_any(file, roots) || rs_starts_with_any(name, packages);
}

bool rs_is_own_code(const struct rs_profile_function *function, const char *file)
{
    return (function->kind == RS_CODE_PROGRAM || function->kind == RS_CODE_JIT) &&
           !is_borrowed(function->name, file ? file : "");
}

static bool is_candidate(const struct rs_profile *profile, uint32_t index, enum rs_sort_key key)
{
    const struct rs_profile_frame *frame = &profile->frames.items[index];
    const struct rs_profile_function *function = &profile->functions.items[frame->function];
    if (key == RS_KEY_PARENT)
        return function->is_parent;
    return frame->file && rs_is_own_code(function, frame->file);
}

/* For each stack its innermost or outermost candidate. */
static uint32_t *find_candidates(const struct rs_profile *profile, enum rs_sort_key key, bool outermost)
{
    bool *candidates = rs_array_new(profile->frames.count, sizeof *candidates);
    uint32_t *found = candidates ? rs_array_new(profile->stacks.count, sizeof *found) : NULL;
    for (uint32_t i = 0; found && i < profile->frames.count; i++)
        candidates[i] = is_candidate(profile, i, key);
    for (size_t i = 0; found && i < profile->stacks.count; i++) {
        struct rs_profile_stack stack = profile->stacks.items[i];
        uint32_t outer = stack.parent == RS_NONE ? RS_NONE : found[stack.parent];
        found[i] = candidates[stack.frame] && (!outermost || outer == RS_NONE) ? stack.frame : outer;
    }
    free(candidates);
    return found;
}

static bool wraps_allocator(const struct rs_profile_function *function)
{
    static const char *const standard[] = {"std::", "<std::", "core::", "<core::", NULL};
    return function->kind == RS_CODE_PROGRAM &&
           (strcasestr(function->name, "alloc") || strcasestr(function->name, "strdup") ||
            rs_starts_with_any(function->name, standard));
}

static uint32_t site_of(const struct rs_profile *profile, const struct rs_profile_row *row)
{
    uint32_t site = rs_stack_site(profile, row->stack);
    if (!rs_is_heap_view(rs_heap_of(profile), profile->contexts.items[row->context].event))
        return site;
    while (wraps_allocator(rs_stack_function(profile, site)) && profile->stacks.items[site].parent != RS_NONE)
        site = rs_stack_site(profile, profile->stacks.items[site].parent);
    return site;
}

uint32_t *rs_choose_frames(const struct rs_profile *profile, const struct rs_sort_keys *keys, enum rs_sort_key key)
{
    bool outermost = key == RS_KEY_PARENT && keys->outermost_parent;
    uint32_t *found = key == RS_KEY_SITE ? NULL : find_candidates(profile, key, outermost);
    uint32_t *chosen = found || key == RS_KEY_SITE ? rs_array_new(profile->rows.count, sizeof *chosen) : NULL;
    for (size_t i = 0; chosen && i < profile->rows.count; i++) {
        uint32_t stack = profile->rows.items[i].stack;
        chosen[i] = found ? found[stack] : RS_NONE;
        if (chosen[i] == RS_NONE && key != RS_KEY_PARENT)
            chosen[i] = profile->stacks.items[site_of(profile, &profile->rows.items[i])].frame;
    }
    free(found);
    return chosen;
}
