/* SPDX-License-Identifier: MIT */
#include "base/clock.h"
#include "base/cursor.h"
#include "export/sketch.h"
#include "output/export/flame_svg.h"
#include "output/export/protobuf.h"
#include "output/export/tracks.h"
#include "support/faults.h"
#include "support/unit.h"

static size_t count_of(const char *text, size_t size, const char *part)
{
    size_t count = 0;
    for (size_t at = 0, length = strlen(part); at + length <= size; at++)
        count += text[at] == part[0] && !memcmp(text + at, part, length);
    return count;
}

TEST(a_delimited_field_of_any_length_reads_back)
{
    const size_t lengths[] = {0, 1, 127, 128, 16383, 16384, 3000000};
    for (size_t i = 0; i < RS_COUNT_OF(lengths); i++) {
        struct rs_buffer out = {0};
        size_t mark = rs_proto_begin(&out, 6);
        rs_buffer_fill(&out, 'x', lengths[i]);
        rs_proto_end(&out, mark);
        struct rs_cursor cursor = rs_cursor_over(out.data, out.size, false);
        assert_int_equal(rs_cursor_uleb128(&cursor), 6 << 3 | RS_PROTO_DELIMITED);
        assert_int_equal(rs_cursor_uleb128(&cursor), lengths[i]);
        assert_int_equal(rs_cursor_left(&cursor), lengths[i]);
        assert_int_equal(count_of((const char *)cursor.at, lengths[i], "x"), lengths[i]);
        rs_buffer_free(&out);
    }
}

static int compare_times(const void *a, const void *b)
{
    return RS_COMPARE(((const struct rs_profile_moment *)a)->time, ((const struct rs_profile_moment *)b)->time);
}

TEST(running_time_is_laid_between_the_waits)
{
    struct sketch sketch;
    sketch_begin(&sketch);
    uint32_t rows[] = {sketch_row(&sketch, SKETCH_WALL, RS_STATE_RUNNING, "a"),
                       sketch_row(&sketch, SKETCH_WALL, RS_STATE_RUNNING, "b"),
                       sketch_row(&sketch, SKETCH_WALL, RS_STATE_BLOCKED, "wait")};
    uint64_t seed = 1, now = RS_SECOND, gathered = 0, totals[3] = {0};
    for (int burst = 0; burst < 1000; burst++) {
        uint64_t run = 1 + next_random(&seed) % 1000, wait = 1 + next_random(&seed) % 5000;
        now += run;
        gathered += run;
        if (burst == 999 || next_random(&seed) % 3 == 0) {
            sketch_moment(&sketch, rows[burst % 2], now - gathered, gathered);
            gathered = 0;
        }
        sketch_moment(&sketch, rows[2], now, wait);
        now += wait;
    }
    rs_vector_sort(&sketch.profile->moments, compare_times);

    struct rs_tracks tracks;
    uint64_t reached = RS_SECOND;
    assert_true(rs_tracks_make(&tracks, sketch.profile, SKETCH_WALL, RS_TRACK_PER_TID));
    for (size_t i = 0; i < rs_track_length(&tracks, 0); i++) {
        const struct rs_profile_moment *moment = rs_track_at(&tracks, 0, i);
        assert_int_equal(moment->time, reached);
        reached += moment->period;
        totals[moment->row] += moment->period;
    }
    assert_int_equal(reached, now);
    for (size_t row = 0; row < RS_COUNT_OF(rows); row++)
        assert_int_equal(totals[row], sketch.profile->rows.items[row].period);
    rs_tracks_free(&tracks);
    sketch_end(&sketch);
}

static uint32_t paint_change(void *context RS_UNUSED, const struct rs_name_tree *tree, size_t node,
                             struct rs_buffer *note)
{
    int change = (int)(tree->weights[node].total[1] - tree->weights[node].total[0]);
    rs_buffer_printf(note, "<%+d>", change);
    return change > 0 ? 0xff0000 : 0x0000ff;
}

TEST(two_profiles_are_laid_over_each_other_by_name)
{
    struct sketch before, after;
    sketch_begin(&before);
    sketch_begin(&after);
    sketch_moment(&before, sketch_row(&before, SKETCH_CLOCK, RS_STATE_RUNNING, "main;parse"), 1, 30);
    sketch_moment(&before, sketch_row(&before, SKETCH_CLOCK, RS_STATE_RUNNING, "main;gone"), 2, 5);
    sketch_moment(&after, sketch_row(&after, SKETCH_CLOCK, RS_STATE_RUNNING, "main;send"), 1, 75);
    sketch_moment(&after, sketch_row(&after, SKETCH_CLOCK, RS_STATE_RUNNING, "main;parse"), 2, 25);
    struct rs_name_tree_input sides[] = {{before.profile, SKETCH_CLOCK, true}, {after.profile, SKETCH_CLOCK, true, 1}};
    struct rs_name_tree tree;
    assert_int_equal(rs_name_tree_make(&tree, sides, 2, NULL), 0);
    sketch_end(&before);
    sketch_end(&after);

    struct rs_sink sink = {0};
    struct rs_flame_graph graph = {.tree = &tree, .side = 1, .unit = "ns", .paint = paint_change};
    assert_int_equal(rs_flame_svg_write(&graph, &sink, NULL), 0);
    const char *svg = rs_buffer_string(&sink.buffer);
    assert_contains(svg, "x=\"0.00000%\" width=\"25.00000%\"><title>parse (25 ns, 25.00%; &lt;-5&gt;)</title>"
                         "<rect width=\"100%\" height=\"100%\" fill=\"#0000ff\"/>");
    assert_contains(svg, "x=\"25.00000%\" width=\"75.00000%\"><title>send (75 ns, 75.00%; &lt;+75&gt;)");
    assert_null(strstr(svg, "gone"));
    rs_sink_abandon(&sink);
    rs_name_tree_free(&tree);
}

