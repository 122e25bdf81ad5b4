/* SPDX-License-Identifier: MIT */
/*
 * The functions that a JIT compiler has announced, with the times at which it did, and the parsers of the two files
 * that announce them. All zeroes is empty. For symbol/ only; one thread at a time.
 */
#ifndef RS_SYMBOL_JIT_CODE_H
#define RS_SYMBOL_JIT_CODE_H

#include "base/string_table.h"
#include "object/jit_files.h"
#include "symbol/answer.h"
#include "symbol/ranges.h"

#define RS_JIT_FUNCTION_LIMIT (1u << 26)

struct rs_jit_line {
    uint32_t offset, line; /* from this far into the function */
    const char *file;
};

struct rs_jit_function {
    uint64_t start, size;
    uint64_t after, by; /* it was announced between these times; both 0 when that is unknown */
    const char *name;   /* NULL: the code moved away */
    uint32_t first_line, line_count;
    uint64_t code_index; /* by which a jitdump moves it */
};

struct rs_jit_code {
    RS_VECTOR(struct rs_jit_function) functions; /* in the order of announcement; an epoch is an index plus 1 */
    RS_VECTOR(struct rs_jit_line) lines;
    struct rs_ranges ranges;
    struct rs_string_table strings;
    /* By address, so that a sample costs little however often its address was reused. Adding a function clears them. */
    struct rs_map histories;
    struct rs_arena history_memory;
    uint64_t valid_until; /* what is announced later is another program's; or 0 */
    size_t bytes_kept;    /* by the last compaction */
    uint64_t replaced_by; /* functions that were replaced by this time may be gone */
    uint64_t known_from;  /* unless 0, names of the time before were given up to save memory */
    bool gave_up_live;    /* and so were those of functions that nothing had replaced */
    bool never_guesses;   /* give no history where it would have to guess */
    bool overused;        /* some history was cut short */
    bool untimed_reuse;   /* some history had to guess, for lack of times */
};

/* 0, -ENOMEM, or -E2BIG past the limit. */
int rs_jit_code_add(struct rs_jit_code *code, struct rs_jit_function function);
/* Replaces `history` with what an address has held. Epoch 0 stands for a time of doubt. False: out of memory. */
bool rs_jit_code_history(struct rs_jit_code *code, uint64_t address, rs_code_history *history);
void rs_jit_code_describe(const struct rs_jit_code *code, uint32_t epoch, uint64_t address, struct rs_answer *answer);
/* The epoch of what an address held at a time, with none announced later standing in for it; or 0. */
uint32_t rs_jit_code_at(const struct rs_jit_code *code, uint64_t address, uint64_t time);
/* To be called when anything but the functions changes what a history would be. */
void rs_jit_code_forget_histories(struct rs_jit_code *code);
void rs_jit_code_free(struct rs_jit_code *code);

/* What compaction leaves of one file's functions at most; a third of it is for those that were replaced of late. */
#define RS_JIT_MEMORY_LIMIT (48 * RS_MIB)

/* Whether it has grown enough since the last compaction to pay for another. */
bool rs_jit_code_has_grown(const struct rs_jit_code *code);
/*
 * Drops the functions that were replaced before the time `since`, and past `limit` bytes the oldest of the rest. That
 * ends every epoch and string. False when out of memory, with nothing changed.
 */
bool rs_jit_code_compact(struct rs_jit_code *code, uint64_t since, size_t limit);

/* The readers take about this much of a file at a time, and return 1 while there is more. */
#define RS_JIT_READ_SIZE RS_MIB

struct rs_perf_map_reader {
    uint64_t offset;
    uint32_t rewrites;
    size_t bad_lines;
};

/* Reads what perf-PID.map has gained. With `finished`, its last line needs no newline. 0 or a negative errno. */
int rs_perf_map_read(struct rs_perf_map_reader *reader, const struct rs_jit_file *file, bool finished,
                     struct rs_jit_code *code);

struct rs_jitdump_reader {
    /* Set before the first read. */
    struct rs_jit_clock clock;
    uint64_t last_written;   /* the file's date on the recording's clock; 0 when unknown */
    bool clock_is_monotonic; /* the recording's clock is the one that compilers use */

    uint64_t offset;
    uint32_t rewrites;
    bool swap, has_times, is_aligned;
    uint64_t created, clock_shift;
    struct rs_map by_code_index;
    struct rs_map waiting_lines; /* by the address of a function that is still to come: first line << 32 | count */
    bool is_from_v8, has_exact_lines;
};

/* Reads the whole records that a jitdump has gained. */
int rs_jitdump_read(struct rs_jitdump_reader *reader, int fd, uint64_t size, struct rs_jit_code *code,
                    struct rs_error *error);
/* After a compaction. False when out of memory. */
bool rs_jitdump_reindex(struct rs_jitdump_reader *reader, const struct rs_jit_code *code);
void rs_jitdump_reader_free(struct rs_jitdump_reader *reader);

#endif
