/* SPDX-License-Identifier: MIT */
/* Opening lists on the real kernel: targets, failures and their messages. */
#include <fcntl.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "core/kernel.h"
#include "support/faults.h"

static int try_open(struct rs_event_list *list, struct rs_target target, struct rs_error *error)
{
    target.size = sizeof target;
    return rs_event_list_open(list, &target, error);
}

TEST(a_list_opens_over_cpus_and_threads_close_on_exec)
{
    need_events();
    struct pages pages = reserve_pages(1);
    struct child child = start_child(&pages, 0);
    struct rs_cpus *cpus = rs_cpus_online(NULL);
    struct rs_threads *threads = rs_threads_new(NULL);
    rs_threads_add(threads, 0, NULL);
    rs_threads_add(threads, child.pid, NULL);
    size_t descriptors = count_descriptors(), rows = rs_cpus_count(cpus);
    struct rs_event_list *list = list_of(fault_sampler());
    struct rs_event *event = rs_event_list_at(list, 0);
    open_list(list, (struct rs_target){.cpus = cpus, .threads = threads});

    assert_int_equal(rs_event_cell_count(event), 2 * rows);
    for (size_t i = 0; i < 2 * rows; i++) {
        struct rs_cell cell = rs_event_cell(event, i);
        assert_true(cell.cpu == rs_cpus_at(cpus, i % rows) && cell.tid == rs_threads_at(threads, i / rows));
        assert_int_equal(fcntl(cell.fd, F_GETFD), FD_CLOEXEC);
        assert_ptr_equal(rs_event_list_find(list, cell.id), event);
    }
    assert_int_equal(try_open(list, THIS_THREAD, NULL), -EBUSY);
    assert_null(rs_event_list_add(list, rs_event_attr(event), NULL, NULL));
    rs_event_list_close(list);
    assert_int_equal(count_descriptors(), descriptors);
    assert_int_equal(rs_event_list_enable(list, NULL), -EBADF);
    assert_int_equal(rs_event_read(event, &(struct rs_count){0}, NULL), -EBADF);

    run_child(child);
    rs_event_list_free(list);
    rs_threads_free(threads);
    rs_cpus_unref(cpus);
    release_pages(&pages);
}

TEST(a_failed_open_undoes_all_and_tells_which_event_so_that_it_can_be_changed)
{
    need_events();
    struct rs_error error;
    size_t descriptors = count_descriptors();
    struct rs_event_list *list = list_of(fault_sampler());
    struct rs_event *bad = add_event(list, software_attr(999), (struct rs_event_options){.name = "nonsense"});
    assert_int_equal(try_open(list, THIS_THREAD, &error), -ENOENT);
    assert_contains(error.message, "cannot open nonsense for thread");
    assert_int_equal(count_descriptors(), descriptors);
    struct rs_failure failure = rs_event_list_failure(list);
    assert_true(failure.event == bad && failure.step == RS_STEP_OPEN && failure.code == ENOENT &&
                failure.tid == gettid());

    rs_event_attr(bad)->config = PERF_COUNT_SW_CPU_CLOCK;
    rs_event_attr(bad)->freq = 1;
    rs_event_attr(bad)->sample_freq = 1 << 30;
    assert_int_equal(try_open(list, THIS_THREAD, &error), -EINVAL);
    assert_contains(error.message, "kernel.perf_event_max_sample_rate");
    rs_event_attr(bad)->sample_freq = 99;
    open_list(list, THIS_THREAD);
    assert_null(rs_event_list_failure(list).event);
    rs_event_list_free(list);
}

TEST(the_descriptor_limit_is_named)
{
    need_events();
    struct rs_error error;
    struct rlimit limit;
    struct rs_event_list *list = list_of(fault_sampler());
    for (int i = 0; i < 40; i++)
        add_event(list, fault_sampler(), NO_OPTIONS);
    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){32, limit.rlim_max});
    int result = try_open(list, THIS_THREAD, &error);
    setrlimit(RLIMIT_NOFILE, &limit);
    assert_int_equal(result, -EMFILE);
    assert_contains(error.message, "limit of 32 open files");
    rs_event_list_free(list);
}

