/* SPDX-License-Identifier: MIT */
/* libperf's public interface. Tests whose names begin with "defect" are for what Linux's library gets wrong. */
#include <fcntl.h>
#include <poll.h>

#include "base/clock.h"
#include "libperf/fixtures.h"
#include "support/faults.h"

static void expect_cpus(struct perf_cpu_map *map, const char *expected)
{
    char text[64] = "";
    struct perf_cpu cpu;
    int index;
    perf_cpu_map__for_each_cpu (cpu, index, map)
        snprintf(text + strlen(text), 8, "%d ", cpu.cpu);
    assert_string_equal(map ? text : "NULL", expected);
    perf_cpu_map__put(map);
}

TEST(cpu_lists_parse_as_libperf_parses_them)
{
    const char *cases[][2] = {
        {"", "-1 "},    {"3,1", "1 3 "},   {"0,", "0 "},      {"0,x", "0 "},   {"0-", "0 "},      {"0x10", "16 "},
        {"010", "8 "},  {"0-1\n", "0 1 "}, {"4000", "4000 "}, {"1,1", "NULL"}, {"0-2,2", "NULL"}, {"2-1", "NULL"},
        {"1-", "NULL"}, {"x", "NULL"},     {"-1", "NULL"},    {" 1", "NULL"},  {"70000", "NULL"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_cpus(perf_cpu_map__new(cases[i][0]), cases[i][1]);
    FILE *file = fmemopen("0-1,4\n", 6, "r");
    expect_cpus(perf_cpu_map__read(file), "0 1 4 ");
    expect_cpus(perf_cpu_map__read(file), "NULL");
    fclose(file);
}

TEST(cpu_maps_answer_for_null_any_and_real_cpus)
{
    struct perf_cpu_map *any = perf_cpu_map__dummy_new(), *map = perf_cpu_map__new("2,5");
    assert_true(perf_cpu_map__nr(NULL) == 1 && perf_cpu_map__cpu(NULL, 0).cpu == -1 &&
                perf_cpu_map__max(NULL).cpu == -1);
    assert_true(!perf_cpu_map__has(NULL, (struct perf_cpu){-1}) && perf_cpu_map__has(any, (struct perf_cpu){-1}));
    assert_true(perf_cpu_map__is_empty(NULL) && !perf_cpu_map__is_empty(any) && !perf_cpu_map__has_any_cpu(NULL));
    assert_true(perf_cpu_map__empty(any) && perf_cpu_map__is_any_cpu_or_is_empty(any) && !perf_cpu_map__empty(map));
    assert_true(perf_cpu_map__equal(NULL, NULL) && !perf_cpu_map__equal(any, NULL) && perf_cpu_map__min(any).cpu == -1);
    expect_cpus(perf_cpu_map__intersect(map, any), "NULL");

    assert_int_equal(perf_cpu_map__merge(&map, any), 0);
    assert_true(perf_cpu_map__has_any_cpu_or_is_empty(map) && !perf_cpu_map__is_any_cpu_or_is_empty(map));
    assert_true(perf_cpu_map__min(map).cpu == 2 && perf_cpu_map__max(map).cpu == 5);
    struct perf_cpu cpu;
    int index, sum = 0;
    perf_cpu_map__for_each_cpu_skip_any (cpu, index, map)
        sum += cpu.cpu;
    assert_int_equal(sum, 7);
    expect_cpus(perf_cpu_map__intersect(map, any), "-1 ");
    expect_cpus(perf_cpu_map__merge(perf_cpu_map__new_int(3), map), "-1 2 3 5 ");
    perf_cpu_map__put(any);
    perf_cpu_map__put(map);
}

TEST(thread_maps_are_arrays_that_survive_a_bad_index)
{
    struct perf_thread_map *map = perf_thread_map__new_array(3, NULL);
    perf_thread_map__set_pid(map, 1, 42);
    perf_thread_map__set_pid(map, 3, 43);
    assert_true(perf_thread_map__pid(map, 0) == -1 && perf_thread_map__pid(map, 1) == 42);
    assert_true(perf_thread_map__idx(map, 42) == 1 && perf_thread_map__idx(map, 43) == -1);
    assert_true(perf_thread_map__nr(NULL) == 1 && perf_thread_map__pid(NULL, 0) == -1);
    perf_thread_map__put(perf_thread_map__get(map));
    assert_int_equal(perf_thread_map__nr(map), 3);
    perf_thread_map__put(map);
}

TEST(scaling_reports_what_it_did)
{
    __s8 scaled;
    struct perf_counts_values values = {.val = 100, .ena = 30, .run = 10};
    perf_counts_values__scale(&values, false, &scaled);
    assert_true(values.val == 100 && scaled == 0);
    perf_counts_values__scale(&values, true, &scaled);
    assert_true(values.val == 300 && scaled == 1);
    values.run = 0;
    perf_counts_values__scale(&values, true, &scaled);
    assert_true(values.val == 0 && scaled == -1);
}

TEST(an_evsel_counts_and_gives_what_its_format_selects)
{
    need_events();
    struct pages pages = reserve_pages(16 * 50);
    struct perf_thread_map *self = one_thread(0);
    for (uint64_t format = 0; format < 8; format++) {
        struct perf_event_attr attr = software_attr(PERF_COUNT_SW_PAGE_FAULTS);
        /* With no size only the first 64 bytes count, so this would-be error does not. */
        attr.size = 0;
        attr.__reserved_2 = 1;
        attr.disabled = 1;
        struct perf_evsel *evsel = perf_evsel__new(&attr);
        struct perf_counts_values values;
        perf_evsel__attr(evsel)->read_format = format;
        assert_int_equal(perf_evsel__open(evsel, NULL, NULL), -EINVAL);
        assert_int_equal(perf_evsel__open(evsel, NULL, self), 0);
        assert_true(perf_evsel__attr(evsel)->size == 0 && !perf_evsel__threads(evsel));
        assert_int_equal(format % 2 ? perf_evsel__enable_cpu(evsel, 0) : perf_evsel__enable_thread(evsel, 0), 0);
        touch_pages(&pages, 50);
        assert_int_equal(perf_evsel__disable_cpu(evsel, 0), 0);
        touch_pages(&pages, 50);
        assert_int_equal(perf_evsel__read(evsel, 0, 0, &values), 0);
        assert_in_range(values.val, 50, 60);
        assert_int_equal((values.ena > 0) + 2 * (values.run > 0) + 4 * (values.id > 0), format);
        assert_true(perf_evsel__read(evsel, 1, 0, &values) == -EINVAL &&
                    perf_evsel__read(evsel, 0, -1, &values) == -EINVAL);
        perf_evsel__close_cpu(evsel, 0);
        assert_int_equal(perf_evsel__read(evsel, 0, 0, &values), -EINVAL);
        perf_evsel__delete(evsel);
    }
    perf_thread_map__put(self);
    release_pages(&pages);
}

TEST(an_evsel_maps_its_own_pages_once)
{
    need_events();
    struct perf_thread_map *self = one_thread(0);
    struct perf_evsel *evsel = evsel_of(software_attr(PERF_COUNT_SW_TASK_CLOCK));
    struct perf_counts_values values;
    assert_int_equal(perf_evsel__open(evsel, NULL, self), 0);
    assert_true(perf_evsel__mmap(evsel, 3) == -1 && errno == EINVAL);
    assert_int_equal(perf_evsel__mmap(evsel, 0), 0);
    assert_int_equal(perf_evsel__mmap(evsel, 0), -EINVAL);
    assert_true(perf_evsel__read(evsel, 0, 0, &values) == 0 && values.val > 0);
    perf_evsel__munmap(evsel);
    assert_null(perf_evsel__mmap_base(evsel, 0, 0));
    assert_int_equal(perf_evsel__mmap(evsel, 2), 0);
    assert_int_equal(((struct perf_event_mmap_page *)perf_evsel__mmap_base(evsel, 0, 0))->data_size, 2 * PAGE);
    perf_evsel__delete(evsel);
    perf_thread_map__put(self);
}

TEST(a_list_makes_a_group_and_hands_an_evsel_back)
{
    need_events();
    struct perf_event_attr attr = software_attr(PERF_COUNT_SW_TASK_CLOCK);
    attr.read_format = PERF_FORMAT_GROUP;
    struct perf_evlist *evlist = evlist_of(attr, NULL, 0);
    struct perf_evsel *leader = perf_evlist__next(evlist, NULL), *member = evsel_of(software_attr(PERF_COUNT_SW_DUMMY));
    struct perf_counts_values values;
    perf_evlist__add(evlist, member);
    assert_ptr_equal(perf_evsel__threads(member), perf_evsel__threads(leader));
    assert_int_equal(perf_evlist__nr_groups(evlist), 0);
    perf_evlist__set_leader(evlist);
    assert_int_equal(perf_evlist__nr_groups(evlist), 1);
    assert_int_equal(perf_evlist__open(evlist), 0);
    assert_true(perf_evsel__read(leader, 0, 0, &values) == 0 && values.val > 0);

    perf_evlist__remove(evlist, member);
    assert_null(perf_evlist__next(evlist, leader));
    perf_evlist__delete(evlist);
    assert_true(perf_evsel__read(member, 0, 0, &values) == 0 && values.val == 0);
    perf_evsel__delete(member);
}

static char logged[600];

__attribute__((format(printf, 2, 0))) static int log_to_memory(enum libperf_print_level level __attribute__((unused)),
                                                               const char *format, va_list arguments)
{
    return vsnprintf(logged, sizeof logged, format, arguments);
}

TEST(a_failed_open_closes_all_and_tells_the_logger_why)
{
    need_events();
    size_t descriptors = count_descriptors();
    struct perf_evlist *evlist = evlist_of(fault_sampler(), NULL, 0);
    perf_evlist__add(evlist, evsel_of(software_attr(999)));
    libperf_init(log_to_memory);
    assert_int_equal(perf_evlist__open(evlist), -ENOENT);
    libperf_init(NULL);
    assert_contains(logged, "libperf: cannot open");
    assert_int_equal(count_descriptors(), descriptors);
    perf_evlist__delete(evlist);
}

TEST(events_share_a_ring_for_each_cpu_and_direction)
{
    need_events();
    struct pages pages = reserve_pages(10);
    struct perf_cpu_map *cpus = perf_cpu_map__new(NULL);
    struct perf_evlist *evlist = evlist_of(fault_sampler(), cpus, 0);
    perf_evlist__add(evlist, evsel_of(fault_sampler()));
    perf_evlist__add(evlist, evsel_of(backward_sampler()));
    assert_int_equal(perf_evlist__open(evlist), 0);
    assert_true(perf_evlist__mmap(evlist, 3) == -1 && errno == EINVAL);
    assert_int_equal(perf_evlist__mmap(evlist, 8), 0);
    assert_true(perf_evlist__mmap(evlist, 8) == -1 && errno == EBUSY);
    touch_pages(&pages, 10);
    perf_evlist__close(evlist);
    for (int overwrite = 0; overwrite < 2; overwrite++) {
        struct perf_mmap *map;
        size_t rings = 0, hits = 0;
        perf_evlist__for_each_mmap (evlist, map, overwrite) {
            hits += read_pass(map, &pages, SIZE_MAX).hits;
            rings++;
        }
        assert_true(rings == perf_cpu_map__nr(cpus) && hits == (overwrite ? 10 : 20));
    }
    perf_evlist__delete(evlist);
    perf_cpu_map__put(cpus);
    release_pages(&pages);
}

TEST(a_backward_pass_runs_from_the_newest_back_to_where_the_last_began)
{
    need_events();
    size_t many = PAGE / 4;
    struct pages pages = reserve_pages(many + 8);
    struct perf_evlist *evlist = mapped_evlist(backward_sampler(), 0, 1);
    struct perf_mmap *map = perf_evlist__next_mmap(evlist, NULL, true);
    touch_pages(&pages, many);
    perf_evlist__disable(evlist);
    struct pass pass = read_pass(map, &pages, SIZE_MAX);
    assert_true(pass.records == PAGE / 40 && pass.first_page == (long)many - 1 && pass.last_page < pass.first_page);

    perf_evlist__enable(evlist);
    assert_int_equal(perf_mmap__read_init(map), 0);
    touch_pages(&pages, 8);
    perf_mmap__read_done(map);
    assert_int_equal(read_pass(map, &pages, SIZE_MAX).hits, 8);
    assert_int_equal(read_pass(map, &pages, SIZE_MAX).hits, 0);
    perf_evlist__delete(evlist);
    release_pages(&pages);
}

TEST(defect_large_wrapped_records_come_back_corrupt)
{
    enum {
        STACK = 20000
    };
    struct perf_event_attr attr = fault_sampler();
    attr.sample_type |= PERF_SAMPLE_STACK_USER | PERF_SAMPLE_CODE_PAGE_SIZE;
    attr.sample_stack_user = STACK;
    attr.disabled = 1;
    need_event(attr, 0, -1, "stack copies and page sizes");
    struct pages pages = reserve_pages(40);
    struct perf_evlist *evlist = mapped_evlist(attr, 0, (int)((128 << 10) / PAGE));
    struct perf_mmap *map = perf_evlist__next_mmap(evlist, NULL, false);
    size_t samples = 0;
    for (int round = 0; round < 40; round++) {
        perf_evlist__enable(evlist);
        touch_pages(&pages, 1);
        perf_evlist__disable(evlist);
        assert_int_equal(perf_mmap__read_init(map), 0);
        for (union perf_event *event; (event = perf_mmap__read_event(map)); perf_mmap__consume(map)) {
            if (event->header.type != PERF_RECORD_SAMPLE)
                continue;
            /* The page size is the record's last word. */
            assert_true(event->header.size > STACK && event->sample.array[4] == STACK);
            assert_int_equal(event->sample.array[event->header.size / 8 - 2] % PAGE, 0);
            samples += event->sample.array[event->header.size / 8 - 2] > 0;
        }
        perf_mmap__read_done(map);
    }
    assert_true(samples >= 35);
    perf_evlist__delete(evlist);
    release_pages(&pages);
}

TEST(defect_read_done_drops_unread_records)
{
    need_events();
    struct pages pages = reserve_pages(30);
    struct perf_evlist *evlist = mapped_evlist(fault_sampler(), 0, 8);
    struct perf_mmap *map = perf_evlist__next_mmap(evlist, NULL, false);
    touch_pages(&pages, 30);
    size_t hits = read_pass(map, &pages, 10).hits;
    assert_int_equal(hits + read_pass(map, &pages, SIZE_MAX).hits, 30);
    perf_evlist__delete(evlist);
    release_pages(&pages);
}

TEST(defect_a_null_cpu_map_gives_no_rings)
{
    need_events();
    struct perf_evlist *evlist = evlist_of(fault_sampler(), NULL, 0);
    assert_true(perf_evlist__open(evlist) == 0 && perf_evlist__mmap(evlist, 1) == 0);
    struct perf_mmap *map = perf_evlist__next_mmap(evlist, NULL, false);
    assert_true(map && !perf_evlist__next_mmap(evlist, map, false) && !perf_evlist__next_mmap(evlist, NULL, true));
    perf_evlist__delete(evlist);
}

TEST(defect_an_unopened_event_crashes)
{
    struct perf_evlist *evlist = evlist_of(fault_sampler(), NULL, 0);
    struct perf_evsel *evsel = perf_evlist__next(evlist, NULL);
    assert_true(perf_evsel__enable(evsel) == -1 && perf_evsel__disable(evsel) == -1 && errno == EBADF);
    assert_true(perf_evsel__enable_cpu(evsel, 0) == -1 && perf_evsel__enable_thread(evsel, 0) == -1);
    assert_int_equal(perf_evsel__read(evsel, 0, 0, &(struct perf_counts_values){0}), -EINVAL);
    assert_int_equal(perf_evsel__mmap(evsel, 0), -EINVAL);
    assert_null(perf_evsel__mmap_base(evsel, 0, 0));
    assert_int_equal(perf_evlist__mmap(evlist, 1), -1);
    perf_evlist__enable(evlist);
    perf_evsel__close_cpu(evsel, 0);
    perf_evsel__munmap(evsel);
    perf_evlist__close(evlist);
    perf_evlist__delete(evlist);
}

TEST(defect_munmap_leaves_a_freed_pointer)
{
    need_events();
    struct perf_evlist *evlist = mapped_evlist(fault_sampler(), 0, 1);
    perf_evlist__munmap(evlist);
    assert_null(perf_evlist__next_mmap(evlist, NULL, false));
    assert_true(perf_evlist__poll(evlist, 0) == 0 && perf_evlist__filter_pollfd(evlist, POLLHUP) == 0);
    assert_int_equal(perf_evlist__mmap(evlist, 2), 0);
    assert_int_equal(perf_mmap__read_init(perf_evlist__next_mmap(evlist, NULL, false)), 0);
    perf_evlist__delete(evlist);
}

TEST(defect_poll_spins_after_a_task_exits)
{
    need_events();
    struct pages pages = reserve_pages(10);
    struct child child = start_child(&pages, 10);
    struct perf_evlist *evlist = mapped_evlist(fault_sampler(), child.pid, 8);
    struct perf_mmap *map = perf_evlist__next_mmap(evlist, NULL, false);
    assert_int_equal(perf_evlist__filter_pollfd(evlist, POLLHUP), 1);
    run_child(child);
    assert_int_equal(perf_evlist__poll(evlist, -1), 1);
    assert_int_equal(perf_evlist__filter_pollfd(evlist, POLLHUP), 0);

    uint64_t start = rs_now();
    assert_int_equal(perf_evlist__poll(evlist, 20), 0);
    assert_true(rs_now() - start >= 19 * RS_MILLISECOND);
    assert_int_equal(perf_evlist__poll(evlist, -1), 0);
    assert_int_equal(read_pass(map, &pages, SIZE_MAX).hits, 10);
    assert_int_equal(perf_mmap__read_init(map), -ENOENT);
    assert_null(perf_mmap__read_event(map));
    perf_evlist__delete(evlist);
    release_pages(&pages);
}

TEST(defect_descriptors_leak_from_delete_and_across_exec)
{
    need_events();
    size_t descriptors = count_descriptors(), mappings = count_shared_mappings();
    struct perf_thread_map *self = one_thread(0);
    struct perf_evsel *evsel = evsel_of(fault_sampler());
    int lowest_free = open("/dev/null", O_RDONLY);
    close(lowest_free);
    assert_true(perf_evsel__open(evsel, NULL, self) == 0 && perf_evsel__open(evsel, NULL, self) == 0);
    assert_int_equal(fcntl(lowest_free, F_GETFD), FD_CLOEXEC);
    assert_int_equal(perf_evsel__mmap(evsel, 1), 0);
    perf_evsel__delete(evsel);
    assert_true(count_descriptors() == descriptors && count_shared_mappings() == mappings);
    perf_thread_map__put(self);
}

static int use_evlist(struct perf_evlist *evlist)
{
    struct perf_event_attr attr = fault_sampler();
    for (int i = 0; i < 3; i++) {
        attr.write_backward = i == 2;
        struct perf_evsel *evsel = perf_evsel__new(&attr);
        if (!evsel)
            return -1;
        perf_evlist__add(evlist, evsel);
    }
    perf_evlist__set_leader(evlist);
    return perf_evlist__open(evlist) || perf_evlist__mmap(evlist, 1) || perf_evlist__poll(evlist, 0) < 0 ||
           perf_evsel__read(perf_evlist__next(evlist, NULL), 0, 0, &(struct perf_counts_values){0});
}

static int whole_life(void *context __attribute__((unused)), struct rs_error *error)
{
    struct perf_cpu_map *cpus = perf_cpu_map__new("0");
    struct perf_thread_map *threads = perf_thread_map__new_array(2, (pid_t[]){0, getpid()});
    struct perf_evlist *evlist = perf_evlist__new();
    bool worked = cpus && threads && evlist && (perf_evlist__set_maps(evlist, cpus, threads), use_evlist(evlist) == 0);
    perf_evlist__delete(evlist);
    perf_thread_map__put(threads);
    perf_cpu_map__put(cpus);
    *error = (struct rs_error){EIO, "a libperf call failed"};
    return worked ? 0 : -EIO;
}

TEST(each_failed_allocation_or_system_call_gives_an_error_and_leaks_nothing)
{
    need_events();
    assert_true(sweep_faults(whole_life, NULL) > 40);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cpu_lists_parse_as_libperf_parses_them),
        cmocka_unit_test(cpu_maps_answer_for_null_any_and_real_cpus),
        cmocka_unit_test(thread_maps_are_arrays_that_survive_a_bad_index),
        cmocka_unit_test(scaling_reports_what_it_did),
        cmocka_unit_test(an_evsel_counts_and_gives_what_its_format_selects),
        cmocka_unit_test(an_evsel_maps_its_own_pages_once),
        cmocka_unit_test(a_list_makes_a_group_and_hands_an_evsel_back),
        cmocka_unit_test(a_failed_open_closes_all_and_tells_the_logger_why),
        cmocka_unit_test(events_share_a_ring_for_each_cpu_and_direction),
        cmocka_unit_test(a_backward_pass_runs_from_the_newest_back_to_where_the_last_began),
        cmocka_unit_test(defect_large_wrapped_records_come_back_corrupt),
        cmocka_unit_test(defect_read_done_drops_unread_records),
        cmocka_unit_test(defect_a_null_cpu_map_gives_no_rings),
        cmocka_unit_test(defect_an_unopened_event_crashes),
        cmocka_unit_test(defect_munmap_leaves_a_freed_pointer),
        cmocka_unit_test(defect_poll_spins_after_a_task_exits),
        cmocka_unit_test(defect_descriptors_leak_from_delete_and_across_exec),
        cmocka_unit_test(each_failed_allocation_or_system_call_gives_an_error_and_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
