/* SPDX-License-Identifier: MIT */
/* Learns how processes that are not our children ended. One thread at a time, but any may add one. */
#ifndef RS_FLIGHT_DEATHS_H
#define RS_FLIGHT_DEATHS_H

#include <pthread.h>
#include <sys/types.h>

#include "base/map.h"

/* Set the first two members and zero the rest. */
struct rs_deaths {
    pthread_mutex_t lock;
    int epoll;               /* borrowed; it is readable when a watched process has ended */
    struct rs_map processes; /* by pid: its pidfd */
};

/* Does its best: it needs Linux 5.3, and watches at most a few hundred. */
void rs_deaths_watch(struct rs_deaths *deaths, pid_t pid);

/*
 * Takes one that has ended, with the signal that killed it or 0. Before Linux 6.15 that is also 0 if its parent has
 * reaped it already. False when there is none.
 */
bool rs_deaths_next(struct rs_deaths *deaths, pid_t *pid, int *signal_number);

/* For a process that is on its way out: waits until it has gone, or for a few seconds. */
void rs_deaths_await(struct rs_deaths *deaths, pid_t pid);

void rs_deaths_free(struct rs_deaths *deaths);

#endif
