/* SPDX-License-Identifier: MIT */
#include "output/annotate/disassembler.h"

#include <elf.h>

#include "support/unit.h"

static struct rs_decoded decode(uint16_t machine, const char *code, size_t size, bool is_known)
{
    struct rs_error error;
    struct rs_decoded decoded;
    struct rs_disassembler *disassembler = rs_disassembler_new(machine, false, &error);
    assert_non_null(disassembler);
    assert_int_equal(rs_disassemble(disassembler, (const uint8_t *)code, size, 0x1000, &decoded), is_known);
    rs_disassembler_free(disassembler);
    return decoded;
}

TEST(arm64_branches_have_targets)
{
    assert_string_equal(decode(EM_AARCH64, "\x10\x00\x00\x94", 4, true).text, "bl      #0x1040");
    assert_int_equal(decode(EM_AARCH64, "\x10\x00\x00\x94", 4, true).target, 0x1040);
    assert_int_equal(decode(EM_AARCH64, "\x40\x00\x00\xb4", 4, true).target, 0x1008); /* cbz x0 */
    assert_int_equal(decode(EM_AARCH64, "\x00\x00\x3f\xd6", 4, true).target, 0);      /* blr x0 */
    assert_int_equal(decode(EM_AARCH64, "\x00\x04\x00\x91", 4, true).target, 0);      /* add x0, x0, #1 */
    assert_int_equal(decode(EM_AARCH64, "\xff\xff\xff\xff", 4, false).size, 4);
}

TEST(only_direct_x86_calls_have_targets)
{
    assert_int_equal(decode(EM_X86_64, "\xe8\x10\x00\x00\x00", 5, true).target, 0x1015);
    assert_int_equal(decode(EM_X86_64, "\xff\x14\x25\x00\x20\x00\x00", 7, true).target, 0); /* call *0x2000 */
    assert_int_equal(decode(EM_X86_64, "\xe8\x10", 2, false).size, 0);
    assert_null(rs_disassembler_new(EM_S390, false, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arm64_branches_have_targets),
        cmocka_unit_test(only_direct_x86_calls_have_targets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
