/* SPDX-License-Identifier: MIT */
/*
 * A probe must never be inherited. For each new task the kernel reads its name again, at the same address but in the
 * memory of the program that forks, so fork and pthread_create fail.
 */
#ifndef RS_COUNT_PROBES_H
#define RS_COUNT_PROBES_H

/* Takes the event's name, and is followed by the flags. */
#define RS_PROBE_IS_NOT_INHERITED "%s is not seen in new threads or children; to see it there, use "

#endif
