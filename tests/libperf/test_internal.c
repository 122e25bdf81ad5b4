/* SPDX-License-Identifier: MIT */
/* libperf's internal interface, through the shared library. */
#include <internal/evlist.h>
#include <internal/lib.h>

#include "core/simulator.h"
#include "libperf/fixtures.h"

static int unmaps;

static void count_unmap(struct perf_mmap *map)
{
    assert_null(map->base);
    unmaps++;
}

static struct perf_mmap_param writable(size_t size)
{
    return (struct perf_mmap_param){PROT_READ | PROT_WRITE, (int)size - 1};
}

TEST(init_sets_the_page_size)
{
    libperf_init(NULL);
    assert_int_equal(page_size, PAGE);
}

TEST(a_ring_of_the_callers_own_is_chained_counted_and_unmapped_once)
{
    struct simulator kernel = simulator_new(2 * PAGE, 0);
    struct perf_mmap_param param = writable(2 * PAGE), odd = writable(3 * PAGE);
    struct perf_mmap first, map;
    unmaps = 0;
    perf_mmap__init(&first, NULL, false, NULL);
    perf_mmap__init(&map, &first, false, count_unmap);
    assert_true(first.next == &map && !map.next && map.fd == -1);
    assert_int_equal(perf_mmap__read_init(&map), -ENOENT);
    assert_int_equal(perf_mmap__mmap(&map, &odd, kernel.fd, (struct perf_cpu){1}), -1);
    assert_true(perf_mmap__mmap(&map, &param, -1, (struct perf_cpu){1}) == -1 && errno == EBADF && !map.base);
    assert_int_equal(perf_mmap__mmap(&map, &param, kernel.fd, (struct perf_cpu){1}), 0);
    assert_true(perf_mmap__mmap(&map, &param, kernel.fd, (struct perf_cpu){1}) == -1 && errno == EBUSY);
    assert_true(map.fd == kernel.fd && map.cpu.cpu == 1 && perf_mmap__mmap_len(&map) == 3 * PAGE);
    assert_int_equal(perf_mmap__read_self(&map, &(struct perf_counts_values){0}), -1);

    map.flush = 64;
    write_forward(&kernel, 0, 32);
    assert_true(perf_mmap__read_head(&map) == 32 && perf_mmap__read_init(&map) == -EAGAIN);
    write_forward(&kernel, 1, 32);
    assert_int_equal(perf_mmap__read_init(&map), 0);

    perf_mmap__get(&map);
    perf_mmap__get(&map);
    perf_mmap__put(&map);
    assert_non_null(map.base);
    perf_mmap__put(&map);
    assert_null(perf_mmap__read_event(&map));
    perf_mmap__munmap(&map);
    assert_int_equal(unmaps, 1);
    simulator_free(&kernel);
}

TEST(passes_of_any_length_give_each_record_once)
{
    for (uint64_t round = 0; round < 12; round++) {
        uint64_t seed = round, written = 0, next = 0;
        struct simulator kernel = simulator_new(PAGE << round % 6, 0);
        struct perf_mmap_param param = writable(kernel.size);
        struct perf_mmap map;
        perf_mmap__init(&map, NULL, false, NULL);
        assert_int_equal(perf_mmap__mmap(&map, &param, kernel.fd, (struct perf_cpu){0}), 0);
        for (int step = 200; step >= 0; step--) {
            assert_int_equal(perf_mmap__read_init(&map), 0);
            for (uint64_t count = next_random(&seed) % 40; count--;)
                written += write_forward(&kernel, written, random_record_size(&seed, kernel.size));
            union perf_event *event;
            for (uint64_t count = step ? next_random(&seed) % 40 : UINT64_MAX;
                 count-- && (event = perf_mmap__read_event(&map)); perf_mmap__consume(&map))
                assert_int_equal(check_record((void *)event), next++);
            perf_mmap__read_done(&map);
        }
        assert_int_equal(next, written);
        perf_mmap__munmap(&map);
        simulator_free(&kernel);
    }
}

