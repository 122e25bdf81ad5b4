/* SPDX-License-Identifier: MIT */
/* Writes the pipe form, in which the header too is records. */
#include "base/file.h"
#include "perfdata/build_id.h"
#include "perfdata/container.h"
#include "perfdata/sections.h"

/* Some perf releases look for an attribute's ids after 128 bytes, whatever size it states. */
#define SMALLEST_ATTR 128

static int append(struct rs_container *container, struct rs_buffer *records)
{
    int result = records->failed ? -ENOMEM : rs_file_write_all(container->fd, records->data, records->size);
    if (!result)
        container->size = container->end += records->size;
    return result;
}

static size_t begin_record(struct rs_buffer *out, uint32_t type)
{
    size_t start = out->size;
    rs_buffer_add(out, &(struct perf_event_header){.type = type}, sizeof(struct perf_event_header));
    return start;
}

/* Pads the record and fills in its size. One that is too long is taken back. */
static bool end_record(struct rs_buffer *out, size_t start)
{
    size_t size = rs_align_up(out->size - start, 8);
    rs_buffer_fill(out, 0, start + size - out->size);
    if (size > RS_RECORD_MAX_SIZE)
        out->size = start;
    else if (!out->failed)
        memcpy(out->data + start + offsetof(struct perf_event_header, size), &(uint16_t){(uint16_t)size}, 2);
    return size <= RS_RECORD_MAX_SIZE;
}

static bool write_event(struct rs_buffer *out, const struct rs_header *header, const struct rs_header_event *event,
                        uint32_t attr_size)
{
    size_t start = begin_record(out, RS_FILE_RECORD_ATTR);
    rs_attr_write(out, header, event, attr_size);
    rs_buffer_add(out, event->ids.items, event->ids.count * sizeof(uint64_t));
    return end_record(out, start);
}

/* perf takes a pipe's event names from these records. */
static void write_event_name(struct rs_buffer *out, const struct rs_header_event *event)
{
    if (!event->name || !event->ids.count)
        return;
    size_t start = begin_record(out, RS_FILE_RECORD_EVENT_UPDATE);
    rs_buffer_u64(out, RS_EVENT_UPDATE_NAME);
    rs_buffer_u64(out, event->ids.items[0]);
    rs_buffer_add(out, event->name, strlen(event->name) + 1);
    end_record(out, start);
}

static void write_features(struct rs_buffer *out, const struct rs_container *container)
{
    for (unsigned feature = RS_FEATURE_HOSTNAME; feature <= RS_FEATURE_CLOCK_DATA; feature++) {
        size_t start = begin_record(out, RS_FILE_RECORD_FEATURE);
        rs_buffer_u64(out, feature);
        if (rs_feature_write(out, feature, container->header, &container->facts))
            end_record(out, start);
        else
            out->size = start;
    }
}

/* The data follows its record, outside the record's own size. */
static void write_tracing_data(struct rs_buffer *out, const struct rs_blob *data)
{
    size_t start = begin_record(out, RS_FILE_RECORD_TRACING_DATA), padded = rs_align_up(data->size, 8);
    rs_buffer_u32(out, (uint32_t)padded);
    end_record(out, start);
    rs_buffer_add(out, data->data, data->size);
    rs_buffer_fill(out, 0, padded - data->size);
}

static void write_build_ids(struct rs_buffer *out, struct rs_container *container)
{
    const struct rs_header *header = container->header;
    for (; container->build_ids_written < header->build_ids.count; container->build_ids_written++)
        rs_build_id_write(out, &header->build_ids.items[container->build_ids_written]);
}

static int begin(struct rs_container *container)
{
    const struct rs_header *header = container->header;
    struct rs_buffer out = {0};
    container->facts.attr_size = RS_MAX(rs_header_attr_size(header), SMALLEST_ATTR);
    rs_buffer_u64(&out, RS_FILE_MAGIC);
    rs_buffer_u64(&out, RS_PIPE_HEADER_SIZE);
    bool fits = true;
    for (size_t i = 0; i < header->events.count; i++)
        fits &= write_event(&out, header, &header->events.items[i], container->facts.attr_size);
    write_features(&out, container);
    if (header->tracing_data.size)
        write_tracing_data(&out, &header->tracing_data);
    for (size_t i = 0; i < header->events.count; i++)
        write_event_name(&out, &header->events.items[i]);
    write_build_ids(&out, container);
    rs_sections_write_pieces(&out, header, true);
    int result = fits ? append(container, &out) : -E2BIG;
    rs_buffer_free(&out);
    return result;
}

static int finish(struct rs_container *container)
{
    struct rs_buffer tail = {0};
    write_build_ids(&tail, container);
    rs_sections_write_pieces(&tail, container->header, false);
    rs_sections_write_last_piece(&tail);
    int result = append(container, &tail);
    rs_buffer_free(&tail);
    return result;
}

const struct rs_container_form rs_pipe_form = {begin, append, finish};
