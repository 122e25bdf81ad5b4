/* SPDX-License-Identifier: MIT */
/* Which of a process's threads have which of its Python thread states. One thread at a time. */
#ifndef RS_RUNTIME_CPYTHON_THREADS_H
#define RS_RUNTIME_CPYTHON_THREADS_H

#include "base/map.h"
#include "base/vector.h"
#include "runtime/cpython/walk.h"

/* All zeroes is empty. */
struct rs_cpython_thread_list {
    /* Each `tid` is as we see it, and is there once. */
    RS_VECTOR(struct rs_cpython_thread_state) states;
    struct rs_map inner_tids; /* by tid: the same in the process's own pid namespace */
};

/* False when the process has no interpreter that can be read. */
bool rs_cpython_thread_list_read(struct rs_cpython_thread_list *list, struct rs_cpython_walk *walk, uint32_t pid);
void rs_cpython_thread_list_free(struct rs_cpython_thread_list *list);

#endif
