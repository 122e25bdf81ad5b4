/* SPDX-License-Identifier: MIT */
/*
 * Names for data addresses: from the VARS section, whose layout docs/file-format.md has, or else from the file. Each
 * struct is for one thread at a time, and all zeroes is empty.
 */
#ifndef RS_SYMBOL_VARIABLES_H
#define RS_SYMBOL_VARIABLES_H

#include "base/map.h"
#include "base/string_table.h"
#include "perfdata/header.h"
#include "process/space.h"
#include "symbol/symbolizer.h"

#define RS_SECTION_VARIABLES "VARS"
#define RS_VARIABLES_VERSION 1

/* Most variables are in .bss, which is anonymous memory, so an address is told by how far it is from a file's code. */
struct rs_variable_site {
    struct rs_object *file; /* NULL when no file's variable can be there */
    uint64_t code_offset, distance;
};

/* The mapping of the code whose file may have a variable at `address`, or NULL. It takes a walk through the space. */
const struct rs_mapping *rs_code_of_variable(const struct rs_space *space, uint64_t address);

/* Remembers those walks. */
struct rs_variable_sites {
    struct {
        uint64_t space, place;
        const struct rs_mapping *code;
    } recent[256];
};

struct rs_variable_site rs_variable_site_of(struct rs_variable_sites *sites, const struct rs_space *space,
                                            uint64_t address);

struct rs_variable {
    const char *file, *name;
    uint64_t code_offset, distance;
    uint64_t length; /* as far as it is known to reach */
};

struct rs_variables {
    RS_VECTOR(struct rs_variable) list;
    struct rs_map known;
    struct rs_string_table strings;
};

/* Keeps the variable that is at the site, if there is one, and says so in *is_found. False when out of memory. */
bool rs_variables_note(struct rs_variables *variables, struct rs_symbolizer *symbolizer, struct rs_variable_site site,
                       bool *is_found);
int rs_variables_write(const struct rs_variables *variables, struct rs_header *header, struct rs_error *error);

/* Adds the header's, up to any damage. False when out of memory. */
bool rs_variables_read(struct rs_variables *variables, const struct rs_header *header);
/* Ends the adding, and readies the list for the next call. */
void rs_variables_seal(struct rs_variables *variables);
/* *name is lent by the list or the symbolizer, and NULL when there is none. False when out of memory. */
bool rs_variables_name(const struct rs_variables *variables, struct rs_symbolizer *symbolizer,
                       struct rs_variable_site site, const char **name, uint64_t *offset);

void rs_variables_free(struct rs_variables *variables);

#endif
