/* SPDX-License-Identifier: MIT */
/* V8's builtins: code in its own file that follows the conventions of generated code, and has no unwind data. */
#ifndef RS_RUNTIME_V8_BUILTINS_H
#define RS_RUNTIME_V8_BUILTINS_H

#include "base/arena.h"
#include "runtime/runtime.h"

#define RS_V8_BUILTIN_PREFIX "Builtins_"

struct rs_v8_builtin {
    uint64_t start;      /* an address of the file's */
    const char *name;    /* only where the file has no symbol for it */
    bool is_interpreter; /* its frame is that of an interpreted function */
    bool is_hidden;      /* it does the work of the function that it runs: a bytecode handler, a prologue */
};

/* All zeroes is empty. */
struct rs_v8_builtins {
    RS_VECTOR(struct rs_v8_builtin) list;
    uint64_t start, end;
    struct rs_arena names;
};

/* The addresses of the exported functions that give V8's own tables of builtins; 0 for one that is absent. */
struct rs_v8_builtin_accessors {
    uint64_t code, code_size, data, name;
};

/* `symbol` begins with the prefix. */
void rs_v8_builtins_add_symbol(struct rs_v8_builtins *builtins, const char *symbol, uint64_t address, uint64_t size);
/* For a stripped file. It adds none unless all of them can be read. */
void rs_v8_builtins_read_tables(struct rs_v8_builtins *builtins, struct rs_runtime_process *process,
                                const struct rs_v8_builtin_accessors *accessors);
void rs_v8_builtins_finish(struct rs_v8_builtins *builtins);
void rs_v8_builtins_free(struct rs_v8_builtins *builtins);

/* NULL outside the builtins. */
const struct rs_v8_builtin *rs_v8_builtin_at(const struct rs_v8_builtins *builtins, uint64_t address);

#endif
