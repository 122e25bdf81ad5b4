/* SPDX-License-Identifier: MIT */
/* Included before libperf's examples, so that they run unchanged on a machine with no PMU, and briefly. */
#ifndef RS_TESTS_ANY_MACHINE_H
#define RS_TESTS_ANY_MACHINE_H

#include <linux/perf_event.h>
#include <time.h>
#include <unistd.h>

#define PERF_TYPE_HARDWARE PERF_TYPE_SOFTWARE
#define PERF_COUNT_HW_CPU_CYCLES PERF_COUNT_SW_CPU_CLOCK

/* Busy, because an idle CPU may take no samples. */
#define sleep(seconds) for (clock_t end = clock() + CLOCKS_PER_SEC * 3 / 10; clock() < end;)

#endif
