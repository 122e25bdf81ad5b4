/* SPDX-License-Identifier: MIT */
/*
 * For objects with threads of their own, inside a program that may fork. A child gets their descriptors but not their
 * threads, so it would keep events running and directories locked that nobody can stop. Any thread.
 */
#ifndef RS_BASE_FORK_H
#define RS_BASE_FORK_H

#include <pthread.h>
#include <stdbool.h>

struct rs_fork_guard {
    pthread_mutex_t *lock; /* held across a fork; its holder must neither fork nor add or remove a guard */
    /* Runs in the child, once, and may make only calls that are safe in a signal handler. */
    void (*let_go)(struct rs_fork_guard *guard);
    struct rs_fork_guard *next;
};

/* The guard must stay where it is until it is removed. Removing one that was not added does nothing. */
void rs_fork_guard_add(struct rs_fork_guard *guard);
void rs_fork_guard_remove(struct rs_fork_guard *guard);

/* True in a process that was forked while a guard was in place. */
bool rs_fork_left_guards(void);

#endif
