/* SPDX-License-Identifier: MIT */
/* The pipeline over a made-up live source. */
#include <unistd.h>

#include "base/clock.h"
#include "codec/encode.h"
#include "object/object.h"
#include "pipeline/pipeline.h"
#include "pipeline/repairs.h"
#include "profile/story.h"

enum {
    UNWANTED = 13,
    NAMELESS = 14,
};

struct run {
    struct story story;
    struct rs_repairs repairs;
    struct rs_pipeline *pipeline;
    unsigned delay;       /* of each batch's work, in microseconds */
    unsigned last_worker; /* the highest so far */
    uint64_t samples, last_time, others;
    uint64_t admitted, ahead; /* items; and those that were under way at the first commit since `ahead` was 0 */
};

static int admit(struct rs_repairs *repairs, const struct rs_machine *machine, const struct rs_item *item,
                 struct rs_buffer *before)
{
    struct run *run = RS_CONTAINER_OF(repairs, struct run, repairs);
    run->admitted++;
    const struct rs_layout *layout = &run->story.header.events.items[0].layout;
    uint32_t tid = rs_record_tid(layout, item->record);
    struct rs_task task;
    if (tid == NAMELESS && !rs_machine_find(machine, NAMELESS, &task)) {
        struct rs_record comm = {PERF_RECORD_COMM, .comm = {tid, tid, "found"}};
        assert_int_equal(rs_encode_record(before, layout, &comm), 0);
    }
    return tid != UNWANTED;
}

static uint64_t now(struct rs_repairs *repairs RS_UNUSED)
{
    return 0;
}

static int work(void *context, unsigned worker, struct rs_pipeline_batch *batch, struct rs_error *error RS_UNUSED)
{
    usleep(((const struct run *)context)->delay);
    rs_buffer_char(&batch->output, (char)worker);
    return 0;
}

static int commit(void *context, const struct rs_pipeline_batch *batch, struct rs_error *error RS_UNUSED)
{
    struct run *run = context;
    run->ahead = run->ahead ? run->ahead : run->admitted;
    run->last_worker = RS_MAX(run->last_worker, (unsigned)batch->output.data[0]);
    for (const struct rs_pipeline_item *item = batch->items; item < batch->items + batch->count; item++) {
        assert_true(item->time >= run->last_time);
        run->last_time = item->time;
        run->samples += item->record->type == PERF_RECORD_SAMPLE;
        run->others += item->record->type != PERF_RECORD_SAMPLE;
        assert_int_equal(item->task.thread->tid, NAMELESS);
        assert_string_equal(item->task.thread->comm, "found");
    }
    return 0;
}

static void begin(struct run *run)
{
    *run = (struct run){.repairs = {.admit = admit, .now = now}};
    struct story *story = &run->story;
    story_begin(story, (struct perf_event_attr){0});
    assert_non_null(story->queue = rs_queue_new(&story->header, 0, NULL));
    assert_non_null(story->objects = rs_objects_new(&(struct rs_objects_options){&story->header}, NULL));
    rs_queue_source(story->queue)->repairs = &run->repairs;
    struct rs_pipeline_options options = {
        .threads = 4, .stacks = true, .record_task = RS_TASK_SUBJECT, .context = run, .work = work, .commit = commit};
    assert_non_null(run->pipeline = rs_pipeline_new(rs_queue_source(story->queue), story->objects, &options, NULL));
}

static void feed_and_drain(struct run *run, unsigned pairs)
{
    struct story *story = &run->story;
    story->records.size = 0;
    for (unsigned i = 0; i < pairs; i++) {
        story_sample(story, CLOCK_EVENT, UNWANTED, UNWANTED, 0x1000);
        story_sample(story, CLOCK_EVENT, NAMELESS, NAMELESS, 0x1000);
    }
    assert_int_equal(rs_queue_add(story->queue, story->records.data, story->records.size, NULL), 0);
    assert_int_equal(rs_queue_advance(story->queue, story->now, NULL), 0);
    int result;
    while ((result = rs_pipeline_step(run->pipeline, NULL)) > 0)
        continue;
    assert_int_equal(result, -EAGAIN);
}

static void end(struct run *run)
{
    rs_pipeline_free(run->pipeline);
    story_end(&run->story);
}

TEST(repairs_drop_and_add_records_before_any_consumer)
{
    struct run run;
    begin(&run);
    feed_and_drain(&run, 3000);
    assert_int_equal(run.samples, 3000);
    assert_int_equal(run.others, 1);
    end(&run);
}

TEST(threads_come_and_go_with_the_load)
{
    struct run run;
    begin(&run);
    uint64_t fed = 0, deadline = rs_now() + 60 * RS_SECOND;
    for (run.delay = 30000; run.last_worker < 2; fed += 4 * RS_BATCH_ITEMS) {
        assert_true(rs_now() < deadline);
        feed_and_drain(&run, 4 * RS_BATCH_ITEMS);
    }
    /* Each idle window halves them. */
    run.delay = 0;
    for (int i = 0; i < 4; i++) {
        usleep(150000);
        assert_int_equal(rs_pipeline_step(run.pipeline, NULL), -EAGAIN);
    }
    run.admitted = run.ahead = 0;
    feed_and_drain(&run, 2 * RS_BATCH_ITEMS);
    assert_in_range(run.ahead, 1, RS_BATCH_ITEMS);
    assert_int_equal(run.samples, fed + 2 * RS_BATCH_ITEMS);
    end(&run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(repairs_drop_and_add_records_before_any_consumer),
        cmocka_unit_test(threads_come_and_go_with_the_load),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
