/* SPDX-License-Identifier: MIT */
/* The moments that a real JVM shows too seldom to test, on a made-up one. */
#include "base/clock.h"
#include "fake_jvm.h"
#include "runtime/hotspot/x86_64.h"
#include "support/faults.h"
#include "support/unit.h"

#define MAIN "Main.main(Cart.java:101) native"
#define OUTER "shop.Cart.outer(shop/Cart.java:0) "
#define INLINED "shop.Cart.inner(shop/Cart.java:120) shop.Cart.outer(shop/Cart.java:111) "
#define COMPILED_SP (FAKE_MAIN_SP - COMPILED_FRAME_SIZE)
#define JUNK 0x1234

static struct fake_jvm jvm;

/* `main` has called the compiled method. */
static void start(uint32_t version)
{
    fake_jvm_free(&jvm);
    fake_jvm_init(&jvm, version);
    *fake_slot(&jvm, FAKE_MAIN_SP - 8) = jvm.interpreter + AT_RUNNING;
    *fake_slot(&jvm, FAKE_MAIN_SP - 16) = FAKE_MAIN_FP;
}

static int finish(void **state RS_UNUSED)
{
    fake_jvm_free(&jvm);
    jvm.state = NULL;
    return 0;
}

static struct rs_registers at(uint64_t pc, uint64_t sp, uint64_t fp)
{
    struct rs_registers registers = {pc, .exact = true};
    rs_register_set(&registers, RS_JVM_SP, sp);
    rs_register_set(&registers, RS_JVM_FP, fp);
    return registers;
}

static const char *walk(unsigned milliseconds, struct rs_registers registers)
{
    return fake_walk(&jvm, RS_SECOND + milliseconds * RS_MILLISECOND, &registers);
}

static const char *walk_compiled(unsigned milliseconds)
{
    return walk(milliseconds, at(jvm.compiled + AT_BODY, COMPILED_SP, JUNK));
}

static const char *walk_interpreted(unsigned milliseconds)
{
    return walk(milliseconds, at(jvm.interpreter + AT_RUNNING, FAKE_MAIN_SP, FAKE_MAIN_FP));
}

TEST(every_instruction_of_a_compiled_method)
{
    static const struct {
        unsigned offset, depth;
        uint64_t fp;
        const char *stack;
    } cases[] = {
        {0, 8, FAKE_MAIN_FP, OUTER MAIN},       {AT_PUSH, 8, FAKE_MAIN_FP, OUTER MAIN},
        {AT_SUB, 16, FAKE_MAIN_FP, OUTER MAIN}, {AT_BODY, 48, JUNK, INLINED MAIN},
        {AT_SPILLED, 56, JUNK, INLINED MAIN},   {AT_AFTER_CALL, 48, JUNK, OUTER MAIN},
        {AT_POP, 16, JUNK, OUTER MAIN},         {AT_RETURN, 8, FAKE_MAIN_FP, OUTER MAIN},
    };
    for (uint32_t version = 17; version <= 25; version += 4) {
        start(version);
        for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
            assert_string_equal(walk(0, at(jvm.compiled + cases[i].offset, FAKE_MAIN_SP - cases[i].depth, cases[i].fp)),
                                cases[i].stack);
            assert_int_equal(jvm.end, RS_STACK_WHOLE);
        }
    }
}

TEST(a_prologue_whose_first_instruction_was_overwritten)
{
    start(17);
    fake_put(&jvm, jvm.compiled, 5, 0x1000e9);
    assert_string_equal(walk(0, at(jvm.compiled + AT_SUB, FAKE_MAIN_SP - 16, FAKE_MAIN_FP)), OUTER MAIN);
}

