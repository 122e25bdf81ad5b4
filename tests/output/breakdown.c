/* SPDX-License-Identifier: MIT */
/* Sums and trees over profiles that are made by hand. Functions are letters; lower case is inlined. */
#include <ctype.h>

#include "output/common/call_tree.h"
#include "output/common/labels.h"
#include "output/text/tree_text.h"
#include "support/unit.h"

static const char letters[] = "A\0B\0C\0D\0M\0i";
static struct rs_profile profile;

static int make_profile(void **state RS_UNUSED)
{
    static const char *const comms[] = {"one", "two", "one"};
    profile = (struct rs_profile){0};
    bool ok = rs_vector_push(&profile.modules, (struct rs_profile_module){.name = "app"});
    for (uint32_t i = 0; ok && i < sizeof letters / 2; i++) {
        struct rs_profile_function function = {
            .name = &letters[2 * i], .named = true, .inlined = islower(letters[2 * i])};
        ok = rs_vector_push(&profile.functions, function) &&
             rs_vector_push(&profile.frames, (struct rs_profile_frame){.function = i});
    }
    for (uint32_t i = 0; ok && i < RS_COUNT_OF(comms); i++)
        ok = rs_vector_push(&profile.threads, (struct rs_profile_thread){7, 7 + (int32_t)i, comms[i], "one"}) &&
             rs_vector_push(&profile.contexts, (struct rs_profile_context){.thread = i});
    return !ok;
}

static int free_profile(void **state RS_UNUSED)
{
    rs_vector_free(&profile.modules);
    rs_vector_free(&profile.functions);
    rs_vector_free(&profile.frames);
    rs_vector_free(&profile.threads);
    rs_vector_free(&profile.contexts);
    rs_vector_free(&profile.stacks);
    rs_vector_free(&profile.rows);
    return 0;
}

/* `calls` is outermost first. */
static void add_row(uint32_t thread, const char *calls, uint64_t samples)
{
    uint32_t stack = RS_NONE;
    for (; *calls; calls++) {
        uint32_t frame = (uint32_t)((const char *)memchr(letters, *calls, sizeof letters) - letters) / 2;
        assert_true(rs_vector_push(&profile.stacks, (struct rs_profile_stack){stack, frame}));
        stack = (uint32_t)profile.stacks.count - 1;
    }
    assert_true(rs_vector_push(&profile.rows, (struct rs_profile_row){thread, stack, samples, 10 * samples}));
}

static struct rs_breakdown *break_down(const char *keys, bool children)
{
    struct rs_breakdown_options options = {.children = children};
    assert_int_equal(rs_sort_keys_parse(keys, &options.keys, NULL), 0);
    struct rs_breakdown *breakdown = rs_breakdown_new(&profile, &options, NULL);
    assert_non_null(breakdown);
    return breakdown;
}

TEST(sums_agree_with_counting_by_hand)
{
    enum {
        ROWS = 300
    };
    static char calls[ROWS][12];
    uint64_t seed = 4;
    for (uint32_t row = 0; row < ROWS; row++) {
        for (size_t i = 0, depth = 1 + next_random(&seed) % 10; i < depth; i++)
            calls[row][i] = "ABCDi"[next_random(&seed) % (i ? 5 : 4)];
        add_row(row % 3, calls[row], row + 1);
    }
    struct rs_breakdown *breakdown = break_down("comm,sym", true);
    assert_int_equal(breakdown->entries.count, 2 * 5);
    assert_int_equal(breakdown->whole.samples, ROWS * (ROWS + 1) / 2);
    for (const struct rs_entry *entry = breakdown->entries.items; entry < breakdown->entries.items + 10; entry++) {
        char name = rs_entry_function(breakdown, entry)->name[0];
        uint64_t self = 0, total = 0, listed = 0;
        for (uint32_t row = 0; row < ROWS; row++) {
            if ((row % 3 == 1) != (entry->context == 1))
                continue;
            size_t leaf = strlen(calls[row]) - 1;
            while (calls[row][leaf] == 'i')
                leaf--;
            self += calls[row][leaf] == name ? row + 1 : 0;
            total += strchr(calls[row], name) ? row + 1 : 0;
        }
        size_t count;
        const uint32_t *rows = rs_breakdown_rows_of(breakdown, entry, &count);
        assert_non_null(rows);
        for (size_t i = 0; i < count; i++)
            listed += profile.rows.items[rows[i]].samples;
        assert_int_equal(entry->self.samples, self);
        assert_int_equal(entry->total.period, 10 * total);
        assert_int_equal(listed, total);
        assert_true(entry == breakdown->entries.items || entry[-1].total.period >= entry->total.period);
    }
    rs_breakdown_free(breakdown);
}

