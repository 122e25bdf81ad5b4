/* SPDX-License-Identifier: MIT */
#include "base/fork.h"

/* Handlers of a fork take no argument, so this cannot live in an object. */
static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static struct rs_fork_guard *guards;
static bool left_guards;

static void lock_all(void)
{
    pthread_mutex_lock(&list_lock);
    for (const struct rs_fork_guard *guard = guards; guard; guard = guard->next)
        pthread_mutex_lock(guard->lock);
}

static void unlock_all(void)
{
    for (const struct rs_fork_guard *guard = guards; guard; guard = guard->next)
        pthread_mutex_unlock(guard->lock);
    pthread_mutex_unlock(&list_lock);
}

static void enter_child(void)
{
    for (; guards; guards = guards->next) {
        guards->let_go(guards);
        pthread_mutex_unlock(guards->lock);
        left_guards = true;
    }
    pthread_mutex_unlock(&list_lock);
}

static void install_handlers(void)
{
    pthread_atfork(lock_all, unlock_all, enter_child);
}

void rs_fork_guard_add(struct rs_fork_guard *guard)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_handlers);
    pthread_mutex_lock(&list_lock);
    guard->next = guards;
    guards = guard;
    pthread_mutex_unlock(&list_lock);
}

void rs_fork_guard_remove(struct rs_fork_guard *guard)
{
    pthread_mutex_lock(&list_lock);
    struct rs_fork_guard **link = &guards;
    while (*link && *link != guard)
        link = &(*link)->next;
    if (*link)
        *link = guard->next;
    pthread_mutex_unlock(&list_lock);
}

bool rs_fork_left_guards(void)
{
    return left_guards;
}
