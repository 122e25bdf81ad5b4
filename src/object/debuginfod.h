/* SPDX-License-Identifier: MIT */
/* Fetches files by build id through libdebuginfod, which is loaded only when the user asks for it. */
#ifndef RS_OBJECT_DEBUGINFOD_H
#define RS_OBJECT_DEBUGINFOD_H

#include "object/state.h"

/* A new reference to the debug file or the binary. NULL when no server has it, or none may be asked. Any thread. */
struct rs_elf *rs_debuginfod_find(struct rs_objects *objects, const struct rs_binary_id *id, bool wants_debug_file);
void rs_debuginfod_free(struct rs_debuginfod *debuginfod);

#endif
