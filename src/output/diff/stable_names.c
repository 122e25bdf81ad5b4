/* SPDX-License-Identifier: MIT */
#include "output/diff/stable_names.h"

#include <ctype.h>

static bool starts_clone_suffix(const char *at)
{
    static const char *const kinds[] = {"constprop", "isra",     "part",       "cold",
                                        "llvm",      "lto_priv", "localalias", "__uniq"};
    if (strncmp(at, " [clone ", 8) == 0)
        return true;
    for (size_t i = 0; *at == '.' && i < RS_COUNT_OF(kinds); i++) {
        size_t length = strlen(kinds[i]);
        if (strncmp(at + 1, kinds[i], length) == 0 &&
            (!at[1 + length] || (at[1 + length] == '.' && !isalpha((unsigned char)at[2 + length]))))
            return true;
    }
    return false;
}

static size_t stable_length(const char *name)
{
    size_t length = 0;
    while (name[length] && !(length && starts_clone_suffix(name + length)) &&
           !(length && name[length] == '@' && (name[length + 1] == '@' || isupper((unsigned char)name[length + 1]))))
        length++;
    return length;
}

static bool rename_functions(struct rs_profile *profile)
{
    struct rs_buffer name = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < profile->functions.count; i++) {
        struct rs_profile_function *function = &profile->functions.items[i];
        const char *module = profile->modules.items[function->module].name;
        name.size = 0;
        if (!function->named)
            rs_buffer_printf(&name, module[0] == '[' ? "%s" : "[%s]", module);
        else if (function->kind != RS_CODE_JIT)
            rs_buffer_add(&name, function->name, stable_length(function->name));
        else
            continue;
        const char *stable = name.failed ? NULL : rs_string_table_intern(&profile->strings, rs_buffer_string(&name));
        ok = stable != NULL;
        function->name = ok ? stable : function->name;
    }
    rs_buffer_free(&name);
    return ok;
}

/* The process of the heaviest row, or NULL. */
static const char *main_program(const struct rs_diff_run *run)
{
    const struct rs_profile *profile = run->profile;
    const char *name = NULL;
    uint64_t heaviest = 0;
    for (size_t i = 0; i < profile->rows.count; i++) {
        const struct rs_profile_context *context = &profile->contexts.items[profile->rows.items[i].context];
        if (context->event == run->event && profile->rows.items[i].period > heaviest) {
            heaviest = profile->rows.items[i].period;
            name = profile->threads.items[context->thread].process;
        }
    }
    return name;
}

static bool has_process(const struct rs_profile *profile, const char *name)
{
    for (size_t i = 0; i < profile->threads.count; i++)
        if (strcmp(profile->threads.items[i].process, name) == 0)
            return true;
    return false;
}

static void rename_program(struct rs_profile *profile, const char *from, const char *to)
{
    for (size_t i = 0; i < profile->threads.count; i++) {
        struct rs_profile_thread *thread = &profile->threads.items[i];
        thread->comm = strcmp(thread->comm, from) == 0 ? to : thread->comm;
        thread->process = strcmp(thread->process, from) == 0 ? to : thread->process;
    }
    for (size_t i = 0; i < profile->modules.count; i++)
        if (strcmp(profile->modules.items[i].name, from) == 0)
            profile->modules.items[i].name = to;
}

bool rs_make_names_stable(const struct rs_diff_side sides[RS_SIDES])
{
    const struct rs_diff_run *model = sides[RS_AFTER].runs;
    const char *new_name = main_program(model);
    for (unsigned side = 0; side < RS_SIDES; side++) {
        for (const struct rs_diff_run *run = sides[side].runs; run < sides[side].runs + sides[side].count; run++) {
            const char *old_name = main_program(run);
            if (old_name && new_name && !has_process(model->profile, old_name) &&
                !has_process(run->profile, new_name)) {
                const char *own_copy = rs_string_table_intern(&run->profile->strings, new_name);
                if (!own_copy)
                    return false;
                rename_program(run->profile, old_name, own_copy);
            }
            if (!rename_functions(run->profile))
                return false;
        }
    }
    return true;
}
