/* SPDX-License-Identifier: MIT */
/* Reads the text tables of addresses that kernels and JIT compilers write, in constant memory. Any thread. */
#ifndef RS_OBJECT_LINES_H
#define RS_OBJECT_LINES_H

#include "base/util.h"

#define RS_LINE_LIMIT (64 * RS_KIB)

/*
 * `line` is not blank, has no white space at either end, and may be changed. `end` is the file offset that follows
 * it. Returns 0 to go on, 1 to stop, or a negative errno to fail.
 */
typedef int rs_line_visitor(void *context, char *line, uint64_t end);

/*
 * Visits the lines from *offset up to `limit`, and leaves *offset after the last that it took. A last line with no
 * newline is taken only if the file is `finished`. CR ends a line as LF does. Lines longer than RS_LINE_LIMIT are
 * skipped. 0 or a negative errno.
 */
int rs_lines_read(int fd, uint64_t *offset, uint64_t limit, bool finished, rs_line_visitor *visit, void *context);

/* Takes a hexadecimal number, with or without 0x, and the blanks that must follow it. */
bool rs_line_take_hex(char **line, uint64_t *value);

#endif
