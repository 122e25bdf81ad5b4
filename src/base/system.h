/* SPDX-License-Identifier: MIT */
/* This process's limit on open files, and releases of Linux. Any thread. */
#ifndef RS_BASE_SYSTEM_H
#define RS_BASE_SYSTEM_H

#include "base/util.h"

size_t rs_descriptor_limit(void);
/* Passing the hard limit takes CAP_SYS_RESOURCE; without it, and for SIZE_MAX, it stops there. Only for the tool. */
void rs_set_descriptor_limit(size_t limit);

/* `release` is as uname gives it, or NULL for the running kernel's. False when it cannot be told. */
bool rs_release_is_older(const char *release, unsigned major, unsigned minor);

#endif
