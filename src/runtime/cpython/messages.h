/* SPDX-License-Identifier: MIT */
/* A thread's Python frames and their code, as they pass from whoever read them to the pipeline. */
#ifndef RS_RUNTIME_CPYTHON_MESSAGES_H
#define RS_RUNTIME_CPYTHON_MESSAGES_H

#include <stdint.h>

/* Python's own limit is 1,000 unless a program raises it. */
#define RS_CPYTHON_MOST_FRAMES 1024
/* In bytes. A longer name or file is left out, and so are the lines of the rest of a longer table. */
#define RS_CPYTHON_LONGEST_TEXT 4096
#define RS_CPYTHON_LONGEST_LINES 16384

enum rs_cpython_message_kind {
    RS_CPYTHON_STACK = 1,
    RS_CPYTHON_DESCRIPTION,
};

#define RS_CPYTHON_NO_OFFSET INT32_MIN

struct rs_cpython_frame {
    /* A hash of the code object, as Python soon gives a freed one's address to another. 0 for a frame that failed. */
    uint64_t code_id;
    uint64_t code;  /* its address */
    int32_t offset; /* of the instruction, in bytes; negative before the first */
    /* In the outermost frame of one call of the interpreter's loop: the low half of an address in its native frame. */
    uint32_t anchor;
};

struct rs_cpython_stack_head {
    uint16_t kind;
    uint16_t is_cut; /* there were more frames than fit */
    uint32_t count;
};

/* Only `count` frames are sent, innermost first. */
struct rs_cpython_stack {
    struct rs_cpython_stack_head head;
    struct rs_cpython_frame frames[RS_CPYTHON_MOST_FRAMES];
};

struct rs_cpython_description_head {
    uint16_t kind;
    uint8_t minor;
    uint8_t is_partial; /* the rest was on a page that is not in memory */
    int32_t first_line;
    uint64_t code_id;
    uint16_t name_size, file_size, lines_size;
    uint8_t name_width, file_width; /* bytes to a character */
};

/* `data` has the name, the file and the table of lines, as Python keeps them. */
struct rs_cpython_description {
    struct rs_cpython_description_head head;
    uint8_t data[2 * RS_CPYTHON_LONGEST_TEXT + RS_CPYTHON_LONGEST_LINES];
};

#endif