TEST(on_the_way_from_compiled_to_interpreted_code_and_back)
{
    start(21);
    uint64_t back = jvm.compiled + AT_AFTER_CALL;
    /* The frame pointer is still that of `main`, and following it would skip the compiled method. */
    struct rs_registers registers = at(jvm.adapter + 8, COMPILED_SP - 16, FAKE_MAIN_FP);
    rs_register_set(&registers, 0, back);
    rs_register_set(&registers, RS_JVM_BCP_REGISTER, COMPILED_SP);
    rs_register_set(&registers, RS_JVM_METHOD_REGISTER, jvm.inner.address);
    assert_string_equal(walk(0, registers), "I2C/C2I adapters " INLINED MAIN);

    registers.pc = jvm.interpreter + AT_POPPED_RETURN;
    assert_string_equal(walk(0, registers), "shop.Cart.inner(shop/Cart.java:120) " INLINED MAIN);

    uint64_t fp = COMPILED_SP - 40;
    fake_slot(&jvm, fp)[0] = FAKE_MAIN_FP;
    fake_slot(&jvm, fp)[1] = back;
    registers.pc = jvm.interpreter + AT_FILLING;
    registers.values[RS_JVM_SP] = registers.values[RS_JVM_FP] = fp;
    assert_string_equal(walk(0, registers), "shop.Cart.inner(shop/Cart.java:120) " INLINED MAIN);

    registers = at(jvm.interpreter + AT_LEFT, fp + 8, FAKE_MAIN_FP);
    rs_register_set(&registers, RS_JVM_METHOD_REGISTER, COMPILED_SP);
    assert_string_equal(walk(0, registers), INLINED MAIN);
}

TEST(an_inlined_method_is_named_only_where_it_is_sure)
{
    /* Each takes the place of the body, and has two places. Scope 4 is in `inner`, and 1 in `outer`. */
    static const struct {
        char code[14];
        int32_t places[4];
        bool is_inner;
    } cases[] = {
        {"\x90\x90\x90\x90\x90\x90\x90\x90\xe8", {0, 4, 13, 4}},       /* no loop */
        {"\x90\x90\xff\xd0\xff\xd0\x75\xf8\xe8", {4, 4, 6, 4}, true},  /* a loop with two calls */
        {"\x90\x90\xff\xd0\xff\xd0\x75\xf8\xe8", {4, 4, 6, 1}},        /* of which one is another's */
        {"\x90\x90\xff\xd0\x90\x90\x75\xf8\xe8", {4, 4, 13, 4}},       /* with one call */
        {"\x90\x90\x90\x41\x85\x02\x75\xf8\xe8", {3, 4, 13, 1}, true}, /* with its poll */
        {"\x90\x90\x90\x75\xfb\x85\x45\x00\xe8", {5, 4, 13, 1}, true}, /* before its poll */
        {"\x90\x90\x90\x75\xfb\x90\x90\x90\xe8", {0, 4, 13, 4}},       /* before a call */
    };
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        start(17);
        fake_put(&jvm, jvm.oop_map_count, 4, 2);
        for (size_t j = 0; j < AT_AFTER_CALL - AT_BODY; j++)
            fake_put(&jvm, jvm.compiled + AT_BODY + j, 1, (uint8_t)cases[i].code[j]);
        for (size_t j = 0; j < 4; j++)
            fake_put(&jvm, jvm.pc_descs + 8 + 4 * j, 4, (uint64_t)cases[i].places[j] + (j % 2 ? 0 : AT_BODY));
        assert_string_equal(walk(0, at(jvm.compiled + AT_BODY + 1, COMPILED_SP, JUNK)),
                            cases[i].is_inner ? INLINED MAIN : "shop.Cart.outer(shop/Cart.java:111) " MAIN);
    }
}

TEST(a_call_through_a_stub_of_the_method_itself)
{
    start(17);
    *fake_slot(&jvm, COMPILED_SP - 8) = jvm.compiled + AT_AFTER_CALL;
    assert_string_equal(walk(0, at(jvm.compiled + AT_DEOPT_HANDLER, COMPILED_SP - 8, JUNK)), INLINED MAIN);
}

