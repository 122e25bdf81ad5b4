/* SPDX-License-Identifier: MIT */
#include "merge/kernels.h"

#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>

/* Spare addresses go up from RS_KERNEL_NOWHERE, where no architecture has code, in slots of this size. */
#define SLOT (UINT64_C(1) << 32)

static bool is_free(const struct rs_kernels *kernels, uint64_t start, uint64_t end, bool beside_kernel)
{
    for (size_t i = 0; i < kernels->places.count; i++) {
        const struct rs_kernel_place *place = &kernels->places.items[i];
        /* Recorders let the kernel's mapping run over its modules. */
        if (start < place->end && place->start < end && !(beside_kernel && place->object.kind == RS_OBJECT_KERNEL))
            return false;
    }
    return true;
}

uint64_t rs_kernels_unmapped(const struct rs_kernels *kernels, uint64_t address)
{
    return is_free(kernels, address, address + 1, false) ? address : RS_KERNEL_NOWHERE;
}

static const char *host_of(const struct rs_header *header)
{
    return header->hostname ? header->hostname : "";
}

static bool is_same_code(const struct rs_kernel_place *place, uint32_t input, const struct rs_header *header,
                         const struct rs_object *object)
{
    const struct rs_object *known = &place->given;
    if (known->kind != object->kind || known->size != object->size ||
        strcmp(known->recorded_path, object->recorded_path) != 0)
        return false;
    /* A base of 0 was hidden from the recorder, so no other input can be lined up with it. */
    if (!known->base || !object->base)
        return known->base == object->base && place->input == input;
    if (known->identity.build_id.size || object->identity.build_id.size)
        return rs_binary_id_equal(&known->identity.build_id, &object->identity.build_id);
    return known->base == object->base && !strcmp(place->host, host_of(header));
}

static const struct rs_kernel_place *find(const struct rs_kernels *kernels, const struct rs_header *header,
                                          const struct rs_object *object, uint32_t kernel)
{
    for (size_t i = 0; i < kernels->places.count; i++) {
        const struct rs_kernel_place *place = &kernels->places.items[i];
        if ((!kernel || place->kernel == kernel) && is_same_code(place, kernels->input, header, object))
            return place;
    }
    return NULL;
}

static const struct rs_object *kernel_of(const struct rs_space *space)
{
    for (const struct rs_mapping *at = rs_space_next(space, 0); at; at = rs_space_next(space, at->end))
        if (at->object->kind == RS_OBJECT_KERNEL)
            return at->object;
    return NULL;
}

static void span_kernel(struct rs_kernel_place *place, const struct rs_space *space, const struct rs_object *kernel)
{
    place->start = UINT64_MAX;
    for (const struct rs_mapping *at = rs_space_next(space, 0); at; at = rs_space_next(space, at->end)) {
        if (at->object == kernel && at->offset == at->start) {
            place->start = RS_MIN(place->start, at->start);
            place->end = RS_MAX(place->end, at->end);
        }
    }
    place->start = RS_MIN(place->start, place->end);
}

static void move_to_spare(struct rs_kernels *kernels, struct rs_kernel_place *place, uint64_t anchor, uint64_t size)
{
    place->start = place->object.base = RS_KERNEL_NOWHERE + ++kernels->spare_used * SLOT;
    place->object.size = RS_MIN(size, SLOT);
    place->end = place->start + place->object.size;
    place->shift = place->given.kind == RS_OBJECT_KSYMBOL ? 0 : place->start - anchor;
}

/* perf finds a module by its name alone. */
static bool name_is_taken(const struct rs_kernels *kernels, const struct rs_object *module)
{
    for (size_t i = 0; i < kernels->places.count; i++)
        if (!strcmp(kernels->places.items[i].object.recorded_path, module->recorded_path))
            return true;
    return false;
}

