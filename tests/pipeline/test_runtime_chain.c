/* SPDX-License-Identifier: MIT */
/* A program's own frames in a call chain, and the hiding of the native ones that they stand for. */
#include "runtime/chain.h"
#include "support/unit.h"

#define USER ((uint64_t)PERF_CONTEXT_USER)
#define KERNEL ((uint64_t)PERF_CONTEXT_KERNEL)
#define HV ((uint64_t)PERF_CONTEXT_HV)

struct shown {
    uint64_t ip;
    uint64_t entries[600]; /* a frame of the program is its number; an exact one of those is its number plus 1000 */
    size_t count;
};

/* One letter a frame, innermost first: n native, h hidden, i hidden and inferred, x exact, a digit the program's. */
static struct shown show(const char *frames, bool in_kernel, enum rs_stack_end end)
{
    static const uint64_t kernel[] = {KERNEL, 0xffffffff81000000};
    struct rs_runtime_stack stack = {.end = end};
    struct rs_arena arena = {0};
    for (size_t i = 0; frames[i]; i++) {
        struct rs_native_frame native = {0x1000 + i, .exact = !i || frames[i] == 'x',
                                         .begins_inferred = frames[i] == 'i'};
        if (frames[i] <= '9')
            rs_runtime_add(&stack, (uint32_t)(frames[i] - '0'));
        else
            rs_runtime_keep(&stack, &native, frames[i] == 'h' || frames[i] == 'i');
    }
    struct rs_chain chain = {kernel};
    assert_true(rs_runtime_chain_write(&stack, in_kernel ? 2 : 0, &arena, &chain));
    struct shown shown = {in_kernel ? kernel[1] : 0x1000};
    uint32_t count = (uint32_t)chain.count;
    assert_true(rs_runtime_chain_hide(&chain.entries, &count, &shown.ip, &arena));
    for (; shown.count < count; shown.count++) {
        uint64_t entry = chain.entries[shown.count];
        uint64_t number = (entry - RS_RUNTIME_BASE) >> RS_RUNTIME_FRAME_SHIFT;
        shown.entries[shown.count] = !rs_is_runtime_address(entry) ? entry : entry & 1 ? number : number + 1000;
    }
    rs_vector_free(&stack.frames);
    rs_arena_free(&arena);
    return shown;
}

#define assert_entries(shown, ...)                                                                                     \
    do {                                                                                                               \
        const uint64_t expected[] = {__VA_ARGS__};                                                                     \
        assert_int_equal((shown).count, RS_COUNT_OF(expected));                                                        \
        assert_memory_equal((shown).entries, expected, sizeof expected);                                               \
    } while (0)

static void a_sample_in_the_interpreter_falls_in_the_programs_function(void **state RS_UNUSED)
{
    struct shown shown = show("hh12hn", false, RS_STACK_WHOLE);
    assert_entries(shown, USER, 1001, 2, 0x1005);
    assert_int_equal((shown.ip - RS_RUNTIME_BASE) >> RS_RUNTIME_FRAME_SHIFT, 1);
}

static void a_sample_in_other_code_stays_there(void **state RS_UNUSED)
{
    struct shown shown = show("nh1hxh2", false, RS_STACK_WHOLE);
    assert_entries(shown, USER, 0x1000, 1, USER, 0x1004, 2);
    assert_int_equal(shown.ip, 0x1000);
    shown = show("h1", true, RS_STACK_WHOLE);
    assert_entries(shown, KERNEL, 0xffffffff81000000, USER, 1001);
    assert_int_equal(shown.ip, 0xffffffff81000000);
}

static void frames_that_nothing_stands_for_are_shown(void **state RS_UNUSED)
{
    struct shown shown = show("hn1nh", false, RS_STACK_WHOLE);
    assert_entries(shown, USER, 0x1000, 0x1001, 1, 0x1003, 0x1004);
}

static void marks_outlive_the_frames_that_had_them(void **state RS_UNUSED)
{
    struct shown shown = show("n1i0", false, RS_STACK_COPY_TOO_SMALL);
    assert_entries(shown, USER, 0x1000, 1, HV, USER, RS_UNREADABLE_FRAME, HV, USER);
}

static void a_long_run_of_hidden_frames_loses_no_other(void **state RS_UNUSED)
{
    char frames[303] = "n";
    memset(frames + 1, 'h', 300);
    frames[301] = '1';
    struct shown shown = show(frames, false, RS_STACK_WHOLE);
    assert_int_equal(shown.count, 2 + 45 + 1);
    assert_int_equal(shown.entries[shown.count - 1], 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sample_in_the_interpreter_falls_in_the_programs_function),
        cmocka_unit_test(a_sample_in_other_code_stays_there),
        cmocka_unit_test(frames_that_nothing_stands_for_are_shown),
        cmocka_unit_test(marks_outlive_the_frames_that_had_them),
        cmocka_unit_test(a_long_run_of_hidden_frames_loses_no_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
