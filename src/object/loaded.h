/* SPDX-License-Identifier: MIT */
/* Files as a running process has loaded them. Reading a process's memory takes leave to trace it. Any thread. */
#ifndef RS_OBJECT_LOADED_H
#define RS_OBJECT_LOADED_H

#include "object/elf_file.h"
#include "object/object.h"

struct rs_mmap_record;

/*
 * What the process has of a mapping's file, if that is still mapped there and is at most `limit` bytes: its code, its
 * unwind tables and its exported symbols. A new reference, or NULL.
 */
struct rs_elf *rs_elf_of_mapping(const struct rs_mapping_facts *facts, size_t limit);

/*
 * Whether the pages of `place`, which were mapped over an object's code, hold that code from `page_offset` on. A live
 * registry looks. Otherwise that is assumed only of code that `is_still_loaded`, since the kernel does not record
 * munmap, and a JIT compiler may get the address of a library that was closed.
 */
bool rs_object_was_moved(struct rs_object *object, const struct rs_mapping_facts *place, bool is_still_loaded);
/*
 * Whether the pages of `place` hold the code of a file, of which `neighbour` is a mapping in the same process. If so it
 * is narrowed to that code, and gets its offset.
 */
bool rs_elf_find_moved_code(const struct rs_elf *elf, const struct rs_mmap_record *neighbour,
                            struct rs_mapping_facts *place);

#endif
