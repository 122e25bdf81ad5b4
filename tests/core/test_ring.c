/* SPDX-License-Identifier: MIT */
/* Forward rings and AUX areas, against a simulated kernel. */
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "core/simulator.h"

#define PAGE ((size_t)sysconf(_SC_PAGESIZE))
#define PLAIN ((struct rs_ring_options){0})

static size_t drain_in_order(struct rs_ring *ring, uint64_t *next, size_t limit)
{
    size_t count = 0;
    struct rs_batch batch = rs_batch_begin(ring);
    for (const struct perf_event_header *record; count < limit && (record = rs_batch_next(&batch)); count++)
        assert_int_equal(check_record(record), (*next)++);
    assert_int_equal(rs_batch_end(&batch), 0);
    return count;
}

TEST(the_largest_record_survives_wrapping_at_any_point)
{
    struct simulator kernel = simulator_new(128 << 10, 0);
    struct rs_ring *ring = simulator_map(&kernel, PLAIN);
    uint64_t next = 0;
    const size_t before_end[] = {8, 16, 4168, 4176, 32768, RS_RECORD_MAX_SIZE - 8, RS_RECORD_MAX_SIZE};
    for (size_t i = 0; i < sizeof before_end / sizeof *before_end; i++) {
        simulator_seek(&kernel, kernel.size - before_end[i]);
        assert_true(write_forward(&kernel, next, RS_RECORD_MAX_SIZE) && write_forward(&kernel, next + 1, 16));
        assert_int_equal(drain_in_order(ring, &next, SIZE_MAX), 2);
    }
    rs_ring_unref(ring);
    simulator_free(&kernel);
}

TEST(every_record_of_a_batch_stays_valid_until_it_ends)
{
    struct simulator kernel = simulator_new(PAGE, 0);
    struct rs_ring *ring = simulator_map(&kernel, PLAIN);
    simulator_seek(&kernel, PAGE - 72);
    const struct perf_event_header *records[4];
    for (uint64_t i = 0; i < 4; i++)
        write_forward(&kernel, i, 48);
    struct rs_batch batch = rs_batch_begin(ring);
    for (size_t i = 0; i < 4; i++)
        assert_non_null(records[i] = rs_batch_next(&batch));
    write_forward(&kernel, 4, 48);
    assert_null(rs_batch_next(&batch));
    assert_null(rs_batch_next(&batch));
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(check_record(records[i]), i);
    assert_int_equal(kernel.page->data_tail, PAGE - 72);
    rs_batch_end(&batch);
    assert_int_equal(rs_ring_pending(ring), 48);
    rs_ring_unref(ring);
    simulator_free(&kernel);
}

TEST(records_come_once_and_in_order_however_batches_are_cut)
{
    for (uint64_t round = 0; round < 24; round++) {
        uint64_t seed = round, written = 0, next = 0;
        struct simulator kernel = simulator_new(PAGE << round % 6, 0);
        struct rs_ring *ring = simulator_map(&kernel, PLAIN);
        /* The positions themselves wrap, too. */
        simulator_seek(&kernel, -(next_random(&seed) % 4096 * 8));
        for (int step = 0; step < 200; step++) {
            for (uint64_t count = next_random(&seed) % 40; count--;)
                written += write_forward(&kernel, written, random_record_size(&seed, kernel.size));
            drain_in_order(ring, &next, next_random(&seed) % 40);
        }
        drain_in_order(ring, &next, SIZE_MAX);
        assert_int_equal(next, written);
        rs_ring_unref(ring);
        simulator_free(&kernel);
    }
}

struct race {
    struct simulator kernel;
    uint64_t seed, dropped;
    atomic_bool done;
};

enum {
    RACE_RECORDS = 20000
};

static void *produce(void *context)
{
    struct race *race = context;
    for (uint64_t serial = 0; serial < RACE_RECORDS; serial++) {
        if (!write_forward(&race->kernel, serial, random_record_size(&race->seed, race->kernel.size))) {
            race->dropped++;
            sched_yield();
        }
    }
    race->done = true;
    return NULL;
}

struct progress {
    uint64_t kept, next;
};

static int check_rising(void *context, const struct perf_event_header *record)
{
    struct progress *progress = context;
    uint64_t serial = check_record(record);
    assert_true(serial >= progress->next);
    progress->next = serial + 1;
    progress->kept++;
    return 0;
}

TEST(with_a_racing_producer_kept_and_dropped_make_produced)
{
    for (uint64_t seed = 1; seed <= 2; seed++) {
        struct race race = {simulator_new(seed == 1 ? 16 * PAGE : 64 * PAGE, 0), seed};
        struct rs_ring *ring = simulator_map(&race.kernel, PLAIN);
        /* The same addresses on both sides, so that ThreadSanitizer judges the memory ordering. */
        race.kernel.page = rs_ring_page(ring);
        struct progress progress = {0};
        pthread_t producer;
        assert_int_equal(pthread_create(&producer, NULL, produce, &race), 0);
        for (bool last = false; !last;) {
            last = race.done;
            if (rs_ring_drain(ring, check_rising, &progress) == 0)
                sched_yield();
        }
        pthread_join(producer, NULL);
        assert_int_equal(progress.kept + race.dropped, RACE_RECORDS);
        rs_ring_unref(ring);
        simulator_free(&race.kernel);
    }
}