TEST(a_deoptimized_frame)
{
    start(25);
    *fake_slot(&jvm, COMPILED_SP - 8) = jvm.compiled + AT_DEOPT_HANDLER;
    *fake_slot(&jvm, COMPILED_SP + ORIGINAL_PC_OFFSET) = jvm.compiled + AT_AFTER_CALL;
    assert_string_equal(walk(0, at(jvm.compiled, COMPILED_SP - 8, JUNK)), OUTER INLINED MAIN);
}

TEST(frames_that_fail_their_checks)
{
    start(17);
    *fake_slot(&jvm, COMPILED_SP - 8) = jvm.compiled + AT_SPILLED;
    assert_string_equal(walk(0, at(jvm.compiled, COMPILED_SP - 8, JUNK)), OUTER "?");
    assert_int_equal(jvm.end, RS_STACK_RUNTIME);

    fake_interpreted_frame(&jvm, &jvm.main, 20);
    assert_string_equal(walk_interpreted(0), "?");
    fake_interpreted_frame(&jvm, &jvm.main, 0);
    *fake_slot(&jvm, FAKE_MAIN_FP - 48) = jvm.inner.pool_cache;
    assert_string_equal(walk_interpreted(0), "?");

    /* A scope that is its own caller. */
    start(17);
    fake_put(&jvm, jvm.scopes + 4, 1, 4);
    assert_string_equal(walk_compiled(0), "?");
}

TEST(code_that_is_replaced)
{
    start(21);
    assert_string_equal(walk_compiled(0), INLINED MAIN);
    fake_put(&jvm, jvm.compile_id, 4, 2);
    fake_put(&jvm, jvm.scopes + 6, 1, 1 + 1 + 15);
    assert_string_equal(walk_compiled(5), INLINED MAIN);
    assert_string_equal(walk_compiled(20), "?");
    assert_string_equal(walk_compiled(25), "?");
    assert_string_equal(walk_compiled(40),
                        "shop.Cart.inner(shop/Cart.java:121) shop.Cart.outer(shop/Cart.java:111) " MAIN);
}

TEST(code_that_was_compiled_after_the_sample)
{
    start(17);
    fake_put(&jvm, jvm.symbols[RS_JVM_LAST_COMPILE_ID], 4, 1);
    assert_string_equal(walk_interpreted(0), MAIN);
    fake_put(&jvm, jvm.compile_id, 4, 2);
    fake_put(&jvm, jvm.symbols[RS_JVM_LAST_COMPILE_ID], 4, 2);
    assert_string_equal(walk_compiled(5), "?");
    assert_string_equal(walk_compiled(40), INLINED MAIN);
}

TEST(a_sample_within_an_instruction)
{
    start(17);
    assert_string_equal(walk(0, at(jvm.compiled + AT_BODY + 1, COMPILED_SP, JUNK)), "?");
}

TEST(a_sample_whose_code_leads_to_no_caller)
{
    start(17);
    assert_string_equal(walk(0, at(jvm.compiled + AT_BODY, COMPILED_SP - 16, JUNK)), "?");
}

TEST(a_waiting_thread_is_only_in_a_native_method)
{
    start(21);
    assert_int_equal(fake_waiting_caller(&jvm), 0);
    fake_put(&jvm, jvm.main.address + 8, 2, 0x100);
    assert_int_equal(fake_waiting_caller(&jvm), jvm.interpreter + AT_RUNNING);
}

TEST(a_class_that_is_replaced)
{
    start(25);
    assert_string_equal(walk_interpreted(0), MAIN);
    fake_put(&jvm, jvm.main.class_name + 2, 1, 'R');
    fake_put(&jvm, jvm.unloaded_classes, 8, 1);
    assert_string_equal(walk_interpreted(5), MAIN);
    assert_string_equal(walk_interpreted(12), "?");
    /* Nor is a method that is seen for the first time known to be from before the unloading. */
    fake_interpreted_frame(&jvm, &jvm.inner, 0);
    assert_string_equal(walk_interpreted(13), "?");
    fake_interpreted_frame(&jvm, &jvm.main, 11);
    assert_string_equal(walk_interpreted(100000), "Rain.main(Cart.java:101) native");
}

