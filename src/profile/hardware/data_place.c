/* SPDX-License-Identifier: MIT */
#include "profile/hardware/data_place.h"

struct rs_data_place rs_data_place_of(struct rs_variable_sites *sites, const struct rs_pipeline_item *item,
                                      uint64_t address)
{
    unsigned mode = item->record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
    bool is_host = address && mode != PERF_RECORD_MISC_GUEST_KERNEL && mode != PERF_RECORD_MISC_GUEST_USER;
    const struct rs_mapping *user = is_host ? rs_space_find(item->task.user, address) : NULL;
    const struct rs_mapping *mapping = user || !is_host ? user : rs_space_find(item->task.kernel, address);
    struct rs_data_place place = {address, mapping ? mapping->object : NULL, .position = address};
    place.in_kernel = is_host && !user && (mapping || address >> 63);
    if (user && user->shared_memory) {
        place.memory = rs_hash_bytes(user->object->path, strlen(user->object->path), user->shared_memory);
        place.position = rs_mapping_offset(user, address);
    } else if (!place.in_kernel && address) {
        place.memory = rs_hash_pair(item->task.thread->process_birth, (uint32_t)item->task.thread->pid);
        place.site = is_host ? rs_variable_site_of(sites, item->task.user, address) : place.site;
    }
    return place;
}

bool rs_data_place_name(const struct rs_data_place *place, const struct rs_variables *variables,
                        struct rs_symbolizer *symbolizer, struct rs_data_name *name)
{
    struct rs_object *object = place->object;
    *name = (struct rs_data_name){.mapping = object ? object->name : "[unknown]"};
    name->file = name->mapping;
    if (place->in_kernel && object && object->kind == RS_OBJECT_KERNEL) {
        struct rs_symbol symbol;
        if (rs_symbolize(symbolizer, object, 0, place->address, 0, &symbol) < 0)
            return false;
        name->variable = symbol.function.name;
        name->offset = name->variable ? place->address - symbol.start : 0;
        return true;
    }
    if (!rs_variables_name(variables, symbolizer, place->site, &name->variable, &name->offset))
        return false;
    if (name->variable)
        name->file = place->site.file->name;
    if (!object)
        name->mapping = name->file;
    return true;
}
