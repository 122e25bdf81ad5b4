/* SPDX-License-Identifier: MIT */
#include "output/common/json.h"
#include "output/annotate/annotation.h"

static void put_cost(struct rs_json *json, const struct rs_cost *cost)
{
    rs_json_unsigned(json, "samples", cost->self_samples);
    rs_json_unsigned(json, "period", cost->self);
    rs_json_unsigned(json, "total_samples", cost->total_samples);
    rs_json_unsigned(json, "total_period", cost->total);
}

static void put_instruction(struct rs_json *json, const struct rs_annotated_body *body,
                            const struct rs_annotated_instruction *instruction)
{
    rs_json_object(json, NULL);
    rs_json_string(json, "in", body->function->name);
    rs_json_address(json, "address", instruction->address);
    rs_json_string(json, "text", instruction->text);
    rs_json_string(json, "target", instruction->target);
    rs_json_string(json, "file", instruction->file);
    rs_json_unsigned(json, "line", instruction->line);
    put_cost(json, &instruction->cost);
    rs_json_close(json);
}

void rs_annotation_json(const struct rs_annotation *annotation, struct rs_buffer *out)
{
    const struct rs_profile_event *event = &annotation->profile->events.items[annotation->options.event];
    struct rs_json json = {.out = out, .line_depth = 2};
    rs_json_object(&json, NULL);
    rs_json_string(&json, "sym", annotation->function->name);
    rs_json_string(&json, "dso", annotation->profile->modules.items[annotation->function->module].name);
    rs_json_bool(&json, "inlined", annotation->function->inlined);
    rs_json_string(&json, "event", event->name);
    rs_json_unsigned(&json, "event_period", event->period);
    put_cost(&json, &annotation->cost);
    rs_json_array(&json, "notes");
    for (size_t i = 0; i < annotation->notes.count; i++)
        rs_json_string(&json, NULL, annotation->notes.items[i]);
    rs_json_close(&json);

    rs_json_array(&json, "lines");
    for (size_t i = 0; i < annotation->lines.count; i++) {
        const struct rs_annotated_line *line = &annotation->lines.items[i];
        rs_json_object(&json, NULL);
        rs_json_string(&json, "file", line->file);
        rs_json_unsigned(&json, "line", line->number);
        rs_json_string(&json, "text", line->text);
        put_cost(&json, &line->cost);
        rs_json_close(&json);
    }
    rs_json_close(&json);

    rs_json_array(&json, "instructions");
    for (size_t i = 0; !annotation->options.no_instructions && i < annotation->bodies.count; i++)
        for (size_t at = 0; at < annotation->bodies.items[i].instructions.count; at++)
            put_instruction(&json, &annotation->bodies.items[i], &annotation->bodies.items[i].instructions.items[at]);
    rs_json_close(&json);
    rs_json_close(&json);
}
