/* SPDX-License-Identifier: MIT */
#include "stream/queue.h"

#include <string.h>

#include "perfdata/router.h"
#include "stream/batcher.h"

struct rs_queue {
    struct rs_source source;
    struct rs_tally tally;
    struct rs_batcher batcher;
    struct rs_chunk *filling;
};

static struct rs_queue *queue_of(struct rs_source *source)
{
    return RS_CONTAINER_OF(source, struct rs_queue, source);
}

static int seal(struct rs_queue *queue, struct rs_error *error)
{
    struct rs_chunk *chunk = queue->filling;
    queue->filling = NULL;
    return chunk ? rs_order_add(&queue->batcher.order, chunk, error) : 0;
}

static int next(struct rs_source *source, struct rs_item_batch **batch, struct rs_error *error)
{
    struct rs_queue *queue = queue_of(source);
    int result = seal(queue, error);
    if (!result)
        result = rs_batcher_next(&queue->batcher, batch, error);
    return result || queue->batcher.is_finished ? result : -EAGAIN;
}

static void release(struct rs_source *source, struct rs_item_batch *batch)
{
    rs_batcher_release(&queue_of(source)->batcher, batch);
}

static void close_source(struct rs_source *source)
{
    rs_queue_free(queue_of(source));
}

struct rs_queue *rs_queue_new(const struct rs_header *header, size_t memory, struct rs_error *error)
{
    static const struct rs_source_ops ops = {next, release, close_source};
    if (!header->events.count) {
        rs_error_set(error, EINVAL, "a queue needs at least one event");
        return NULL;
    }
    struct rs_queue *queue = calloc(1, sizeof *queue);
    if (!queue) {
        rs_error_set(error, ENOMEM, "out of memory");
        return NULL;
    }
    queue->source = (struct rs_source){&ops, header, &queue->tally};
    rs_batcher_init(&queue->batcher, header, &queue->tally, memory, false);
    return queue;
}

void rs_queue_free(struct rs_queue *queue)
{
    if (!queue)
        return;
    rs_chunks_free(queue->filling);
    rs_batcher_free(&queue->batcher);
    free(queue);
}

static int append(struct rs_queue *queue, const struct perf_event_header *record, struct rs_error *error)
{
    int result = queue->filling && record->size > RS_CHUNK_SIZE - queue->filling->size ? seal(queue, error) : 0;
    if (result < 0)
        return result;
    if (!queue->filling && !(queue->filling = rs_chunk_take(&queue->batcher.order.spares)))
        return rs_fail_memory(error);
    memcpy(&queue->filling->words[queue->filling->size / 8], record, record->size);
    queue->filling->size += record->size;
    return 0;
}

int rs_queue_add(struct rs_queue *queue, const void *records, size_t size, struct rs_error *error)
{
    int result = 0;
    for (size_t at = 0; at < size && !result;) {
        const struct perf_event_header *record = (const void *)((const char *)records + at);
        if (size - at < sizeof *record || !record->size || record->size % 8 || record->size > size - at)
            return rs_fail(error, EINVAL, "a record's size is 0, no multiple of 8, or past the end of the bytes given");
        at += record->size;
        queue->tally.bytes_done += record->size;
        if (rs_is_kernel_record(record->type) || record->type == RS_FILE_RECORD_FINISHED_ROUND) {
            queue->tally.records[record->type]++;
            result = append(queue, record, error);
        } else {
            queue->tally.unknown_records++;
        }
    }
    return result;
}

int rs_queue_adopt(struct rs_queue *queue, struct rs_chunk *chunk, struct rs_error *error)
{
    chunk->link = NULL;
    int result = seal(queue, error);
    if (result < 0) {
        rs_chunks_recycle(&queue->batcher.order.spares, chunk);
        return result;
    }
    /* The order checks the records' sizes. */
    for (size_t word = 0, length = 1; length && word < chunk->size / 8; word += length) {
        const struct perf_event_header *record = (const void *)&chunk->words[word];
        length = record->size / 8;
        if (rs_is_kernel_record(record->type))
            queue->tally.records[record->type]++;
    }
    queue->tally.bytes_done += chunk->size;
    return rs_order_add(&queue->batcher.order, chunk, error);
}

struct rs_chunk *rs_queue_take_spares(struct rs_queue *queue)
{
    struct rs_chunk *spares = queue->batcher.order.spares;
    queue->batcher.order.spares = NULL;
    return spares;
}

int rs_queue_end_round(struct rs_queue *queue, struct rs_error *error)
{
    return append(queue, &(struct perf_event_header){RS_FILE_RECORD_FINISHED_ROUND, 0, sizeof(uint64_t)}, error);
}

int rs_queue_advance(struct rs_queue *queue, uint64_t time, struct rs_error *error)
{
    int result = seal(queue, error);
    rs_order_advance(&queue->batcher.order, time);
    return result;
}

int rs_queue_finish(struct rs_queue *queue, struct rs_error *error)
{
    int result = seal(queue, error);
    rs_batcher_finish(&queue->batcher);
    return result;
}

struct rs_source *rs_queue_source(struct rs_queue *queue)
{
    return &queue->source;
}
