/* SPDX-License-Identifier: MIT */
#include "profile/code.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

static const char *const marker_names[] = {
    [RS_MARKER_TRUNCATED] = "[truncated]", [RS_MARKER_INFERRED] = "[inferred]",   [RS_MARKER_BLOCKED] = "[blocked]",
    [RS_MARKER_RUNNABLE] = "[runnable]",   [RS_MARKER_UNSAMPLED] = "[unsampled]", [RS_MARKER_STEAL] = RS_STEAL_FRAME,
    [RS_MARKER_PROBE] = RS_PROBE_FRAME,
};

bool rs_is_library_name(const char *name)
{
    for (const char *at = name; (at = strstr(at, ".so")); at++)
        if (at[3] == '\0' || at[3] == '.' || at[3] == ' ')
            return true;
    return false;
}

static enum rs_code_kind kind_of(const struct rs_object *object)
{
    switch (object->kind) {
    case RS_OBJECT_FILE:
        return rs_is_library_name(object->name) ? RS_CODE_LIBRARY : RS_CODE_PROGRAM;
    case RS_OBJECT_VDSO:
        return RS_CODE_LIBRARY;
    case RS_OBJECT_JIT:
    case RS_OBJECT_RUNTIME:
        return RS_CODE_JIT;
    case RS_OBJECT_KERNEL:
    case RS_OBJECT_MODULE:
    case RS_OBJECT_KSYMBOL:
        return RS_CODE_KERNEL;
    default:
        return RS_CODE_UNKNOWN;
    }
}

static uint32_t module_of(struct rs_code_builder *builder, const struct rs_code_location *location)
{
    struct rs_object *object = location->object;
    uint64_t key = object ? object->index : UINT64_MAX - location->marker;
    struct rs_map_entry *entry = rs_map_find(&builder->module_by_object, key);
    if (entry)
        return (uint32_t)entry->value;

    struct rs_profile_module module = {.name = "[unknown]", .path = "[unknown]", .kind = RS_CODE_UNKNOWN};
    if (object) {
        const struct rs_mapping *seen = &builder->locations->first_mappings.items[object->index].mapping;
        module = (struct rs_profile_module){object->name, object->path, kind_of(object), object,
                                            seen->start,  seen->end,    seen->offset};
    } else if (location->marker) {
        module.name = module.path = marker_names[location->marker];
        module.kind = RS_CODE_MARKER;
    }
    if (!(entry = rs_map_insert(&builder->module_by_object, key)) ||
        !rs_vector_push(&builder->profile->modules, module))
        return RS_NONE;
    entry->value = builder->profile->modules.count - 1;
    return (uint32_t)entry->value;
}

static uint32_t intern_function(struct rs_code_builder *builder, const struct rs_profile_function *function)
{
    struct rs_profile *profile = builder->profile;
    uint64_t hash =
        rs_hash_bytes(function->name, strlen(function->name), rs_hash_pair(function->module, function->start));
    struct rs_probe probe = rs_index_probe(&builder->function_index, hash);
    for (uint32_t id; (id = rs_index_next(&builder->function_index, &probe)) != RS_NONE;) {
        const struct rs_profile_function *known = &profile->functions.items[id];
        if (known->module == function->module && known->start == function->start &&
            known->inlined == function->inlined && strcmp(known->name, function->name) == 0)
            return id;
    }
    uint32_t id = rs_index_append(&builder->function_index, hash, &profile->functions, *function);
    if (id != RS_NONE && builder->options->detail == RS_DETAIL_FUNCTIONS &&
        !rs_vector_push(&profile->frames, (struct rs_profile_frame){.function = id}))
        return RS_NONE;
    return id;
}

static bool add_frame(struct rs_code_builder *builder, struct rs_profile_function function,
                      const struct rs_source_frame *source, uint64_t offset)
{
    function.name = source->name;
    function.raw_name = source->raw_name ? source->raw_name : source->name;
    function.file = source->file;
    uint32_t frame = intern_function(builder, &function);
    if (frame == RS_NONE)
        return false;
    if (builder->options->detail != RS_DETAIL_FUNCTIONS) {
        offset = builder->options->detail == RS_DETAIL_SOURCE ? 0 : offset;
        if (!rs_vector_push(&builder->profile->frames,
                            (struct rs_profile_frame){frame, source->line, source->file, offset}))
            return false;
        frame = (uint32_t)builder->profile->frames.count - 1;
    }
    return rs_vector_push(&builder->frame_lists, frame);
}

