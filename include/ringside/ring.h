/* SPDX-License-Identifier: MIT */
/*
 * The kernel's ring buffers.
 *
 * A forward ring is drained: when it is full the kernel drops records, and later says how many in a
 * PERF_RECORD_LOST. An overwrite ring (attr.write_backward) always holds the newest records, and is read by taking
 * snapshots. Either stays readable after its task exits and its events are closed, until it is unmapped.
 *
 * A ring has one reader at a time; different rings may be read on different threads. rs_ring_ref() and rs_ring_unref()
 * may be called from any thread. A child of fork() does not inherit the mapping and must not read the ring.
 */
#ifndef RINGSIDE_RING_H
#define RINGSIDE_RING_H

#include <sys/types.h>
#include <sys/uio.h>

#include <ringside/record.h>

RS_BEGIN_DECLS

struct rs_ring;

struct rs_ring_options {
    size_t size;      /* of this struct */
    size_t data_size; /* bytes, rounded up to a power of two of pages; 0 maps only the control page */
    size_t flush;     /* a batch stays empty until this many bytes wait; see rs_ring_set_flush() */
    size_t aux_size;  /* bytes of AUX area, rounded likewise; 0 for none */
    int cpu;          /* these three are only reported back, by rs_ring_cpu() and its kin */
    pid_t tid;
    uint32_t channel;
    bool overwrite;     /* must equal the event's attr.write_backward */
    bool aux_overwrite; /* the AUX area keeps the newest data, and is read by snapshots */
};

/* An unmapped ring with one reference, the caller's. An event list makes and maps its own. */
RS_API struct rs_ring *rs_ring_new(struct rs_error *error);
/* Both accept NULL. The last reference unmaps and frees. */
RS_API struct rs_ring *rs_ring_ref(struct rs_ring *ring);
RS_API void rs_ring_unref(struct rs_ring *ring);

/* Maps the ring of the event `fd`, which stays the caller's. -EBUSY when mapped; -EPERM over the locked memory limit.
 */
RS_API int rs_ring_map(struct rs_ring *ring, int fd, const struct rs_ring_options *options, struct rs_error *error);
/* Unread records go with the mapping. Harmless when not mapped. */
RS_API void rs_ring_unmap(struct rs_ring *ring);

/* Borrowed; -1 when the ring is not mapped, or its list has been unmapped. */
RS_API int rs_ring_fd(const struct rs_ring *ring);
/* A ring belongs to one CPU, and its tid is -1, or to one thread, and its cpu is -1. */
RS_API int rs_ring_cpu(const struct rs_ring *ring);
RS_API pid_t rs_ring_tid(const struct rs_ring *ring);
RS_API uint32_t rs_ring_channel(const struct rs_ring *ring);
RS_API size_t rs_ring_size(const struct rs_ring *ring);
RS_API bool rs_ring_is_overwrite(const struct rs_ring *ring);
/* The control page, borrowed; NULL when not mapped. */
RS_API struct perf_event_mmap_page *rs_ring_page(const struct rs_ring *ring);
/* A pointer for the caller's own use, which the ring only keeps. */
RS_API void rs_ring_set_context(struct rs_ring *ring, void *context);
RS_API void *rs_ring_context(const struct rs_ring *ring);

/* Forward rings ---------------------------------------------------------------------------------------------------- */

/* Bytes that wait to be read, whatever the flush threshold. 0 for an overwrite ring. */
RS_API size_t rs_ring_pending(const struct rs_ring *ring);

/*
 * The threshold is held to half the ring, so that a full ring always drains. A list clears it once the ring's tasks
 * have exited or the list is disabled; otherwise clear it before the last drain.
 */
RS_API void rs_ring_set_flush(struct rs_ring *ring, size_t bytes);

/*
 * The records that were in a ring at one moment, borrowed in place; only one that wraps is copied.
 *
 *     struct rs_batch batch = rs_batch_begin(ring);
 *     for (const struct perf_event_header *record; (record = rs_batch_next(&batch));)
 *         use(record);
 *     rs_batch_end(&batch);
 *
 * The members are private. They are visible so that the loop runs in registers.
 */
struct rs_span {
    const char *at, *end;
};

struct rs_batch {
    struct rs_ring *ring;
    struct rs_span span;
};

/* The out-of-line halves of the three calls below. */
RS_API struct rs_span rs_ring_first_span(struct rs_ring *ring);
RS_API struct rs_span rs_ring_next_span(struct rs_ring *ring, const char *reached);
RS_API int rs_ring_release_span(struct rs_ring *ring, const char *reached);

/* Empty for an overwrite ring or an unmapped one. */
RS_INLINE struct rs_batch rs_batch_begin(struct rs_ring *ring)
{
    struct rs_batch batch = {ring, rs_ring_first_span(ring)};
    return batch;
}

