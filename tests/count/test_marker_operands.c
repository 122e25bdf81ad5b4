/* SPDX-License-Identifier: MIT */
#include "base/buffer.h"
#include "count/marker/operands.h"
#include "support/unit.h"

/* `expected` has "FETCH:TYPE " for each operand, and "? " for one that cannot be fetched. */
static void check(uint16_t machine, const char *text, const char *expected)
{
    struct rs_elf elf = {.machine = machine, .address_size = 8};
    struct rs_marker_operand operands[RS_MOST_MARKER_ARGUMENTS];
    struct rs_buffer found = {0};
    size_t count = rs_marker_operands(&elf, &(struct rs_marker_site){.operands = text}, operands);
    for (const struct rs_marker_operand *operand = operands; operand < operands + count; operand++) {
        if (*operand->fetch)
            rs_buffer_printf(&found, "%s:%c%d ", operand->fetch, operand->is_signed ? 's' : 'u', 8 * operand->size);
        else
            rs_buffer_text(&found, "? ");
    }
    assert_string_equal(rs_buffer_string(&found), expected);
    rs_buffer_free(&found);
}

static void x86_operands(void **state RS_UNUSED)
{
    check(EM_X86_64, "8@%rbx -4@%r12d 1@%sil 2@%r8w %rax", "%bx:u64 %r12:s32 %si:u8 %r8:u16 %ax:u64 ");
    check(EM_X86_64, "8@-144(%rbp) -4@(%rsp) 4@0x10(%r9)", "-144(%bp):u64 +0(%sp):s32 +16(%r9):u32 ");
    check(EM_X86_64, "-4@$-1 4@$-1 -1@$200", "\\-1:s32 \\4294967295:u32 \\-56:s8 ");
    check(EM_X86_64, "1@%ah 8@(%rax,%rbx,8) 8f@%xmm0 8@%fs:16 4@lost(%rip) 8@$.LC0 16@%rax 8@%rdi",
          "? ? ? ? ? ? ? %di:u64 ");
}

static void arm64_operands(void **state RS_UNUSED)
{
    check(EM_AARCH64, "8@x0 -4@w19 8@sp 8@xzr -4@-5", "%x0:u64 %x19:s32 %sp:u64 \\0:u64 \\-5:s32 ");
    check(EM_AARCH64, "8@[sp, 16] -4@[x1] 2@[x29, #-8]", "+16(%sp):u64 +0(%x1):s32 -8(%x29):u16 ");
    check(EM_AARCH64, "8@[x0, x1, lsl 3] 4@[x0, #:lo12:v] 8f@d0 8@x31 8@x2", "? ? ? ? %x2:u64 ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(x86_operands), cmocka_unit_test(arm64_operands)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
