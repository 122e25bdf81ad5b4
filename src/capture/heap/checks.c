/* SPDX-License-Identifier: MIT */
#include <string.h>

#include "base/file.h"
#include "capture/heap/heap.h"
#include "capture/procfs.h"
#include "count/privileged.h"
#include "object/elf_file.h"
#include "sampler/protocol.h"
#include "unwind/unwinder.h"

static bool has_interpreter(const struct rs_elf *elf)
{
    for (size_t i = 0; i < elf->segments.count; i++)
        if (elf->segments.items[i].type == PT_INTERP)
            return true;
    return false;
}

static int check_command(const char *path, struct rs_error *error)
{
    if (rs_program_changes_credentials(path))
        return rs_fail(error, EPERM,
                       "--heap cannot sample %s: it is set-user-ID or gains other privileges, so the loader will not "
                       "preload the sampler; record a copy of it without them",
                       path);
    int fd = rs_file_open_regular(path, NULL), result = 0;
    struct rs_elf *elf = fd < 0 ? NULL : rs_elf_adopt(fd, NULL, NULL);
    /* The loader itself, run as a command, has no interpreter either. */
    bool is_loader = !strncmp(basename(path), "ld-", 3) || !strcmp(basename(path), "ld.so");
    if (elf && rs_elf_section_named(elf, ".go.buildinfo") && !has_interpreter(elf))
        result = rs_fail(error, ENOEXEC,
                         "--heap cannot sample %s: it is a static Go program, whose runtime has its own allocator; use "
                         "Go's heap profile",
                         path);
    else if (elf && !has_interpreter(elf) && !is_loader)
        result = rs_fail(error, ENOEXEC,
                         "--heap cannot sample %s: it is statically linked, so the sampler cannot be preloaded; link "
                         "it dynamically, or if it only starts other programs put 'env' before it",
                         path);
    else if (elf && elf->address_size != sizeof(void *))
        result = rs_fail(error, ENOEXEC, "--heap cannot sample %s: it is a 32-bit program", path);
    rs_elf_release(elf);
    return result;
}

static int check_running(const struct rs_capture_target *target, const char *sampler, struct rs_error *error)
{
    rs_pid_vector pids = {0};
    struct rs_buffer maps = {0};
    int result = rs_list_processes(target, target->tree, &pids) < 0 ? rs_fail_memory(error) : 0;
    bool may_have_it = !pids.count;
    for (size_t i = 0; result == 0 && !may_have_it && i < pids.count; i++)
        may_have_it = rs_maps_load(pids.items[i], pids.items[i], &maps) < 0 || !*rs_buffer_string(&maps) ||
                      strstr(rs_buffer_string(&maps), "/" RS_SAMPLER_FILE);
    if (result == 0 && !may_have_it)
        result = rs_fail(error, ENOENT,
                         "--heap cannot sample process %d: it was started without the sampler; start it with "
                         "LD_PRELOAD=%s, or under 'ringside record --heap'",
                         pids.items[0], sampler);
    rs_buffer_free(&maps);
    rs_vector_free(&pids);
    return result;
}

int rs_heap_check(const struct rs_session_settings *session, const char *sampler, struct rs_error *error)
{
    const struct rs_capture_target *target = session->target;
    if (!rs_unwind_register_mask(rs_unwind_arch_named(NULL)))
        return rs_fail(error, EOPNOTSUPP, "--heap works on x86-64 and arm64 only");
    /* Any thread on any CPU may free a block. */
    if (target->threads.count || target->no_inherit || target->cpus)
        return rs_fail(error, EINVAL, "--heap must see every free, so it does not go with -t, -i or -C");
    if (target->scope == RS_SCOPE_TASKS)
        return check_running(target, sampler, error);
    return target->scope == RS_SCOPE_COMMAND || target->owns_cgroup ? check_command(target->command_path, error) : 0;
}
