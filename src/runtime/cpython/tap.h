/* SPDX-License-Identifier: MIT */
/*
 * The BPF program on one event list. It writes a thread's frames into the list's own ring, just before the event writes
 * its sample, so the two are paired by their order alone, and the sample is all that it would have been without us.
 * One thread at a time.
 */
#ifndef RS_RUNTIME_CPYTHON_TAP_H
#define RS_RUNTIME_CPYTHON_TAP_H

#include <ringside/event.h>

#include "runtime/cpython/bpf.h"
#include "runtime/cpython/code.h"

struct rs_cpython_tap;

/* True for an event whose samples are unwound and then written anew, with a plain chain. */
static inline bool rs_cpython_suits(const struct perf_event_attr *attr)
{
    const uint64_t wanted = PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    return (attr->sample_type & wanted) == wanted && !attr->exclude_callchain_user;
}

/*
 * For a list that is mapped, and that outlives the tap, as do `bpf` and `codes`. `taps` is a chain that it is in for
 * its life. NULL when none of its events suits, or when there are too many taps.
 */
struct rs_cpython_tap *rs_cpython_tap_new(struct rs_cpython_bpf *bpf, struct rs_cpython_codes *codes,
                                          struct rs_event_list *list, struct rs_cpython_tap **taps);
/* NULL is fine. */
void rs_cpython_tap_free(struct rs_cpython_tap *tap);
struct rs_cpython_tap *rs_cpython_tap_next(const struct rs_cpython_tap *tap);

/* Once the program is loaded, and again when the list has reopened a CPU. False if the kernel refuses it all. */
bool rs_cpython_tap_connect(struct rs_cpython_tap *tap);

/* Sees each record of the ring of this index, in order. True for one of ours, which goes no further. */
bool rs_cpython_tap_take(struct rs_cpython_tap *tap, size_t index, const struct perf_event_header *record);
/* How many of the records that a LOST record counts were ours. */
uint64_t rs_cpython_tap_own_loss(struct rs_cpython_tap *tap, size_t index, uint64_t lost);
/* The struct rs_cpython_stack for a sample of the list's event number `event`, until the next call; or NULL. */
const struct rs_buffer *rs_cpython_tap_stack(struct rs_cpython_tap *tap, size_t index, size_t event, uint32_t tid,
                                             uint64_t time);

#endif
