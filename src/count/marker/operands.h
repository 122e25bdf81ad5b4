/* SPDX-License-Identifier: MIT */
/* A marker's arguments: from the assembler's operands in its note to what the kernel's probes can fetch. Any thread. */
#ifndef RS_COUNT_MARKER_OPERANDS_H
#define RS_COUNT_MARKER_OPERANDS_H

#include "count/marker/notes.h"

#define RS_MOST_MARKER_ARGUMENTS 12

struct rs_marker_operand {
    char fetch[48]; /* "%bx", "-8(%bp)", "\5"; "" when the kernel cannot fetch it */
    uint8_t size;
    bool is_signed, is_constant;
};

/* Gives how many the site has. */
size_t rs_marker_operands(const struct rs_elf *elf, const struct rs_marker_site *site,
                          struct rs_marker_operand operands[RS_MOST_MARKER_ARGUMENTS]);

#endif