/* Exits with 0 when the kernel's refusals are explained, and 77 when it refuses nothing. */
static int explain_as_ordinary_user(void)
{
    struct rs_error error;
    struct rs_event_list *list = list_of(fault_sampler());
    if ((geteuid() == 0 && setuid(65534) < 0) || setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){0}) < 0 ||
        kernel_opens(fault_sampler(), -1, sched_getcpu()) || errno != EACCES)
        return 77;
    if (try_open(list, (struct rs_target){.flags = RS_TARGET_EVERY_TASK}, &error) != -EACCES ||
        !strstr(error.message, "sysctl kernel.perf_event_paranoid=0"))
        return 1;
    if (try_open(list, THIS_THREAD, &error) < 0)
        return !strstr(error.message, "sysctl kernel.perf_event_paranoid=2");
    struct rs_map_options huge = {sizeof huge, .ring_size = 1 << 30};
    if (rs_event_list_map(list, &huge, &error) != -EPERM || !strstr(error.message, "ulimit -l"))
        return 2;
    return rs_event_list_failure(list).step == RS_STEP_MAP ? 0 : 3;
}

TEST(an_ordinary_user_is_told_what_would_allow_more)
{
    need_events();
    int status;
    pid_t child = fork();
    if (child == 0)
        _exit(explain_as_ordinary_user());
    waitpid(child, &status, 0);
    if (WEXITSTATUS(status) == 77)
        skip_because("this kernel denies an ordinary user nothing");
    assert_int_equal(status, 0);
}

TEST(a_target_that_makes_no_sense_is_refused)
{
    need_events();
    struct rs_error error;
    struct rs_event_list *list = list_of(fault_sampler());
    struct rs_cpus *none = rs_cpus_parse("", NULL), *absent = rs_cpus_parse("32000", NULL);
    assert_int_equal(try_open(list, (struct rs_target){.pid = 1, .flags = RS_TARGET_EVERY_TASK}, NULL), -EINVAL);
    assert_int_equal(try_open(list, (struct rs_target){.cpus = none}, NULL), -EINVAL);
    assert_int_equal(try_open(list, (struct rs_target){.cpus = absent}, &error), -EINVAL);
    assert_contains(error.message, "no such CPU");
    assert_int_equal(try_open(list, (struct rs_target){.pid = INT32_MAX}, NULL), -ESRCH);
    assert_int_equal(try_open(list, (struct rs_target){.cgroup = "no/such/group"}, &error), -ENOENT);
    assert_contains(error.message, "cgroup");
    assert_int_equal(rs_event_list_open(list, &(struct rs_target){0}, &error), -EINVAL);
    assert_contains(error.message, "size member");
    rs_cpus_unref(none);
    rs_cpus_unref(absent);
    rs_event_list_free(list);
}

TEST(a_setting_that_is_newer_than_the_kernel_is_named)
{
    need_events();
    /* Every kernel refuses this pair, and this personality makes it say that it is 2.6. */
    struct perf_event_attr attr = fault_sampler();
    attr.sample_type |= PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT;
    attr.read_format = 0;
    int before = personality(UNAME26);
    if (before < 0)
        skip_because("personality(UNAME26) is refused");
    struct rs_error error;
    struct rs_event_list *list = list_of(attr);
    int result = rs_event_list_open(list, NULL, &error);
    personality((unsigned)before);
    assert_int_equal(result, -EINVAL);
    assert_contains(error.message, "PERF_SAMPLE_WEIGHT_STRUCT needs Linux 5.12");
    rs_event_list_free(list);
}

TEST(threads_that_are_gone_can_be_skipped)
{
    need_events();
    struct rs_event_list *list = list_of(fault_sampler());
    struct rs_threads *threads = rs_threads_new(NULL);
    struct rs_target skipping = {.threads = threads, .flags = RS_TARGET_SKIP_EXITED};
    rs_threads_add(threads, INT32_MAX, NULL);
    assert_int_equal(try_open(list, skipping, NULL), -ESRCH);
    rs_threads_add(threads, 0, NULL);
    assert_int_equal(try_open(list, (struct rs_target){.threads = threads}, NULL), -ESRCH);
    open_list(list, skipping);
    assert_int_equal(rs_event_cell_count(rs_event_list_at(list, 0)), 1);
    rs_threads_free(threads);
    rs_event_list_free(list);
}

