/* SPDX-License-Identifier: MIT */
/* Names for one process's JIT code. For symbol/ only; the caller holds the lock of the object's names. */
#ifndef RS_SYMBOL_JIT_H
#define RS_SYMBOL_JIT_H

#include "base/buffer.h"
#include "symbol/jit_code.h"

/* All zeroes at first, but for `needed_since`, and `clock_is_monotonic` in the dump's reader. */
struct rs_jit_names {
    const _Atomic uint64_t *needed_since; /* the symbolizer's */
    unsigned version;                     /* of the files, when they were last read to their ends */
    struct rs_jit_code dump, map;
    struct rs_jitdump_reader dump_reader;
    struct rs_perf_map_reader map_reader;
    bool is_lent; /* somebody has an epoch, so there can be no compaction */
    char *problem;
    /* What the parent had at the fork, by address. */
    struct rs_map inherited;
    struct rs_string_table inherited_strings;
};

/* jit.c: the process's own files. */

/* The jitdump has times and lines, so the map serves only for addresses that it lacks. False: out of memory. */
bool rs_jit_own_history(struct rs_jit_names *jit, struct rs_object *object, uint64_t address, rs_code_history *history);
/* The function of one of those epochs, or NULL. */
const struct rs_jit_function *rs_jit_own_function(const struct rs_jit_names *jit, uint32_t epoch);
/* As rs_jit_code_at(). The epoch lasts only while the lock is held. */
uint32_t rs_jit_own_epoch_at(struct rs_jit_names *jit, struct rs_object *object, uint64_t address, uint64_t time);
void rs_jit_describe_own(const struct rs_jit_names *jit, uint32_t epoch, uint64_t address, struct rs_answer *answer);

/* Reads what the files have gained, if that is little, before an exec or a new version overwrites it. */
void rs_jit_read_ahead(struct rs_jit_names *jit, struct rs_object *object);
/* Reads some more, and drops what is no longer needed. True when that has ended epochs and strings. */
bool rs_jit_tidy(struct rs_jit_names *jit, struct rs_object *object);

/* Adds what is wrong to `text`, if anything is. */
void rs_jit_problem(const struct rs_jit_names *jit, struct rs_object *object, struct rs_buffer *text);
/* Whether files were found, usable or not. */
bool rs_jit_has_files(const struct rs_jit_names *jit, struct rs_object *object);
void rs_jit_names_free(struct rs_jit_names *jit);

/* jit_history.c: those files, together with the recording's names and the parent's code. */

/* Fills the object's `history`. False: out of memory. */
bool rs_jit_history(struct rs_symbolizer *symbolizer, struct rs_object *object, uint64_t address);
/* For any of its epochs but those of the recording's names. */
void rs_jit_describe_code(const struct rs_jit_names *jit, uint32_t epoch, uint64_t address, struct rs_answer *answer);

#endif
