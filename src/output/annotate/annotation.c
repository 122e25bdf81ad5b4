/* SPDX-License-Identifier: MIT */
/* Adds the samples up. */
#include "output/annotate/annotation.h"

#include "base/map.h"
#include "object/object.h"

const char *rs_annotation_format(struct rs_annotation *annotation, const char *format, ...)
{
    struct rs_buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    rs_buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    const char *kept = rs_string_table_intern(&annotation->strings, rs_buffer_string(&text));
    annotation->failed |= text.failed || !kept;
    rs_buffer_free(&text);
    return kept ? kept : "";
}

void rs_annotation_note(struct rs_annotation *annotation, const char *text)
{
    for (size_t i = 0; i < annotation->notes.count; i++)
        if (!strcmp(annotation->notes.items[i], text))
            return;
    annotation->failed |= !rs_vector_push(&annotation->notes, text);
}

/* Each maps to an index plus 1. */
struct finder {
    struct rs_map lines, bodies, instructions;
};

static void charge(struct rs_cost *cost, const struct rs_profile *profile, size_t row, bool is_self)
{
    const struct rs_profile_row *counted = &profile->rows.items[row];
    if (cost->last_row == row + 1)
        return;
    cost->last_row = row + 1;
    cost->total_samples += counted->samples;
    cost->total += counted->period;
    cost->self_samples += is_self ? counted->samples : 0;
    cost->self += is_self ? counted->period : 0;
}

#define FIND_OR_ADD(entry, vector, ...)                                                                                \
    ((entry) && ((entry)->value || (rs_vector_push(vector, __VA_ARGS__) && ((entry)->value = (vector)->count)))        \
         ? &(vector)->items[(entry)->value - 1]                                                                        \
         : NULL)

static bool charge_frame(struct rs_annotation *annotation, struct finder *finder, uint32_t stack, size_t row,
                         bool is_self)
{
    const struct rs_profile *profile = annotation->profile;
    const struct rs_profile_frame *frame = &profile->frames.items[profile->stacks.items[stack].frame];
    bool has_line = frame->file && frame->line;
    uint32_t file = has_line ? rs_string_table_id(&annotation->strings, frame->file, strlen(frame->file)) : 0;
    if (file == RS_NONE)
        return false;
    struct rs_annotated_line place = {0};
    if (has_line)
        place = (struct rs_annotated_line){annotation->strings.strings.items[file], frame->line};
    struct rs_map_entry *entry = rs_map_insert(&finder->lines, (uint64_t)file << 32 | place.number);
    struct rs_annotated_line *line = FIND_OR_ADD(entry, &annotation->lines, place);

    /* All that was chosen is of one build, so an offset says which function and which instruction. */
    const struct rs_profile_function *holder = rs_stack_function(profile, rs_stack_outside_inlines(profile, stack));
    entry = rs_map_insert(&finder->bodies, holder->start);
    struct rs_annotated_body *body = FIND_OR_ADD(entry, &annotation->bodies, (struct rs_annotated_body){holder});
    if (!line || !body)
        return false;
    entry = rs_map_insert(&finder->instructions, rs_hash_pair(holder->start, frame->offset));
    struct rs_annotated_instruction sampled = {frame->offset, frame->offset, .file = place.file, .line = place.number};
    struct rs_annotated_instruction *instruction = FIND_OR_ADD(entry, &body->instructions, sampled);
    if (!instruction)
        return false;
    struct rs_cost *costs[] = {&annotation->cost, &line->cost, &body->cost, &instruction->cost};
    for (size_t i = 0; i < RS_COUNT_OF(costs); i++)
        charge(costs[i], profile, row, is_self);
    return true;
}

static bool add_up(struct rs_annotation *annotation)
{
    const struct rs_profile *profile = annotation->profile;
    struct finder finder = {0};
    bool ok = true;
    for (size_t row = 0; ok && row < profile->rows.count; row++) {
        if (profile->contexts.items[profile->rows.items[row].context].event != annotation->options.event)
            continue;
        bool is_self = true;
        for (uint32_t at = profile->rows.items[row].stack; ok && at != RS_NONE; at = profile->stacks.items[at].parent) {
            uint32_t function = profile->frames.items[profile->stacks.items[at].frame].function;
            bool is_chosen = annotation->chosen[function];
            ok = !is_chosen || charge_frame(annotation, &finder, at, row, is_self);
            is_self &= !is_chosen && profile->functions.items[function].inlined;
        }
    }
    rs_map_free(&finder.lines);
    rs_map_free(&finder.bodies);
    rs_map_free(&finder.instructions);
    return ok;
}

static int by_place(const void *left, const void *right)
{
    const struct rs_annotated_line *a = left, *b = right;
    int order = a->file && b->file ? strcmp(a->file, b->file) : !a->file - !b->file;
    return order ? order : RS_COMPARE(a->number, b->number);
}

static int heaviest_first(const void *left, const void *right)
{
    const struct rs_annotated_body *a = left, *b = right;
    return a->cost.total != b->cost.total ? RS_COMPARE(b->cost.total, a->cost.total)
                                          : RS_COMPARE(a->function->start, b->function->start);
}

static int by_offset(const void *left, const void *right)
{
    const struct rs_annotated_instruction *a = left, *b = right;
    return RS_COMPARE(a->offset, b->offset);
}

int rs_annotate(struct rs_annotation *annotation, struct rs_error *error)
{
    int result = rs_annotation_choose(annotation, error);
    if (result < 0)
        return result;
    if (!add_up(annotation))
        return rs_fail_memory(error);
    rs_vector_sort(&annotation->lines, by_place);
    rs_vector_sort(&annotation->bodies, heaviest_first);
    for (size_t i = 0; i < annotation->bodies.count; i++)
        rs_vector_sort(&annotation->bodies.items[i].instructions, by_offset);
    rs_annotation_quote_source(annotation);
    /* A runtime's frames have made-up addresses. */
    const struct rs_object *object = annotation->profile->modules.items[annotation->function->module].object;
    annotation->options.no_instructions |= object && object->kind == RS_OBJECT_RUNTIME;
    if (!annotation->options.no_instructions)
        rs_annotation_disassemble(annotation);
    return annotation->failed ? rs_fail_memory(error) : 0;
}

void rs_annotation_free(struct rs_annotation *annotation)
{
    for (size_t i = 0; i < annotation->bodies.count; i++)
        rs_vector_free(&annotation->bodies.items[i].instructions);
    rs_vector_free(&annotation->bodies);
    rs_vector_free(&annotation->lines);
    rs_vector_free(&annotation->notes);
    rs_vector_free(&annotation->candidates);
    rs_string_table_free(&annotation->strings);
    free(annotation->chosen);
}
