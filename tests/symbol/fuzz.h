/* SPDX-License-Identifier: MIT */
/* What this area's fuzzers share. */
#ifndef RS_TESTS_SYMBOL_FUZZ_H
#define RS_TESTS_SYMBOL_FUZZ_H

#include <stdlib.h>
#include <sys/mman.h>

#include "base/file.h"
#include "symbol/jit_code.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline int file_of(const uint8_t *data, size_t size)
{
    int fd = memfd_create("input", MFD_CLOEXEC);
    if (fd < 0 || rs_file_write_all(fd, data, size) < 0)
        abort();
    return fd;
}

/* Touches every byte of an answer's strings, for the sanitizers. */
static inline void use_answer(const struct rs_answer *answer)
{
    for (uint32_t i = 0; i < answer->count; i++) {
        const struct rs_source_frame *frame = &answer->frames[i];
        RS_UNUSED volatile size_t length =
            (frame->raw_name ? strlen(frame->raw_name) : 0) + (frame->file ? strlen(frame->file) : 0);
    }
}

static inline void use_and_free_jit_code(struct rs_jit_code *code)
{
    rs_code_history history = {0};
    for (size_t i = 0; i < RS_MIN(code->functions.count, 32); i++) {
        uint64_t address = code->functions.items[i].start + code->functions.items[i].size / 2;
        if (!rs_jit_code_history(code, address, &history))
            abort();
        if (rs_jit_code_at(code, address, 25) > code->functions.count)
            abort();
        for (size_t version = 0; version < history.count; version++) {
            struct rs_answer answer;
            rs_answer_clear(&answer);
            rs_jit_code_describe(code, history.items[version].epoch, address, &answer);
            use_answer(&answer);
            if ((version && history.items[version - 1].from >= history.items[version].from) ||
                (answer.count && address - answer.start >= answer.size))
                abort();
        }
    }
    rs_vector_free(&history);
    rs_jit_code_free(code);
}

#endif
