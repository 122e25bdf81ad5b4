/* SPDX-License-Identifier: MIT */
/*
 * Copying overwrite rings.
 *
 * The kernel writes each record below the last, so the head falls from 0 and a copy that starts there runs from the
 * newest record to the oldest. A writer takes its space from the oldest records before it publishes the new head, and
 * pausing does not wait for one that has begun. So we copy first, wait until every write that had begun is published,
 * and then drop as many of the oldest bytes as the head has moved.
 */
#include <linux/membarrier.h>
#include <stdlib.h>
#include <sys/syscall.h>

#include "base/clock.h"
#include "ring/ring.h"

/* Unpublished writes nest four deep: task, soft interrupt, interrupt and NMI. */
#define UNPUBLISHED_LIMIT (4 * (uint64_t)RS_RECORD_MAX_SIZE)

struct copy {
    struct rs_ring *ring;
    struct rs_snapshot *snapshot;
    uint64_t head;
    uint64_t paused_at; /* not 0 while we hold the ring paused */
    bool wanted;
};

/* The kernel writes records inside RCU read sections, and this command waits for a grace period. */
static void wait_for_writers(void)
{
    if (syscall(SYS_membarrier, MEMBARRIER_CMD_GLOBAL, 0, 0) == 0)
        return;
    /* It is refused with nohz_full. A write cannot be preempted, and takes microseconds. */
    struct timespec left = {0, 10 * RS_MILLISECOND};
    while (nanosleep(&left, &left) < 0 && errno == EINTR)
        continue;
}

static uint64_t current_head(const struct rs_ring *ring)
{
    return rs_load_head(&ring->page->data_head);
}

static int copy_ring(struct copy *copy)
{
    struct rs_snapshot *snapshot = copy->snapshot;
    copy->head = current_head(copy->ring);
    size_t size = (size_t)RS_MIN(-copy->head, copy->ring->records.size);
    free(snapshot->data);
    snapshot->data = malloc(RS_MAX(size, 1));
    if (!snapshot->data)
        return -ENOMEM;
    snapshot->size = size;
    rs_area_copy(snapshot->data, &copy->ring->records, copy->head, size);
    rs_finish_reading();
    return 0;
}

/* How many of the copy's oldest bytes are overwritten by the published writes and `unpublished` bytes more. */
static size_t overwritten(const struct copy *copy, uint64_t unpublished)
{
    uint64_t written = copy->head - current_head(copy->ring) + unpublished;
    size_t unused = copy->ring->records.size - copy->snapshot->size;
    return written <= unused ? 0 : (size_t)RS_MIN(written - unused, copy->snapshot->size);
}

/* Takes the wanted copies, and leaves wanted those that lost too much meanwhile. */
static int copy_rings(struct copy *copies, size_t count, struct rs_error *error)
{
    bool at_risk = false;
    for (struct copy *copy = copies; copy < copies + count; copy++) {
        if (copy->wanted && copy_ring(copy) < 0)
            return rs_fail(error, ENOMEM, "there is no memory to copy a ring of %zu KiB",
                           copy->ring->records.size / RS_KIB);
        at_risk |= copy->wanted && overwritten(copy, UNPUBLISHED_LIMIT);
    }
    if (at_risk)
        wait_for_writers();
    for (struct copy *copy = copies; copy < copies + count; copy++) {
        if (!copy->wanted)
            continue;
        size_t lost = overwritten(copy, 0);
        copy->wanted = lost > copy->snapshot->size / 4;
        copy->snapshot->size -= lost;
    }
    return 0;
}

static int copy_again_paused(struct copy *copies, size_t count, struct rs_error *error)
{
    int result = 0;
    for (struct copy *copy = copies; copy < copies + count && result == 0; copy++) {
        if (!copy->wanted || copy->ring->paused || copy->ring->fd < 0)
            continue;
        uint64_t now = rs_now();
        result = rs_ring_pause(copy->ring, error);
        copy->paused_at = result == 0 ? now : 0;
    }
    if (result == 0)
        result = copy_rings(copies, count, error);
    for (struct copy *copy = copies; copy < copies + count; copy++) {
        if (!copy->paused_at)
            continue;
        int resumed = rs_ring_resume(copy->ring, result < 0 ? NULL : error);
        result = result < 0 ? result : resumed;
        copy->snapshot->paused_ns = rs_now() - copy->paused_at;
    }
    return result;
}

static void reverse_words(uint64_t *words, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        uint64_t word = words[i];
        words[i] = words[count - 1 - i];
        words[count - 1 - i] = word;
    }
}

/* Drops the record that is cut off. Reversing each write and then the whole reverses their order in place. */
static void put_oldest_first(struct rs_snapshot *snapshot, uint64_t head)
{
    uint64_t *words = snapshot->data;
    size_t whole = 0;
    for (const struct perf_event_header *record = rs_snapshot_next(snapshot, NULL), *next; record; record = next) {
        size_t size = record->size;
        next = rs_snapshot_next(snapshot, record);
        /* A loss is reported in one write with the record that follows it, so those two are in order already. */
        if (next && record->type == PERF_RECORD_LOST) {
            size += next->size;
            next = rs_snapshot_next(snapshot, next);
        }
        reverse_words(words + whole / 8, size / 8);
        whole += size;
    }
    reverse_words(words, whole / 8);
    snapshot->size = whole;
    snapshot->offset = -head - whole;
}

int rs_ring_snapshot(struct rs_ring *const *rings, size_t count, struct rs_snapshot *snapshots, struct rs_error *error)
{
    for (size_t i = 0; i < count; i++)
        snapshots[i] = (struct rs_snapshot){0};
    for (size_t i = 0; i < count; i++)
        if (!rings[i]->page || !rings[i]->overwrite)
            return rs_fail(error, EINVAL, "only a mapped overwrite ring (attr.write_backward) has snapshots");
    struct copy *copies = calloc(RS_MAX(count, 1), sizeof *copies);
    if (!copies)
        return rs_fail_memory(error);
    for (size_t i = 0; i < count; i++)
        copies[i] = (struct copy){.ring = rings[i], .snapshot = &snapshots[i], .wanted = true};

    int result = copy_rings(copies, count, error);
    if (result == 0)
        result = copy_again_paused(copies, count, error);
    for (size_t i = 0; i < count; i++) {
        if (result == 0)
            put_oldest_first(&snapshots[i], copies[i].head);
        else
            rs_snapshot_free(&snapshots[i]);
    }
    free(copies);
    return result;
}

const struct perf_event_header *rs_snapshot_next(const struct rs_snapshot *snapshot,
                                                 const struct perf_event_header *previous)
{
    const char *data = snapshot->data;
    size_t offset = previous ? (size_t)((const char *)previous - data) + previous->size : 0;
    if (offset + sizeof *previous > snapshot->size)
        return NULL;
    const struct perf_event_header *record = (const void *)(data + offset);
    return rs_record_size_fits(record->size, snapshot->size - offset) ? record : NULL;
}

void rs_snapshot_free(struct rs_snapshot *snapshot)
{
    if (snapshot) {
        free(snapshot->data);
        *snapshot = (struct rs_snapshot){0};
    }
}
