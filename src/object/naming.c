/* SPDX-License-Identifier: MIT */
#include "object/naming.h"

#include <elf.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "object/kallsyms.h"
#include "perfdata/header.h"

static bool starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

static const char *last_part(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash && slash[1] ? slash + 1 : path;
}

size_t rs_path_length_undeleted(const char *path)
{
    static const char suffix[] = " (deleted)";
    size_t length = strlen(path), suffix_length = sizeof suffix - 1;
    return length > suffix_length && !strcmp(path + length - suffix_length, suffix) ? length - suffix_length : length;
}

/* Where ".ko", ".ko.xz" or the like starts, or NULL. */
static const char *module_suffix(const char *name)
{
    for (const char *at = name; (at = strstr(at, ".ko")); at++)
        if (!at[3] || !strcmp(at + 3, ".gz") || !strcmp(at + 3, ".xz") || !strcmp(at + 3, ".zst"))
            return at;
    return NULL;
}

bool rs_is_module_path(const char *path)
{
    if (path[0] != '[')
        return module_suffix(last_part(path)) != NULL;
    return !starts_with(path, "[kernel.") && !starts_with(path, "[guest.kernel.") && !starts_with(path, "[vdso") &&
           !starts_with(path, "[vsyscall]");
}

const char *rs_module_name(const struct rs_object *module, char *name, size_t size)
{
    const char *bare = module->name + (module->name[0] == '[');
    snprintf(name, size, "%.*s", (int)strcspn(bare, "]"), bare);
    return name;
}

static void describe_module(const struct rs_mapping_facts *facts, struct rs_object_draft *draft)
{
    struct rs_object *object = &draft->object;
    const char *suffix = module_suffix(object->name);
    object->kind = RS_OBJECT_MODULE;
    object->base = facts->start;
    object->size = facts->length;
    if (!suffix)
        return;
    snprintf(draft->name, sizeof draft->name, "[%.*s]", (int)(suffix - object->name), object->name);
    for (char *dash = draft->name; (dash = strchr(dash, '-'));)
        *dash = '_';
    object->name = draft->name;
}

const char *rs_recorded_vmlinux(const struct rs_header *header)
{
    for (size_t i = 0; i < header->build_ids.count; i++) {
        const struct rs_header_build_id *entry = &header->build_ids.items[i];
        /* A module may be packed in a way that we do not know. */
        if (entry->cpumode != PERF_RECORD_MISC_KERNEL || rs_is_module_path(entry->path) ||
            strstr(last_part(entry->path), ".ko."))
            continue;
        if (entry->path[0] == '[')
            return NULL;
        if (entry->path[0] == '/' || strstr(entry->path, "vmlinux"))
            return entry->path;
    }
    return NULL;
}

static void describe_kernel(const struct rs_mapping_facts *facts, const struct rs_objects_options *options,
                            bool is_guest, struct rs_object *object)
{
    object->kind = RS_OBJECT_KERNEL;
    object->name = object->path = is_guest ? RS_GUEST_KERNEL_NAME : RS_KERNEL_NAME;
    /* simpleperf names no symbol and gives no offset, but starts the mapping at _stext. */
    const char *bracket = strchr(facts->path, ']');
    object->base = bracket && bracket[1] ? facts->page_offset : facts->start;
    const char *vmlinux = options->vmlinux ? options->vmlinux : rs_recorded_vmlinux(options->header);
    if (vmlinux && !is_guest) {
        object->name = options->vmlinux || strstr(vmlinux, "vmlinux") ? "[kernel.vmlinux]" : last_part(vmlinux);
        object->path = vmlinux;
    }
}

static enum rs_mapping_role describe_kernel_space(const struct rs_mapping_facts *facts,
                                                  const struct rs_objects_options *options, bool is_guest,
                                                  struct rs_object_draft *draft, struct rs_placement *placement)
{
    placement->offset = facts->start;
    bool is_kernel = starts_with(facts->path, is_guest ? "[guest.kernel.kallsyms" : "[kernel.kallsyms");
    /* A recorder from which addresses were hidden wrote zeroes. */
    if (!facts->start && !facts->length) {
        if (!is_kernel)
            return RS_MAPPING_IGNORED;
        placement->end = UINT64_MAX;
    }
    if (!strcmp(facts->path, RS_ENTRY_TRAMPOLINE_NAME)) {
        placement->offset = facts->page_offset;
        return RS_MAPPING_TRAMPOLINE;
    }
    if (is_kernel)
        describe_kernel(facts, options, is_guest, &draft->object);
    else if (facts->path[0] == '/' || facts->path[0] == '[')
        describe_module(facts, draft);
    else
        return RS_MAPPING_IGNORED;
    return RS_MAPPING_PLAIN;
}

void rs_jit_describe(uint32_t pid, struct rs_object_draft *draft)
{
    snprintf(draft->name, sizeof draft->name, "[JIT] tid %d", (int)pid);
    snprintf(draft->path, sizeof draft->path, "/tmp/perf-%d.map", (int)pid);
    draft->object = (struct rs_object){.kind = RS_OBJECT_JIT,
                                       .name = draft->name,
                                       .path = draft->path,
                                       .recorded_path = "//anon",
                                       .pid = pid,
                                       .changes = true};
}

