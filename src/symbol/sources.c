/* SPDX-License-Identifier: MIT */
#include "symbol/sources.h"

#include <inttypes.h>
#include <stdio.h>

#include "object/frame_table.h"
#include "object/naming.h"
#include "symbol/dwarf/dwarf.h"
#include "symbol/elf_symbols.h"

bool rs_sources_stored_history(struct rs_symbolizer *symbolizer, struct rs_object *object, uint64_t offset)
{
    struct rs_object_names *names = rs_object_names(object);
    if (!rs_stored_names_history(&symbolizer->stored, &names->stored, offset, &names->history))
        return false;
    for (size_t i = 0; i < names->history.count; i++)
        names->history.items[i].epoch |= RS_STORED_EPOCH;
    return true;
}

bool rs_sources_history(struct rs_symbolizer *symbolizer, struct rs_object *object, uint64_t offset)
{
    return rs_object_names(object)->jit ? rs_jit_history(symbolizer, object, offset)
                                        : rs_sources_stored_history(symbolizer, object, offset);
}

static bool has_name(const struct rs_answer *answer)
{
    return answer->count && answer->frames[answer->count - 1].raw_name;
}

/* Groups the addresses of a function that has no symbol by its entry in the unwind table. */
static bool name_by_bounds(struct rs_object *object, uint64_t address, struct rs_answer *answer)
{
    struct rs_object_names *names = rs_object_names(object);
    const struct rs_object_frames *frames = rs_object_frames(object);
    struct rs_fde fde;
    if (!frames || !rs_frame_table_find(frames->table, address, &fde)) {
        answer->alike = (struct rs_reach){0};
        return true;
    }
    rs_reach_limit(&answer->alike, address, fde.start, fde.end);
    /* Entries can overlap, and then the later one wins, or the one in .eh_frame. */
    struct rs_fde last;
    if (fde.in_debug_frame || !rs_frame_table_find(frames->table, address + answer->alike.above, &last) ||
        last.instructions != fde.instructions)
        answer->alike = (struct rs_reach){0};
    struct rs_map_entry *entry = rs_map_insert(&names->synthetic, fde.start);
    if (entry && !entry->pointer) {
        char name[320];
        snprintf(name, sizeof name, "%.280s+0x%" PRIx64, object->name, fde.start);
        entry->pointer = rs_arena_string(&names->arena, name, strlen(name));
    }
    if (!entry || !entry->pointer)
        return false;
    rs_answer_function(answer, entry->pointer, fde.start, fde.end - fde.start);
    answer->synthetic = true;
    return true;
}

static bool use_binary(struct rs_symbolizer *symbolizer, struct rs_object *object, struct rs_elf *elf)
{
    struct rs_object_names *names = rs_object_names(object);
    if (names->binary && !rs_binary_is_of(names->binary, elf)) { /* a pipe's late build id chose another file */
        rs_binary_release(&symbolizer->binaries, names->binary);
        rs_map_free(&names->demangled);
        names->binary = NULL;
    }
    return names->binary ||
           (names->binary = rs_binary_acquire(&symbolizer->binaries, elf, rs_object_debug_elf(object)));
}

/* Most variables are in .bss, which has no offset in the file. */
static bool find_data_address(const struct rs_elf *elf, uint64_t code_offset, uint64_t distance, uint64_t *address)
{
    const struct rs_elf_segment *segment = elf->segments.items, *end = segment + elf->segments.count;
    uint64_t bias = 0;
    while (segment < end && !((segment->flags & PF_X) && rs_elf_load_bias(segment, 0, code_offset, &bias)))
        segment++;
    *address = distance - bias;
    if (segment == end)
        return false;
    for (segment = elf->segments.items; segment < end; segment++)
        if (segment->type == PT_LOAD && *address - segment->address < segment->memory_size)
            return true;
    return false;
}

bool rs_sources_variable(struct rs_symbolizer *symbolizer, struct rs_object *object, uint64_t code_offset,
                         uint64_t distance, const char **name, uint64_t *offset)
{
    struct rs_elf *elf = rs_object_elf(object);
    uint64_t address;
    *name = NULL;
    if (!elf || rs_object_state(object)->is_disowned || !find_data_address(elf, code_offset, distance, &address))
        return true;
    if (!use_binary(symbolizer, object, elf))
        return false;
    *name = rs_binary_variable_at(rs_object_names(object)->binary, address, offset);
    return true;
}

