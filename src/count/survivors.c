/* SPDX-License-Identifier: MIT */
#include "count/survivors.h"

#include <sched.h>
#include <unistd.h>

#include "codec/layout.h"

/* For children that the command has told to end, and has not waited for. */
#define GRACE_MILLISECONDS 20

/* An event hangs up when its last heir has exited, on whichever CPU, but only if it has a ring. */
struct rs_event_list *rs_survivors_watch(pid_t command)
{
    struct perf_event_attr dummy = rs_dummy_attr();
    dummy.inherit = 1;
    struct rs_event_list *watch = rs_event_list_new(NULL);
    struct rs_cpus *cpu = rs_cpus_new((int[]){sched_getcpu()}, 1, NULL);
    struct rs_target target = {.size = sizeof target, .cpus = cpu, .pid = command};
    struct rs_map_options sizes = {.size = sizeof sizes, .ring_size = (size_t)sysconf(_SC_PAGESIZE)};
    bool ok = watch && cpu && rs_event_list_add(watch, &dummy, NULL, NULL) &&
              rs_event_list_open(watch, &target, NULL) == 0 && rs_event_list_map(watch, &sizes, NULL) == 0;
    rs_cpus_unref(cpu);
    if (ok)
        return watch;
    rs_event_list_free(watch);
    return NULL;
}

bool rs_survivors_remain(struct rs_event_list *watch)
{
    return watch && rs_event_list_poll(watch, GRACE_MILLISECONDS, NULL) > 0 && rs_event_list_poll(watch, 0, NULL) > 0;
}
