/* SPDX-License-Identifier: MIT */
/*
 * Fails each allocation and system call of a scenario in turn. Build a test with
 *
 *     'sources': files('test_x.c') + fault_sources, 'link_args': fault_link_args
 *
 * which wraps the calls that statically linked code makes (not those inside libc or other shared libraries).
 * Calls are counted across all threads.
 */
#ifndef RS_TESTS_FAULTS_H
#define RS_TESTS_FAULTS_H

#include <features.h>
#include <stdbool.h>
#include <stddef.h>

#include <ringside/error.h>

/* Does some work and frees all that it made. Returns 0, or a negative errno with `error` filled. */
typedef int fault_scenario(void *context, struct rs_error *error);

/*
 * Runs the scenario with no fault, where it must succeed, and then once for each call that it makes, with that call
 * failing. Each run must succeed or give an error with a message, and must leave no descriptor or shared mapping
 * behind; LeakSanitizer looks after memory. Returns how many runs gave an error.
 */
size_t sweep_faults(fault_scenario *scenario, void *context);

/* Skips the test under TSan, where a sweep of a large scenario takes half a minute. Call it first. */
void skip_slow_sweep(void);

/* Whether this run's fault has happened yet. */
bool fault_was_injected(void);

/* Of this process. */
size_t count_descriptors(void);
size_t count_shared_mappings(void);

/* The symbol behind a call that takes a file offset. */
#ifdef __GLIBC__
#define LARGE_FILE(name) name##64
#else
#define LARGE_FILE(name) name
#endif

#endif
