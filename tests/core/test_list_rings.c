/* SPDX-License-Identifier: MIT */
/* A list's rings on the real kernel. */
#include <poll.h>

#include "base/clock.h"
#include "core/kernel.h"

TEST(events_share_one_ring_and_each_record_finds_its_event)
{
    need_events();
    struct pages pages = reserve_pages(50);
    struct rs_event_list *list = list_of(fault_sampler());
    struct perf_event_attr wider = fault_sampler();
    wider.sample_type |= PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN;
    add_event(list, wider, NO_OPTIONS);
    struct rs_event *counter =
        add_event(list, fault_sampler(), (struct rs_event_options){.flags = RS_EVENT_COUNT_ONLY});
    open_list(list, THIS_THREAD);
    assert_int_equal(rs_event_list_poll(list, 0, NULL), -EBADF);
    map_list(list, 256 << 10);
    assert_int_equal(rs_event_list_map(list, NULL, NULL), -EBUSY);
    assert_int_equal(rs_event_list_ring_count(list), 1);
    assert_int_equal(rs_ring_tid(rs_event_list_ring(list, 0)), gettid());
    assert_null(rs_event_cell(counter, 0).ring);

    for (int round = 0; round < 2; round++) {
        touch_pages(&pages, 25);
        struct tally tally = drain_list(list, &pages);
        assert_true(tally.hits_by_event[0] == 25 && tally.hits_by_event[1] == 25 && tally.hits == 50);
        rs_event_list_unmap(list);
        map_list(list, 128 << 10);
    }
    rs_event_list_free(list);
    release_pages(&pages);
}

TEST(samples_kept_and_lost_make_samples_produced)
{
    struct perf_event_attr attr = fault_sampler();
    attr.read_format = PERF_FORMAT_LOST;
    attr.disabled = 1;
    need_event(attr, 0, -1, "PERF_FORMAT_LOST");
    size_t burst = PAGE / 16;
    struct pages pages = reserve_pages(3 * burst);
    struct rs_event_list *list = list_of(attr);
    open_list(list, THIS_THREAD);
    map_list(list, PAGE);
    uint64_t kept = 0, reported = 0;
    for (int round = 0; round < 3; round++) {
        assert_int_equal(rs_event_list_enable(list, NULL), 0);
        touch_pages(&pages, burst);
        assert_int_equal(rs_event_list_disable(list, NULL), 0);
        struct tally tally = drain_list(list, &pages);
        kept += tally.samples;
        reported += tally.lost;
    }
    struct rs_count count = read_event(rs_event_list_at(list, 0));
    assert_int_equal(kept + count.lost, count.value);
    /* No later record came to tell of the last burst's loss. */
    assert_true(reported > 0 && reported < count.lost);
    rs_event_list_free(list);
    release_pages(&pages);
}

TEST(a_ring_is_readable_after_its_task_exits_and_polling_neither_spins_nor_hangs)
{
    need_events();
    struct pages pages = reserve_pages(10);
    struct child children[3];
    struct rs_cpus *cpus = rs_cpus_online(NULL);
    struct rs_threads *threads = rs_threads_new(NULL);
    for (size_t i = 0; i < 3; i++)
        rs_threads_add(threads, (children[i] = start_child(&pages, 10)).pid, NULL);
    struct rs_event_list *list = list_of(fault_sampler());
    add_event(list, software_attr(PERF_COUNT_SW_DUMMY), NO_OPTIONS);
    open_list(list, (struct rs_target){.cpus = cpus, .threads = threads});
    struct rs_map_options options = {sizeof options, .flush = 100000};
    assert_int_equal(rs_event_list_map(list, &options, NULL), 0);

    run_child(children[0]);
    run_child(children[2]);
    assert_int_equal(rs_event_list_poll(list, 0, NULL), 1);
    uint64_t start = rs_now();
    assert_int_equal(rs_event_list_poll(list, 30, NULL), 1);
    assert_true(rs_now() - start >= 29 * RS_MILLISECOND);
    assert_int_equal(drain_list(list, &pages).hits, 0);

    run_child(children[1]);
    assert_int_equal(rs_event_list_poll(list, -1, NULL), 0);
    assert_int_equal(rs_event_list_poll(list, -1, NULL), 0);
    assert_int_equal(poll(&(struct pollfd){rs_event_list_poll_fd(list), POLLIN}, 1, 0), 0);
    assert_int_equal(drain_list(list, &pages).hits, 30);
    rs_event_list_free(list);
    rs_threads_free(threads);
    rs_cpus_unref(cpus);
    release_pages(&pages);
}

