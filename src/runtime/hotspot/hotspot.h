/* SPDX-License-Identifier: MIT */
/* Java, and whatever else runs on the HotSpot VM. docs/languages.md says how its frames are found. */
#ifndef RS_RUNTIME_HOTSPOT_HOTSPOT_H
#define RS_RUNTIME_HOTSPOT_HOTSPOT_H

#include "runtime/hotspot/vm.h"

extern const struct rs_runtime rs_runtime_hotspot;

/* Its `open`, given the addresses of the symbols, which are copied. NULL when out of memory. */
void *rs_hotspot_open(struct rs_runtime_process *process, const uint64_t symbols[RS_JVM_SYMBOL_COUNT]);

#endif
