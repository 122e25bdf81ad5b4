/* SPDX-License-Identifier: MIT */
/*
 * A source that is fed by hand: for live rings, and for records made in memory. Records go in as they are drained, and
 * come out in time order, by the same code that orders files. One thread at a time feeds it and takes its batches.
 */
#ifndef RS_STREAM_QUEUE_H
#define RS_STREAM_QUEUE_H

#include "stream/source.h"

struct rs_chunk;
struct rs_queue;

/* `header` is borrowed, and has all its events; ids may be added later. `memory` is as for a file source. */
struct rs_queue *rs_queue_new(const struct rs_header *header, size_t memory, struct rs_error *error);
void rs_queue_free(struct rs_queue *queue);

/* Copies in one or more whole records. One that has no time goes ahead of all that still wait. */
int rs_queue_add(struct rs_queue *queue, const void *records, size_t size, struct rs_error *error);

/*
 * The same with no copy: takes over a chunk (stream/chunk.h) that the caller has filled with the kernel's records, even
 * on failure.
 */
int rs_queue_adopt(struct rs_queue *queue, struct rs_chunk *chunk, struct rs_error *error);
/* Hands over the list of chunks that the queue has finished with, for rs_chunk_take. NULL when there is none. */
struct rs_chunk *rs_queue_take_spares(struct rs_queue *queue);

/* Every ring has been drained once more: lets out all that is no newer than the previous round's newest record. */
int rs_queue_end_round(struct rs_queue *queue, struct rs_error *error);
/* For a caller that knows the records' clock: lets out all that is no newer than `time`. */
int rs_queue_advance(struct rs_queue *queue, uint64_t time, struct rs_error *error);
/* Nothing more will come: lets out everything. */
int rs_queue_finish(struct rs_queue *queue, struct rs_error *error);

/*
 * The queue as a source, which gives -EAGAIN when nothing is ready, and 0 once it is finished and empty. Closing it
 * frees the queue.
 */
struct rs_source *rs_queue_source(struct rs_queue *queue);

#endif