TEST(children_are_followed_into_a_ring_for_each_cpu)
{
    need_events();
    struct rs_error error;
    struct pages pages = reserve_pages(10);
    struct rs_cpus *cpus = rs_cpus_online(NULL);
    struct perf_event_attr attr = fault_sampler();
    attr.inherit = 1;
    struct rs_event_list *list = list_of(attr);
    open_list(list, THIS_THREAD);
    assert_int_equal(rs_event_list_map(list, NULL, &error), -EINVAL);
    assert_contains(error.message, "give the target CPUs");
    rs_event_list_close(list);

    open_list(list, (struct rs_target){.cpus = cpus});
    map_list(list, 64 << 10);
    for (size_t i = 0; i < rs_cpus_count(cpus); i++)
        assert_int_equal(rs_ring_cpu(rs_event_list_ring(list, i)), rs_cpus_at(cpus, i));
    run_child(start_child(&pages, 10));
    assert_int_equal(drain_list(list, &pages).hits, 10);
    rs_event_list_free(list);
    rs_cpus_unref(cpus);
    release_pages(&pages);
}

TEST(the_watermark_wakes_a_descriptor_that_the_caller_polls)
{
    need_events();
    struct rs_error error;
    struct pages pages = reserve_pages(2000);
    struct rs_event_list *list = list_of(fault_sampler());
    assert_int_equal(rs_event_list_set_watermark(list, 0, 1000 * 40), 0);
    open_list(list, THIS_THREAD);
    assert_int_equal(rs_event_list_set_watermark(list, 0, 1 << 30), -EBUSY);
    struct rs_map_options small = {sizeof small, .ring_size = 32 << 10};
    if (PAGE <= small.ring_size)
        assert_int_equal(rs_event_list_map(list, &small, &error), -ERANGE);
    map_list(list, 256 << 10);

    struct pollfd ready = {rs_event_list_poll_fd(list), POLLIN};
    touch_pages(&pages, 100);
    assert_int_equal(poll(&ready, 1, 0), 0);
    touch_pages(&pages, 1000);
    assert_int_equal(poll(&ready, 1, 20000), 1);
    assert_int_equal(rs_event_list_poll(list, 0, NULL), 1);
    assert_int_equal(drain_list(list, &pages).hits, 1100);
    rs_event_list_free(list);
    release_pages(&pages);
}

/* The pages in a snapshot must be consecutive. Returns the last. */
static long newest_page(struct rs_ring *ring, const struct rs_event *event, const struct pages *pages, bool *saw_loss)
{
    struct rs_error error;
    struct rs_snapshot snapshot;
    long newest = -1;
    assert_ok(rs_ring_snapshot(&ring, 1, &snapshot, &error), error);
    assert_true(snapshot.size > rs_ring_size(ring) / 2);
    for (const struct perf_event_header *record = NULL; (record = rs_snapshot_next(&snapshot, record));) {
        struct rs_sample sample;
        *saw_loss |= record->type == PERF_RECORD_LOST;
        if (record->type == PERF_RECORD_LOST)
            continue;
        assert_int_equal(rs_sample_decode(rs_event_layout(event), record, &sample, NULL), 0);
        long page = page_number(pages, sample.addr);
        assert_true(page < 0 || newest < 0 || page == newest + 1 || (*saw_loss && page > newest));
        newest = page < 0 ? newest : page;
    }
    rs_snapshot_free(&snapshot);
    return newest;
}

