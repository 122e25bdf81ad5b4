/* SPDX-License-Identifier: MIT */
/* The CMDLINE section: the command line of each program that a process ran. See docs/file-format.md. Any thread. */
#ifndef RS_PERFDATA_COMMAND_LINES_H
#define RS_PERFDATA_COMMAND_LINES_H

#include "base/buffer.h"
#include "perfdata/header.h"

/* Of one line, and of a section's. */
#define RS_LONGEST_COMMAND_LINE 4096
#define RS_COMMAND_LINES_LIMIT (16 * RS_MIB)

struct rs_command_line {
    uint32_t pid;
    uint64_t since, until; /* from its fork or exec, or 0, to its next exec or its exit, or UINT64_MAX */
    const char *words;     /* each ends with a NUL */
    uint32_t size;
};

/* Adds one to a section that is being made. */
void rs_command_line_write(struct rs_buffer *section, const struct rs_command_line *line);
/* Leaves the header as it is when the section is empty. */
int rs_command_lines_store(struct rs_header *header, const struct rs_buffer *section, struct rs_error *error);

/* By pid and then time. Their words are the header's. */
typedef RS_VECTOR(struct rs_command_line) rs_command_line_vector;

/* Appends those before any damage. False when out of memory. */
RS_MUST_CHECK bool rs_command_lines_read(const struct rs_header *header, rs_command_line_vector *lines);
/* NULL when it is not known. */
const struct rs_command_line *rs_command_lines_find(const rs_command_line_vector *lines, uint32_t pid, uint64_t time);

/* Adds the words with spaces between them. They are neither quoted nor escaped. */
void rs_command_line_join(struct rs_buffer *out, const struct rs_command_line *line);

#endif
