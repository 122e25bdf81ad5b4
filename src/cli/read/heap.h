/* SPDX-License-Identifier: MIT */
/* Sets malloc up for reading recordings. These are the whole process's settings, so the libraries leave them alone. */
#ifndef RS_CLI_READ_HEAP_H
#define RS_CLI_READ_HEAP_H

#include <stdint.h>

void cli_heap_keep_freed_memory(void);
/* For a large recording, asks for huge pages. Call it before any other thread starts. */
void cli_heap_expect(uint64_t recording_size, unsigned threads);

#endif
