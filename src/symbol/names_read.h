/* SPDX-License-Identifier: MIT */
/* A decoded NAMES section; docs/names.md has the layout. Immutable once read, so any thread. For symbol/ only. */
#ifndef RS_SYMBOL_NAMES_READ_H
#define RS_SYMBOL_NAMES_READ_H

#include "base/map.h"
#include "symbol/answer.h"

enum rs_names_packing {
    RS_NAMES_PLAIN,
    RS_NAMES_ZSTD
};
enum rs_names_entry_flags {
    RS_NAMES_SYNTHETIC = 1,
    RS_NAMES_TIMED = 2,
    RS_NAMES_FLAG_BITS = 2
};

#define RS_NAMES_SIZE_LIMIT (1024 * RS_MIB)
/* Real sections shrink about five times. One that would shrink more than this is stored plain. */
#define RS_NAMES_EXPANSION_LIMIT 64

/* One object as the recorder saw it. */
struct rs_stored_object {
    struct rs_object object; /* of its strings, only `recorded_path` is set */
    bool id_from_mapping;
    uint64_t from;                         /* when it was first mapped */
    const char *problem, *runtime_problem; /* or NULL */
    size_t first_entry, entry_count;
    size_t same_key; /* the one before it, as an index plus 1 */
};

struct rs_stored_entry {
    uint64_t offset, from;
    uint32_t position; /* of the rest, in the unpacked bytes */
};

struct rs_stored_names {
    uint8_t *bytes;
    size_t size;
    RS_VECTOR(const char *) strings;
    RS_VECTOR(struct rs_stored_object) objects;
    RS_VECTOR(struct rs_stored_entry) entries; /* an epoch is an index plus 1 */
    struct rs_map by_key; /* hash of what identifies an object: the last such, as an index plus 1 */
};

/* The stored objects that one of a reader's objects stands for, oldest first. */
typedef RS_VECTOR(const struct rs_stored_object *) rs_stored_matches;

/* Fills a zeroed struct, which stays so on failure. */
int rs_stored_names_read(struct rs_stored_names *names, const void *section, size_t size, struct rs_error *error);
void rs_stored_names_free(struct rs_stored_names *names);

/* These replace the vector's contents. False when out of memory. */
bool rs_stored_names_match(const struct rs_stored_names *names, const struct rs_object *object, bool id_from_mapping,
                           rs_stored_matches *matches);
bool rs_stored_names_history(const struct rs_stored_names *names, const rs_stored_matches *matches, uint64_t offset,
                             rs_code_history *history);

/* Fills a cleared answer. */
void rs_stored_names_describe(const struct rs_stored_names *names, uint32_t epoch, struct rs_answer *answer);

#endif
