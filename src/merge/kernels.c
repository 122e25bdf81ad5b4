/* SPDX-License-Identifier: MIT */
#include "merge/kernels.h"

#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>

/* Spare addresses go up from RS_KERNEL_NOWHERE, where no architecture has code, in slots of this size. */
#define SLOT (UINT64_C(1) << 32)

static bool is_free(const struct rs_kernels *kernels, uint64_t start, uint64_t end)
{
    const struct rs_mapping *next = rs_space_next(kernels->occupied, start);
    return !next || next->start >= end;
}

uint64_t rs_kernels_unmapped(const struct rs_kernels *kernels, uint64_t address)
{
    bool in_text = address >= kernels->text_start && address < kernels->text_end;
    return in_text || rs_space_find(kernels->occupied, address) ? RS_KERNEL_NOWHERE : address;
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

/* Equal for what is_same_code takes as the same, within one kernel. */
static uint64_t hash_code(uint32_t input, const struct rs_header *header, const struct rs_object *object,
                          uint32_t kernel)
{
    const struct rs_binary_id *id = &object->identity.build_id;
    uint64_t origin = !object->base ? input
                      : id->size    ? rs_hash_bytes(id->bytes, sizeof id->bytes, 0)
                                    : rs_hash_bytes(host_of(header), strlen(host_of(header)), object->base);
    const uint64_t numbers[] = {origin, object->size, object->kind == RS_OBJECT_KERNEL ? 0 : kernel};
    return rs_hash_bytes(object->recorded_path, strlen(object->recorded_path),
                         rs_hash_bytes(numbers, sizeof numbers, 0));
}

/* For a kernel's own text, `kernel` may be 0 for any. */
static const struct rs_kernel_place *find(const struct rs_kernels *kernels, const struct rs_header *header,
                                          const struct rs_object *object, uint32_t kernel)
{
    uint32_t first = RS_NONE;
    struct rs_probe probe = rs_index_probe(&kernels->index, hash_code(kernels->input, header, object, kernel));
    for (uint32_t id; (id = rs_index_next(&kernels->index, &probe)) != RS_NONE;) {
        const struct rs_kernel_place *place = &kernels->places.items[id];
        if ((!kernel || place->kernel == kernel) && is_same_code(place, kernels->input, header, object))
            first = RS_MIN(first, id);
    }
    return first == RS_NONE ? NULL : &kernels->places.items[first];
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

/* perf knows of one kernel, and finds a module by its name alone. */
static bool needs_new_name(const struct rs_kernels *kernels, const struct rs_kernel_place *place)
{
    return place->given.kind != RS_OBJECT_KSYMBOL &&
           (place->kernel > 1 || (place->given.kind == RS_OBJECT_KERNEL && kernels->has_text) ||
            rs_map_find(&kernels->names, (uintptr_t)place->given.recorded_path));
}

static void lay_out(struct rs_kernels *kernels, struct rs_kernel_place *place, const struct rs_kernel_use *use,
                    bool is_first_boot)
{
    const struct rs_object *object = use->object;
    char name[NAME_MAX];
    const char *bare = object->name + (object->name[0] == '[');
    snprintf(name, sizeof name, "[%.*s@%u]", (int)RS_MIN(strcspn(bare, ".]"), 200), bare, place->kernel);
    bool renames = needs_new_name(kernels, place);
    if (object->kind == RS_OBJECT_KERNEL && !renames) {
        span_kernel(place, use->space, object);
    } else if (object->kind == RS_OBJECT_KERNEL) {
        /* Its recorded bounds may be far too wide, so the slot is centred on code that is known to be in it. */
        place->object.kind = RS_OBJECT_MODULE;
        move_to_spare(kernels, place, use->offset - SLOT / 2, SLOT);
    } else if (is_first_boot && !renames && is_free(kernels, object->base, object->base + object->size)) {
        /* It may lie within the kernel's text, whose mapping recorders let run over the modules. */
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

static bool keep(struct rs_kernels *kernels, const struct rs_kernel_place *place, uint64_t hash)
{
    static const struct rs_object any;
    struct rs_mapping range = {place->start, place->end, .object = (struct rs_object *)&any};
    if (place->object.kind == RS_OBJECT_KERNEL) {
        kernels->has_text = true;
        kernels->text_start = place->start;
        kernels->text_end = place->end;
    } else if (range.start < range.end && !rs_space_map(&kernels->occupied, &range, kernels->places.count + 1)) {
        return false;
    }
    return place->object.recorded_path && rs_map_insert(&kernels->names, (uintptr_t)place->object.recorded_path) &&
           rs_index_append(&kernels->index, hash, &kernels->places, *place) != RS_NONE;
}

int rs_kernels_place(struct rs_kernels *kernels, const struct rs_kernel_use *use, struct rs_kernel_place *place)
{
    const struct rs_header *given = use->header;
    const struct rs_object *object = use->object, *kernel = use->kernel;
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
    lay_out(kernels, place, use, number == 1 && (!owner || owner->given.base == kernel->base));
    kernels->kernel_count += object->kind == RS_OBJECT_KERNEL;
    return keep(kernels, place, hash_code(kernels->input, given, object, number)) ? 1 : -ENOMEM;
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
    rs_index_free(&kernels->index);
    rs_map_free(&kernels->names);
    rs_space_release(kernels->occupied);
    rs_string_table_free(&kernels->strings);
}