static const char *stand_in_name(struct rs_code_builder *builder, const struct rs_profile_module *module,
                                 uint64_t offset)
{
    char name[NAME_MAX + 3];
    if (!builder->options->group_unnamed)
        snprintf(name, sizeof name, "%#018" PRIx64, offset);
    else
        snprintf(name, sizeof name, module->name[0] == '[' ? "%s" : "[%s]", module->name);
    return rs_string_table_intern(&builder->profile->strings, name);
}

static bool look_up(struct rs_code_builder *builder, const struct rs_code_location *location,
                    struct rs_frame_list *list)
{
    struct rs_symbol symbol = {0};
    if (location->object && rs_symbolize(builder->locations->symbolizer, location->object, location->epoch,
                                         location->offset, rs_naming_flags(builder->options), &symbol) < 0)
        return false;
    struct rs_profile_function function = {.module = module_of(builder, location), .named = true};
    if (function.module == RS_NONE)
        return false;
    struct rs_profile_module *module = &builder->profile->modules.items[function.module];
    function.kind = module->kind;

    struct rs_source_frame source = symbol.function;
    if (location->marker) {
        source.name = module->name;
    } else if (source.name) {
        function.start = symbol.start;
        function.size = symbol.size;
        function.named = !symbol.synthetic;
    } else {
        source.name = stand_in_name(builder, module, location->offset);
        function.start = builder->options->group_unnamed ? 0 : location->offset;
        function.named = false;
    }
    module->unnamed_addresses += !function.named;

    list->first = (uint32_t)builder->frame_lists.count;
    if (!source.name || !add_frame(builder, function, &source, location->offset))
        return false;
    function =
        (struct rs_profile_function){.module = function.module, .kind = function.kind, .named = true, .inlined = true};
    for (uint32_t i = symbol.inline_count; i--;)
        if (symbol.inlines[i].name && !add_frame(builder, function, &symbol.inlines[i], location->offset))
            return false;
    list->count = (uint32_t)builder->frame_lists.count - list->first;
    return true;
}

static bool repeat(struct rs_code_builder *builder, struct rs_frame_list like, uint64_t offset,
                   struct rs_frame_list *list)
{
    struct rs_profile *profile = builder->profile;
    *list = (struct rs_frame_list){(uint32_t)builder->frame_lists.count, like.count};
    for (uint32_t i = 0; i < like.count; i++) {
        struct rs_profile_frame frame = profile->frames.items[builder->frame_lists.items[like.first + i]];
        const struct rs_profile_function *function = &profile->functions.items[frame.function];
        profile->modules.items[function->module].unnamed_addresses += !function->named;
        frame.offset = offset;
        if (!rs_vector_push(&builder->frame_lists, (uint32_t)profile->frames.count) ||
            !rs_vector_push(&profile->frames, frame))
            return false;
    }
    return true;
}

bool rs_code_add(struct rs_code_builder *builder, uint32_t location, struct rs_frame_list *list)
{
    const struct rs_code_location *code = &builder->locations->all.items[location];
    uint64_t source = builder->locations->sources.items[location];
    if (!source)
        return look_up(builder, code, list);
    struct rs_map_entry *like = rs_map_insert(&builder->list_by_source, source);
    if (like && like->value)
        return repeat(builder, (struct rs_frame_list){like->value >> 32, (uint32_t)like->value}, code->offset, list);
    if (!like || !look_up(builder, code, list))
        return false;
    like->value = (uint64_t)list->first << 32 | list->count;
    return true;
}

void rs_code_builder_free(struct rs_code_builder *builder)
{
    rs_vector_free(&builder->frame_lists);
    rs_map_free(&builder->module_by_object);
    rs_map_free(&builder->list_by_source);
    rs_index_free(&builder->function_index);
}
