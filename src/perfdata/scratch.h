/* SPDX-License-Identifier: MIT */
/* Private files for what does not fit in memory. Any thread. */
#ifndef RS_PERFDATA_SCRATCH_H
#define RS_PERFDATA_SCRATCH_H

#include "base/error.h"

/* The descriptor of a new file with no name, in $TMPDIR, /var/tmp or /tmp; or a negative errno. */
int rs_scratch_open(struct rs_error *error);
int rs_scratch_write(int fd, const void *data, size_t size, uint64_t offset, struct rs_error *error);

#endif
