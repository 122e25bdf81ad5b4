/* SPDX-License-Identifier: MIT */
/* The encoder behind the NAMES builder, and behind a merge. */
#ifndef RS_SYMBOL_NAMES_WRITE_H
#define RS_SYMBOL_NAMES_WRITE_H

#include "base/buffer.h"
#include "base/hash.h"
#include "base/index.h"
#include "base/vector.h"
#include "symbol/symbolizer.h"

/* The places in one object that a file's samples use. */
struct rs_used_offsets {
    struct rs_object *object;
    RS_VECTOR(uint64_t) offsets;
    struct rs_index seen;
};

static inline bool rs_used_offsets_has(const struct rs_used_offsets *used, uint64_t offset)
{
    struct rs_probe probe = rs_index_probe(&used->seen, rs_hash_u64(offset));
    for (uint32_t id; (id = rs_index_next(&used->seen, &probe)) != RS_NONE;)
        if (used->offsets.items[id] == offset)
            return true;
    return false;
}

/* For one that it lacks. These give false when out of memory. */
bool rs_used_offsets_add(struct rs_used_offsets *used, uint64_t offset);
bool rs_used_offsets_sort(struct rs_used_offsets *used);
void rs_used_offsets_free(struct rs_used_offsets *used);

/* Makes one section from the objects of several symbolizers. One thread at a time. */
struct rs_names_encoder;

/* How the new recording has an object. */
struct rs_names_alias {
    const struct rs_object *object; /* only its kind, recorded path, identity, base and pid are read */
    bool id_from_mapping;
    uint64_t shift;             /* is added to each offset */
    uint64_t first_time, start; /* this time, and any before it, becomes that one */
};

/* NULL when out of memory. */
struct rs_names_encoder *rs_names_encoder_new(void);
void rs_names_encoder_free(struct rs_names_encoder *encoder);
/* Keeps nothing of its arguments. A failure is told by rs_names_encoder_finish, which appends the section. */
void rs_names_encoder_add(struct rs_names_encoder *encoder, struct rs_symbolizer *symbolizer,
                          const struct rs_used_offsets *used, const struct rs_names_alias *alias);
int rs_names_encoder_finish(struct rs_names_encoder *encoder, struct rs_buffer *section, struct rs_error *error);

/* For a recorder, whose objects are stored as they are. Each object's offsets are sorted and distinct. */
void rs_names_encoder_keep(struct rs_names_encoder *encoder, struct rs_symbolizer *symbolizer,
                           const struct rs_used_offsets *used);
/* Appends a section of those that were kept and of these, which are not. */
int rs_names_encode(struct rs_names_encoder *encoder, struct rs_symbolizer *symbolizer,
                    struct rs_used_offsets *const *used, size_t count, uint64_t since, struct rs_buffer *section,
                    struct rs_error *error);

#endif
