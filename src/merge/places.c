/* SPDX-License-Identifier: MIT */
#include "merge/places.h"

#include <limits.h>

#include "object/naming.h"
#include "process/machine.h"
#include "symbol/names_section.h"

/* One of the input's objects. */
struct rs_placed {
    struct rs_object *given;
    bool is_known;
    struct rs_object object; /* as the output has it; of its strings, only `recorded_path` is set */
    bool id_from_mapping;
    uint64_t shift;
    uint64_t start, end; /* of kernel code */
    struct rs_used_offsets used;
};

static struct rs_placed *placed_of(struct rs_places *places, struct rs_object *object)
{
    while (places->placed.count <= object->index)
        if (!rs_vector_push(&places->placed, NULL))
            return NULL;
    struct rs_placed **placed = &places->placed.items[object->index];
    if (!*placed && (*placed = calloc(1, sizeof **placed)))
        (*placed)->given = object;
    return *placed;
}

/* 1 when the path stands for this build, from now on if it was free; 0 when it stands for another. */
static int claim(struct rs_places *places, const char *path, const struct rs_binary_id *id)
{
    struct rs_map_entry *entry = rs_map_insert(&places->builds, (uintptr_t)path);
    const struct rs_binary_id *holder = entry ? entry->pointer : NULL;
    if (holder)
        return rs_binary_id_equal(holder, id) || (!holder->size && !id->size);
    if (!entry || !(entry->pointer = rs_arena_copy(&places->strings.arena, id, sizeof *id)) ||
        (id->size &&
         rs_header_add_build_id(places->header, path, PERF_RECORD_MISC_USER, id->bytes, id->size, NULL) < 0))
        return -ENOMEM;
    return 1;
}

/* "/bin/x", "/./bin/x", "/.//bin/x", "/././bin/x" and so on: the same file and the same short name. */
static void spell(struct rs_buffer *spelling, const char *path, uint64_t number)
{
    spelling->size = 0;
    for (uint64_t left = number; left; left = (left - 1) / 2)
        rs_buffer_text(spelling, left % 2 ? "/." : "/./");
    rs_buffer_printf(spelling, "%s%s", number && path[0] != '/' ? "/" : "", path);
}

/* The spelling of the path that stands for this build. NULL when out of memory. */
static const char *spell_path(struct rs_places *places, const char *path, const struct rs_binary_id *id)
{
    if (!(path = rs_string_table_intern(&places->strings, path)))
        return NULL;
    struct rs_map_entry *tried = rs_map_insert(&places->spellings_tried, (uintptr_t)path);
    struct rs_map_entry *known =
        rs_map_insert(&places->spellings, rs_hash_bytes(id->bytes, sizeof id->bytes, (uintptr_t)path));
    struct rs_buffer spelling = {0};
    for (int claimed = 0; tried && known && !known->pointer && claimed >= 0;) {
        spell(&spelling, path, tried->value++);
        const char *found = rs_string_table_intern(&places->strings, rs_buffer_string(&spelling));
        claimed = !found || spelling.failed ? -ENOMEM : spelling.size >= PATH_MAX - 3 ? 1 : claim(places, found, id);
        known->pointer = claimed > 0 ? (void *)found : NULL;
    }
    rs_buffer_free(&spelling);
    return known ? known->pointer : NULL;
}

static bool place_file(struct rs_places *places, struct rs_placed *placed, struct rs_mapping_facts facts)
{
    const struct rs_object *given = placed->given;
    if (!(facts.path = spell_path(places, given->recorded_path, &given->identity.build_id)))
        return false;
    struct rs_object_draft draft;
    rs_mapping_describe(&facts, &(struct rs_objects_options){.header = places->header}, &draft,
                        &(struct rs_placement){0});
    placed->object = (struct rs_object){draft.object.index, draft.object.kind, .recorded_path = facts.path,
                                        .identity = given->identity, .base = draft.object.base};
    placed->id_from_mapping = facts.identity.build_id.size > 0;
    placed->is_known = true;
    return true;
}

int rs_places_map(struct rs_places *places, struct rs_record *record, struct rs_error *error)
{
    struct rs_mapping_facts facts = rs_mapping_facts_of(record);
    struct rs_object_draft draft;
    struct rs_placement placement;
    enum rs_mapping_role role =
        rs_mapping_describe(&facts, &(struct rs_objects_options){.header = places->given}, &draft, &placement);
    bool is_jit_file = places->given->recorder == RS_RECORDED_BY_SIMPLEPERF && rs_is_simpleperf_jit_file(facts.path);
    if (role != RS_MAPPING_PLAIN ||
        (draft.object.kind != RS_OBJECT_FILE && draft.object.kind != RS_OBJECT_VDSO && !is_jit_file))
        return 0;

    /* The machine has added the object already. */
    int result = rs_objects_for_mapping(places->objects, &facts, &placement, error);
    if (result < 0 || !placement.object)
        return result;
    struct rs_placed *placed = placed_of(places, placement.object);
    if (!placed || (!placed->is_known && !place_file(places, placed, facts)))
        return rs_fail_memory(error);
    record->mmap.path = placed->object.recorded_path;
    record->mmap.offset = placement.offset;
    return 0;
}

int rs_places_note_kernel(struct rs_places *places, const struct rs_record *record, struct rs_error *error)
{
    if (places->kernel)
        return 0;
    struct rs_mapping_facts facts = rs_mapping_facts_of(record);
    struct rs_placement placement;
    int result = rs_objects_for_mapping(places->objects, &facts, &placement, error);
    if (result == 0 && placement.object && placement.object->kind == RS_OBJECT_KERNEL)
        places->kernel = placement.object;
    return result;
}