TEST(a_thread_joins_a_running_list)
{
    need_events();
    for (int per_cpu = 0; per_cpu < 2; per_cpu++) {
        struct pages pages = reserve_pages(20);
        struct child child = start_child(&pages, 20);
        struct rs_cpus *cpus = per_cpu ? rs_cpus_online(NULL) : NULL;
        struct perf_event_attr attr = fault_sampler();
        attr.disabled = 1;
        struct rs_event_list *list = list_of(attr);
        add_event(list, fault_sampler(), (struct rs_event_options){.leader = rs_event_list_at(list, 0)});
        open_list(list, (struct rs_target){.cpus = cpus});
        map_list(list, 64 << 10);
        assert_int_equal(rs_event_list_enable(list, NULL), 0);

        assert_int_equal(rs_event_list_add_thread(list, INT32_MAX, NULL), -ESRCH);
        assert_int_equal(rs_event_list_add_thread(list, child.pid, NULL), 1);
        assert_int_equal(rs_event_list_add_thread(list, child.pid, NULL), 0);
        assert_int_equal(rs_event_list_ring_count(list), per_cpu ? rs_cpus_count(cpus) : 2);
        run_child(child);
        struct tally tally = drain_list(list, &pages);
        assert_true(tally.hits_by_event[0] == 20 && tally.hits_by_event[1] == 20);
        /* Its id is free again, so it is not "watched already". */
        assert_int_equal(rs_event_list_add_thread(list, child.pid, NULL), -ESRCH);
        rs_event_list_free(list);
        rs_cpus_unref(cpus);
        release_pages(&pages);
    }
}

TEST(an_event_opens_only_on_the_cpus_of_its_pmu)
{
    need_whole_cpus();
    struct rs_cpus *online = rs_cpus_online(NULL);
    struct rs_cpus *pmu = rs_cpus_new((int[]){rs_cpus_at(online, rs_cpus_count(online) - 1)}, 1, NULL);
    struct rs_event_list *list = list_of(software_attr(PERF_COUNT_SW_DUMMY));
    struct rs_event *hybrid = add_event(list, fault_sampler(), (struct rs_event_options){.cpus = pmu});
    struct rs_event *member = add_event(list, fault_sampler(), (struct rs_event_options){.leader = hybrid});
    struct rs_event *uncore = add_event(list, software_attr(PERF_COUNT_SW_CPU_CLOCK),
                                        (struct rs_event_options){.cpus = pmu, .flags = RS_EVENT_SYSTEM_WIDE});
    open_list(list, (struct rs_target){.cpus = online});
    assert_true(rs_event_cell_count(hybrid) == 1 && rs_event_cell_count(member) == 1);
    assert_int_equal(rs_event_cell(member, 0).cpu, rs_cpus_at(pmu, 0));
    rs_event_list_close(list);

    open_list(list, THIS_THREAD);
    assert_int_equal(rs_event_cell(hybrid, 0).cpu, RS_ANY_CPU);
    assert_true(rs_event_cell(uncore, 0).cpu == rs_cpus_at(pmu, 0) && rs_event_cell(uncore, 0).tid == RS_ANY_THREAD);
    rs_event_list_free(list);
    rs_cpus_unref(online);
    rs_cpus_unref(pmu);
}

TEST(a_group_outlives_its_removed_leader)
{
    need_events();
    struct rs_event_list *list = list_of(software_attr(999));
    struct rs_event_options member = {.leader = rs_event_list_at(list, 0)};
    struct rs_event *heir = add_event(list, fault_sampler(), member), *last = add_event(list, fault_sampler(), member);
    assert_int_equal(rs_event_list_remove(list, member.leader, NULL), 0);
    assert_true(rs_event_leader(last) == heir && rs_event_index(last) == 1);
    open_list(list, THIS_THREAD);
    assert_int_equal(rs_event_read_group(heir, 0, (struct rs_count[2]){0}, 2, NULL), 2);
    rs_event_list_free(list);
}

static long read_number(const char *path)
{
    long number = -1;
    FILE *file = fopen(path, "re");
    if (!file)
        return -1;
    int matched = fscanf(file, "%ld", &number);
    fclose(file);
    return matched == 1 ? number : -1;
}

