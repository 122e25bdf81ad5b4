/* SPDX-License-Identifier: MIT */
/* Overwrite rings, against a simulated kernel that also answers the pause and the wait for writers. */
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "core/simulator.h"

#define PAGE ((size_t)sysconf(_SC_PAGESIZE))
#define OVERWRITE ((struct rs_ring_options){.overwrite = true})

static struct simulator kernel;
static atomic_bool paused, stop;
static atomic_ulong write_phase; /* odd during a write */
static int pauses;
static uint64_t serial;
static size_t records_during_wait;
static bool racing;

int __wrap_ioctl(int fd, unsigned long request, unsigned long argument);
int __wrap_ioctl(int fd, unsigned long request, unsigned long argument)
{
    assert_int_equal(fd, kernel.fd);
    assert_int_equal(request, PERF_EVENT_IOC_PAUSE_OUTPUT);
    paused = argument;
    pauses += paused;
    return 0;
}

/* The only call that comes here is membarrier. */
long __wrap_syscall(long number, ...);
long __wrap_syscall(long number __attribute__((unused)), ...)
{
    for (unsigned long phase = write_phase; phase % 2 && phase == write_phase;)
        sched_yield();
    if (!racing) {
        for (size_t i = 0; i < records_during_wait && !paused; i++)
            write_backward(&kernel, serial++, 64);
        simulator_publish(&kernel);
    }
    return 0;
}

static struct rs_ring *start(size_t size)
{
    kernel = simulator_new(size, 0);
    paused = stop = racing = false;
    serial = records_during_wait = pauses = 0;
    return simulator_map(&kernel, OVERWRITE);
}

static void finish(struct rs_ring *ring)
{
    rs_ring_unref(ring);
    simulator_free(&kernel);
}

struct summary {
    uint64_t count, newest, size, offset, paused_ns;
};

/* Checks that the records are whole, consecutive and oldest first. */
static struct summary take_snapshot(struct rs_ring *ring)
{
    struct rs_error error;
    struct rs_snapshot snapshot;
    assert_ok(rs_ring_snapshot(&ring, 1, &snapshot, &error), error);
    struct summary summary = {.offset = snapshot.offset, .paused_ns = snapshot.paused_ns};
    for (const struct perf_event_header *record = NULL; (record = rs_snapshot_next(&snapshot, record));) {
        uint64_t number = check_record(record);
        assert_true(!summary.count++ || number == summary.newest + 1);
        summary.newest = number;
        summary.size += record->size;
    }
    assert_int_equal(summary.size, snapshot.size);
    rs_snapshot_free(&snapshot);
    return summary;
}

TEST(a_snapshot_has_every_newest_record_that_fits_however_often_the_ring_wrapped)
{
    enum {
        RECORDS = 3000
    };
    static size_t sizes[RECORDS];
    for (uint64_t round = 0; round < 12; round++) {
        uint64_t seed = round;
        struct rs_ring *ring = start(PAGE << round % 6);
        assert_int_equal(take_snapshot(ring).count, 0);
        for (; serial < RECORDS; serial++) {
            write_backward(&kernel, serial, sizes[serial] = random_record_size(&seed, kernel.size));
            simulator_publish(&kernel);
            if (serial > 3 && next_random(&seed) % 100)
                continue;
            size_t count = 0, size = 0;
            while (count <= serial && size + sizes[serial - count] <= kernel.size)
                size += sizes[serial - count++];
            struct summary summary = take_snapshot(ring);
            assert_int_equal(summary.count, count);
            assert_int_equal(summary.newest, serial);
            assert_int_equal(summary.offset + size, -kernel.head);
        }
        assert_int_equal(pauses, 0);
        finish(ring);
    }
}

static void fill_ring(void)
{
    while (serial < 3 * kernel.size / 64)
        write_backward(&kernel, serial++, 64);
    simulator_publish(&kernel);
}

TEST(a_write_that_began_before_a_pause_tears_nothing)
{
    struct rs_ring *ring = start(PAGE);
    fill_ring();
    /* It has eaten the end of an old record, whose header is intact, and is not published yet. */
    write_backward(&kernel, serial++, 24);
    assert_int_equal(rs_ring_pause(ring, NULL), 0);
    assert_int_equal(take_snapshot(ring).count, PAGE / 64 - 1);
    assert_true(paused);
    finish(ring);
}

TEST(a_slow_writer_is_not_paused)
{
    struct rs_ring *ring = start(PAGE);
    fill_ring();
    records_during_wait = 3;
    struct summary summary = take_snapshot(ring);
    assert_int_equal(summary.count, PAGE / 64 - 3);
    assert_int_equal(summary.paused_ns, 0);
    assert_int_equal(pauses, 0);
    finish(ring);
}

TEST(a_writer_that_laps_the_ring_is_paused_for_the_copy)
{
    struct rs_ring *ring = start(PAGE);
    fill_ring();
    records_during_wait = PAGE;
    struct summary summary = take_snapshot(ring);
    assert_int_equal(summary.count, PAGE / 64);
    assert_int_equal(summary.newest, serial - 1);
    assert_true(summary.paused_ns > 0);
    assert_false(paused);
    finish(ring);
}

static void *produce(void *context)
{
    for (uint64_t *seed = context; !stop;) {
        write_phase++;
        if (!paused) {
            write_backward(&kernel, serial++, random_record_size(seed, kernel.size / 8));
            /* The kernel's writer cannot be preempted here, but a virtual CPU can. */
            if (serial % 512 == 0)
                sched_yield();
            simulator_publish(&kernel);
        }
        write_phase++;
        if (paused)
            sched_yield();
    }
    return NULL;
}

TEST(a_racing_writer_never_shows_a_torn_record)
{
    struct rs_ring *ring = start(16 * PAGE);
    fill_ring();
    racing = true;
    uint64_t seed = 1;
    pthread_t producer;
    assert_int_equal(pthread_create(&producer, NULL, produce, &seed), 0);
    for (int round = 0; round < 100; round++)
        assert_true(take_snapshot(ring).size > kernel.size / 2);
    stop = true;
    pthread_join(producer, NULL);
    finish(ring);
}

TEST(each_kind_of_ring_refuses_the_other_kind_of_reading)
{
    struct rs_ring *ring = start(PAGE), *forward = simulator_map(&kernel, (struct rs_ring_options){0});
    struct rs_snapshot snapshot;
    fill_ring();
    assert_int_equal(rs_ring_drain(ring, NULL, NULL), 0);
    assert_int_equal(rs_ring_snapshot(&forward, 1, &snapshot, NULL), -EINVAL);
    rs_ring_unref(forward);
    finish(ring);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_snapshot_has_every_newest_record_that_fits_however_often_the_ring_wrapped),
        cmocka_unit_test(a_write_that_began_before_a_pause_tears_nothing),
        cmocka_unit_test(a_slow_writer_is_not_paused),
        cmocka_unit_test(a_writer_that_laps_the_ring_is_paused_for_the_copy),
        cmocka_unit_test(a_racing_writer_never_shows_a_torn_record),
        cmocka_unit_test(each_kind_of_ring_refuses_the_other_kind_of_reading),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
