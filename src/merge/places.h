/* SPDX-License-Identifier: MIT */
/*
 * Where each input's code is in the output, and the names that go with it. perf tells files apart by path, so a
 * second build gets another spelling of it. All zeroes is empty. One thread at a time. False means
 * out of memory.
 */
#ifndef RS_MERGE_PLACES_H
#define RS_MERGE_PLACES_H

#include "base/string_table.h"
#include "merge/ids.h"
#include "merge/kernels.h"
#include "pipeline/frames.h"
#include "symbol/names_write.h"

struct rs_places {
    struct rs_string_table strings;
    struct rs_map builds;          /* by the address of a path in `strings`: the struct rs_binary_id that has it */
    struct rs_map spellings;       /* by a hash of a path and a build: the path that it got */
    struct rs_map spellings_tried; /* by the address of a path: how many */
    struct rs_kernels kernels;
    struct rs_names_encoder *names;
    struct rs_map named; /* hashes of a build and an offset that an earlier input has stored */

    /* The input's. */
    struct rs_header *header; /* the output's, which gets the build ids */
    const struct rs_header *given;
    struct rs_objects *objects;
    const struct rs_object *kernel;       /* the first that it has mapped, or NULL */
    RS_VECTOR(struct rs_placed *) placed; /* by the object's index */
};

/* Rewrites the path in a user-space mapping. The caller translates its task ids afterwards. */
int rs_places_map(struct rs_places *places, struct rs_record *record, struct rs_error *error);
/* Takes in a mapping in kernel space. */
int rs_places_note_kernel(struct rs_places *places, const struct rs_record *record, struct rs_error *error);

/*
 * Notes that a sample uses the frame, and gives its address in the output. Where kernel code is used for the first
 * time, *announcement becomes the record that must come first; otherwise it is left alone.
 */
bool rs_places_use(struct rs_places *places, const struct rs_task *task, const struct rs_chain_frame *frame,
                   uint64_t *address, struct rs_record *announcement);

/* Stores the names of all that the input used. Its time `first_time` is `start` in the output. */
bool rs_places_end_input(struct rs_places *places, struct rs_symbolizer *symbolizer, struct rs_id_space *tasks,
                         uint64_t first_time, uint64_t start);
/* Adds the names to the header. */
int rs_places_finish(struct rs_places *places, struct rs_error *error);
void rs_places_free(struct rs_places *places);

#endif