TEST(functions_that_only_share_a_name_stay_apart)
{
    profile.functions.items[1].name = "A";
    profile.functions.items[1].start = 0x100;
    add_row(0, "MA", 2);
    add_row(2, "MB", 1);
    static const struct {
        const char *keys;
        size_t entries;
    } cases[] = {{"sym", 2}, {"dso", 1}, {"comm", 1}, {"pid", 2}, {"tgid", 1}, {"site", 2}};
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        struct rs_breakdown *breakdown = break_down(cases[i].keys, false);
        assert_int_equal(breakdown->entries.count, cases[i].entries);
        rs_breakdown_free(breakdown);
    }
}

static void assert_graph(char name, enum rs_tree_kind kind, const char *how, const char *expected)
{
    struct rs_breakdown *breakdown = break_down("sym", true);
    struct rs_call_tree *tree = rs_call_tree_new(breakdown, RS_KEY_SYM, NULL);
    assert_non_null(tree);
    const struct rs_entry *entry = breakdown->entries.items;
    while (name && rs_entry_function(breakdown, entry)->name[0] != name)
        entry++;
    tree->folds_recursion = !name;
    assert_int_equal(rs_call_tree_build(tree, name ? entry : NULL, kind, NULL), 0);
    struct rs_graph_options options = RS_GRAPH_DEFAULTS;
    struct rs_sink sink = {0};
    struct rs_tree_text text = {tree, breakdown->whole.period, &(struct rs_text_style){0}, 0};
    assert_int_equal(rs_graph_options_parse(how, &options, NULL), 0);
    if (name)
        rs_put_graph(&text, &options, &sink);
    else
        rs_put_outline(&text, 4, &sink.buffer);
    assert_string_equal(rs_buffer_string(&sink.buffer), expected);
    rs_sink_abandon(&sink);
    rs_call_tree_free(tree);
    rs_breakdown_free(breakdown);
}

TEST(trees_run_both_ways)
{
    add_row(0, "MAC", 50);
    add_row(0, "MBC", 20);
    add_row(0, "MBCBCD", 25);
    add_row(0, "MD", 5);
    assert_graph('C', RS_TREE_CALLERS, "folded,count", "50 C;A;M\n25 C;B;C;B;M\n20 C;B;M\n");
    assert_graph('C', RS_TREE_CALLEES, "folded,period", "700 C\n250 C;B;C;D\n");
    assert_graph('C', RS_TREE_PATHS, "folded,21", "50.00% M;A;C\n25.00% C;B;C;D\n");
    assert_graph('C', RS_TREE_CALLERS, "folded,0,1", "50.00% C;A;M\n");
    assert_graph('D', RS_TREE_CALLERS, "fractal",
                 "            |\n"
                 "            ---D\n"
                 "               |          \n"
                 "               |--83.33%--C\n"
                 "               |          B\n"
                 "               |          C\n"
                 "               |          B\n"
                 "               |          M\n"
                 "               |          \n"
                 "                --16.67%--M\n\n");
    assert_graph(0, RS_TREE_CALLEES, "",
                 "  100.00%  M\n"
                 "   50.00%  |-A > C\n"
                 "   45.00%  `-B > C\n"
                 "   25.00%    `-D\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(sums_agree_with_counting_by_hand, make_profile, free_profile),
        cmocka_unit_test_setup_teardown(functions_that_only_share_a_name_stay_apart, make_profile, free_profile),
        cmocka_unit_test_setup_teardown(trees_run_both_ways, make_profile, free_profile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
