/* SPDX-License-Identifier: MIT */
/* One line on stderr for work that turns out to be long. It shows only on a terminal, and leaves nothing behind. */
#ifndef RS_CLI_READ_PROGRESS_H
#define RS_CLI_READ_PROGRESS_H

#include <stdint.h>

/* Main thread only. `stage` is a literal. Without a start the other calls show nothing. */
void cli_progress_start(const char *stage);
void cli_progress_stop(void);

/* Any thread. A `total` of 0 is unknown. */
void cli_progress_update(uint64_t bytes_done, uint64_t bytes_total);
void cli_progress_stage(const char *stage);
/* cli_note, on a line of its own. */
void cli_progress_note(const char *message);

#endif
