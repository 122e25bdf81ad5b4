/* SPDX-License-Identifier: MIT */
/* Programs that the kernel does not let be counted. Any thread. */
#ifndef RS_COUNT_PRIVILEGED_H
#define RS_COUNT_PRIVILEGED_H

#include <stdbool.h>

/*
 * Whether the kernel takes a task's events away when this user executes the file: it does when the program changes
 * user or group, gains capabilities, or may not be read.
 */
bool rs_program_sheds_events(const char *path);

#endif
