/* SPDX-License-Identifier: MIT */
/* One function's samples, by source line and by instruction. One thread at a time. */
#ifndef RS_OUTPUT_ANNOTATE_ANNOTATION_H
#define RS_OUTPUT_ANNOTATE_ANNOTATION_H

#include "base/buffer.h"
#include "base/error.h"
#include "output/text/style.h"
#include "profile/profile.h"

/* `self` fell there, inlined callees included; `total` also counts what was called from there, once for each stack. */
struct rs_cost {
    uint64_t self_samples, self, total_samples, total;
    size_t last_row; /* plus 1 */
};

struct rs_annotated_line {
    const char *file; /* NULL for code that has no line */
    uint32_t number;
    const char *text; /* NULL without the source */
    struct rs_cost cost;
};

struct rs_annotated_instruction {
    uint64_t offset, address; /* in the file, and as its own tables have it; the same without the file */
    const char *text;         /* NULL when it could not be read */
    const char *target;       /* the function that it calls or jumps to, or NULL */
    const char *file;         /* may be NULL */
    uint32_t line;
    struct rs_cost cost;
};

/* A machine function that is the annotated one, or holds inlined copies of it. */
struct rs_annotated_body {
    const struct rs_profile_function *function;
    struct rs_cost cost;
    RS_VECTOR(struct rs_annotated_instruction) instructions; /* by offset */
};

struct rs_annotate_options {
    uint32_t event;
    const char *name; /* NULL for the hottest function */
    unsigned pick;    /* among several that match, from 1; 0 when there must be one */
    const char *source_folder;
    bool trusts_source, no_instructions, intel_syntax;
    bool all; /* also the lines and instructions that are far from any sample */
};

/* Set the first two members and zero the rest. The profile has RS_DETAIL_LINES, and is borrowed. */
struct rs_annotation {
    const struct rs_profile *profile;
    struct rs_annotate_options options;

    const struct rs_profile_function *function;
    bool *chosen; /* for each of the profile's functions */
    struct rs_cost cost;
    RS_VECTOR(struct rs_annotated_line) lines;  /* by file and number */
    RS_VECTOR(struct rs_annotated_body) bodies; /* heaviest first */
    RS_VECTOR(const char *) notes;              /* what is missing and why; they need escaping */
    RS_VECTOR(const char *) candidates;         /* when the name chose no one function; the same */
    struct rs_string_table strings;
    bool failed; /* memory ran out */
};

/* -ENOENT and -ENOTUNIQ leave candidates. Free it after a failure too. */
int rs_annotate(struct rs_annotation *annotation, struct rs_error *error);
void rs_annotation_free(struct rs_annotation *annotation);

void rs_annotation_text(const struct rs_annotation *annotation, const struct rs_text_style *style,
                        struct rs_buffer *out);
void rs_annotation_json(const struct rs_annotation *annotation, struct rs_buffer *out);

/* The steps of rs_annotate, and what they share. */

int rs_annotation_choose(struct rs_annotation *annotation, struct rs_error *error);
void rs_annotation_quote_source(struct rs_annotation *annotation);
void rs_annotation_disassemble(struct rs_annotation *annotation);

/* Text that lives as long as the annotation. Out of memory, it is "" and `failed` is set. */
const char *rs_annotation_format(struct rs_annotation *annotation, const char *format, ...) RS_PRINTF(2, 3);
/* A note that is there already is dropped. */
void rs_annotation_note(struct rs_annotation *annotation, const char *text);

#endif
