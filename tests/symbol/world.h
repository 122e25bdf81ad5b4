/* SPDX-License-Identifier: MIT */
/* A registry and its symbolizer in a scratch folder, for the tests of this area. */
#ifndef RS_TESTS_SYMBOL_WORLD_H
#define RS_TESTS_SYMBOL_WORLD_H

#include "base/buffer.h"
#include "perfdata/header.h"
#include "support/faults.h"
#include "support/unit.h"
#include "symbol/names_section.h"

struct world {
    struct rs_header header;
    struct rs_objects *objects;
    struct rs_symbolizer *symbolizer;
    struct rs_buffer warnings;
};

/* cmocka's group fixtures: they make a scratch folder, enter it, and remove it. */
int enter_scratch(void **state);
int leave_scratch(void **state);
void write_file(const char *path, const void *data, size_t size);
void write_text(const char *path, const char *text);
void copy_file(const char *from, const char *to);
/* Valid until the next call. */
const char *absolute(const char *path);

/* Fill the header first, if at all. */
void world_open(struct world *world, struct rs_objects_options options);
void world_close(struct world *world);
struct rs_placement world_map(struct world *world, struct rs_mapping_facts facts);
struct rs_placement world_map_kernel(struct world *world, const char *path, uint64_t start, uint64_t length,
                                     uint64_t offset);
/* "" when there is none. */
const char *world_name(struct world *world, struct rs_placement placement, uint64_t address, uint64_t time);
const char *world_problem(struct world *world, struct rs_placement placement);

/* The mapping of this process that holds `address`, as /proc describes it. Its path lasts until the next call. */
struct rs_mapping_facts own_mapping(uintptr_t address);

#endif
