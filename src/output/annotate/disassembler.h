/* SPDX-License-Identifier: MIT */
/* Machine code as text, through capstone, which is opened on demand. One thread at a time. */
#ifndef RS_OUTPUT_ANNOTATE_DISASSEMBLER_H
#define RS_OUTPUT_ANNOTATE_DISASSEMBLER_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

struct rs_disassembler;

struct rs_decoded {
    size_t size;
    char text[200];
    uint64_t target; /* of a direct call or jump; otherwise 0 */
};

/* `machine` is EM_X86_64, EM_386 or EM_AARCH64. */
struct rs_disassembler *rs_disassembler_new(uint16_t machine, bool intel_syntax, struct rs_error *error);
void rs_disassembler_free(struct rs_disassembler *disassembler);
/* False when the bytes are no instruction that capstone knows; `size` is then its length, or 0 if that is unknown. */
bool rs_disassemble(struct rs_disassembler *disassembler, const uint8_t *code, size_t size, uint64_t address,
                    struct rs_decoded *decoded);

#endif
