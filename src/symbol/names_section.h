/* SPDX-License-Identifier: MIT */
/*
 * Builds the NAMES section, which makes a recording self-contained: the functions, inline frames and lines of the
 * addresses that it uses. docs/names.md has the layout. A builder belongs to one thread at a time.
 */
#ifndef RS_SYMBOL_NAMES_SECTION_H
#define RS_SYMBOL_NAMES_SECTION_H

#include "base/buffer.h"
#include "symbol/symbolizer.h"

#define RS_NAMES_VERSION 1

struct rs_names_builder;

/*
 * With `background`, a thread of the builder's own looks addresses up as they are added, so that little is left for
 * the end, and files are read before anyone overwrites them. Free the builder before the symbolizer. A sweep may
 * run beside that thread, if every object that was added and not let go is marked. The symbolizer keeps what was looked
 * up, so a later builder repeats no work.
 */
struct rs_names_builder *rs_names_builder_new(struct rs_symbolizer *symbolizer, bool background,
                                              struct rs_error *error);
void rs_names_builder_free(struct rs_names_builder *builder);

/*
 * Notes an offset exactly as a reader will pass it to rs_symbolize(): a return address less 1. Epochs are the
 * builder's business. Adding it again costs one hash look-up. 0 or -ENOMEM.
 */
int rs_names_builder_add(struct rs_names_builder *builder, struct rs_object *object, uint64_t offset);

/* Encodes an object's names now, so that it can be swept. False while they are still being looked up. */
bool rs_names_builder_let_go(struct rs_names_builder *builder, struct rs_object *object);

/*
 * Appends the section for all that was added so far; more may be added afterwards. JIT code that was gone by the time
 * `since` is left out; 0 keeps all.
 */
int rs_names_builder_write(struct rs_names_builder *builder, uint64_t since, struct rs_buffer *section,
                           struct rs_error *error);

#endif
