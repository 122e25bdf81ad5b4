/* SPDX-License-Identifier: MIT */
/* Time order, from every form and with any memory, against a plain stable sort. */
#include <sys/stat.h>
#include <unistd.h>

#include "fixture.h"
#include "stream/order.h"
#include "stream/queue.h"
#include "support/faults.h"

#define SAMPLES 20000
#define TINY 1

struct scene {
    struct rs_header header;
    struct rs_buffer records;
    RS_VECTOR(struct seen) expected;
    uint64_t seed;
};

static void begin(struct scene *scene, uint64_t seed)
{
    *scene = (struct scene){.seed = seed};
    add_event(&scene->header, usual_attr(), "first");
    add_event(&scene->header, usual_attr(), "second");
}

static void end(struct scene *scene)
{
    rs_header_free(&scene->header);
    rs_buffer_free(&scene->records);
    rs_vector_free(&scene->expected);
}

/* Now and then a record is nearly as large as one can be. */
static void emit(struct scene *scene, uint64_t time)
{
    uint64_t random = next_random(&scene->seed);
    struct seen seen = {.time = time, .ip = scene->expected.count};
    add_sample(&scene->records, &scene->header, time, seen.ip, random % 4000 ? (random >> 32) % 30 : 8100);
    assert_true(rs_vector_push(&scene->expected, seen));
}

static int compare_seen(const void *left, const void *right)
{
    const struct seen *a = left, *b = right;
    return a->time != b->time ? RS_COMPARE(a->time, b->time) : RS_COMPARE(a->ip, b->ip);
}

static void assert_order(struct scene *scene, struct reading *reading)
{
    assert_int_equal(reading->items.count, scene->expected.count);
    for (size_t i = 0; i < scene->expected.count; i++) {
        assert_int_equal(reading->items.items[i].ip, scene->expected.items[i].ip);
        assert_int_equal(reading->items.items[i].time, scene->expected.items[i].time);
    }
    assert_int_equal(reading->source->tally->late_records, 0);
    assert_string_equal(warnings_of(reading), "");
    end_reading(reading);
}

static void check_every_way(struct scene *scene)
{
    rs_vector_sort(&scene->expected, compare_seen);
    for (int form = FILE_FORM; form <= COMPRESSED; form++) {
        write_recording("order.data", &scene->header, &scene->records, form);
        for (size_t memory = 0; memory <= TINY; memory++) {
            struct reading reading;
            read_recording(&reading, "order.data", form == PIPE_FORM, memory);
            assert_order(scene, &reading);
        }
    }
    end(scene);
}

/* Each CPU's ring is drained a little later than the one before, and its records are almost in order. */
static void drain_rings(struct scene *scene, unsigned cpus, unsigned rounds, bool marks_rounds)
{
    const uint64_t length = 1000000, each = SAMPLES / cpus / rounds;
    for (uint64_t round = 1; round <= rounds; round++) {
        for (uint64_t cpu = 0; cpu < cpus; cpu++)
            for (uint64_t i = 0; i < each; i++)
                emit(scene, round * length + cpu * 1000 + i * length / each + next_random(&scene->seed) % 2000);
        if (marks_rounds)
            add_round(&scene->records);
    }
}

TEST(rounds_of_a_few_cpus)
{
    struct scene scene;
    begin(&scene, 1);
    drain_rings(&scene, 3, 25, true);
    check_every_way(&scene);
}

TEST(more_overlapping_rings_than_fit_in_memory)
{
    struct scene scene;
    begin(&scene, 2);
    drain_rings(&scene, 12, 2, true);
    check_every_way(&scene);
}

TEST(no_rounds_at_all)
{
    struct scene scene;
    begin(&scene, 3);
    drain_rings(&scene, 2, 5, false);
    check_every_way(&scene);
}

TEST(rings_written_backward)
{
    struct scene scene;
    begin(&scene, 4);
    for (unsigned cpu = 0; cpu < 2; cpu++)
        for (uint64_t time = SAMPLES / 2; time; time--)
            emit(&scene, time * 10 + cpu);
    add_round(&scene.records);
    check_every_way(&scene);
}

TEST(random_times_with_many_ties)
{
    static const uint64_t distinct_times[] = {1, 5, 1000000};
    for (size_t i = 0; i < RS_COUNT_OF(distinct_times); i++) {
        struct scene scene;
        begin(&scene, 5 + i);
        while (scene.expected.count < SAMPLES)
            emit(&scene, 1 + next_random(&scene.seed) % distinct_times[i]);
        check_every_way(&scene);
    }
}