static bool place_kernel_code(struct rs_places *places, struct rs_placed *placed, const struct rs_task *task,
                              const struct rs_chain_frame *frame, struct rs_record *announcement)
{
    struct rs_kernel_place place;
    struct rs_kernel_use use = {places->given, places->kernel, task->kernel, frame->mapping->object, frame->offset};
    int is_new = rs_kernels_place(&places->kernels, &use, &place);
    if (is_new < 0)
        return false;
    const struct rs_binary_id *id = &place.object.identity.build_id;
    *placed = (struct rs_placed){placed->given, true, place.object, id->size > 0, place.shift, place.start, place.end};
    if (!is_new)
        return true;
    *announcement = rs_kernel_place_record(&place);
    const char *path = place.object.kind == RS_OBJECT_KERNEL ? RS_KERNEL_NAME : place.object.recorded_path;
    return !id->size ||
           rs_header_add_build_id(places->header, path, PERF_RECORD_MISC_KERNEL, id->bytes, id->size, NULL) >= 0;
}

bool rs_places_use(struct rs_places *places, const struct rs_task *task, const struct rs_chain_frame *frame,
                   uint64_t *address, struct rs_record *announcement)
{
    bool in_kernel = frame->cpumode == PERF_RECORD_MISC_KERNEL;
    *address = in_kernel && !frame->mapping ? rs_kernels_unmapped(&places->kernels, frame->address) : frame->address;
    if (!frame->mapping)
        return true;
    struct rs_placed *placed = placed_of(places, frame->mapping->object);
    if (!placed || (in_kernel && !placed->is_known && !place_kernel_code(places, placed, task, frame, announcement)))
        return false;
    if (in_kernel) {
        uint64_t within = frame->offset + (placed->object.kind == RS_OBJECT_KSYMBOL ? placed->start : placed->shift);
        bool fits = within >= placed->start && within < placed->end;
        *address = fits ? within + frame->is_return_address : RS_KERNEL_NOWHERE;
        if (!fits)
            return true;
    }
    return rs_used_offsets_has(&placed->used, frame->offset) || rs_used_offsets_add(&placed->used, frame->offset);
}

/* A fleet runs the same builds, whose names are stored once. */
static bool list_offsets(struct rs_places *places, struct rs_symbolizer *symbolizer, const struct rs_placed *placed,
                         struct rs_used_offsets *used)
{
    const struct rs_object *object = &placed->object;
    uint64_t build = rs_hash_bytes(object->identity.build_id.bytes, sizeof object->identity.build_id.bytes,
                                   rs_hash_pair((uintptr_t)object->recorded_path, object->base));
    for (size_t i = 0; i < placed->used.offsets.count; i++) {
        uint64_t offset = placed->used.offsets.items[i], key = rs_hash_pair(build, offset + placed->shift);
        struct rs_symbol symbol;
        if (placed->id_from_mapping && rs_map_find(&places->named, key))
            continue;
        if (!rs_used_offsets_add(used, offset) ||
            rs_symbolize(symbolizer, used->object, 0, offset, RS_SYMBOLIZE_LINES, &symbol) < 0 ||
            (placed->id_from_mapping && symbol.function.name && !rs_map_insert(&places->named, key)))
            return false;
    }
    return rs_used_offsets_sort(used);
}

static void forget_input(struct rs_places *places)
{
    for (size_t i = 0; i < places->placed.count; i++) {
        if (places->placed.items[i])
            rs_used_offsets_free(&places->placed.items[i]->used);
        free(places->placed.items[i]);
    }
    rs_vector_free(&places->placed);
    places->kernel = NULL;
}

bool rs_places_end_input(struct rs_places *places, struct rs_symbolizer *symbolizer, struct rs_id_space *tasks,
                         uint64_t first_time, uint64_t start)
{
    bool ok = places->names || (places->names = rs_names_encoder_new());
    for (size_t i = 0; ok && i < places->placed.count; i++) {
        struct rs_placed *placed = places->placed.items[i];
        if (placed && (placed->given->kind == RS_OBJECT_JIT || placed->given->kind == RS_OBJECT_RUNTIME))
            placed->object = *placed->given;
        if (placed && placed->given->kind == RS_OBJECT_JIT)
            placed->object.pid = rs_id_of_task(tasks, placed->given->pid);
        /* For these two kinds the records say all there is. */
        if (!placed || placed->object.kind == RS_OBJECT_OTHER || placed->object.kind == RS_OBJECT_KSYMBOL)
            continue;
        struct rs_used_offsets used = {.object = placed->given};
        struct rs_names_alias alias = {&placed->object, placed->id_from_mapping, placed->shift, first_time, start};
        ok = list_offsets(places, symbolizer, placed, &used);
        if (ok && used.offsets.count)
            rs_names_encoder_add(places->names, symbolizer, &used, &alias);
        rs_used_offsets_free(&used);
    }
    forget_input(places);
    places->kernels.input++;
    return ok;
}

int rs_places_finish(struct rs_places *places, struct rs_error *error)
{
    struct rs_buffer section = {0};
    int result = rs_names_encoder_finish(places->names, &section, error);
    if (result >= 0)
        result = rs_header_set_section(places->header, RS_SECTION_NAMES, RS_NAMES_VERSION, section.data, section.size,
                                       error);
    rs_buffer_free(&section);
    return result;
}

void rs_places_free(struct rs_places *places)
{
    forget_input(places);
    rs_names_encoder_free(places->names);
    rs_kernels_free(&places->kernels);
    rs_map_free(&places->named);
    rs_map_free(&places->builds);
    rs_map_free(&places->spellings);
    rs_map_free(&places->spellings_tried);
    rs_string_table_free(&places->strings);
}