TEST(a_filter_selects_and_a_bad_one_is_named)
{
    struct rs_error error;
    struct perf_event_attr attr = {.type = PERF_TYPE_TRACEPOINT, .size = sizeof attr};
    char path[4200];
    struct rs_event_parser *parser = rs_event_parser_new(NULL, NULL);
    const char *tracefs = rs_event_parser_tracefs(parser, NULL);
    snprintf(path, sizeof path, "%s/events/syscalls/sys_enter_close/id", tracefs ? tracefs : "/sys/kernel/tracing");
    attr.config = (uint64_t)read_number(path);
    rs_event_parser_free(parser);
    need_event(attr, 0, -1, "system call tracepoints");
    struct rs_event_list *list = rs_event_list_new(NULL);
    struct rs_event *event = add_event(list, attr, (struct rs_event_options){.filter = "fd == 9001"});
    open_list(list, THIS_THREAD);
    for (int fd = 9000; fd < 9003; fd++)
        close(fd);
    assert_int_equal(read_event(event).value, 1);

    rs_event_list_close(list);
    add_event(list, attr, (struct rs_event_options){.filter = "no_field == 1"});
    assert_int_equal(try_open(list, THIS_THREAD, &error), -EINVAL);
    assert_contains(error.message, "no_field");
    assert_int_equal(rs_event_list_failure(list).step, RS_STEP_FILTER);
    rs_event_list_free(list);
}

__attribute__((noinline)) static void probed(void)
{
    __asm__ volatile("nop");
}

static uint64_t file_offset_of(uintptr_t address)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    assert_non_null(maps);
    unsigned long start = 0, end = 0, offset = 0;
    while (fscanf(maps, "%lx-%lx %*s %lx%*[^\n]", &start, &end, &offset) == 3 && address >= end)
        continue;
    fclose(maps);
    return address - start + offset;
}

TEST(a_probe_keeps_its_own_copy_of_the_path)
{
    char path[] = "/proc/self/exe";
    struct perf_event_attr attr = {.size = sizeof attr, .config1 = (uintptr_t)path};
    attr.type = (uint32_t)read_number("/sys/bus/event_source/devices/uprobe/type");
    attr.config2 = file_offset_of((uintptr_t)probed);
    need_event(attr, 0, -1, "uprobes");
    attr.config1 = 0;
    struct rs_event_list *list = rs_event_list_new(NULL);
    struct rs_event *event = add_event(list, attr, (struct rs_event_options){.probe = path});
    memset(path, 0, sizeof path);
    open_list(list, THIS_THREAD);
    for (int i = 0; i < 5; i++)
        probed();
    assert_int_equal(read_event(event).value, 5);
    assert_int_equal(rs_event_attr(event)->config1, 0);
    rs_event_list_free(list);
}

static bool join_cgroup(const char *directory, pid_t pid)
{
    char path[160];
    snprintf(path, sizeof path, "%s/cgroup.procs", directory);
    FILE *file = fopen(path, "r+e");
    if (!file)
        return false;
    fprintf(file, "%d\n", pid);
    return fclose(file) == 0;
}

TEST(a_cgroup_target_sees_its_members_only)
{
    need_whole_cpus();
    char directory[128];
    const char *mounts[] = {"/sys/fs/cgroup/perf_event", "/sys/fs/cgroup/unified", "/sys/fs/cgroup"};
    size_t mount = access(mounts[0], F_OK) == 0 ? 0 : access(mounts[1], F_OK) == 0 ? 1 : 2;
    snprintf(directory, sizeof directory, "%s/ringside-test-%d", mounts[mount], getpid());
    struct pages pages = reserve_pages(30);
    struct child child = start_child(&pages, 30);
    if (mkdir(directory, 0755) < 0 || !join_cgroup(directory, child.pid)) {
        run_child(child);
        rmdir(directory);
        skip_because("cannot make a cgroup in %s", mounts[mount]);
    }
    struct rs_event_list *list = list_of(fault_sampler());
    int result = try_open(list, (struct rs_target){.cgroup = strrchr(directory, '/') + 1}, NULL);
    result = result < 0 ? result : rs_event_list_map(list, NULL, NULL);
    touch_pages(&pages, 7);
    run_child(child);
    rmdir(directory);
    assert_int_equal(result, 0);
    assert_int_equal(drain_list(list, &pages).hits, 30);
    rs_event_list_free(list);
    release_pages(&pages);
}

static int ignore_record(void *context __attribute__((unused)),
                         const struct perf_event_header *record __attribute__((unused)))
{
    return 0;
}