TEST(a_directory_is_merged_across_its_files)
{
    struct scene scene;
    begin(&scene, 8);
    assert_int_equal(mkdir("threads", 0700), 0);
    for (unsigned file = 0; file < 12; file++) {
        char path[32];
        for (uint64_t i = 1; i <= 1500; i++) {
            emit(&scene, i * 100 + file * 7 % 12);
            if (i % 100 == 0)
                add_round(&scene.records);
        }
        snprintf(path, sizeof path, "threads/data.%u", file);
        if (file)
            save_file(path, scene.records.data, scene.records.size);
        else
            write_recording("threads/data", &scene.header, &scene.records, FILE_FORM);
        scene.records.size = 0;
    }
    rs_vector_sort(&scene.expected, compare_seen);
    for (size_t memory = 0; memory <= TINY; memory++) {
        struct reading reading;
        read_recording(&reading, "threads", false, memory);
        assert_true(reading.source->header->is_directory);
        assert_order(&scene, &reading);
    }
    end(&scene);
}

static void assert_times(struct scene *scene, const uint64_t *times, size_t count, uint64_t late)
{
    struct reading reading;
    write_recording("order.data", &scene->header, &scene->records, FILE_FORM);
    read_recording(&reading, "order.data", false, 0);
    assert_int_equal(reading.items.count, count);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(reading.items.items[i].time, times[i]);
    assert_int_equal(reading.source->tally->late_records, late);
    end_reading(&reading);
    end(scene);
}

TEST(a_record_with_no_time_goes_ahead_of_all_that_wait)
{
    struct scene scene;
    begin(&scene, 0);
    for (uint64_t time = 10; time <= 30; time += 10) {
        add_sample(&scene.records, &scene.header, time, 0, 0);
        add_round(&scene.records);
    }
    add_comm(&scene.records, &scene.header, 0, "made up");
    assert_times(&scene, (const uint64_t[]){10, 20, 20, 30}, 4, 0);
}

TEST(without_sample_id_all_the_order_is_the_files)
{
    struct scene scene = {0};
    struct perf_event_attr attr = usual_attr();
    attr.sample_id_all = 0;
    add_event(&scene.header, attr, NULL);
    add_sample(&scene.records, &scene.header, 20, 0, 0);
    add_comm(&scene.records, &scene.header, 0, "renamed");
    add_sample(&scene.records, &scene.header, 10, 0, 0);
    assert_times(&scene, (const uint64_t[]){20, 0, 10}, 3, 0);
}

TEST(a_file_that_changes_while_it_waits_is_an_error)
{
    struct scene scene;
    struct reading reading;
    struct rs_error error;
    struct rs_item_batch *batch;
    begin(&scene, 9);
    drain_rings(&scene, 1, 1, false);
    forge_recording("order.data", &scene.header, &scene.records, 0, NULL);
    assert_true(start_reading(&reading, "order.data", false, TINY, &error));
    assert_int_equal(rs_source_next(reading.source, &batch, &error), 1);
    rs_source_release(reading.source, batch);
    assert_int_equal(truncate("order.data", 1000), 0);
    assert_int_equal(read_rest(&reading, &error), -EBADMSG);
    assert_contains(error.message, "changed while");
    end_reading(&reading);
    end(&scene);
}

TEST(memory_stays_within_the_budget)
{
    struct scene scene;
    struct rs_time_order order;
    struct rs_tally tally = {0};
    static struct rs_item items[RS_BATCH_ITEMS];
    begin(&scene, 10);
    rs_order_init(&order, &scene.header, &tally, RS_MIB, false);
    for (int i = 0; i < 100; i++) {
        struct rs_chunk *chunk = rs_chunk_take(&order.spares);
        for (scene.records.size = 0; scene.records.size < RS_CHUNK_SIZE / 2;)
            emit(&scene, 1 + next_random(&scene.seed) % 1000000);
        memcpy(chunk->words, scene.records.data, chunk->size = scene.records.size);
        assert_int_equal(rs_order_add(&order, chunk, NULL), 0);
    }
    rs_order_advance(&order, UINT64_MAX);
    size_t given = 0, chunks_made = 0;
    for (int count; (count = rs_order_take(&order, items, NULL)) > 0; given += count) {
        rs_chunks_recycle(&order.spares, order.used_up);
        order.used_up = NULL;
    }
    for (const struct rs_chunk *chunk = order.spares; chunk; chunk = chunk->link)
        chunks_made++;
    assert_int_equal(given, scene.expected.count);
    assert_in_range(chunks_made, 1, 2 * RS_MIB / RS_CHUNK_SIZE + 4);
    rs_order_free(&order);
    end(&scene);
}