static bool describe_from_file(struct rs_symbolizer *symbolizer, struct rs_object *object, uint64_t offset,
                               bool with_source, struct rs_answer *answer)
{
    struct rs_object_names *names = rs_object_names(object);
    struct rs_elf *elf = rs_object_elf(object);
    uint64_t address = offset - object->base;
    if (elf && (object->kind == RS_OBJECT_MODULE ? elf->type != ET_REL : !rs_elf_address_of(elf, offset, &address)))
        return true;
    if (rs_object_state(object)->is_disowned || (!elf && !(elf = rs_object_debug_elf_alone(object, offset, &address))))
        return true;
    if (!use_binary(symbolizer, object, elf))
        return false;
    struct rs_search search = rs_object_search(object);
    rs_binary_describe(names->binary, &search, address, with_source, answer);
    if (!has_name(answer) && !name_by_bounds(object, address, answer))
        return false;
    answer->start += has_name(answer) ? offset - address : 0;
    return true;
}

static bool describe_from_outside(struct rs_symbolizer *symbolizer, struct rs_object *object, uint32_t epoch,
                                  uint64_t offset, bool with_source, struct rs_answer *answer)
{
    struct rs_object_names *names = rs_object_names(object);
    switch (object->kind) {
    case RS_OBJECT_JIT:
        if (!(epoch & RS_STORED_EPOCH))
            rs_jit_describe_code(names->jit, epoch, offset, answer);
        return true;
    case RS_OBJECT_RUNTIME:
        rs_runtime_frames_describe(names->runtime_frames, offset, answer);
        return true;
    case RS_OBJECT_KSYMBOL:
        rs_answer_function(answer, object->name, 0, object->size);
        return true;
    case RS_OBJECT_KERNEL:
        rs_kernel_describe(&symbolizer->kernel, object, offset, with_source, answer);
        return true;
    case RS_OBJECT_MODULE:
        rs_kernel_describe_module(&symbolizer->kernel, object, &names->module, offset, answer);
        return names->module.table || !object->base || describe_from_file(symbolizer, object, offset, false, answer);
    default:
        return describe_from_file(symbolizer, object, offset, with_source, answer);
    }
}

static bool describe_from_recording(struct rs_symbolizer *symbolizer, struct rs_object *object, uint32_t epoch,
                                    uint64_t offset, struct rs_answer *answer)
{
    struct rs_object_names *names = rs_object_names(object);
    if (!names->stored.count)
        return rs_embedded_describe(&names->embedded, object, offset, answer);
    if (!(epoch & RS_STORED_EPOCH)) {
        if (!rs_sources_history(symbolizer, object, offset))
            return false;
        /* With no time to go by, only an offset that never changed can be named. */
        if (names->history.count == 1 || !object->changes)
            epoch = rs_code_history_at(&names->history, 0);
    }
    if (epoch & RS_STORED_EPOCH)
        rs_stored_names_describe(&symbolizer->stored, epoch & ~RS_STORED_EPOCH, answer);
    return true;
}

/* 0 for nothing, 1 for bounds, 2 for a name, and 3 for all that was asked for. */
static int worth(const struct rs_answer *answer, bool with_source)
{
    if (!has_name(answer))
        return 0;
    return answer->synthetic ? 1 : with_source && !answer->frames[0].file ? 2 : 3;
}

/* With no build id, a file is known by its inode and dates, unless the recorder has seen those mislead. */
static bool may_be_there(struct rs_object *object)
{
    const char *recorded = rs_object_names(object)->stored.items[0]->problem;
    return object->kind == RS_OBJECT_FILE && object->identity.inode &&
           !(recorded && strstr(recorded, RS_PROBLEM_REPLACED));
}

/* Whether files may add to what the recording itself says: debug information may have been installed since. */
static bool may_look_outside(const struct rs_symbolizer *symbolizer, struct rs_object *object, int worth_so_far)
{
    const struct rs_objects_options *options = &symbolizer->objects->options;
    bool is_stored = rs_object_names(object)->stored.count > 0;
    if (object->kind == RS_OBJECT_JIT)
        return !worth_so_far;
    if (object->changes || (is_stored && !object->identity.build_id.size && !options->symfs && !options->kallsyms &&
                            !may_be_there(object)))
        return false;
    if (object->kind == RS_OBJECT_KERNEL || object->kind == RS_OBJECT_MODULE)
        return !worth_so_far || (worth_so_far < 3 && (options->vmlinux || options->debuginfod));
    return worth_so_far < 3;
}

/* The .dwo files, or dwz's, may have come since. */
static bool was_recorded_without_inlines(struct rs_object *object)
{
    const struct rs_object_names *names = rs_object_names(object);
    const char *recorded = names->stored.count ? names->stored.items[0]->problem : NULL;
    return recorded && strstr(recorded, RS_PROBLEM_NO_INLINES);
}

