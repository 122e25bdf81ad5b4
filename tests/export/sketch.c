/* SPDX-License-Identifier: MIT */
#include "export/sketch.h"

#include "support/unit.h"

void sketch_begin(struct sketch *sketch)
{
    *sketch = (struct sketch){.profile = calloc(1, sizeof *sketch->profile)};
    struct rs_profile *profile = sketch->profile;
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CPU_CLOCK};
    assert_non_null(profile);
    assert_int_equal(rs_header_add_event(&sketch->header, &attr, "cpu-clock", NULL), SKETCH_CLOCK);
    profile->header = &sketch->header;
    profile->wall_event = SKETCH_WALL;
    profile->account.has_switches = true;
    struct rs_profile_event clock = {.name = "cpu-clock", .role = RS_ROLE_MEASURE, .period_is_time = true};
    struct rs_profile_event wall = {.name = "wall", .role = RS_ROLE_WALL, .period_is_time = true};
    assert_true(rs_vector_push(&profile->events, clock) && rs_vector_push(&profile->events, wall));
    assert_true(rs_vector_push(&profile->threads, (struct rs_profile_thread){7, 7, "worker", "worker"}));
    assert_true(rs_vector_push(&profile->modules, (struct rs_profile_module){"worker", "/bin/worker"}));
}

void sketch_end(struct sketch *sketch)
{
    rs_profile_free(sketch->profile);
    rs_header_free(&sketch->header);
}

/* A name's id in the profile's strings is also that of its function and its frame. */
static uint32_t frame_named(struct rs_profile *profile, const char *name, size_t length)
{
    uint32_t id = rs_string_table_id(&profile->strings, name, length);
    if (id == profile->functions.count) {
        const char *kept = profile->strings.strings.items[id];
        assert_true(rs_vector_push(&profile->functions, (struct rs_profile_function){kept, kept, .named = true}));
        assert_true(rs_vector_push(&profile->frames, (struct rs_profile_frame){id, 1, "/absent/worker.c"}));
    }
    return id;
}

uint32_t sketch_row(struct sketch *sketch, uint32_t event, enum rs_thread_state state, const char *path)
{
    struct rs_profile *profile = sketch->profile;
    uint32_t stack = RS_NONE;
    for (size_t length; *path; path += length + (path[length] == ';')) {
        length = strcspn(path, ";");
        struct rs_profile_stack node = {stack, frame_named(profile, path, length)};
        stack = (uint32_t)profile->stacks.count;
        assert_true(rs_vector_push(&profile->stacks, node));
    }
    assert_true(rs_vector_push(&profile->rows, (struct rs_profile_row){(uint32_t)profile->contexts.count, stack}));
    assert_true(rs_vector_push(&profile->contexts, (struct rs_profile_context){event, 0, RS_NONE, RS_NONE, state}));
    return (uint32_t)profile->rows.count - 1;
}

void sketch_moment(struct sketch *sketch, uint32_t row, uint64_t time, uint64_t period)
{
    struct rs_profile *profile = sketch->profile;
    struct rs_profile_row *totals = &profile->rows.items[row];
    struct rs_profile_event *event = &profile->events.items[profile->contexts.items[totals->context].event];
    assert_true(rs_vector_push(&profile->moments, (struct rs_profile_moment){time, period, row}));
    totals->samples++;
    totals->period += period;
    event->samples++;
    event->period += period;
}

static void keep_warning(void *context, const char *message)
{
    struct sketch *sketch = context;
    snprintf(sketch->warning, sizeof sketch->warning, "%s", message);
}

int sketch_export(struct sketch *sketch, const char *format, uint32_t event, struct rs_sink *sink,
                  struct rs_error *error)
{
    const char *const labels[] = {"service=test"};
    struct rs_export_options options = {
        .event = event,
        .with_source = true,
        .labels = labels,
        .label_count = RS_COUNT_OF(labels),
        .warn = keep_warning,
        .warn_context = sketch,
    };
    *sink = (struct rs_sink){0};
    return rs_export(rs_format_find(format, NULL), sketch->profile, &options, sink, error);
}