static void lay_out(struct rs_kernels *kernels, struct rs_kernel_place *place, const struct rs_space *space,
                    const struct rs_object *object, uint64_t offset, bool is_first_boot)
{
    char name[NAME_MAX];
    const char *bare = object->name + (object->name[0] == '[');
    snprintf(name, sizeof name, "[%.*s@%u]", (int)RS_MIN(strcspn(bare, ".]"), 200), bare, place->kernel);
    bool renames = object->kind != RS_OBJECT_KSYMBOL && (place->kernel > 1 || name_is_taken(kernels, object));
    if (object->kind == RS_OBJECT_KERNEL && !renames) {
        span_kernel(place, space, object);
    } else if (object->kind == RS_OBJECT_KERNEL) {
        /* Its recorded bounds may be far too wide, so the slot is centred on code that is known to be in it. */
        place->object.kind = RS_OBJECT_MODULE;
        move_to_spare(kernels, place, offset - SLOT / 2, SLOT);
    } else if (is_first_boot && !renames && is_free(kernels, object->base, object->base + object->size, true)) {
        place->start = object->base;
        place->end = object->base + object->size;
    } else {
        move_to_spare(kernels, place, object->base, object->size);
    }
    if (renames) {
        place->object.recorded_path = rs_string_table_intern(&kernels->strings, name);
        place->object.identity = (struct rs_file_identity){0};
    }
}

int rs_kernels_place(struct rs_kernels *kernels, const struct rs_header *given, const struct rs_space *space,
                     const struct rs_mapping *mapping, uint64_t offset, struct rs_kernel_place *place)
{
    const struct rs_object *object = mapping->object, *kernel = kernel_of(space);
    const struct rs_kernel_place *owner = kernel ? find(kernels, given, kernel, 0) : NULL;
    uint32_t number = owner ? owner->kernel : kernels->kernel_count + 1;
    const struct rs_kernel_place *known = find(kernels, given, object, number);
    if (known) {
        *place = *known;
        place->shift += object->kind == RS_OBJECT_KSYMBOL ? 0 : known->given.base - object->base;
        return 0;
    }

    struct rs_object copy = {
        .kind = object->kind,
        .recorded_path = rs_string_table_intern(&kernels->strings, object->recorded_path),
        .identity.build_id = object->identity.build_id,
        .base = object->base,
        .size = object->size,
    };
    *place = (struct rs_kernel_place){copy, copy, rs_string_table_intern(&kernels->strings, host_of(given)), number,
                                      kernels->input};
    if (!copy.recorded_path || !place->host)
        return -ENOMEM;
    lay_out(kernels, place, space, object, offset, number == 1 && (!owner || owner->given.base == kernel->base));
    kernels->kernel_count += object->kind == RS_OBJECT_KERNEL;
    return place->object.recorded_path && rs_vector_push(&kernels->places, *place) ? 1 : -ENOMEM;
}

struct rs_record rs_kernel_place_record(const struct rs_kernel_place *place)
{
    const struct rs_object *object = &place->object;
    const struct rs_binary_id *id = &object->identity.build_id;
    struct rs_record record = {.misc = PERF_RECORD_MISC_KERNEL, .sample_id = {.pid = UINT32_MAX}};
    if (object->kind == RS_OBJECT_KSYMBOL) {
        record.type = PERF_RECORD_KSYMBOL;
        record.ksymbol = (struct rs_ksymbol_record){place->start, (uint32_t)object->size, PERF_RECORD_KSYMBOL_TYPE_BPF,
                                                    0, object->recorded_path};
        return record;
    }
    record.type = id->size ? PERF_RECORD_MMAP2 : PERF_RECORD_MMAP;
    record.mmap = (struct rs_mmap_record){
        .pid = UINT32_MAX,
        .start = place->start,
        .length = place->end - place->start,
        .offset = object->kind == RS_OBJECT_KERNEL ? object->base : 0,
        .prot = PROT_READ | PROT_EXEC,
        .path = object->recorded_path,
        .build_id_size = id->size,
    };
    memcpy(record.mmap.build_id, id->bytes, sizeof record.mmap.build_id);
    return record;
}

void rs_kernels_free(struct rs_kernels *kernels)
{
    rs_vector_free(&kernels->places);
    rs_string_table_free(&kernels->strings);
}
