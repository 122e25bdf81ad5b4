/* SPDX-License-Identifier: MIT */
/* Go's moduledata and function table. `test_symbol_go FOLDER` writes the seeds. */
#include "fuzz.h"
#include "symbol/go.h"

static void describe(struct rs_go_names *names, uint64_t address)
{
    struct rs_answer answer;
    rs_answer_clear(&answer);
    if (rs_go_describe(names, address, true, &answer) && (!answer.count || address - answer.start >= answer.size))
        abort();
    use_answer(&answer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct rs_elf *elf = rs_elf_from_memory(data, size, NULL);
    struct rs_go_names names = {elf ? rs_go_table_new(elf) : NULL};
    for (uint32_t i = 0; names.table && i < RS_MIN(rs_go_function_count(names.table), 16); i++) {
        struct rs_go_function function;
        uint32_t frame_size;
        if (!rs_go_function_at(names.table, i, &function))
            continue;
        rs_go_is_wrapper(&names, &function);
        for (uint64_t at = 0; at <= RS_MIN(function.size, 64); at += 4) {
            rs_go_frame_size(names.table, &function, function.start + at, &frame_size);
            describe(&names, function.start + at);
        }
    }
    rs_go_names_free(&names);
    rs_elf_release(elf);
    return 0;
}
