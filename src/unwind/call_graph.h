/* SPDX-License-Identifier: MIT */
/*
 * Who calls whom, as far as the machine code shows it. A function is the range of one entry of unwind data. This is for
 * the few samples that lack a return address, or its place: it says which of the words on the stack could be that one.
 */
#ifndef RS_UNWIND_CALL_GRAPH_H
#define RS_UNWIND_CALL_GRAPH_H

#include "base/map.h"
#include "base/vector.h"
#include "unwind/rule.h"

/* File offsets. `object` is NULL for code with no unwind data. */
struct rs_function_range {
    struct rs_object *object;
    uint64_t start, end;
};

/* Whether a call leads to a function, at once or through tail calls. */
enum rs_link {
    RS_LINK_NO,
    RS_LINK_MAYBE, /* it goes through a pointer, a PLT or code that cannot be seen */
    RS_LINK_YES,
};

/* What was decoded before. All zeroes is empty. One thread at a time. With no memory, it finds fewer calls. */
struct rs_call_graph_cache {
    struct rs_map lists, links;
    RS_VECTOR(uint64_t) offsets;
};

#define RS_MAX_CALL_SITES 256

/* Return addresses, as offsets in one object. */
struct rs_call_sites {
    size_t count;
    uint64_t offsets[RS_MAX_CALL_SITES];
};

/* The function with the code at `offset`, which is a return address unless `exact`. */
struct rs_function_range rs_function_range_at(struct rs_object *object, uint64_t offset, bool exact);

/* For two return addresses. Without unwind data, only equal ones are. */
bool rs_in_same_function(const struct rs_space *space, uint64_t one, uint64_t other);

/* For the call that returns to `offset`. RS_LINK_NO if there is none. */
enum rs_link rs_call_link(struct rs_call_graph_cache *cache, const struct rs_arch *arch, struct rs_object *object,
                          uint64_t offset, const struct rs_function_range *callee);

/*
 * The calls that may lead to `callee`, in the functions that the call that returns to `offset` is known to lead to.
 * They are in `object`. False if that call may also lead elsewhere.
 */
bool rs_call_sites_below(struct rs_call_graph_cache *cache, const struct rs_arch *arch, struct rs_object *object,
                         uint64_t offset, const struct rs_function_range *callee, struct rs_call_sites *sites);

/* The direct calls of an x86-64 function from the code around it. */
void rs_call_sites_near(struct rs_call_graph_cache *cache, const struct rs_function_range *callee,
                        struct rs_call_sites *sites);

/* Leaves it empty. */
void rs_call_graph_cache_free(struct rs_call_graph_cache *cache);

#endif
