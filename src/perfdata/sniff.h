/* SPDX-License-Identifier: MIT */
/* Says what a file that is no recording looks like. Any thread. */
#ifndef RS_PERFDATA_SNIFF_H
#define RS_PERFDATA_SNIFF_H

#include <stddef.h>

#define RS_SNIFF_SIZE 512

/* A static clause such as "it looks like a zip archive; unpack it first", from the file's first bytes. */
const char *rs_sniff(const void *start, size_t size);

#endif
