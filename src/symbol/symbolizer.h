/* SPDX-License-Identifier: MIT */
/*
 * Names for (object, offset): from the recording's own NAMES section, then simpleperf's tables, then files that match
 * the recording. Every call but _new and _free is safe from any thread; threads wait for each other only within one
 * object. Results are cached, and live as long as their object and the symbolizer.
 */
#ifndef RS_SYMBOL_SYMBOLIZER_H
#define RS_SYMBOL_SYMBOLIZER_H

#include "object/object.h"

struct rs_symbolizer;

/* A registry has one symbolizer at most, and outlives it. */
struct rs_symbolizer *rs_symbolizer_new(struct rs_objects *objects, struct rs_error *error);
void rs_symbolizer_free(struct rs_symbolizer *symbolizer);

enum rs_symbolize_flags {
    RS_SYMBOLIZE_INLINE = 1, /* give inline frames */
    RS_SYMBOLIZE_LINES = 2,  /* give files and lines; either flag makes debug information be read */
    RS_SYMBOLIZE_RAW = 4,    /* only raw names are needed, so `name` may be left NULL */
};

/* One level of the source at an address. */
struct rs_source_frame {
    const char *name;     /* as perf shows it: demangled, C++ without parameters. NULL when nothing is known */
    const char *raw_name; /* as the file has it */
    const char *file;     /* the whole path, or NULL */
    uint32_t line;        /* or 0 */
};

/* Counts of bytes on each side of an address. */
struct rs_reach {
    uint8_t below, above;
};

struct rs_symbol {
    /*
     * The machine function. Without RS_SYMBOLIZE_INLINE its file and line are those of the address, as in perf;
     * with it, those of the outermost inlined call, if there is one.
     */
    struct rs_source_frame function;
    uint64_t start, size;  /* offsets in the object; size is 0 when unknown */
    bool synthetic;        /* no symbol, but the unwind table has the bounds: the name is like "cc1plus+0x1a2b0" */
    struct rs_reach alike; /* at least these neighbours have the very same answer */
    uint32_t inline_count;
    const struct rs_source_frame *inlines; /* innermost first */
};

uint32_t rs_symbolizer_find_epoch(struct rs_symbolizer *symbolizer, struct rs_object *object, uint64_t offset,
                                  uint64_t time);

/* Tells apart the pieces of code that one offset has held, as in JIT memory. It is part of a location; mostly 0. */
static inline uint32_t rs_symbolizer_epoch(struct rs_symbolizer *symbolizer, struct rs_object *object, uint64_t offset,
                                           uint64_t time)
{
    return RS_UNLIKELY(object->changes) ? rs_symbolizer_find_epoch(symbolizer, object, offset, time) : 0;
}

/*
 * For a caller's frame pass the return address less 1. An address with no name gives 0 and a NULL function.name.
 * The only failure is -ENOMEM, which leaves *symbol empty.
 */
int rs_symbolize(struct rs_symbolizer *symbolizer, struct rs_object *object, uint32_t epoch, uint64_t offset,
                 unsigned flags, struct rs_symbol *symbol);

/*
 * The variable that lies `distance` bytes above where a process has mapped the file's code from `code_offset`, and how
 * far into it that is. The distance wraps for one below. It needs the file itself. *name is NULL when there is none.
 * The only failure is -ENOMEM.
 */
int rs_symbolize_variable(struct rs_symbolizer *symbolizer, struct rs_object *object, uint64_t code_offset,
                          uint64_t distance, const char **name, uint64_t *offset);

/*
 * For a live registry that runs for weeks: says that no sample before the time `since` will be named any more, which
 * keeps the names of JIT code within a limit from now on. No other thread may use the symbolizer meanwhile. When it
 * returns true, the epochs and strings that were given for JIT code are void.
 */
bool rs_symbolizer_forget(struct rs_symbolizer *symbolizer, uint64_t since);

/* For a recording that has kernel samples, before any other thread uses it: may start to read the kernel's names. */
void rs_symbolizer_expect_kernel(struct rs_symbolizer *symbolizer);

/* Does now the slow reading that the first rs_symbolize() with these flags would do. For a spare thread. */
void rs_symbolizer_preload(struct rs_symbolizer *symbolizer, struct rs_object *object, unsigned flags);

/*
 * Why names are missing or in doubt in an object, with the fix, or NULL. One sentence that does not repeat the
 * object's name: "it is stripped; install its debug package, or pass --debuginfod". Ask after symbolizing.
 */
const char *rs_symbolizer_problem(struct rs_symbolizer *symbolizer, struct rs_object *object);
/* What that returns, by this very pointer, when it has no memory for the answer. */
extern const char rs_problem_unknown[];

/* The name as reports show it, for free(). NULL when `raw_name` is not mangled, or memory ran out. */
char *rs_demangle(const char *raw_name);

/*
 * Finds a function in the ELF file at `path` by its raw or demangled name, for breakpoints and probes: its offset in
 * the file, and its size. Debug files count. -ENOENT suggests the nearest name; -ENOTUNIQ lists the candidates.
 */
int rs_find_function(const char *path, const char *name, uint64_t *offset, uint64_t *size, struct rs_error *error);

#endif