TEST(a_ring_that_the_caller_mapped_itself_is_read_and_unmapped)
{
    struct simulator kernel = simulator_new(PAGE, 0);
    struct perf_mmap map;
    perf_mmap__init(&map, NULL, false, count_unmap);
    unmaps = 0;
    for (uint64_t records = 0; records <= 100; records += 100) {
        void *base = map.base = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, kernel.fd, 0);
        map.mask = (int)PAGE - 1;
        for (uint64_t i = 0; i < records; i++) {
            assert_true(write_forward(&kernel, i, PAGE / 4 + 8));
            assert_int_equal(perf_mmap__read_init(&map), 0);
            assert_int_equal(check_record((void *)perf_mmap__read_event(&map)), i);
            perf_mmap__consume(&map);
        }
        perf_mmap__munmap(&map);
        assert_true(msync(base, PAGE, MS_ASYNC) < 0 && errno == ENOMEM);
    }
    assert_int_equal(unmaps, 2);
    simulator_free(&kernel);
}

TEST(a_record_that_wraps_is_in_event_copy)
{
    struct simulator kernel = simulator_new(PAGE, 0);
    struct perf_mmap_param param = writable(PAGE);
    struct perf_mmap map;
    size_t copies = 0;
    perf_mmap__init(&map, NULL, false, NULL);
    assert_int_equal(perf_mmap__mmap(&map, &param, kernel.fd, (struct perf_cpu){0}), 0);
    for (uint64_t i = 0; i < 100; i++) {
        uint64_t start = map.prev % PAGE;
        assert_true(write_forward(&kernel, i, 64 + 24 * i));
        union perf_event *event = perf_mmap__read_event(&map);
        assert_int_equal(check_record((void *)event), i);
        bool wraps = start + event->header.size > PAGE;
        assert_int_equal(event == map.event_copy, wraps);
        assert_true(wraps ? map.event_copy_sz >= event->header.size : copies || !map.event_copy_sz);
        copies += wraps;
        perf_mmap__consume(&map);
    }
    assert_true(copies > 10);
    perf_mmap__munmap(&map);
    assert_true(!map.event_copy && !map.event_copy_sz);
    simulator_free(&kernel);
}

static struct tool {
    struct perf_evlist evlist;
    struct perf_mmap rings[2];
    int gets, choices, refused_slot;
} tool;

static struct perf_mmap *get_ring(struct perf_evlist *evlist, bool overwrite, int slot)
{
    assert_true(evlist->nr_mmaps == 2 && !overwrite);
    tool.gets++;
    return slot == tool.refused_slot ? NULL : &tool.rings[slot];
}

static void choose(struct perf_evlist *evlist, struct perf_evsel *evsel, struct perf_mmap_param *param, int slot)
{
    assert_ptr_equal(evsel, perf_evlist__next(evlist, NULL));
    tool.choices++;
    param->mask = (int)(8 * PAGE << slot) - 1;
}