/* The next record, or NULL. Every record of a batch stays valid until rs_batch_end(). */
RS_INLINE const struct perf_event_header *rs_batch_next(struct rs_batch *batch)
{
    for (;;) {
        const struct perf_event_header *record = (const struct perf_event_header *)(const void *)batch->span.at;
        size_t left = (size_t)(batch->span.end - batch->span.at);
        if (__builtin_expect(left != 0, 1)) {
            size_t size = record->size;
            if (__builtin_expect(size - 1 < left && size % 8 == 0, 1)) {
                /* The hardware's own prefetch stops at the end of a page. */
                __builtin_prefetch((const void *)((uintptr_t)record + 4096));
                batch->span.at += size;
                return record;
            }
        }
        batch->span = rs_ring_next_span(batch->ring, batch->span.at);
        if (batch->span.at == batch->span.end)
            return NULL;
    }
}

/*
 * Gives the records that rs_batch_next() returned back to the kernel; the others come again in the next batch.
 * 0, or -EBADMSG when the batch ended at a record of impossible size, and what followed it had to be dropped.
 */
RS_INLINE int rs_batch_end(struct rs_batch *batch)
{
    return rs_ring_release_span(batch->ring, batch->span.at);
}

/* The record is borrowed for the call. A negative result ends the drain, and that record counts as read. */
typedef int rs_record_fn(void *context, const struct perf_event_header *record);

/* One batch through a callback. The number of records, the callback's negative result, or -EBADMSG. */
RS_API ssize_t rs_ring_drain(struct rs_ring *ring, rs_record_fn *callback, void *context);

/* Bytes borrowed in place, for writev() or memcpy(). The second part is empty unless they wrap. */
struct rs_bytes {
    struct iovec parts[2];
    size_t size;     /* of both parts */
    uint64_t offset; /* of the first byte, among all that were ever written */
};

/* Whole records, unparsed, for a reader that only moves them. Obeys the flush threshold. Not during a batch. */
RS_API struct rs_bytes rs_ring_peek(struct rs_ring *ring);
/* Gives back the first `size` waiting bytes, which must end where a record does. */
RS_API void rs_ring_consume(struct rs_ring *ring, size_t size);

/* Overwrite rings -------------------------------------------------------------------------------------------------- */

/* While a ring is paused the kernel drops its records; the first after the pause is a PERF_RECORD_LOST. */
RS_API int rs_ring_pause(struct rs_ring *ring, struct rs_error *error);
RS_API int rs_ring_resume(struct rs_ring *ring, struct rs_error *error);

/* A copy that the caller owns, and frees with rs_snapshot_free(). It may be used on any thread. */
struct rs_snapshot {
    void *data; /* whole records, oldest first; or for an AUX area, its bytes in order */
    size_t size;
    uint64_t offset;    /* how many bytes were written before these, and are gone */
    uint64_t paused_ns; /* how long the snapshot had to pause the ring; usually 0 */
    uint64_t reserved[2];
};

/*
 * Copies the newest whole records of `count` overwrite rings into `snapshots`, and consumes nothing.
 *
 * The rings keep recording. When one is nearly full, the call waits once for writes in progress (an RCU grace period,
 * some milliseconds) and leaves out the oldest records, which they may have torn. Only a ring that loses a quarter of
 * its contents in that time is paused and copied again. To keep a ring exactly as it is, pause it first; it then
 * stays paused. On failure there is nothing to free.
 */
RS_API int rs_ring_snapshot(struct rs_ring *const *rings, size_t count, struct rs_snapshot *snapshots,
                            struct rs_error *error);
/* Walks a snapshot's records; start and end with NULL. */
RS_API const struct perf_event_header *rs_snapshot_next(const struct rs_snapshot *snapshot,
                                                        const struct perf_event_header *previous);
RS_API void rs_snapshot_free(struct rs_snapshot *snapshot);

/* AUX areas: a hardware trace beside the ring, whose PERF_RECORD_AUX records describe it ----------------------------
 */

/* 0 when the ring has none. */
RS_API size_t rs_ring_aux_size(const struct rs_ring *ring);
/* The trace that waits in a forward area; `offset` is what a PERF_RECORD_AUXTRACE states. */
RS_API struct rs_bytes rs_ring_aux_peek(struct rs_ring *ring);
RS_API void rs_ring_aux_consume(struct rs_ring *ring, size_t size);
/* The newest bytes of an overwrite area. Disable the event first: a running device does not publish its position. */
RS_API int rs_ring_aux_snapshot(struct rs_ring *ring, struct rs_snapshot *snapshot, struct rs_error *error);

RS_END_DECLS

#endif