bool rs_sources_describe(struct rs_symbolizer *symbolizer, struct rs_object *object, uint32_t epoch, uint64_t offset,
                         bool with_source, struct rs_answer *answer)
{
    if (!describe_from_recording(symbolizer, object, epoch, offset, answer))
        return false;
    int known = worth(answer, with_source);
    if (known == 3 && with_source && was_recorded_without_inlines(object))
        known = 2;
    if (may_look_outside(symbolizer, object, known)) {
        struct rs_answer other;
        rs_answer_clear(&other);
        if (!describe_from_outside(symbolizer, object, epoch, offset, with_source, &other))
            return false;
        bool is_better = worth(&other, with_source) > known;
        rs_object_names(object)->improved |= is_better;
        if (rs_object_names(object)->stored.count || rs_object_names(object)->embedded.file.path)
            other.alike = (struct rs_reach){0}; /* the recording may name the neighbours */
        if (is_better || !answer->count)
            memcpy(answer, &other, offsetof(struct rs_answer, frames) + other.count * sizeof *other.frames);
    }
    rs_object_names(object)->has_unnamed |= worth(answer, false) < 2;
    return true;
}

void rs_sources_preload(struct rs_symbolizer *symbolizer, struct rs_object *object, bool with_source)
{
    struct rs_answer ignored;
    uint64_t offset = object->base;
    const struct rs_elf *elf = object->kind == RS_OBJECT_FILE ? rs_object_elf(object) : NULL;
    const struct rs_elf_section *text = rs_elf_section_named(elf, ".text");
    rs_answer_clear(&ignored);
    if (rs_sources_history(symbolizer, object, offset))
        describe_from_outside(symbolizer, object, 0, text ? text->offset + text->size / 2 : offset, with_source,
                              &ignored);
}

static const char *file_problem(struct rs_object *object)
{
    struct rs_object_names *names = rs_object_names(object);
    const struct rs_object_state *state = rs_object_state(object);
    if (state->is_disowned && state->objects->options.live)
        return RS_PROBLEM_REPLACED ", or may have been; link it with --build-id";
    if (state->is_disowned)
        return RS_PROBLEM_REPLACED ", or may have been; record with ringside, or if it was not, pass --symfs /";
    if (!names->binary || !state->elf)
        return names->has_unnamed && state->opened && !state->elf ? state->problem : NULL;
    const char *problem = rs_binary_problem(names->binary);
    if (problem || !names->has_unnamed || rs_elf_has_dwarf(state->elf) ||
        rs_elf_has_all_symbols(state->elf, state->debug))
        return problem;
    if (!state->elf->stamp.st_ino && object->kind == RS_OBJECT_FILE)
        return "it was deleted, and the process holds only its exported symbols; pass --symfs with a folder that has "
               "the recorded file, or --debuginfod";
    return object->kind == RS_OBJECT_VDSO ? "the kernel keeps only its exported symbols"
                                          : "it is stripped; install its debug package, or pass --debuginfod";
}

static const char *module_problem(struct rs_symbolizer *symbolizer, struct rs_object *object)
{
    const struct rs_object_names *names = rs_object_names(object);
    if (!names->has_unnamed || names->module.table)
        return NULL;
    const char *problem = rs_kernel_problem(&symbolizer->kernel, object);
    return problem ? problem
                   : "the kernel's symbols do not list it as it was loaded; pass --kallsyms with a copy from the same "
                     "boot, or --symfs with a folder that has its .ko file";
}

static const char *problem_of(struct rs_symbolizer *symbolizer, struct rs_object *object)
{
    const struct rs_object_names *names = rs_object_names(object);
    const char *noted = names->stored.count ? names->stored.items[names->stored.count - 1]->problem : NULL;
    /* A file that the recorder lacked, and that is at hand now, speaks for itself. */
    bool is_back = names->binary && names->stored.count && !rs_object_state(object)->has_recorded_names;
    if (names->stored.count && !names->improved && !is_back) {
        if (noted || !names->has_unnamed || names->jit)
            return noted;
    }
    if (object->kind == RS_OBJECT_OTHER && !strcmp(object->name, RS_LOST_MAPPINGS_NAME))
        return "records of mappings were lost, so any library may have been at those addresses";
    if (object->kind == RS_OBJECT_KERNEL)
        return rs_kernel_problem(&symbolizer->kernel, object);
    return object->kind == RS_OBJECT_MODULE ? module_problem(symbolizer, object) : file_problem(object);
}

void rs_sources_problem(struct rs_symbolizer *symbolizer, struct rs_object *object, struct rs_buffer *text)
{
    const struct rs_object_names *names = rs_object_names(object);
    const char *problem;
    /* What the recorder noted stands until a file is found that was not there, or not usable. */
    const struct rs_stored_object *stored = names->stored.count ? names->stored.items[names->stored.count - 1] : NULL;
    if (names->jit && (!stored || ((names->improved || !stored->entry_count) && rs_jit_has_files(names->jit, object))))
        rs_jit_problem(names->jit, object, text);
    else if ((problem = problem_of(symbolizer, object)))
        rs_buffer_text(text, problem);
}
