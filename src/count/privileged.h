/* SPDX-License-Identifier: MIT */
/* Programs that the kernel shields from being counted or traced. Any thread. */
#ifndef RS_COUNT_PRIVILEGED_H
#define RS_COUNT_PRIVILEGED_H

#include <stdbool.h>

/* Whether executing the file changes this user's user or group, or adds capabilities. */
bool rs_program_changes_credentials(const char *path);

/*
 * Whether the kernel takes a task's events away when this user executes the file: it does when the program changes
 * credentials or may not be read.
 */
bool rs_program_sheds_events(const char *path);

#endif
