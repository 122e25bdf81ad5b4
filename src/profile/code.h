/* SPDX-License-Identifier: MIT */
/* Fills a profile's modules, functions and frames from locations. One thread at a time. */
#ifndef RS_PROFILE_CODE_H
#define RS_PROFILE_CODE_H

#include "base/map.h"
#include "profile/analysis.h"
#include "profile/locations.h"

/* Set the first three members and zero the rest. */
struct rs_code_builder {
    struct rs_profile *profile;
    const struct rs_analysis_options *options;
    const struct rs_locations *locations;

    RS_VECTOR(uint32_t) frame_lists;
    struct rs_map module_by_object, list_by_source;
    struct rs_index function_index;
};

/* A stretch of `frame_lists`: the function's frame, then its inline frames from the outermost in. */
struct rs_frame_list {
    uint32_t first, count;
};

/* Give each location once. False when out of memory. */
bool rs_code_add(struct rs_code_builder *builder, uint32_t location, struct rs_frame_list *list);
void rs_code_builder_free(struct rs_code_builder *builder);

/* "libc.so.6", as against a program's. */
bool rs_is_library_name(const char *name);

#endif