TEST(a_class_that_is_replaced_some_time_after_its_unloading)
{
    start(21);
    assert_string_equal(walk_interpreted(0), MAIN);
    fake_put(&jvm, jvm.unloaded_classes, 8, 1);
    assert_string_equal(walk_interpreted(12), MAIN);
    fake_put(&jvm, jvm.main.class_name + 2, 1, 'R');
    assert_string_equal(walk_interpreted(100000), "Rain.main(Cart.java:101) native");
}

TEST(a_process_that_has_ended)
{
    start(17);
    assert_string_equal(walk_compiled(0), INLINED MAIN);
    jvm.is_gone = true;
    assert_string_equal(walk(100, at(jvm.compiled + AT_SPILLED, COMPILED_SP - 8, JUNK)), INLINED MAIN);
    fake_interpreted_frame(&jvm, &jvm.lambda, 0);
    assert_string_equal(walk_compiled(101), INLINED "?");
}

TEST(names_are_stable_and_in_utf8)
{
    start(17);
    fake_interpreted_frame(&jvm, &jvm.lambda, 0);
    assert_string_equal(walk_interpreted(0), "Cart$$Lambda.\xf0\x90\x90\x80(Cart.java:100) native");
}

TEST(versions_that_are_not_read)
{
    start(99);
    assert_string_equal(walk_compiled(0), "");
    assert_non_null(strstr(jvm.report, "JDK 99"));
    assert_non_null(strstr(jvm.report, "-XX:+DumpPerfMapAtExit"));
    start(9);
    assert_string_equal(walk_compiled(0), "");
    assert_null(strstr(jvm.report, "-XX:+DumpPerfMapAtExit"));
}

TEST(a_vm_that_is_still_starting)
{
    start(21);
    fake_put(&jvm, jvm.version_variable, 4, 0);
    assert_string_equal(walk_compiled(0), "");
    fake_put(&jvm, jvm.version_variable, 4, 21);
    assert_string_equal(walk_compiled(20), INLINED MAIN);
    assert_string_equal(jvm.report, "");
}

static int walk_both_kinds(void *context RS_UNUSED, struct rs_error *error RS_UNUSED)
{
    start(21);
    const char *stack = walk_compiled(0);
    /* Out of memory, frames are missing or lack their lines. */
    assert_true(fault_was_injected() || strcmp(stack, INLINED MAIN) == 0);
    return finish(NULL);
}

TEST(each_allocation_fails_in_turn)
{
    sweep_faults(walk_both_kinds, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_instruction_of_a_compiled_method),
        cmocka_unit_test(a_prologue_whose_first_instruction_was_overwritten),
        cmocka_unit_test(on_the_way_from_compiled_to_interpreted_code_and_back),
        cmocka_unit_test(an_inlined_method_is_named_only_where_it_is_sure),
        cmocka_unit_test(a_call_through_a_stub_of_the_method_itself),
        cmocka_unit_test(a_deoptimized_frame),
        cmocka_unit_test(frames_that_fail_their_checks),
        cmocka_unit_test(code_that_is_replaced),
        cmocka_unit_test(a_class_that_is_replaced),
        cmocka_unit_test(a_class_that_is_replaced_some_time_after_its_unloading),
        cmocka_unit_test(a_process_that_has_ended),
        cmocka_unit_test(names_are_stable_and_in_utf8),
        cmocka_unit_test(versions_that_are_not_read),
        cmocka_unit_test(a_vm_that_is_still_starting),
        cmocka_unit_test(code_that_was_compiled_after_the_sample),
        cmocka_unit_test(a_sample_within_an_instruction),
        cmocka_unit_test(a_sample_whose_code_leads_to_no_caller),
        cmocka_unit_test(a_waiting_thread_is_only_in_a_native_method),
        cmocka_unit_test(each_allocation_fails_in_turn),
    };
    return cmocka_run_group_tests(tests, NULL, finish);
}
