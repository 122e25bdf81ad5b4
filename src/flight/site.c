/* SPDX-License-Identifier: MIT */
#include "flight/site.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "flight/marker_site.h"
#include "object/go/table.h"
#include "unwind/rule.h"

#define ABSENT UINT64_MAX
#define STACK_CHECK_LIMIT 12
/* The size of a goroutine's stack, and so its top, is a multiple of this. */
#define GO_STACK_UNIT (2 * RS_KIB)

/* "libc" and "libc.so" both name libc.so.6. */
static bool is_named(const struct rs_object *object, const char *file)
{
    size_t length = strlen(file);
    char real[PATH_MAX];
    if (strchr(file, '/'))
        return !strcmp(object->path, realpath(file, real) ? real : file);
    return !length || (!strncmp(object->name, file, length) && (!object->name[length] || object->name[length] == '.'));
}

static void note_reason(struct rs_site_finder *finder, const struct rs_error *error)
{
    if (!finder->why_not.code || (finder->why_not.code == ENOENT && (error->code == ENOTUNIQ || error->code == EACCES)))
        finder->why_not = *error;
}

/* The file at a path may have been replaced since it was mapped, so the mapped one has the last word. */
static bool starts_function(const struct rs_site_finder *finder, struct rs_object *object, uint64_t offset,
                            uint64_t size)
{
    struct rs_symbol symbol;
    return rs_symbolize(finder->symbolizer, object, 0, offset, 0, &symbol) == 0 && symbol.function.name &&
           symbol.start == offset && (!size || symbol.size == size);
}

static int search_markers(const struct rs_site_finder *finder, const char *path, struct rs_object *object,
                          struct rs_marker_sites *sites, struct rs_error *error)
{
    int result = rs_find_marker_sites(finder->trigger, path, object, sites, error);
    if (result == 0 && sites->has_semaphore && !finder->ignores_semaphores)
        return rs_fail(error, EACCES, "its marker has a semaphore, which only a probe can set, and probes need root");
    return result;
}

static uint64_t search_file(struct rs_site_finder *finder, pid_t pid, struct rs_object *object,
                            struct rs_marker_sites *markers)
{
    char within_root[PATH_MAX + 32], program[32];
    snprintf(within_root, sizeof within_root, "/proc/%d/root%s", pid, object->path);
    snprintf(program, sizeof program, "/proc/%d/exe", pid);
    const char *paths[] = {object->path, within_root, program};
    struct rs_error error = {0};
    uint64_t offset, size;
    for (size_t i = 0; i < RS_COUNT_OF(paths); i++) {
        if (access(paths[i], R_OK) < 0)
            continue;
        if (finder->trigger->is_marker) {
            int result = search_markers(finder, paths[i], object, markers, &error);
            if (result == 0)
                return markers->first;
            if (result == -ESTALE)
                continue;
            break;
        }
        if (rs_find_function(paths[i], finder->trigger->subject, &offset, &size, &error) < 0)
            break;
        if (starts_function(finder, object, offset, size))
            return offset;
        rs_error_set(&error, ESTALE, "%s has changed since it was mapped", object->path);
    }
    if (error.code)
        note_reason(finder, &error);
    return ABSENT;
}

static uint64_t offset_in(struct rs_site_finder *finder, pid_t pid, struct rs_object *object)
{
    const struct rs_map_entry *known = rs_map_find(&finder->files, object->index);
    if (known)
        return known->value;
    struct rs_marker_sites markers;
    uint64_t offset = is_named(object, finder->trigger->file) ? search_file(finder, pid, object, &markers) : ABSENT;
    struct rs_map_entry *entry = rs_map_insert(&finder->files, object->index);
    if (entry)
        entry->value = offset;
    return offset;
}

/* When its stack is too small, or it is asked to yield, a Go function starts again. Its frame is made only once. */
static void adapt_to_go(struct rs_function_site *site)
{
    const struct rs_object_frames *frames = rs_object_frames(site->object);
    struct rs_go_table *table = frames ? rs_frame_table_go(frames->table) : NULL;
    struct rs_go_function function;
    uint64_t address;
    if (!table || !rs_object_address_of(site->object, site->offset, &address) ||
        !rs_go_find_function(table, address, &function))
        return;
    site->on_goroutine = !(function.flags & RS_GO_ASSEMBLY);
    struct rs_code code;
    struct rs_instruction instruction;
    rs_code_open(&code, site->object);
    uint32_t size;
    for (uint64_t count = 0, at = 0; count < STACK_CHECK_LIMIT; count++, at += instruction.length) {
        rs_arch_of(rs_unwind_arch_named(NULL))->decode(&code, site->offset + at, &instruction);
        if ((instruction.flow != RS_FLOW_NEXT && instruction.flow != RS_FLOW_BRANCH) ||
            !rs_go_frame_size(table, &function, address + at + instruction.length, &size))
            return;
        if (size) {
            site->entry += at;
            return;
        }
    }
}