TEST(a_tool_embeds_its_objects_and_maps_with_its_own_rings)
{
    need_events();
    struct pages pages = reserve_pages(10);
    struct child child = start_child(&pages, 10);
    struct perf_thread_map *threads = perf_thread_map__new_array(2, (pid_t[]){0, child.pid});
    struct perf_event_attr attr = fault_sampler();
    struct perf_evlist_mmap_ops ops = {.idx = choose, .get = get_ring, .mmap = perf_mmap__mmap};
    struct perf_mmap_param param = {0};
    struct perf_evsel evsels[2];
    perf_evlist__init(&tool.evlist);
    perf_evlist__set_maps(&tool.evlist, NULL, threads);
    for (int i = 0; i < 2; i++) {
        perf_evsel__init(&evsels[i], &attr, i);
        perf_evlist__add(&tool.evlist, &evsels[i]);
        perf_mmap__init(&tool.rings[i], i ? &tool.rings[0] : NULL, false, count_unmap);
    }
    assert_int_equal(perf_evlist__open(&tool.evlist), 0);
    assert_int_equal(perf_evlist__mmap_ops(&tool.evlist, &(struct perf_evlist_mmap_ops){0}, &param), -EINVAL);

    tool.refused_slot = 1;
    unmaps = 0;
    assert_int_equal(perf_evlist__mmap_ops(&tool.evlist, &ops, &param), -ENOMEM);
    assert_int_equal(unmaps, 1);
    tool.refused_slot = -1;
    tool.gets = tool.choices = 0;
    assert_int_equal(perf_evlist__mmap_ops(&tool.evlist, &ops, &param), 0);
    assert_true(tool.gets == 4 && tool.choices == 2 && tool.rings[1].refcnt == 3);
    assert_int_equal(perf_mmap__mmap_len(&tool.rings[1]), 17 * PAGE);
    assert_ptr_equal(perf_evlist__next_mmap(&tool.evlist, NULL, false), &tool.rings[0]);

    run_child(child);
    assert_int_equal(read_pass(&tool.rings[1], &pages, SIZE_MAX).hits, 20);
    perf_mmap__munmap(&tool.rings[0]);
    perf_evlist__munmap(&tool.evlist);
    assert_int_equal(unmaps, 3);

    ops.idx = NULL;
    tool.evlist.mmap_len = 4 * PAGE;
    assert_true(perf_evlist__mmap_ops(&tool.evlist, &ops, &(struct perf_mmap_param){0}) == -1 && errno == EINVAL);
    tool.evlist.mmap_len = 5 * PAGE;
    assert_int_equal(perf_evlist__mmap_ops(&tool.evlist, &ops, &(struct perf_mmap_param){0}), 0);
    assert_int_equal(perf_mmap__mmap_len(&tool.rings[0]), 5 * PAGE);
    perf_evlist__exit(&tool.evlist);
    assert_int_equal(unmaps, 5);
    perf_evsel__exit(&evsels[0]);
    perf_evsel__exit(&evsels[1]);
    perf_thread_map__put(threads);
    release_pages(&pages);
}

TEST(an_assigned_leader_and_group_size_are_honoured)
{
    need_events();
    struct perf_thread_map *self = one_thread(0), *twice = perf_thread_map__new_array(2, (pid_t[]){0, 0});
    struct perf_event_attr attr = software_attr(PERF_COUNT_SW_TASK_CLOCK);
    struct perf_evsel *member = evsel_of(attr);
    attr.read_format = PERF_FORMAT_GROUP;
    attr.disabled = 1;
    struct perf_evsel *leader = evsel_of(attr);
    struct perf_counts_values values;
    member->leader = leader;
    assert_int_equal(perf_evsel__open(member, NULL, self), -ENOTCONN);
    assert_int_equal(perf_evsel__open(leader, NULL, self), 0);
    assert_int_equal(perf_evsel__open(member, NULL, twice), -EBADF);
    assert_int_equal(perf_evsel__open(member, NULL, self), 0);

    assert_true(perf_evsel__read(member, 0, 0, &values) == 0 && values.val == 0);
    perf_evsel__enable(leader);
    assert_true(perf_evsel__read(member, 0, 0, &values) == 0 && values.val > 0);
    assert_int_equal(perf_evsel__read(leader, 0, 0, &values), -ENOSPC);
    leader->nr_members = 2;
    assert_true(perf_evsel__read(leader, 0, 0, &values) == 0 && values.val > 0);
    perf_evsel__delete(leader);
    perf_evsel__delete(member);
    perf_thread_map__put(self);
    perf_thread_map__put(twice);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(init_sets_the_page_size),
        cmocka_unit_test(a_ring_of_the_callers_own_is_chained_counted_and_unmapped_once),
        cmocka_unit_test(passes_of_any_length_give_each_record_once),
        cmocka_unit_test(a_ring_that_the_caller_mapped_itself_is_read_and_unmapped),
        cmocka_unit_test(a_record_that_wraps_is_in_event_copy),
        cmocka_unit_test(a_tool_embeds_its_objects_and_maps_with_its_own_rings),
        cmocka_unit_test(an_assigned_leader_and_group_size_are_honoured),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