bool rs_is_simpleperf_jit_file(const char *path)
{
    const char *name = last_part(path);
    return strstr(name, "_jit_app_cache") || strstr(name, "_jit_zygote_cache") || starts_with(name, "TemporaryFile-") ||
           !fnmatch("perf-[0-9]*.map", name, 0);
}

bool rs_is_injected_file(const char *path)
{
    return !fnmatch("jitted-[0-9]*-[0-9]*.so", last_part(path), 0);
}

static bool is_jitdump(const char *path)
{
    return !fnmatch("jit-[0-9]*.dump", last_part(path), 0);
}

/* .NET maps its JIT code twice, through a memfd, and describes it in a perf map like any other. */
static bool is_anonymous(const char *path)
{
    return !strcmp(path, "//anon") || starts_with(path, "/dev/zero") || starts_with(path, "/anon_hugepage") ||
           starts_with(path, "[anon:") || starts_with(path, "/memfd:doublemapper") || starts_with(path, "[stack") ||
           starts_with(path, "/SYSV") || !strcmp(path, "[heap]");
}

static bool has_listed_build_id(const struct rs_header *header, const char *path)
{
    for (size_t i = 0; i < header->build_ids.count; i++)
        if (header->build_ids.items[i].size && !strcmp(header->build_ids.items[i].path, path))
            return true;
    return false;
}

/* Loaders map programs privately. Code is shared so that a compiler can write it through a second mapping. */
static bool is_shared_jit_memory(const struct rs_mapping_facts *facts, const struct rs_header *header)
{
    return facts->shared && facts->executable && !facts->identity.build_id.size && facts->path[0] == '/' &&
           header->recorder != RS_RECORDED_BY_SIMPLEPERF && !is_jitdump(facts->path) &&
           !rs_is_injected_file(facts->path) && !has_listed_build_id(header, facts->path);
}

static enum rs_mapping_role describe_user_space(const struct rs_mapping_facts *facts, const struct rs_header *header,
                                                struct rs_object_draft *draft, struct rs_placement *placement)
{
    struct rs_object *object = &draft->object;
    /* simpleperf lists JIT code in mappings of its own, so Android's named memory keeps the name that perf shows. */
    bool keeps_name = header->recorder == RS_RECORDED_BY_SIMPLEPERF && starts_with(facts->path, "[anon:");
    if ((is_anonymous(facts->path) && !keeps_name) || is_shared_jit_memory(facts, header)) {
        placement->offset = facts->start;
        object->identity = (struct rs_file_identity){0};
        if (facts->executable)
            rs_jit_describe(facts->pid, draft);
    } else if (facts->start == RS_RUNTIME_BASE && facts->path[0] == '[') {
        object->kind = RS_OBJECT_RUNTIME;
    } else if (!strcmp(facts->path, "[vdso]")) {
        placement->offset = 0;
        object->kind = RS_OBJECT_VDSO;
        bool is_narrow_machine = header->elf_machine == EM_386 || header->elf_machine == EM_ARM || sizeof(long) == 4;
        object->base = !is_narrow_machine && facts->start <= UINT32_MAX;
    } else if (is_jitdump(facts->path)) {
        return RS_MAPPING_JITDUMP;
    } else if (header->recorder == RS_RECORDED_BY_SIMPLEPERF && rs_is_simpleperf_jit_file(facts->path)) {
        placement->offset = facts->start;
    } else if (facts->path[0] && facts->path[0] != '[') {
        object->kind = RS_OBJECT_FILE;
        if (rs_is_injected_file(facts->path))
            object->identity.generation = 0; /* it is made up */
    }
    return RS_MAPPING_PLAIN;
}

enum rs_mapping_role rs_mapping_describe(const struct rs_mapping_facts *facts, const struct rs_objects_options *options,
                                         struct rs_object_draft *draft, struct rs_placement *placement)
{
    *placement = (struct rs_placement){.start = facts->start, .offset = facts->page_offset};
    if (__builtin_add_overflow(facts->start, facts->length, &placement->end))
        placement->end = UINT64_MAX;
    draft->object = (struct rs_object){.kind = RS_OBJECT_OTHER,
                                       .name = last_part(facts->path),
                                       .path = facts->path,
                                       .recorded_path = facts->path,
                                       .identity = facts->identity};
    struct rs_binary_id *id = &draft->object.identity.build_id;
    *id = rs_binary_id_from(facts->identity.build_id.bytes, facts->identity.build_id.size);
    unsigned mode = facts->misc & PERF_RECORD_MISC_CPUMODE_MASK;
    if (mode == PERF_RECORD_MISC_KERNEL || mode == PERF_RECORD_MISC_GUEST_KERNEL)
        return describe_kernel_space(facts, options, mode == PERF_RECORD_MISC_GUEST_KERNEL, draft, placement);
    return describe_user_space(facts, options->header, draft, placement);
}
