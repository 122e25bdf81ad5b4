/* SPDX-License-Identifier: MIT */
#include "process/moved_text.h"

#include <string.h>

#include "object/loaded.h"

static bool overlap(const struct rs_mapping *a, const struct rs_mapping *b)
{
    return a->start < b->end && b->start < a->end;
}

static bool is_file_code(const struct rs_mapping *mapping)
{
    return mapping->executable && mapping->object->kind == RS_OBJECT_FILE;
}

/* The pages may be those of a temporary file, as with hugetlbfs; but over a library, a file is the next library. */
static bool may_hold_copy(const struct rs_moved_text *text, const struct rs_mapping *mapping,
                          const struct rs_mapping *code)
{
    const struct rs_object *object = mapping->object;
    if (object->kind == RS_OBJECT_JIT || object->kind == RS_OBJECT_OTHER)
        return true;
    return code->object == text->program && object->kind == RS_OBJECT_FILE && !object->identity.build_id.size &&
           (strstr(object->path, " (deleted)") || strstr(object->path, "huge")) &&
           strncmp(object->path, code->object->path, strlen(code->object->path)) != 0;
}

static bool holds(struct rs_mapping_facts place, const struct rs_mapping *code, const struct rs_mapping *pages,
                  bool is_still_loaded, struct rs_mapping *moved)
{
    *moved = (struct rs_mapping){pages->start, pages->end, rs_mapping_offset(code, pages->start), code->object, true};
    place.start = moved->start;
    place.length = moved->end - moved->start;
    place.page_offset = moved->offset;
    return rs_object_was_moved(code->object, &place, is_still_loaded);
}

/* A process that is described after the move has the pages between two pieces of the file's code. */
static bool fills_hole(const struct rs_space *space, const struct rs_mapping_facts *facts,
                       const struct rs_mapping *above, struct rs_mapping *moved)
{
    const struct rs_mapping *hole = rs_space_find(space, above->start - 1);
    if (!hole || hole->object->kind != RS_OBJECT_JIT || hole->end != above->start)
        return false;
    const struct rs_mapping *below = rs_space_find(space, hole->start - 1);
    return below && below->object == above->object && below->executable &&
           rs_mapping_offset(below, above->start) == above->offset && holds(*facts, below, hole, true, moved);
}

bool rs_moved_text_follow(struct rs_moved_text *text, const struct rs_space *space,
                          const struct rs_mapping_facts *facts, const struct rs_mapping *mapping,
                          struct rs_mapping *moved)
{
    /* The kernel maps the program first, and /proc lists it first. */
    if (!text->has_code && is_file_code(mapping)) {
        text->has_code = true;
        text->program = strstr(mapping->object->name, ".so") ? NULL : mapping->object;
    }
    const struct rs_mapping *code = &text->covered;
    if (!overlap(code, mapping))
        for (code = rs_space_next(space, mapping->start); code && overlap(code, mapping) && !is_file_code(code);)
            code = rs_space_next(space, code->end);
    if (!code || !overlap(code, mapping) || !may_hold_copy(text, mapping, code)) {
        if (code == &text->covered)
            text->covered = (struct rs_mapping){0};
        return is_file_code(mapping) && fills_hole(space, facts, mapping, moved);
    }
    text->covered = *code;
    struct rs_mapping pages = {RS_MAX(mapping->start, code->start), RS_MIN(mapping->end, code->end)};
    return mapping->executable && holds(*facts, code, &pages, code->object == text->program, moved);
}
