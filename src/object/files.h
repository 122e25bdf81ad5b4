/* SPDX-License-Identifier: MIT */
/*
 * Finds the files behind an object, and accepts only those that match the recording. docs/names.md gives the order
 * of search. For object/ and symbol/ only; any thread, unless a call says otherwise.
 */
#ifndef RS_OBJECT_FILES_H
#define RS_OBJECT_FILES_H

#include "object/state.h"

/* The file, vDSO image or module. Borrowed from the object; NULL leaves the reason in its `problem`. */
struct rs_elf *rs_object_elf(struct rs_object *object);
/* The separate file with its DWARF or symbols, if the file has no DWARF of its own. Borrowed; may be NULL. */
struct rs_elf *rs_object_debug_elf(struct rs_object *object);

/*
 * For an object with no file: the debug file with its build id, and the address there of an offset in its code.
 * Borrowed; NULL when there is none, or it cannot place the offset.
 */
struct rs_elf *rs_object_debug_elf_alone(struct rs_object *object, uint64_t offset, uint64_t *address);

/* How an object's problem begins when the file at hand was written after the process had mapped it. */
#define RS_PROBLEM_REPLACED "the file was replaced after it was mapped"

/* Where to look for the files that belong to a binary. */
struct rs_search {
    struct rs_objects *objects;
    int root;         /* the binary's root folder, or -1 */
    const char *path; /* the binary's path there */
};

struct rs_search rs_object_search(struct rs_object *object);

/* Whether a candidate is the file sought. */
typedef bool rs_elf_test(const struct rs_elf *candidate, const void *context);
/* An rs_elf_test whose context is a struct rs_binary_id. */
bool rs_elf_has_build_id(const struct rs_elf *candidate, const void *id);

/* The rest give a new reference, or NULL. This tries a path under the binary's root, --symfs, then our own root. */
struct rs_elf *rs_search_path(const struct rs_search *search, rs_elf_test *test, const void *context,
                              const char *path_format, ...) RS_PRINTF(4, 5);

enum rs_file_role {
    RS_FILE_BINARY,
    RS_FILE_DEBUG
};

/* Tries the build-id folders, perf's cache and, when it was asked for, debuginfod. */
struct rs_elf *rs_search_build_id(const struct rs_search *search, const struct rs_binary_id *id,
                                  enum rs_file_role role);
struct rs_elf *rs_search_debug_file(const struct rs_search *search, const struct rs_elf *binary);
/* The same with no binary to go by. */
struct rs_elf *rs_search_debug_file_alone(const struct rs_search *search, const struct rs_binary_id *id);
/* The file into which dwz moved what several debug files have in common. */
struct rs_elf *rs_search_supplement(const struct rs_search *search, const struct rs_elf *debug);

/* The length of a path's folder, without the last slash. */
int rs_folder_length(const char *path);

/* With the object's lock held: makes the file at `path` the object's if it matches, or else notes why not. */
bool rs_object_try_file(struct rs_object_state *state, int root, const char *path);
/* Likewise: drops a file that only a descriptor reaches, when those are wanted for the recording itself. */
void rs_object_give_up_file(struct rs_object_state *state);
/*
 * For the registry's thread, when another tool's recording loads a file again and its records have no build id:
 * disowns the file, unless it was last written before the first load.
 */
void rs_object_doubt_file(struct rs_object_state *state);
/* With no other thread at work: stops using a file that a build id which came late shows to be wrong. */
void rs_object_recheck_file(struct rs_object_state *state);
void rs_object_close_files(struct rs_object_state *state);

#endif
