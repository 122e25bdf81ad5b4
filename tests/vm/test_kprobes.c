/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>

#include "vm/guest.h"

#ifdef __aarch64__
#define GETPPID "__arm64_sys_getppid"
#else
#define GETPPID "__x64_sys_getppid"
#endif

static uint64_t kernel_address(const char *function)
{
    FILE *symbols = fopen("/proc/kallsyms", "re");
    assert_non_null(symbols);
    char line[512];
    uint64_t address = 0;
    while (!address && fgets(line, sizeof line, symbols)) {
        char *name = line + strlen("ffffffffffffffff T ");
        name[strcspn(name, "\t\n")] = '\0';
        if (strcmp(name, function) == 0)
            address = strtoull(line, NULL, 16);
    }
    fclose(symbols);
    assert_true(address != 0);
    return address;
}

TEST(counts_entries_and_returns_by_name_and_by_address)
{
    require_guest();
    char names[256];
    snprintf(names, sizeof names, "kprobe:" GETPPID ",kretprobe:" GETPPID ",kprobe:0x%" PRIx64,
             kernel_address(GETPPID));
    struct rs_error error;
    struct rs_event_list *list = list_of(names);
    assert_ok(rs_event_list_open(list, NULL, &error), error);
    call_getppid(321);
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(count_of(list, i).value, 321);
    rs_event_list_free(list);
}

TEST(an_unknown_function_is_named_in_the_error)
{
    require_guest();
    struct rs_error error;
    struct rs_event_list *list = list_of("kprobe:no_such_function");
    assert_int_equal(rs_event_list_open(list, NULL, &error), -ENOENT);
    assert_contains(error.message, "no_such_function");
    rs_event_list_free(list);
}

TEST(probes_a_function_of_a_module)
{
    require_guest();
    int module = open("/lib/dummy.ko", O_RDONLY | O_CLOEXEC);
    assert_int_equal(syscall(SYS_finit_module, module, "numdummies=1", 0), 0);
    close(module);

    struct rs_error error;
    struct rs_event_list *list = list_of("kprobe:dummy:dummy_get_stats64");
    assert_ok(rs_event_list_open(list, NULL, &error), error);
    for (int i = 0; i < 5; i++) {
        char text[64];
        int fd = open("/sys/class/net/dummy0/statistics/tx_bytes", O_RDONLY | O_CLOEXEC);
        assert_true(read(fd, text, sizeof text) > 0);
        close(fd);
    }
    uint64_t calls = count_of(list, 0).value;
    rs_event_list_free(list);
    assert_int_equal(syscall(SYS_delete_module, "dummy", 0), 0);
    assert_int_equal(calls, 5);
}

TEST(filters_a_tracepoint_while_tracefs_is_unmounted)
{
    require_guest();
    assert_int_equal(access("/sys/kernel/tracing/events", F_OK), -1);
    struct rs_error error;
    struct rs_event_list *list = list_of("syscalls:sys_enter_close/filter='fd == 900'/");
    assert_ok(rs_event_list_open(list, NULL, &error), error);
    for (int i = 0; i < 30; i++)
        close(900 + i % 3);
    assert_int_equal(count_of(list, 0).value, 10);
    rs_event_list_free(list);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_entries_and_returns_by_name_and_by_address),
        cmocka_unit_test(an_unknown_function_is_named_in_the_error),
        cmocka_unit_test(probes_a_function_of_a_module),
        cmocka_unit_test(filters_a_tracepoint_while_tracefs_is_unmounted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
