/* SPDX-License-Identifier: MIT */
/* Sets of CPUs and of threads: the two axes over which events are opened. */
#ifndef RINGSIDE_TARGETS_H
#define RINGSIDE_TARGETS_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include <ringside/error.h>

/* The cpu of an event that follows its thread, and the tid of one that watches all that runs on its CPU. */
#define RS_ANY_CPU (-1)
#define RS_ANY_THREAD (-1)
#define RS_MAX_CPU 32767

RS_BEGIN_DECLS

/*
 * Sorted CPU numbers without duplicates. A set never changes and its reference count is atomic, so any thread may use
 * it. Each call that returns one gives the caller a reference. Where a set is only read, NULL is the empty set.
 */
struct rs_cpus;

/* From numbers in any order, each from RS_ANY_CPU to RS_MAX_CPU. */
RS_API struct rs_cpus *rs_cpus_new(const int *numbers, size_t count, struct rs_error *error);
/* From a list such as "0-3,8" or "0 2 4". Ranges may overlap. A blank list is the empty set. */
RS_API struct rs_cpus *rs_cpus_parse(const char *list, struct rs_error *error);
RS_API struct rs_cpus *rs_cpus_online(struct rs_error *error);
/* The online CPUs and those that can be brought online. */
RS_API struct rs_cpus *rs_cpus_present(struct rs_error *error);
RS_API struct rs_cpus *rs_cpus_union(const struct rs_cpus *a, const struct rs_cpus *b, struct rs_error *error);
RS_API struct rs_cpus *rs_cpus_intersection(const struct rs_cpus *a, const struct rs_cpus *b, struct rs_error *error);
/* Both accept NULL. */
RS_API struct rs_cpus *rs_cpus_ref(const struct rs_cpus *cpus);
RS_API void rs_cpus_unref(struct rs_cpus *cpus);

RS_API size_t rs_cpus_count(const struct rs_cpus *cpus);
/* -1 past the end. */
RS_API int rs_cpus_at(const struct rs_cpus *cpus, size_t index);
/* -1 when absent. */
RS_API int rs_cpus_index(const struct rs_cpus *cpus, int cpu);
RS_API bool rs_cpus_equal(const struct rs_cpus *a, const struct rs_cpus *b);
/* Writes "0-3,8" as snprintf() would, and returns the length of the whole text. */
RS_API size_t rs_cpus_format(const struct rs_cpus *cpus, char *text, size_t size);

/* Thread ids in the order in which they were added, without duplicates. Many threads may read it while none writes. */
struct rs_threads;

/* An empty set, which the caller frees. */
RS_API struct rs_threads *rs_threads_new(struct rs_error *error);
RS_API void rs_threads_free(struct rs_threads *threads);
/* 1 when the thread is new to the set, 0 when it was there. 0 stands for the calling thread. */
RS_API int rs_threads_add(struct rs_threads *threads, pid_t tid, struct rs_error *error);
/* Adds the threads that a process has now, and returns how many were new; -ESRCH if it is gone. 0 is this process. */
RS_API int rs_threads_add_process(struct rs_threads *threads, pid_t pid, struct rs_error *error);

RS_API size_t rs_threads_count(const struct rs_threads *threads);
/* -1 past the end. */
RS_API pid_t rs_threads_at(const struct rs_threads *threads, size_t index);
RS_API bool rs_threads_has(const struct rs_threads *threads, pid_t tid);

RS_END_DECLS

#endif
