/* SPDX-License-Identifier: MIT */
/* The input is code with no unwind data, for both architectures. */
#include "base/cursor.h"
#include "unwind/infer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static ssize_t read_input(void *file, uint64_t offset, void *bytes, size_t size)
{
    struct rs_cursor input = *(struct rs_cursor *)file;
    rs_cursor_seek(&input, offset);
    size = RS_MIN(size, rs_cursor_left(&input));
    memcpy(bytes, input.at, size);
    return (ssize_t)size;
}

static void examine(const struct rs_arch *arch, struct rs_code *code, uint64_t offset)
{
    uint64_t target;
    struct rs_rule rule = {0};
    if (rs_infer_rule(arch, code, offset, !offset, &rule) && (rule.cfa_offset < 0 || rule.return_address_offset > 0))
        __builtin_trap();
    rs_is_entry_code(arch, code, 0, offset);
    arch->call_before(code, offset, &target);
    arch->is_signal_trampoline(code, offset);
    arch->ends_thread(code, offset);
    arch->follows_clone(code, offset);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct rs_cursor input = rs_cursor_over(data, size, false);
    struct rs_code code = {read_input, &input};
    for (uint64_t offset = 0; offset <= 8; offset += 8) {
        examine(&rs_arch_x86_64, &code, offset);
        examine(&rs_arch_arm64, &code, offset);
    }
    return 0;
}
