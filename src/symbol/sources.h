/* SPDX-License-Identifier: MIT */
/* The insides of the symbolizer: which source of names answers for which object. For symbol/ only. */
#ifndef RS_SYMBOL_SOURCES_H
#define RS_SYMBOL_SOURCES_H

#include "symbol/embedded.h"
#include "symbol/jit.h"
#include "symbol/kernel.h"
#include "symbol/names_read.h"
#include "symbol/runtime_frames.h"

/* Set in the epochs of the recording's own names. A pipe brings those after its samples got their epochs. */
#define RS_STORED_EPOCH (UINT32_C(1) << 31)

struct rs_symbolizer {
    _Atomic uint64_t needed_since; /* see rs_symbolizer_forget(); 0 keeps all */
    struct rs_objects *objects;
    struct rs_binaries binaries;
    struct rs_kernel_names kernel;
    /* Written on the registry's thread. */
    bool has_stored;
    struct rs_stored_names stored;
    struct rs_map embedded_by_path; /* hash of a path: its index among the header's files */
    size_t embedded_indexed;
};

struct rs_cached_answer {
    struct rs_cached_answer *next; /* with the same hash */
    uint64_t offset, start, size;
    uint32_t epoch;
    uint16_t count;
    bool synthetic;
    struct rs_source_frame frames[]; /* as in struct rs_answer */
};

/* What the symbolizer keeps for one object. */
struct rs_object_names {
    pthread_mutex_t lock;
    rs_stored_matches stored;
    struct rs_embedded_names embedded;
    struct rs_binary *binary;
    struct rs_module_names module;
    struct rs_jit_names *jit;
    struct rs_runtime_frames *runtime_frames;
    char *_Atomic runtime_problem; /* set once */
    void *_Atomic runtime_facts;   /* the same */
    bool has_unnamed;              /* some address got no true name */
    bool improved;                 /* a file knew more than the recording */
    rs_code_history history;       /* scratch */

    struct rs_map locations[2]; /* without and with source */
    struct rs_map demangled;    /* by the address of the raw name */
    struct rs_map synthetic;    /* names, by where the function starts */
    struct rs_string_table problems;
    struct rs_arena arena;
};

static inline struct rs_object_names *rs_object_names(struct rs_object *object)
{
    return rs_object_state(object)->names;
}

/* The rest need the object's lock. False means out of memory. */

/* Fills the object's `history` with what an offset has held. It is empty if nothing is known, or nothing changes. */
bool rs_sources_history(struct rs_symbolizer *symbolizer, struct rs_object *object, uint64_t offset);
/* The same by the recording's own names alone. */
bool rs_sources_stored_history(struct rs_symbolizer *symbolizer, struct rs_object *object, uint64_t offset);
/* Fills a cleared answer from the best source. */
bool rs_sources_describe(struct rs_symbolizer *symbolizer, struct rs_object *object, uint32_t epoch, uint64_t offset,
                         bool with_source, struct rs_answer *answer);
/* As rs_symbolize_variable, but it gives the raw name. */
bool rs_sources_variable(struct rs_symbolizer *symbolizer, struct rs_object *object, uint64_t code_offset,
                         uint64_t distance, const char **name, uint64_t *offset);
void rs_sources_preload(struct rs_symbolizer *symbolizer, struct rs_object *object, bool with_source);
void rs_sources_problem(struct rs_symbolizer *symbolizer, struct rs_object *object, struct rs_buffer *text);

/* The cached answer, made now if need be; NULL when out of memory. */
struct rs_cached_answer *rs_symbolizer_locate(struct rs_symbolizer *symbolizer, struct rs_object *object,
                                              uint32_t epoch, uint64_t offset, bool with_source);

#endif