TEST(forward_and_overwrite_rings_live_side_by_side)
{
    need_events();
    struct pages pages = reserve_pages(2100);
    struct perf_event_attr backward = fault_sampler();
    backward.write_backward = 1;
    struct rs_event_list *list = list_of(fault_sampler());
    struct rs_event *event = add_event(list, backward, NO_OPTIONS);
    open_list(list, THIS_THREAD);
    struct rs_map_options options = {sizeof options, .overwrite_size = 16 << 10};
    assert_int_equal(rs_event_list_map(list, &options, NULL), 0);
    struct rs_ring *ring = rs_event_cell(event, 0).ring;
    assert_true(rs_event_list_ring_count(list) == 2 && rs_ring_is_overwrite(ring));

    bool saw_loss = false;
    touch_pages(&pages, 2000);
    assert_int_equal(newest_page(ring, event, &pages, &saw_loss), 1999);
    assert_int_equal(newest_page(ring, event, &pages, &saw_loss), 1999);
    assert_int_equal(rs_ring_pause(ring, NULL), 0);
    touch_pages(&pages, 50);
    assert_int_equal(newest_page(ring, event, &pages, &saw_loss), 1999);
    assert_false(saw_loss);
    assert_int_equal(rs_ring_resume(ring, NULL), 0);
    touch_pages(&pages, 50);
    assert_int_equal(newest_page(ring, event, &pages, &saw_loss), 2099);
    assert_true(saw_loss);
    assert_int_equal(drain_list(list, &pages).hits, 2100);
    rs_event_list_free(list);
    release_pages(&pages);
}

TEST(the_largest_samples_wrap_intact_and_a_ring_too_small_for_one_is_refused)
{
    struct perf_event_attr attr = fault_sampler();
    attr.sample_type |= PERF_SAMPLE_STACK_USER;
    attr.sample_stack_user = RS_RECORD_MAX_SIZE;
    attr.disabled = 1;
    need_event(attr, 0, -1, "stack copies");
    struct rs_error error;
    struct pages pages = reserve_pages(20);
    struct rs_event_list *list = list_of(attr);
    open_list(list, THIS_THREAD);
    struct rs_map_options small = {sizeof small, .ring_size = 64 << 10};
    assert_int_equal(rs_event_list_map(list, &small, &error), -EMSGSIZE);
    assert_contains(error.message, "at least 128 KiB");
    map_list(list, 256 << 10);
    uint64_t hits = 0, lost = 0;
    for (int round = 0; round < 20; round++) {
        rs_event_list_enable(list, NULL);
        touch_pages(&pages, 1);
        rs_event_list_disable(list, NULL);
        struct tally tally = drain_list(list, &pages);
        hits += tally.hits;
        lost += tally.lost;
    }
    assert_true(hits >= 15 && hits + lost >= 20);
    rs_event_list_free(list);
    release_pages(&pages);
}

struct hooks {
    struct rs_ring *rings[2];
    char calls[16];
    int fail_at;
};

static void note_call(struct hooks *hooks, char call)
{
    hooks->calls[strlen(hooks->calls)] = call;
}

static void choose(void *context, const struct rs_ring_slot *slot, struct rs_ring_options *options)
{
    note_call(context, 'c');
    options->data_size = PAGE << slot->channel;
}

static struct rs_ring *supply(void *context, const struct rs_ring_slot *slot)
{
    note_call(context, 's');
    return rs_ring_ref(((struct hooks *)context)->rings[slot->index]);
}

static int map(void *context, const struct rs_ring_slot *slot, struct rs_ring *ring,
               const struct rs_ring_options *options, struct rs_error *error)
{
    note_call(context, 'm');
    return (int)slot->index == ((struct hooks *)context)->fail_at ? -EDOM : rs_ring_map(ring, slot->fd, options, error);
}

