/* SPDX-License-Identifier: MIT */
/* For tests that change the machine, or need what only the guests of scripts/test-vm have. */
#ifndef RS_TESTS_VM_GUEST_H
#define RS_TESTS_VM_GUEST_H

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <ringside/event.h>
#include <ringside/event_name.h>

#include "support/unit.h"

#define require_guest()                                                                                                \
    do {                                                                                                               \
        if (!getenv("RINGSIDE_IN_GUEST"))                                                                              \
            skip_because("it runs only under scripts/test-vm");                                                        \
    } while (0)

static inline struct rs_event_list *list_of(const char *names)
{
    struct rs_error error;
    struct rs_event_list *list = rs_event_list_new(&error);
    assert_non_null(list);
    assert_ok(rs_event_list_parse(list, names, &error), error);
    return list;
}

static inline struct rs_count count_of(const struct rs_event_list *list, size_t index)
{
    struct rs_error error;
    struct rs_count count;
    assert_ok(rs_event_read(rs_event_list_at(list, index), &count, &error), error);
    return count;
}

static inline void move_to_cpu(int cpu)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(cpu, &set);
    assert_int_equal(sched_setaffinity(0, sizeof set, &set), 0);
}

static inline void call_getppid(unsigned times)
{
    while (times--)
        syscall(SYS_getppid);
}

#endif