static int add_events(struct rs_event_list *list, struct rs_error *error)
{
    struct perf_event_attr attr = fault_sampler();
    struct rs_event_options options = {sizeof options, .name = "faults"};
    attr.read_format = PERF_FORMAT_GROUP;
    for (int i = 0; i < 11; i++) {
        attr.write_backward = i == 1;
        options.flags = i == 2 ? RS_EVENT_USER_READ : i > 3 ? RS_EVENT_COUNT_ONLY : 0;
        if (!(options.leader = rs_event_list_add(list, &attr, &options, error)))
            return -error->code;
    }
    return 0;
}

static int use_list(struct rs_event_list *list, const struct rs_target *target, struct rs_error *error)
{
    struct rs_map_options options = {sizeof options, .ring_size = 1};
    struct rs_snapshot snapshot;
    struct rs_count counts[11];
    int result;
    if ((result = add_events(list, error)) < 0 || (result = rs_event_list_open(list, target, error)) < 0 ||
        (result = rs_event_list_map(list, &options, error)) < 0 ||
        (result = rs_event_list_add_thread(list, 0, error)) < 0 || (result = rs_event_list_enable(list, error)) < 0 ||
        (result = rs_event_list_poll(list, 0, error)) < 0 || (result = rs_event_list_refresh_cpus(list, error)) < 0 ||
        (result = rs_event_list_disable(list, error)) < 0 ||
        (result = rs_event_read_group(rs_event_list_at(list, 0), RS_ALL_CELLS, counts, 11, error)) < 0)
        return result;
    rs_event_list_drain(list, ignore_record, NULL);
    struct rs_ring *ring = rs_event_cell(rs_event_list_at(list, 1), 0).ring;
    if ((result = rs_ring_pause(ring, error)) < 0)
        return result;
    /* Only one of the two ways waits for writers, which is slow. */
    result = target->cpus ? 0 : rs_ring_snapshot(&ring, 1, &snapshot, error);
    if (result == 0 && !target->cpus)
        rs_snapshot_free(&snapshot);
    return result;
}

static int whole_life(void *target, struct rs_error *error)
{
    struct rs_event_list *list = rs_event_list_new(error);
    int result = list ? use_list(list, target, error) : -error->code;
    rs_event_list_free(list);
    return result;
}

static int list_cpus(void *context __attribute__((unused)), struct rs_error *error)
{
    struct rs_cpus *cpus = rs_cpus_online(error);
    rs_cpus_unref(cpus);
    return cpus ? 0 : -error->code;
}

TEST(each_failed_allocation_or_system_call_gives_an_error_and_leaks_nothing)
{
    need_events();
    struct pages pages = reserve_pages(1);
    struct child child = start_child(&pages, 0);
    struct rs_target target = {sizeof target, .pid = child.pid};
    assert_true(sweep_faults(whole_life, &target) > 60);
    struct rs_cpus *cpus = rs_cpus_new((int[]){sched_getcpu()}, 1, NULL);
    target.cpus = cpus;
    assert_true(sweep_faults(whole_life, &target) > 60);
    assert_true(sweep_faults(list_cpus, NULL) > 2);
    rs_cpus_unref(cpus);
    run_child(child);
    release_pages(&pages);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_list_opens_over_cpus_and_threads_close_on_exec),
        cmocka_unit_test(a_failed_open_undoes_all_and_tells_which_event_so_that_it_can_be_changed),
        cmocka_unit_test(the_descriptor_limit_is_named),
        cmocka_unit_test(an_ordinary_user_is_told_what_would_allow_more),
        cmocka_unit_test(a_target_that_makes_no_sense_is_refused),
        cmocka_unit_test(a_setting_that_is_newer_than_the_kernel_is_named),
        cmocka_unit_test(threads_that_are_gone_can_be_skipped),
        cmocka_unit_test(a_thread_joins_a_running_list),
        cmocka_unit_test(an_event_opens_only_on_the_cpus_of_its_pmu),
        cmocka_unit_test(a_group_outlives_its_removed_leader),
        cmocka_unit_test(a_filter_selects_and_a_bad_one_is_named),
        cmocka_unit_test(a_probe_keeps_its_own_copy_of_the_path),
        cmocka_unit_test(a_cgroup_target_sees_its_members_only),
        cmocka_unit_test(each_failed_allocation_or_system_call_gives_an_error_and_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
