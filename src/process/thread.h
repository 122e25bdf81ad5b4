/* SPDX-License-Identifier: MIT */
/* One thread under one name. References are counted without atomics, by the thread that drives the machine. */
#ifndef RS_PROCESS_THREAD_H
#define RS_PROCESS_THREAD_H

#include "base/util.h"

/* A rename makes a new one, so any thread may read all but the last two members. */
struct rs_thread {
    uint64_t serial; /* never reused */
    /* These tell apart the threads, and the processes, that have had the same id. A rename keeps them. */
    uint64_t birth, process_birth;
    int32_t pid, tid;
    int32_t former_tid;  /* under a name from exec: the id that the thread gave up for the main thread's, or 0 */
    const char *comm;    /* ":TID" when no record has named it */
    const char *process; /* the name of its process's main thread at the time */
    bool named;
    /* For a thread that is not `named`: the same thread under the first name that it got afterwards, or NULL. */
    const struct rs_thread *named_later;
    uint32_t references;
};

/* Copies the names. `comm` is NULL when unknown, and `process` when it is the same. NULL when out of memory. */
struct rs_thread *rs_thread_new(uint64_t serial, int32_t pid, int32_t tid, const char *comm, const char *process);
/* Both accept NULL. */
const struct rs_thread *rs_thread_hold(const struct rs_thread *thread);
void rs_thread_release(const struct rs_thread *thread);

#endif
