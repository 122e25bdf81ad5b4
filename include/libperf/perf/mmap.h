/* SPDX-License-Identifier: MIT */
/* Reading a ring, in passes. A ring has one reader at a time. */
#ifndef RS_LIBPERF_MMAP_H
#define RS_LIBPERF_MMAP_H

#include <perf/core.h>

LIBPERF_BEGIN_DECLS

struct perf_mmap;
union perf_event;

/* Starts a pass. 0; -ENOENT once the ring is released; -EAGAIN below its flush threshold. */
LIBPERF_API int perf_mmap__read_init(struct perf_mmap *map);
/* The next record, borrowed until perf_mmap__consume(); or NULL. A backward ring gives its newest first. */
LIBPERF_API union perf_event *perf_mmap__read_event(struct perf_mmap *map);
/* Gives what was read back to the kernel. Releases the ring if it is then empty and its descriptors are retired. */
LIBPERF_API void perf_mmap__consume(struct perf_mmap *map);
/* Ends a pass. A forward ring keeps what is unread; the next pass of a backward one stops where this one began. */
LIBPERF_API void perf_mmap__read_done(struct perf_mmap *map);

LIBPERF_END_DECLS

#endif
