/* SPDX-License-Identifier: MIT */
/* Replaces each body's sampled addresses with its instructions. */
#include "output/annotate/annotation.h"

#include "output/annotate/disassembler.h"
#include "symbol/symbolizer.h"

#define LARGEST_FUNCTION (16 * RS_MIB)

struct listing {
    struct rs_annotation *annotation;
    struct rs_annotated_body *body;
    struct rs_object *object;
    struct rs_disassembler *disassembler;
    uint8_t *code;
    uint64_t start, end, first_address;
    size_t next_sampled;
    RS_VECTOR(struct rs_annotated_instruction) instructions;
};

static struct rs_symbol symbol_at(struct listing *listing, uint64_t offset, unsigned flags)
{
    struct rs_symbol symbol;
    listing->annotation->failed |=
        rs_symbolize(listing->annotation->profile->symbolizer, listing->object, 0, offset, flags, &symbol) < 0;
    return symbol;
}

static const char *name_target(struct listing *listing, uint64_t address)
{
    uint64_t offset;
    if (!address || !rs_object_offset_of(listing->object, address, &offset) ||
        (offset > listing->start && offset < listing->end))
        return NULL;
    struct rs_symbol symbol = symbol_at(listing, offset, 0);
    if (!symbol.function.name || offset == symbol.start)
        return symbol.function.name;
    return rs_annotation_format(listing->annotation, "%s+0x%llx", symbol.function.name,
                                (unsigned long long)(offset - symbol.start));
}

/* Sets its line in the annotated function. False when it is other code of the function that this was inlined into. */
static bool place(struct listing *listing, struct rs_annotated_instruction *instruction)
{
    const struct rs_annotation *annotation = listing->annotation;
    struct rs_symbol symbol = symbol_at(listing, instruction->offset, RS_SYMBOLIZE_INLINE | RS_SYMBOLIZE_LINES);
    bool is_own = annotation->chosen[listing->body->function - annotation->profile->functions.items];
    const struct rs_source_frame *frame = is_own ? &symbol.function : NULL;
    for (uint32_t i = symbol.inline_count; i--;)
        if (symbol.inlines[i].name && !strcmp(symbol.inlines[i].name, annotation->function->name))
            frame = &symbol.inlines[i];
    if (frame && frame->line) {
        instruction->file = frame->file;
        instruction->line = frame->line;
    }
    return frame != NULL;
}

/* The first offset after `offset` at which an instruction surely starts: one where a sample fell. */
static uint64_t next_boundary(const struct listing *listing, uint64_t offset)
{
    const struct rs_annotated_instruction *sampled = listing->body->instructions.items;
    for (size_t i = listing->next_sampled; i < listing->body->instructions.count; i++)
        if (sampled[i].offset > offset && sampled[i].cost.self_samples)
            return RS_MIN(sampled[i].offset, listing->end);
    return listing->end;
}

static void take_costs(struct listing *listing, struct rs_cost *cost, uint64_t end)
{
    const struct rs_annotated_body *body = listing->body;
    for (; listing->next_sampled < body->instructions.count &&
           (body->instructions.items[listing->next_sampled].offset < end || end == listing->end);
         listing->next_sampled++) {
        const struct rs_cost *part = &body->instructions.items[listing->next_sampled].cost;
        cost->self_samples += part->self_samples;
        cost->self += part->self;
        cost->total_samples += part->total_samples;
        cost->total += part->total;
    }
}

static void list_instructions(struct listing *listing)
{
    struct rs_annotation *annotation = listing->annotation;
    for (uint64_t offset = listing->start, end; offset < listing->end; offset = end) {
        struct rs_annotated_instruction instruction = {offset, listing->first_address + (offset - listing->start)};
        struct rs_decoded decoded;
        if (rs_disassemble(listing->disassembler, listing->code + (offset - listing->start), listing->end - offset,
                           instruction.address, &decoded)) {
            instruction.text = rs_annotation_format(annotation, "%s", decoded.text);
            instruction.target = name_target(listing, decoded.target);
        } else {
            rs_annotation_note(annotation, "Some instructions are unknown to capstone, and are shown as ?");
        }
        /* To guess the length of an unknown instruction would invent those that follow. */
        end = decoded.size ? RS_MIN(offset + decoded.size, listing->end) : next_boundary(listing, offset);
        take_costs(listing, &instruction.cost, end);
        if (place(listing, &instruction) || instruction.cost.total_samples)
            annotation->failed |= !rs_vector_push(&listing->instructions, instruction);
    }
}

static int read_body(struct listing *listing, struct rs_error *error)
{
    const struct rs_profile_function *function = listing->body->function;
    if (!listing->object || !function->size || function->size > LARGEST_FUNCTION)
        return rs_fail(error, ENOENT, "the function's extent is unknown");
    if (!(listing->code = malloc(function->size)))
        return rs_fail_memory(error);
    ssize_t size = rs_object_read_code(listing->object, function->start, listing->code, function->size, error);
    if (size < 0)
        return (int)size;
    const struct rs_object_frames *frames = rs_object_frames(listing->object);
    if (!size || !frames || !rs_object_address_of(listing->object, function->start, &listing->first_address))
        return rs_fail(error, ENOENT, "%s does not hold the function's code", listing->object->path);
    listing->start = function->start;
    listing->end = function->start + (uint64_t)size;
    if (!listing->disassembler)
        listing->disassembler = rs_disassembler_new(frames->machine, listing->annotation->options.intel_syntax, error);
    return listing->disassembler ? 0 : rs_negative(-error->code);
}

void rs_annotation_disassemble(struct rs_annotation *annotation)
{
    struct rs_disassembler *disassembler = NULL;
    for (size_t i = 0; i < annotation->bodies.count; i++) {
        struct rs_annotated_body *body = &annotation->bodies.items[i];
        struct listing listing = {annotation, body, annotation->profile->modules.items[body->function->module].object,
                                  disassembler};
        struct rs_error error;
        if (read_body(&listing, &error) < 0) {
            rs_annotation_note(annotation, rs_annotation_format(annotation, "No instructions: %s", error.message));
        } else {
            list_instructions(&listing);
            rs_vector_free(&body->instructions);
            rs_vector_move(&body->instructions, &listing.instructions);
        }
        disassembler = listing.disassembler;
        free(listing.code);
    }
    rs_disassembler_free(disassembler);
}
