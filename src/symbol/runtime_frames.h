/* SPDX-License-Identifier: MIT */
/*
 * The frames of interpreted and managed code. Each is a function, a file and a line, and has a made-up address in an
 * RS_OBJECT_RUNTIME object, which every process of that runtime maps at the same place. Any thread.
 */
#ifndef RS_SYMBOL_RUNTIME_FRAMES_H
#define RS_SYMBOL_RUNTIME_FRAMES_H

#include "object/object.h"

/* Frame 0 of every such object: one that failed its check. */
#define RS_UNREADABLE_FRAME 0
#define RS_UNREADABLE_FRAME_NAME "[unreadable]"

/*
 * The number of a frame in an object of a live registry that has a symbolizer. `file` may be NULL, and `line` 0. The
 * strings are copied. RS_UNREADABLE_FRAME when out of memory, or past twice the size that counts as full.
 */
uint32_t rs_runtime_frames_intern(struct rs_object *object, const char *function, const char *file, uint32_t line);
/* Whether it is time to go on in a new object, so that this one can be swept. */
bool rs_runtime_frames_are_full(struct rs_object *object);

/*
 * Why a runtime's frames are missing or hold less than they might, as "CAUSE; FIX"; or NULL. It is said of the file
 * that holds the runtime, or of its object of frames, and a recording stores it. It lives as long as the object.
 */
const char *rs_runtime_problem(struct rs_object *object);
/* For an object of a live registry that has a symbolizer. `fix` may be NULL. The first stays. */
void rs_runtime_problem_set(struct rs_object *object, const char *cause, const char *fix);

/* What a runtime has learnt from the file that holds it, for the next process that maps it; or NULL. */
const void *rs_runtime_facts(struct rs_object *object);
/* Takes over one block from malloc, which lives as long as the object. The first stays, and is returned. */
const void *rs_runtime_facts_keep(struct rs_object *object, void *facts);

/* For symbol/ only, with the object's lock held. */

struct rs_answer;
struct rs_runtime_frames;

void rs_runtime_frames_describe(const struct rs_runtime_frames *frames, uint64_t offset, struct rs_answer *answer);
void rs_runtime_frames_free(struct rs_runtime_frames *frames);

#endif