uint64_t rs_site_frame(const struct rs_function_site *site, const struct rs_registers *registers, uint64_t caller_sp,
                       uint64_t return_address)
{
    unsigned goroutine = rs_arch_of(rs_unwind_arch_named(NULL))->goroutine_register;
    if (!site->on_goroutine || !rs_register_known(registers, goroutine))
        return caller_sp;
    /* The stack may move during the call, but the frame stays as far from its top. */
    return rs_hash_pair(rs_hash_pair(rs_hash_u64(registers->values[goroutine]), caller_sp % GO_STACK_UNIT),
                        return_address);
}

bool rs_site_find(struct rs_site_finder *finder, pid_t pid, const struct rs_space *space, struct rs_function_site *site)
{
    for (const struct rs_mapping *mapping = rs_space_next(space, 0); mapping;
         mapping = rs_space_next(space, mapping->end)) {
        if (!mapping->executable || mapping->object->kind != RS_OBJECT_FILE)
            continue;
        struct rs_symbol symbol;
        uint64_t offset = offset_in(finder, pid, mapping->object);
        if (offset == ABSENT || offset - mapping->offset >= mapping->end - mapping->start ||
            rs_symbolize(finder->symbolizer, mapping->object, 0, offset, 0, &symbol) < 0)
            continue;
        uint64_t address = mapping->start + (offset - mapping->offset);
        *site = (struct rs_function_site){mapping->object, offset, symbol.size, address, address};
        if (!finder->trigger->is_marker) {
            adapt_to_go(site);
            return true;
        }
        struct rs_marker_sites markers;
        if (search_file(finder, pid, mapping->object, &markers) == offset) {
            site->marked = markers.others;
            return true;
        }
    }
    return false;
}

bool rs_site_is_mapped(const struct rs_function_site *site, const struct rs_space *space)
{
    const struct rs_mapping *mapping = rs_space_find(space, site->address);
    return mapping && mapping->object == site->object && rs_mapping_offset(mapping, site->address) == site->offset;
}

bool rs_site_is_called_from(const struct rs_site_finder *finder, const struct rs_function_site *site,
                            const struct rs_space *space, uint64_t return_address)
{
    const struct rs_mapping *mapping = rs_space_find(space, return_address);
    if (!mapping || mapping->object->kind != RS_OBJECT_FILE)
        return false;
    struct rs_code code;
    uint64_t target;
    rs_code_open(&code, mapping->object);
    const struct rs_arch *arch = rs_arch_of(rs_unwind_arch_named(NULL));
    if (arch->call_before(&code, rs_mapping_offset(mapping, return_address), &target) != RS_CALL_DIRECT)
        return false;
    if (mapping->object == site->object && target == site->offset)
        return true;
    struct rs_symbol function, callee;
    if (rs_symbolize(finder->symbolizer, site->object, 0, site->offset, 0, &function) < 0 ||
        rs_symbolize(finder->symbolizer, mapping->object, 0, target, 0, &callee) < 0 || !function.function.raw_name ||
        !callee.function.raw_name)
        return false;
    size_t length = strlen(function.function.raw_name);
    return !strncmp(callee.function.raw_name, function.function.raw_name, length) &&
           !strcmp(callee.function.raw_name + length, "@plt");
}

void rs_site_finder_forget_swept(struct rs_site_finder *finder, const struct rs_objects *objects)
{
    struct rs_map kept = {0};
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(&finder->files, entry));) {
        bool remains = entry->key < rs_objects_count(objects) && rs_objects_at(objects, (uint32_t)entry->key);
        struct rs_map_entry *copy = remains ? rs_map_insert(&kept, entry->key) : NULL;
        if (copy)
            copy->value = entry->value;
    }
    rs_map_free(&finder->files);
    finder->files = kept;
}

void rs_site_finder_clear(struct rs_site_finder *finder)
{
    rs_map_free(&finder->files);
}
