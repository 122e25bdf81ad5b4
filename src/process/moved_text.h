/* SPDX-License-Identifier: MIT */
/* Code that a process has copied onto other pages at the same address, mostly huge ones. For machine.c only. */
#ifndef RS_PROCESS_MOVED_TEXT_H
#define RS_PROCESS_MOVED_TEXT_H

#include "object/object.h"
#include "process/space.h"

/* Of one process. All zeroes is right after an exec, and a child starts with a copy. */
struct rs_moved_text {
    bool has_code;
    const struct rs_object *program; /* only to compare with; NULL when unknown */
    struct rs_mapping covered;       /* the last code that other pages took the place of; its object is to be marked */
};

/* Call it for each new mapping, with the space before it. True when `moved` is then to be laid over the result. */
bool rs_moved_text_follow(struct rs_moved_text *text, const struct rs_space *space,
                          const struct rs_mapping_facts *facts, const struct rs_mapping *mapping,
                          struct rs_mapping *moved);

#endif