TEST(too_much_for_a_viewer_is_thinned_and_said)
{
    struct sketch sketch;
    sketch_begin(&sketch);
    struct rs_buffer deep[2] = {0};
    uint32_t rows[2];
    for (int side = 0; side < 2; side++) {
        rs_buffer_text(&deep[side], "main");
        for (int depth = 0; depth < 200; depth++)
            rs_buffer_text(&deep[side], side ? ";odd" : ";even");
        rows[side] = sketch_row(&sketch, SKETCH_CLOCK, RS_STATE_RUNNING, rs_buffer_string(&deep[side]));
        rs_buffer_free(&deep[side]);
    }
    uint64_t now = RS_SECOND, period = 100 * RS_MICROSECOND;
    for (int i = 0; i < 50000; i++)
        sketch_moment(&sketch, rows[i % 2], now += period, period);
    sketch_moment(&sketch, sketch_row(&sketch, SKETCH_CLOCK, RS_STATE_RUNNING, "main;stall"), now + RS_SECOND,
                  RS_SECOND);

    struct rs_sink sink;
    assert_int_equal(sketch_export(&sketch, "trace", SKETCH_CLOCK, &sink, NULL), 0);
    assert_contains(sketch.warning, "those under 128 us are left out");
    assert_int_equal(count_of(sink.buffer.data, sink.buffer.size, "\"X\""), 3);
    assert_contains(rs_buffer_string(&sink.buffer), "\"main\",\"pid\":7,\"tid\":7,\"ts\":1000000,\"dur\":6000000,");
    assert_contains(rs_buffer_string(&sink.buffer), "\"stall\",\"pid\":7,\"tid\":7,\"ts\":6000000,\"dur\":1000000,");
    rs_sink_abandon(&sink);

    assert_int_equal(sketch_export(&sketch, "speedscope", SKETCH_CLOCK, &sink, NULL), 0);
    assert_contains(sketch.warning, "equal stacks are added up");
    assert_contains(rs_buffer_string(&sink.buffer), "not in time order");
    assert_contains(rs_buffer_string(&sink.buffer), "\"weights\":[2500000000,2500000000,1000000000]");
    rs_sink_abandon(&sink);
    sketch_end(&sketch);
}

TEST(a_trace_needs_times)
{
    struct sketch sketch;
    struct rs_sink sink;
    sketch_begin(&sketch);
    sketch_moment(&sketch, sketch_row(&sketch, SKETCH_CLOCK, RS_STATE_RUNNING, "main"), 0, 1000);
    assert_int_equal(sketch_export(&sketch, "trace", SKETCH_CLOCK, &sink, NULL), -ENODATA);
    rs_sink_abandon(&sink);
    sketch_end(&sketch);
}

struct attempt {
    struct sketch *sketch;
    const char *format;
    struct rs_sink expected;
};

static int export_again(void *context, struct rs_error *error)
{
    struct attempt *attempt = context;
    struct rs_sink sink;
    int result = sketch_export(attempt->sketch, attempt->format, SKETCH_WALL, &sink, error);
    if (result == 0) {
        assert_int_equal(sink.buffer.size, attempt->expected.buffer.size);
        assert_memory_equal(sink.buffer.data, attempt->expected.buffer.data, sink.buffer.size);
    }
    rs_sink_abandon(&sink);
    return result;
}

TEST(running_out_of_memory_is_an_error_and_never_a_wrong_file)
{
    struct sketch sketch;
    sketch_begin(&sketch);
    sketch_moment(&sketch, sketch_row(&sketch, SKETCH_CLOCK, RS_STATE_RUNNING, "main;work"), 2000000, 1000000);
    sketch_moment(&sketch, sketch_row(&sketch, SKETCH_WALL, RS_STATE_RUNNING, "main;work"), 2000000, 1000000);
    sketch_moment(&sketch, sketch_row(&sketch, SKETCH_WALL, RS_STATE_BLOCKED, "main;wait"), 3000000, 1000000);
    assert_true(rs_vector_push(&sketch.profile->losses, (struct rs_profile_loss){2500000, 3}));
    assert_int_equal(rs_header_set_note(&sketch.header, "trigger", "exit", NULL), 0);
    assert_int_equal(rs_header_set_note_number(&sketch.header, "trigger.time", 4000000, NULL), 0);
    const char *const formats[] = {"folded", "svg", "html", "pprof", "firefox", "speedscope", "trace"};
    for (size_t i = 0; i < RS_COUNT_OF(formats); i++) {
        struct attempt attempt = {&sketch, formats[i]};
        assert_int_equal(sketch_export(&sketch, formats[i], SKETCH_WALL, &attempt.expected, NULL), 0);
        assert_true(sweep_faults(export_again, &attempt) > 10);
        rs_sink_abandon(&attempt.expected);
    }
    sketch_end(&sketch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_delimited_field_of_any_length_reads_back),
        cmocka_unit_test(running_time_is_laid_between_the_waits),
        cmocka_unit_test(two_profiles_are_laid_over_each_other_by_name),
        cmocka_unit_test(too_much_for_a_viewer_is_thinned_and_said),
        cmocka_unit_test(a_trace_needs_times),
        cmocka_unit_test(running_out_of_memory_is_an_error_and_never_a_wrong_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
