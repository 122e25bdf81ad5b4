/* SPDX-License-Identifier: MIT */
/* Any bytes as a whole recording: from a file, and every other size through a pipe. What opens is also written back. */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "perfdata/tracing.h"
#include "perfdata/writer.h"
#include "stream/source.h"

#define PIPE_ROOM 65536
/* Unpacking may go far beyond this, within its limit; the rest would only slow the search. */
#define MAX_ITEMS 100000

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static int offer(const uint8_t *data, size_t size)
{
    int ends[2];
    if (size % 2 && size < PIPE_ROOM && pipe(ends) == 0) {
        rs_file_write_all(ends[1], data, size);
        close(ends[1]);
        return ends[0];
    }
    int fd = memfd_create("recording", 0);
    rs_file_write_all(fd, data, size);
    lseek(fd, 0, SEEK_SET);
    return fd;
}

static void use_batch(const struct rs_header *header, const struct rs_item_batch *batch, struct rs_writer *writer)
{
    for (const struct rs_item *item = batch->items; item < batch->items + batch->count; item++) {
        if (item->event >= header->events.count || (uintptr_t)item->record % 8 || item->record->size % 8)
            abort();
        const struct rs_layout *layout = &header->events.items[item->carrier].layout;
        struct rs_sample sample;
        struct rs_record record;
        rs_sample_decode(layout, item->record, &sample, NULL);
        rs_record_decode(layout, item->record, &record, NULL);
        if (writer && rs_writer_add(writer, item->record, item->record->size, NULL) < 0)
            abort();
    }
}

static void ignore(void *context RS_UNUSED, const char *message RS_UNUSED)
{
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct rs_error error;
    struct rs_file_source_settings settings = {.fd = offer(data, size), .memory = 1, .warn = ignore};
    struct rs_source *source = rs_file_source_open(&settings, &error);
    if (source) {
        const struct rs_header *header = source->header;
        struct rs_writer *writer = rs_writer_open(header, &(struct rs_writer_settings){.path = "/dev/null"}, &error);
        struct rs_item_batch *batch;
        for (size_t items = 0; items < MAX_ITEMS && rs_source_next(source, &batch, &error) > 0;) {
            items += batch->count;
            use_batch(header, batch, writer);
            rs_source_release(source, batch);
        }
        if (writer)
            rs_writer_finish(writer, &error);
        rs_writer_close(writer);
        const struct rs_tracing_format *format = rs_tracing_format(header, header->events.items[0].attr.config);
        struct rs_sample sample = {.raw = data, .raw_size = (uint32_t)RS_MIN(size, 256)};
        for (size_t i = 0; format && i < format->field_count; i++)
            rs_tracing_number(header, &format->fields[i], &sample, &(uint64_t){0});
    }
    rs_source_close(source);
    close(settings.fd);
    return 0;
}
