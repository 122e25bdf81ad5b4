/* SPDX-License-Identifier: MIT */
/*
 * A hybrid CPU has a PMU for each kind of core, so what the user knows as "cycles" is recorded as several events, such
 * as cpu_core/cycles/ and cpu_atom/cycles/. This finds the parts of each such whole. Any thread.
 */
#ifndef RS_PROFILE_CORE_KINDS_H
#define RS_PROFILE_CORE_KINDS_H

#include "base/buffer.h"
#include "perfdata/header.h"

/* The length of the "cpu_atom/" that begins an event's name, or 0 if it names no kind of core. `name` may be NULL. */
size_t rs_core_kind_length(const char *name);

/* Adds the name without its kind of core: "cycles:u" for "cpu_atom/cycles/u". */
void rs_put_whole_name(struct rs_buffer *out, const char *name);

/*
 * For each event, the index of the first part of its whole, which is its own for most. The caller frees the array. NULL
 * when out of memory. An event for any core overlaps those for one kind, so it is a part only in a merged recording.
 */
uint32_t *rs_find_wholes(const struct rs_header *header, bool is_merged);

#endif