static int count_with_little_memory(void *context, struct rs_error *error)
{
    const struct scene *scene = context;
    struct rs_file_source_settings settings = {.path = "order.data", .memory = TINY};
    struct rs_source *source = rs_file_source_open(&settings, error);
    if (!source)
        return -error->code;
    struct rs_item_batch *batch;
    size_t count = 0;
    int result;
    while ((result = rs_source_next(source, &batch, error)) > 0) {
        count += batch->count;
        rs_source_release(source, batch);
    }
    assert_true(result < 0 || count == scene->expected.count);
    rs_source_close(source);
    return result;
}

TEST(each_allocation_and_system_call_may_fail)
{
    struct scene scene;
    begin(&scene, 11);
    while (scene.records.size < 8 * RS_CHUNK_SIZE)
        emit(&scene, 1 + next_random(&scene.seed) % 1000000);
    write_recording("order.data", &scene.header, &scene.records, FILE_FORM);
    assert_true(sweep_faults(count_with_little_memory, &scene) > 50);
    end(&scene);
}

TEST(a_queue_lets_records_out_as_they_become_safe)
{
    struct scene scene;
    begin(&scene, 0);
    struct rs_queue *queue = rs_queue_new(&scene.header, 0, NULL);
    struct reading reading = {.source = rs_queue_source(queue), .fd = -1};
    add_sample(&scene.records, &scene.header, 30, 0, 0);
    add_sample(&scene.records, &scene.header, 10, 0, 0);
    add_sample(&scene.records, &scene.header, 20, 0, 0);
    assert_int_equal(rs_queue_add(queue, scene.records.data, scene.records.size, NULL), 0);
    assert_int_equal(rs_queue_end_round(queue, NULL), 0);
    assert_int_equal(read_rest(&reading, NULL), -EAGAIN);
    assert_int_equal(reading.items.count, 0);

    assert_int_equal(rs_queue_advance(queue, 20, NULL), 0);
    assert_int_equal(read_rest(&reading, NULL), -EAGAIN);
    assert_int_equal(reading.items.count, 2);

    scene.records.size = 0;
    add_sample(&scene.records, &scene.header, 15, 0, 0);
    assert_int_equal(rs_queue_add(queue, scene.records.data, scene.records.size - 8, NULL), -EINVAL);
    assert_int_equal(rs_queue_add(queue, scene.records.data, scene.records.size, NULL), 0);
    assert_int_equal(rs_queue_finish(queue, NULL), 0);
    assert_int_equal(read_rest(&reading, NULL), 0);
    assert_int_equal(reading.items.count, 4);
    assert_int_equal(reading.items.items[2].time, 15);
    assert_int_equal(reading.source->tally->late_records, 1);
    end_reading(&reading);
    end(&scene);
}

TEST(a_queue_takes_whole_chunks_and_hands_them_back)
{
    struct scene scene;
    begin(&scene, 0);
    struct rs_queue *queue = rs_queue_new(&scene.header, 0, NULL);
    struct reading reading = {.source = rs_queue_source(queue), .fd = -1};
    struct rs_chunk *spares = NULL, *chunk = rs_chunk_take(&spares);
    add_sample(&scene.records, &scene.header, 20, 0, 0);
    add_sample(&scene.records, &scene.header, 10, 0, 0);
    memcpy(chunk->words, scene.records.data, chunk->size = scene.records.size);
    assert_int_equal(rs_queue_adopt(queue, chunk, NULL), 0);
    assert_int_equal(rs_queue_finish(queue, NULL), 0);
    assert_int_equal(read_rest(&reading, NULL), 0);
    assert_int_equal(reading.items.items[0].time, 10);
    assert_int_equal(reading.source->tally->records[PERF_RECORD_SAMPLE], 2);
    spares = rs_queue_take_spares(queue);
    assert_ptr_equal(spares, chunk);
    rs_chunks_free(spares);
    end_reading(&reading);
    end(&scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rounds_of_a_few_cpus),
        cmocka_unit_test(more_overlapping_rings_than_fit_in_memory),
        cmocka_unit_test(no_rounds_at_all),
        cmocka_unit_test(rings_written_backward),
        cmocka_unit_test(random_times_with_many_ties),
        cmocka_unit_test(a_directory_is_merged_across_its_files),
        cmocka_unit_test(a_record_with_no_time_goes_ahead_of_all_that_wait),
        cmocka_unit_test(without_sample_id_all_the_order_is_the_files),
        cmocka_unit_test(a_file_that_changes_while_it_waits_is_an_error),
        cmocka_unit_test(memory_stays_within_the_budget),
        cmocka_unit_test(each_allocation_and_system_call_may_fail),
        cmocka_unit_test(a_queue_lets_records_out_as_they_become_safe),
        cmocka_unit_test(a_queue_takes_whole_chunks_and_hands_them_back),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