TEST(hooks_choose_supply_and_map_each_channel_and_a_held_ring_outlives_its_list)
{
    need_events();
    struct pages pages = reserve_pages(5);
    struct hooks hooks = {{rs_ring_new(NULL), rs_ring_new(NULL)}, .fail_at = -1};
    struct rs_map_options options = {sizeof options, .context = &hooks, .choose = choose, .supply = supply, .map = map};
    struct rs_event_list *list = list_of(fault_sampler());
    add_event(list, fault_sampler(), (struct rs_event_options){.channel = 3});
    add_event(list, fault_sampler(), (struct rs_event_options){.channel = 3});
    open_list(list, THIS_THREAD);

    hooks.fail_at = 1;
    assert_int_equal(rs_event_list_map(list, &options, NULL), -EDOM);
    assert_int_equal(rs_event_list_ring_count(list), 0);
    assert_null(rs_ring_page(hooks.rings[0]));
    hooks.fail_at = -1;
    assert_int_equal(rs_event_list_map(list, &options, NULL), 0);
    assert_string_equal(hooks.calls, "csmcsmcsmcsm");
    assert_ptr_equal(rs_event_list_ring(list, 1), hooks.rings[1]);
    assert_true(rs_ring_size(hooks.rings[1]) == 8 * PAGE && rs_ring_channel(hooks.rings[1]) == 3);

    touch_pages(&pages, 5);
    rs_event_list_free(list);
    assert_int_equal(rs_ring_fd(hooks.rings[1]), -1);
    assert_true(rs_ring_peek(hooks.rings[1]).size >= 2 * 5 * 40);
    rs_ring_unref(hooks.rings[0]);
    rs_ring_unref(hooks.rings[1]);
    release_pages(&pages);
}

TEST(what_cannot_be_mapped_is_explained)
{
    need_events();
    struct rs_error error;
    struct perf_event_attr other_clock = fault_sampler();
    other_clock.use_clockid = 1;
    other_clock.clockid = CLOCK_MONOTONIC;
    struct rs_event_list *list = list_of(fault_sampler());
    add_event(list, other_clock, NO_OPTIONS);
    open_list(list, THIS_THREAD);
    assert_int_equal(rs_event_list_map(list, NULL, &error), -EINVAL);
    assert_contains(error.message, "another clock");
    assert_int_equal(rs_event_list_failure(list).step, RS_STEP_REDIRECT);

    rs_event_list_close(list);
    add_event(list, fault_sampler(), (struct rs_event_options){.flags = RS_EVENT_AUX});
    open_list(list, THIS_THREAD);
    assert_int_equal(rs_event_list_map(list, NULL, &error), -EOPNOTSUPP);
    assert_contains(error.message, "no AUX area");
    rs_event_list_free(list);
}

TEST(the_period_changes_on_a_running_event)
{
    need_events();
    struct pages pages = reserve_pages(400);
    struct perf_event_attr attr = fault_sampler();
    attr.sample_period = 2;
    struct rs_event_list *list = list_of(attr);
    open_list(list, THIS_THREAD);
    map_list(list, 64 << 10);
    assert_int_equal(rs_event_set_period(rs_event_list_at(list, 0), 10, NULL), 0);
    touch_pages(&pages, 400);
    assert_in_range(drain_list(list, &pages).hits, 38, 42);

    struct rs_error error;
    rs_event_list_close(list);
    rs_event_attr(rs_event_list_at(list, 0))->sample_period = 0;
    open_list(list, THIS_THREAD);
    assert_int_equal(rs_event_set_period(rs_event_list_at(list, 0), 10, &error), -EINVAL);
    assert_contains(error.message, "only counts");
    rs_event_list_free(list);
    release_pages(&pages);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_share_one_ring_and_each_record_finds_its_event),
        cmocka_unit_test(samples_kept_and_lost_make_samples_produced),
        cmocka_unit_test(a_ring_is_readable_after_its_task_exits_and_polling_neither_spins_nor_hangs),
        cmocka_unit_test(children_are_followed_into_a_ring_for_each_cpu),
        cmocka_unit_test(the_watermark_wakes_a_descriptor_that_the_caller_polls),
        cmocka_unit_test(forward_and_overwrite_rings_live_side_by_side),
        cmocka_unit_test(the_largest_samples_wrap_intact_and_a_ring_too_small_for_one_is_refused),
        cmocka_unit_test(hooks_choose_supply_and_map_each_channel_and_a_held_ring_outlives_its_list),
        cmocka_unit_test(what_cannot_be_mapped_is_explained),
        cmocka_unit_test(the_period_changes_on_a_running_event),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
