/* SPDX-License-Identifier: MIT */
/*
 * A profile's frames merged into source positions, for viewers that know functions and lines but no addresses. Thread
 * names and the states of waits are sites too, so every key of a key tree is one. It borrows the profile's strings.
 * One thread at a time.
 */
#ifndef RS_OUTPUT_EXPORT_SITES_H
#define RS_OUTPUT_EXPORT_SITES_H

#include "output/export/key_tree.h"

/* One for each name in each module and source file; its inlined copies are part of it. */
struct rs_site_function {
    const char *name;
    uint32_t module; /* RS_NONE for a marker or a thread */
    uint32_t file;   /* an index into `files`, or RS_NONE */
    enum rs_code_kind kind;
    bool named, is_thread;
};

struct rs_site {
    uint32_t function;
    uint32_t file, line; /* RS_NONE and 0 when unknown */
    uint32_t inlined;    /* 0 or 1 */
};

struct rs_sites {
    RS_VECTOR(struct rs_site_function) functions;
    RS_VECTOR(struct rs_site) sites;
    struct rs_string_table files;
    struct rs_tree_keys keys; /* whose values are indexes into `sites` */
    struct rs_index function_index, site_index;
};

/* False when out of memory. Free it whatever the result. */
RS_MUST_CHECK bool rs_sites_make(struct rs_sites *sites, const struct rs_profile *profile);
void rs_sites_free(struct rs_sites *sites);

#endif
