/* SPDX-License-Identifier: MIT */
/* A recording as a source: the reader's blocks, through the batcher. */
#include "perfdata/reader.h"
#include "stream/batcher.h"

struct file_source {
    struct rs_source source;
    struct rs_reader *reader;
    struct rs_batcher batcher;
    bool is_drained, is_complete;
};

static int read_chunk(struct file_source *file, struct rs_error *error)
{
    struct rs_time_order *order = &file->batcher.order;
    struct rs_chunk *chunk = rs_chunk_take(&order->spares);
    if (!chunk)
        return rs_fail_memory(error);
    struct rs_block block;
    int result = rs_reader_read(file->reader, chunk->words, RS_CHUNK_SIZE, &block, error);
    if (result <= 0) {
        rs_chunks_recycle(&order->spares, chunk);
        if (!result)
            rs_batcher_finish(&file->batcher);
        return result;
    }
    chunk->size = block.size;
    chunk->fd = block.fd;
    chunk->offset = block.offset;
    return rs_order_add(order, chunk, error);
}

/* The header may change only when no other thread can be reading it. */
static int complete(struct file_source *file, struct rs_error *error)
{
    if (!file->is_drained || file->batcher.held || file->is_complete)
        return 0;
    file->is_complete = true;
    return rs_reader_complete(file->reader, error);
}

static int next(struct rs_source *source, struct rs_item_batch **batch, struct rs_error *error)
{
    struct file_source *file = RS_CONTAINER_OF(source, struct file_source, source);
    file->batcher.order.batch_items = RS_MIN(source->batch_items, RS_BATCH_ITEMS);
    for (;;) {
        int result = rs_batcher_next(&file->batcher, batch, error);
        if (result)
            return result;
        if (file->batcher.is_finished) {
            file->is_drained = true;
            return complete(file, error);
        }
        result = read_chunk(file, error);
        if (result < 0)
            return result;
    }
}

static void release(struct rs_source *source, struct rs_item_batch *batch)
{
    struct file_source *file = RS_CONTAINER_OF(source, struct file_source, source);
    rs_batcher_release(&file->batcher, batch);
    /* Without memory for a pipe's late sections, names come from this machine's files. */
    complete(file, NULL);
}

static void close_source(struct rs_source *source)
{
    struct file_source *file = RS_CONTAINER_OF(source, struct file_source, source);
    rs_batcher_free(&file->batcher);
    rs_reader_close(file->reader);
    free(file);
}

struct rs_source *rs_file_source_open(const struct rs_file_source_settings *settings, struct rs_error *error)
{
    static const struct rs_source_ops ops = {next, release, close_source};
    struct rs_reader_settings reading = {settings->path, settings->fd, settings->warn, settings->context,
                                         settings->refused};
    struct rs_reader *reader = rs_reader_open(&reading, error);
    if (!reader)
        return NULL;
    struct file_source *file = calloc(1, sizeof *file);
    if (!file) {
        rs_reader_close(reader);
        rs_error_set(error, ENOMEM, "out of memory");
        return NULL;
    }
    file->reader = reader;
    file->source = (struct rs_source){&ops, rs_reader_header(reader), rs_reader_tally(reader)};
    rs_batcher_init(&file->batcher, file->source.header, rs_reader_tally(reader), settings->memory,
                    settings->any_order);
    return &file->source;
}