static int stop_at_two(void *context __attribute__((unused)), const struct perf_event_header *record)
{
    return check_record(record) == 2 ? -ECANCELED : 0;
}

TEST(a_callback_can_stop_a_drain_and_loses_nothing)
{
    struct simulator kernel = simulator_new(PAGE, 0);
    struct rs_ring *ring = simulator_map(&kernel, PLAIN);
    for (uint64_t i = 0; i < 5; i++)
        write_forward(&kernel, i, 24);
    assert_int_equal(rs_ring_drain(ring, stop_at_two, NULL), -ECANCELED);
    assert_int_equal(rs_ring_drain(ring, stop_at_two, NULL), 2);
    rs_ring_unref(ring);
    simulator_free(&kernel);
}

TEST(the_flush_threshold_holds_records_back_but_never_a_full_ring)
{
    struct simulator kernel = simulator_new(PAGE, 0);
    struct rs_ring *ring = simulator_map(&kernel, (struct rs_ring_options){.flush = 64});
    uint64_t next = 0, written = 0;
    write_forward(&kernel, written++, 32);
    assert_int_equal(drain_in_order(ring, &next, SIZE_MAX), 0);
    assert_int_equal(rs_ring_peek(ring).size, 0);
    assert_int_equal(rs_ring_pending(ring), 32);
    write_forward(&kernel, written++, 32);
    assert_int_equal(drain_in_order(ring, &next, SIZE_MAX), 2);

    rs_ring_set_flush(ring, SIZE_MAX);
    while (write_forward(&kernel, written, 40))
        written++;
    drain_in_order(ring, &next, SIZE_MAX);
    assert_int_equal(next, written);
    rs_ring_unref(ring);
    simulator_free(&kernel);
}

TEST(an_impossible_size_ends_the_batch_and_the_ring_recovers)
{
    const uint16_t sizes[] = {0, 4, 12, 4000};
    for (size_t i = 0; i < 4; i++) {
        struct simulator kernel = simulator_new(PAGE, 0);
        struct rs_ring *ring = simulator_map(&kernel, PLAIN);
        struct progress progress = {0};
        for (uint64_t serial = 0; serial < 3; serial++)
            write_forward(&kernel, serial, 32);
        ((struct perf_event_header *)(simulator_data(&kernel) + 32))->size = sizes[i];
        assert_int_equal(rs_ring_drain(ring, check_rising, &progress), -EBADMSG);
        assert_int_equal(progress.kept, 1);
        write_forward(&kernel, 3, 32);
        assert_int_equal(rs_ring_drain(ring, check_rising, &progress), 1);
        rs_ring_unref(ring);
        simulator_free(&kernel);
    }
}

static void *join_parts(void *whole, struct rs_bytes bytes)
{
    assert_int_equal(bytes.parts[0].iov_len + bytes.parts[1].iov_len, bytes.size);
    memcpy(mempcpy(whole, bytes.parts[0].iov_base, bytes.parts[0].iov_len), bytes.parts[1].iov_base,
           bytes.parts[1].iov_len);
    return whole;
}

TEST(raw_bytes_come_in_two_parts_when_they_wrap)
{
    struct simulator kernel = simulator_new(PAGE, 0);
    struct rs_ring *ring = simulator_map(&kernel, PLAIN);
    uint64_t whole[8];
    simulator_seek(&kernel, 3 * PAGE - 24);
    write_forward(&kernel, 7, sizeof whole);
    struct rs_bytes bytes = rs_ring_peek(ring);
    assert_int_equal(bytes.offset, 3 * PAGE - 24);
    assert_int_equal(bytes.parts[0].iov_len, 24);
    assert_int_equal(check_record(join_parts(whole, bytes)), 7);
    rs_ring_consume(ring, SIZE_MAX);
    assert_int_equal(kernel.page->data_tail, kernel.head);
    rs_ring_unref(ring);
    simulator_free(&kernel);
}

