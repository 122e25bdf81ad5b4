/* SPDX-License-Identifier: MIT */
/* Samples that a source changes: those with counter values, and those with deferred call chains. */
#include "codec/encode.h"
#include "fixture.h"
#include "stream/queue.h"

#define KERNEL PERF_CONTEXT_KERNEL
#define USER PERF_CONTEXT_USER
#define DEFERRED PERF_CONTEXT_USER_DEFERRED

static struct rs_header header;
static struct rs_buffer records;
static struct rs_source *source;
static struct rs_item_batch *batch;
static size_t next_index;

static int clean_up(void **state RS_UNUSED)
{
    rs_source_close(source);
    rs_header_free(&header);
    rs_buffer_free(&records);
    source = NULL;
    batch = NULL;
    return 0;
}

static const struct rs_item *next_item(void)
{
    if (!source) {
        struct rs_queue *queue = rs_queue_new(&header, 0, NULL);
        assert_int_equal(rs_queue_add(queue, records.data, records.size, NULL), 0);
        assert_int_equal(rs_queue_finish(queue, NULL), 0);
        source = rs_queue_source(queue);
    }
    if (!batch || next_index == batch->count) {
        if (batch)
            rs_source_release(source, batch);
        batch = NULL;
        next_index = 0;
        assert_true(rs_source_next(source, &batch, NULL) >= 0);
    }
    return batch ? &batch->items[next_index++] : NULL;
}

static void describe_group(bool inherit)
{
    struct perf_event_attr attr = usual_attr();
    attr.sample_type |= PERF_SAMPLE_READ;
    attr.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID;
    attr.inherit = inherit;
    add_event(&header, attr, "leader");
    add_event(&header, attr, "member");
}

static void add_counts(uint64_t time, uint32_t tid, uint64_t leader, uint64_t member)
{
    const uint64_t words[] = {2, leader, FIRST_ID, member, FIRST_ID + 1};
    struct rs_sample sample = {.time = time, .id = FIRST_ID, .tid = tid};
    assert_true(rs_values_decode(header.events.items[0].attr.read_format, words, sizeof words, &sample.values) > 0);
    assert_int_equal(rs_encode_sample(&records, &header.events.items[0].layout, &sample), 0);
}

static void assert_count(uint32_t event, uint64_t period)
{
    const struct rs_item *item = next_item();
    assert_non_null(item);
    assert_int_equal(item->event, event);
    assert_int_equal(item->carrier, 0);
    assert_int_equal(item->period, period);
}

TEST(each_counter_that_moved_gets_an_item)
{
    describe_group(false);
    add_counts(3, 1, 260, 12);
    add_counts(1, 1, 100, 5);
    add_counts(2, 2, 150, 5);
    assert_count(0, 100);
    assert_count(1, 5);
    assert_count(0, 50);
    assert_count(0, 110);
    assert_count(1, 7);
    assert_null(next_item());
}

TEST(inherited_counters_are_kept_apart_by_thread)
{
    describe_group(true);
    add_counts(1, 1, 100, 0);
    add_counts(2, 2, 150, 0);
    add_counts(3, 1, 130, 0);
    assert_count(0, 100);
    assert_count(0, 150);
    assert_count(0, 30);
    assert_null(next_item());
}

static void describe_deferring_event(void)
{
    struct perf_event_attr attr = usual_attr();
    attr.sample_type |= PERF_SAMPLE_WEIGHT;
    rs_attr_set_flag(&attr, RS_ATTR_DEFER_CALLCHAIN, true);
    add_event(&header, attr, NULL);
}

static void add_half(uint64_t time, uint32_t tid, uint64_t cookie)
{
    const uint64_t chain[] = {KERNEL, 0xa, DEFERRED, cookie};
    struct rs_sample sample = {.time = time, .tid = tid, .callchain = chain, .callchain_count = 4, .weight = time};
    assert_int_equal(rs_encode_sample(&records, &header.events.items[0].layout, &sample), 0);
}

