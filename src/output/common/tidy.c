/* SPDX-License-Identifier: MIT */
#include "output/common/tidy.h"

#include "symbol/plain_name.h"

/* A name that ends in '*' stands for all that begin so. */
static const char *const start_up_names[] = {
    /* glibc, musl and libstdc++ */
    "_start", "_start_c", "__libc_start_*", "libc_start_main_stage2", "clone", "clone3", "__clone*", "__GI___clone*",
    "thread_start", "start_thread", "execute_native_thread_routine",
    /* Go, CPython and HotSpot */
    "runtime.goexit", "runtime.goexit.abi0", "runtime.main", "Py_BytesMain", "pythread_wrapper", "ThreadJavaMain",
    "JavaMain", "jni_CallStaticVoidMethod", "jni_invoke_static", "JavaCalls::call*", "thread_native_entry",
    "Thread::call_run", "JavaThread::run", "JavaThread::thread_main_inner",
    /* The kernel's own threads */
    "ret_from_fork*", "kthread", "secondary_startup_64*", "common_startup_64", "start_secondary", NULL};

static const char *const kernel_boilerplate[] = {"entry_SYS*",
                                                 "do_syscall_*",
                                                 "x64_sys_call",
                                                 "do_fast_syscall_32",
                                                 "__do_fast_syscall_32",
                                                 "ia32_sys_call",
                                                 "syscall_exit_*",
                                                 "syscall_enter_*",
                                                 "exit_to_user_mode*",
                                                 "asm_exc_*",
                                                 "asm_sysvec_*",
                                                 "asm_common_interrupt",
                                                 "__sysvec_*",
                                                 "irqentry_*",
                                                 "irq_exit_rcu",
                                                 "__irq_exit_rcu",
                                                 "el0t_*",
                                                 "el0_svc*",
                                                 "do_el0_svc",
                                                 "el1h_*",
                                                 "invoke_syscall*",
                                                 "__schedule",
                                                 "context_switch",
                                                 "finish_task_switch*",
                                                 NULL};

static bool is_listed(const char *const *list, const char *name)
{
    for (; *list; list++) {
        if (**list != *name)
            continue;
        size_t length = strcspn(*list, "*");
        if (strncmp(*list, name, length) == 0 && ((*list)[length] || !name[length]))
            return true;
    }
    return false;
}

bool rs_is_kernel_boilerplate(const struct rs_profile_function *function)
{
    return function->kind == RS_CODE_KERNEL && is_listed(kernel_boilerplate, function->name);
}

bool rs_is_start_up(const struct rs_profile_function *function)
{
    return is_listed(start_up_names, function->name);
}

static bool drop_versions(struct rs_profile *profile)
{
    for (size_t i = 0; i < profile->functions.count; i++) {
        struct rs_profile_function *function = &profile->functions.items[i];
        struct rs_plain_name plain = rs_plain_name(function->name);
        if (!plain.text[plain.length] || function->kind == RS_CODE_JIT)
            continue;
        uint32_t id = rs_string_table_id(&profile->strings, plain.text, plain.length);
        if (id == RS_NONE)
            return false;
        function->name = profile->strings.strings.items[id];
    }
    return true;
}

/* `caller` is a start-up frame. */
static bool continues_start_up(const struct rs_profile_function *function, const struct rs_profile_function *caller)
{
    /* What a library starts in the program is the program's own, whatever its name. */
    if (caller->kind == RS_CODE_LIBRARY)
        return function->kind != RS_CODE_PROGRAM && (function->inlined || rs_is_start_up(function));
    return rs_is_start_up(function);
}

static bool drop_start_up(struct rs_profile *profile)
{
    bool *starts_up = rs_array_new(profile->stacks.count, sizeof *starts_up);
    if (!starts_up)
        return false;
    for (uint32_t i = 0; i < profile->stacks.count; i++) {
        uint32_t *parent = &profile->stacks.items[i].parent;
        if (*parent != RS_NONE && !starts_up[*parent])
            continue;
        const struct rs_profile_function *function = rs_stack_function(profile, i);
        if (*parent == RS_NONE) {
            starts_up[i] = rs_is_start_up(function);
            continue;
        }
        const struct rs_profile_function *caller = rs_stack_function(profile, *parent);
        /* A fault needs its place in user code, and an inlined function the one that holds it. */
        if (function->kind == RS_CODE_KERNEL && caller->kind != RS_CODE_KERNEL)
            continue;
        starts_up[i] = continues_start_up(function, caller);
        *parent = function->inlined ? *parent : RS_NONE;
    }
    free(starts_up);
    return true;
}

bool rs_profile_tidy(struct rs_profile *profile, bool keeps_start_up)
{
    profile->is_tidy = true;
    return drop_versions(profile) && (keeps_start_up || drop_start_up(profile));
}

static void *copy_of(const void *items, size_t count, size_t size)
{
    void *copy = rs_array_new(count, size);
    return copy && count ? memcpy(copy, items, count * size) : copy;
}

bool rs_profile_tidy_copy(struct rs_profile *copy, const struct rs_profile *profile)
{
    *copy = *profile;
    copy->strings = (struct rs_string_table){0};
    copy->functions.items = copy_of(profile->functions.items, profile->functions.count, sizeof *copy->functions.items);
    copy->stacks.items = copy_of(profile->stacks.items, profile->stacks.count, sizeof *copy->stacks.items);
    return copy->functions.items && copy->stacks.items && rs_profile_tidy(copy, false);
}

void rs_profile_free_tidy_copy(struct rs_profile *copy)
{
    free(copy->functions.items);
    free(copy->stacks.items);
    rs_string_table_free(&copy->strings);
}
