/* SPDX-License-Identifier: MIT */
/* What the examples share: something to measure, and a way to fail. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include <ringside/ringside.h>

static inline void burn_cpu(long milliseconds)
{
    for (clock_t end = clock() + milliseconds * (CLOCKS_PER_SEC / 1000); clock() < end;)
        for (volatile int i = 0; i < 100000; i++)
            continue;
}

/* Frees the list and gives the exit status: 77, which test runners read as "skipped", where perf events are denied. */
static inline int fail(struct rs_event_list *list, const struct rs_error *error)
{
    fprintf(stderr, "%s\n", error->message);
    rs_event_list_free(list);
    return error->code == EACCES || error->code == EPERM || error->code == ENOSYS ? 77 : 1;
}

#endif