static void add_other_half(uint64_t time, uint32_t tid, uint64_t cookie, uint64_t address)
{
    const uint64_t chain[] = {address, address + 1};
    struct rs_record record = {.type = PERF_RECORD_CALLCHAIN_DEFERRED,
                               .sample_id = {.tid = tid, .time = time},
                               .deferred = {cookie, 2, chain}};
    assert_int_equal(rs_encode_record(&records, &header.events.items[0].layout, &record), 0);
}

/* `address` is 0 for a sample whose user half is missing. */
static void assert_joined(uint64_t time, uint64_t address)
{
    const uint64_t whole[] = {KERNEL, 0xa, USER, address, address + 1}, half[] = {KERNEL, 0xa, DEFERRED};
    const struct rs_item *item = next_item();
    struct rs_sample sample;
    assert_non_null(item);
    assert_int_equal(rs_sample_decode(&header.events.items[0].layout, item->record, &sample, NULL), 0);
    assert_int_equal(item->time, time);
    assert_int_equal(sample.weight, time);
    assert_int_equal(sample.callchain_count, address ? RS_COUNT_OF(whole) : RS_COUNT_OF(half));
    assert_memory_equal(sample.callchain, address ? whole : half, sample.callchain_count * sizeof *whole);
}

TEST(chains_join_their_samples_and_order_is_kept)
{
    describe_deferring_event();
    add_half(1, 1, 50);
    add_half(2, 2, 50);
    add_half(3, 1, 50);
    add_half(4, 3, 60);
    add_comm(&records, &header, 5, "between");
    add_other_half(6, 2, 50, 0x200);
    add_other_half(7, 1, 50, 0x100);
    assert_joined(1, 0x100);
    assert_joined(2, 0x200);
    assert_joined(3, 0x100);
    assert_joined(4, 0);
    assert_int_equal(next_item()->record->type, PERF_RECORD_COMM);
    assert_null(next_item());
    assert_int_equal(source->tally->late_records, 0);
}

TEST(a_long_wait_does_not_hold_up_the_rest)
{
    describe_deferring_event();
    add_half(1, 1, 50);
    for (uint64_t time = 2; time < 200; time++)
        add_sample(&records, &header, time, 0, 8000);
    add_other_half(200, 1, 50, 0x100);
    for (uint64_t time = 2; time < 200; time++)
        assert_int_equal(next_item()->time, time);
    assert_joined(1, 0x100);
    assert_null(next_item());
    assert_int_equal(source->tally->late_records, 1);
}

TEST(a_sample_in_exec_follows_the_mappings_that_its_chain_needs)
{
    describe_deferring_event();
    add_half(1, 1, 50);
    struct rs_record mapping = {PERF_RECORD_MMAP2, .sample_id = {.tid = 1, .time = 2}, .mmap = {.path = "/new"}};
    assert_int_equal(rs_encode_record(&records, &header.events.items[0].layout, &mapping), 0);
    add_other_half(3, 1, 50, 0x100);
    assert_int_equal(next_item()->record->type, PERF_RECORD_MMAP2);
    assert_joined(1, 0x100);
    assert_null(next_item());
}

TEST(no_sample_is_lost_when_chains_never_come)
{
    describe_deferring_event();
    for (uint64_t time = 1; time <= 10000; time++)
        add_half(time, 1, time);
    for (uint64_t time = 1; time <= 10000; time++)
        assert_joined(time, 0);
    assert_null(next_item());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(each_counter_that_moved_gets_an_item, clean_up),
        cmocka_unit_test_teardown(inherited_counters_are_kept_apart_by_thread, clean_up),
        cmocka_unit_test_teardown(chains_join_their_samples_and_order_is_kept, clean_up),
        cmocka_unit_test_teardown(a_long_wait_does_not_hold_up_the_rest, clean_up),
        cmocka_unit_test_teardown(a_sample_in_exec_follows_the_mappings_that_its_chain_needs, clean_up),
        cmocka_unit_test_teardown(no_sample_is_lost_when_chains_never_come, clean_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