TEST(a_ring_knows_itself_and_refuses_a_second_mapping)
{
    struct rs_error error;
    struct simulator kernel = simulator_new(4 * PAGE, 0);
    struct rs_ring *ring = rs_ring_new(NULL);
    struct rs_ring_options options = {sizeof options, .data_size = 2 * PAGE + 1, .cpu = 3, .tid = -1};
    uint64_t next = 0;
    assert_int_equal(drain_in_order(ring, &next, SIZE_MAX), 0);
    assert_int_equal(rs_ring_map(ring, -1, &options, &error), -EBADF);
    assert_ok(rs_ring_map(ring, kernel.fd, &options, &error), error);
    assert_int_equal(rs_ring_size(ring), 4 * PAGE);
    assert_int_equal(rs_ring_fd(ring), kernel.fd);
    assert_int_equal(rs_ring_cpu(ring), 3);
    assert_int_equal(rs_ring_map(ring, kernel.fd, &options, &error), -EBUSY);

    write_forward(&kernel, 0, 16);
    rs_ring_unref(rs_ring_ref(ring));
    assert_int_equal(drain_in_order(ring, &next, SIZE_MAX), 1);
    rs_ring_unmap(ring);
    assert_null(rs_ring_page(ring));
    assert_int_equal(rs_ring_pause(ring, &error), -EBADF);
    options.data_size = SIZE_MAX;
    assert_int_equal(rs_ring_map(ring, kernel.fd, &options, &error), -EINVAL);
    rs_ring_unref(ring);
    simulator_free(&kernel);
}

static uint8_t trace_byte(uint64_t position)
{
    return (uint8_t)(1 + position % 251);
}

/* The device finds its area where the reader said in the control page that it is. */
static void write_trace(struct simulator *kernel, uint64_t *head, size_t size)
{
    uint8_t *area = (uint8_t *)kernel->page + kernel->page->aux_offset;
    for (; size--; ++*head)
        area[*head % kernel->page->aux_size] = trace_byte(*head);
    __atomic_store_n(&kernel->page->aux_head, *head, __ATOMIC_RELEASE);
}

static void check_trace(const uint8_t *bytes, size_t size, uint64_t position)
{
    for (size_t i = 0; i < size; i++)
        if (bytes[i] != trace_byte(position + i))
            fail_msg("the trace is wrong at byte %zu", i);
}

TEST(an_aux_area_drains_beside_its_ring)
{
    struct simulator kernel = simulator_new(PAGE, 2 * PAGE);
    struct rs_ring *ring = simulator_map(&kernel, (struct rs_ring_options){.aux_size = 2 * PAGE});
    uint8_t *whole = test_malloc(2 * PAGE);
    uint64_t seed = 1, head = 0, tail = 0, next = 0;
    assert_int_equal(rs_ring_aux_size(ring), 2 * PAGE);
    for (int step = 0; step < 100; step++) {
        write_trace(&kernel, &head, next_random(&seed) % (2 * PAGE - (head - kernel.page->aux_tail) + 1));
        write_forward(&kernel, next, 32);
        struct rs_bytes bytes = rs_ring_aux_peek(ring);
        assert_int_equal(bytes.offset, tail);
        assert_int_equal(bytes.size, head - tail);
        check_trace(join_parts(whole, bytes), bytes.size, tail);
        size_t taken = next_random(&seed) % (bytes.size + 1);
        rs_ring_aux_consume(ring, taken);
        tail += taken;
        assert_int_equal(drain_in_order(ring, &next, SIZE_MAX), 1);
    }
    assert_int_equal(rs_ring_aux_snapshot(ring, &(struct rs_snapshot){0}, NULL), -EINVAL);
    test_free(whole);
    rs_ring_unref(ring);
    simulator_free(&kernel);
}

TEST(an_aux_snapshot_holds_the_newest_bytes_in_order)
{
    struct simulator kernel = simulator_new(PAGE, PAGE);
    struct rs_ring *ring = simulator_map(&kernel, (struct rs_ring_options){.aux_size = PAGE, .aux_overwrite = true});
    struct rs_snapshot snapshot;
    uint64_t head = 0;
    for (int step = 0; step < 12; step++) {
        write_trace(&kernel, &head, PAGE / 3 + 1);
        /* Some drivers report where in the area they are, not how far they have come. */
        if (step % 2)
            kernel.page->aux_head = head % PAGE;
        assert_int_equal(rs_ring_aux_snapshot(ring, &snapshot, NULL), 0);
        assert_int_equal(snapshot.size, head < PAGE ? head : PAGE);
        check_trace(snapshot.data, snapshot.size, head - snapshot.size);
        rs_snapshot_free(&snapshot);
    }
    assert_int_equal(rs_ring_aux_peek(ring).size, 0);
    rs_ring_unref(ring);
    simulator_free(&kernel);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_largest_record_survives_wrapping_at_any_point),
        cmocka_unit_test(every_record_of_a_batch_stays_valid_until_it_ends),
        cmocka_unit_test(records_come_once_and_in_order_however_batches_are_cut),
        cmocka_unit_test(with_a_racing_producer_kept_and_dropped_make_produced),
        cmocka_unit_test(a_callback_can_stop_a_drain_and_loses_nothing),
        cmocka_unit_test(the_flush_threshold_holds_records_back_but_never_a_full_ring),
        cmocka_unit_test(an_impossible_size_ends_the_batch_and_the_ring_recovers),
        cmocka_unit_test(raw_bytes_come_in_two_parts_when_they_wrap),
        cmocka_unit_test(a_ring_knows_itself_and_refuses_a_second_mapping),
        cmocka_unit_test(an_aux_area_drains_beside_its_ring),
        cmocka_unit_test(an_aux_snapshot_holds_the_newest_bytes_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
