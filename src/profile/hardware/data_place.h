/* SPDX-License-Identifier: MIT */
/* Where a data address leads. For the analysis's thread. */
#ifndef RS_PROFILE_HARDWARE_DATA_PLACE_H
#define RS_PROFILE_HARDWARE_DATA_PLACE_H

#include "profile/totals.h"
#include "symbol/variables.h"

struct rs_data_place {
    uint64_t address;
    struct rs_object *object; /* of its mapping, or NULL */
    struct rs_variable_site site;
    /* Two places are the same byte of memory when both of these are equal, whichever processes they are in. */
    uint64_t memory, position;
    bool in_kernel;
};

struct rs_data_place rs_data_place_of(struct rs_variable_sites *sites, const struct rs_pipeline_item *item,
                                      uint64_t address);

/* The strings live as long as the objects, the symbolizer and `variables`. */
struct rs_data_name {
    const char *variable; /* or NULL */
    uint64_t offset;      /* within it */
    const char *mapping;  /* "libc.so.6", "[heap]", "anon", "[unknown]" */
    const char *file;     /* that has the variable; otherwise the same as `mapping` */
};

/* False when out of memory. */
bool rs_data_place_name(const struct rs_data_place *place, const struct rs_variables *variables,
                        struct rs_symbolizer *symbolizer, struct rs_data_name *name);

#endif
