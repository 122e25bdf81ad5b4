/* SPDX-License-Identifier: MIT */
#include <ringside/event.h>
#include <ringside/recording_writer.h>

#include "api/recording.h"
#include "base/sized.h"
#include "perfdata/tracing.h"
#include "perfdata/writer.h"

struct rs_recording_writer {
    struct rs_header header;
    struct rs_writer *writer; /* while it is open */
    bool is_local;            /* its records are this machine's */
    bool was_opened;
};

static struct rs_recording_writer *new_writer(const struct rs_header *like, struct rs_error *error)
{
    struct rs_recording_writer *writer = calloc(1, sizeof *writer);
    if (!writer) {
        rs_error_set(error, ENOMEM, "out of memory");
        return NULL;
    }
    writer->is_local = !like;
    if ((like ? rs_header_copy(&writer->header, like, error) : rs_header_describe_host(&writer->header, NULL, error)) ==
        0)
        return writer;
    rs_recording_writer_free(writer);
    return NULL;
}

struct rs_recording_writer *rs_recording_writer_new(struct rs_error *error)
{
    return new_writer(NULL, error);
}

struct rs_recording_writer *rs_recording_writer_new_like(const struct rs_recording *recording, struct rs_error *error)
{
    return new_writer(recording->loaded.source->header, error);
}

void rs_recording_writer_free(struct rs_recording_writer *writer)
{
    if (!writer)
        return;
    rs_writer_close(writer->writer);
    rs_header_free(&writer->header);
    free(writer);
}

int rs_recording_writer_add_event(struct rs_recording_writer *writer, const struct perf_event_attr *attr,
                                  const char *name, const uint64_t *ids, size_t id_count, struct rs_error *error)
{
    if (writer->was_opened)
        return rs_fail(error, EBUSY, "events must be added before the writer is opened");
    int event = rs_header_add_event(&writer->header, attr, name, error), result = event;
    for (size_t i = 0; i < id_count && result >= 0; i++)
        result = rs_header_add_id(&writer->header, (uint32_t)event, ids[i], error);
    return result < 0 ? result : event;
}

static int add_open_event(struct rs_recording_writer *writer, struct rs_event *event, struct rs_error *error)
{
    if (!rs_event_cell_count(event))
        return rs_fail(error, EBADF, "the event list is not open, so its events have no ids yet");
    int index = rs_recording_writer_add_event(writer, rs_event_attr(event), rs_event_name(event), NULL, 0, error);
    int result = index;
    for (size_t i = 0; i < rs_event_cell_count(event) && result >= 0; i++) {
        struct rs_cell cell = rs_event_cell(event, i);
        if (cell.fd >= 0)
            result = rs_header_add_id(&writer->header, (uint32_t)index, cell.id, error);
    }
    return RS_MIN(result, 0);
}

/* The file format has a group's members right after their leader, which a list need not. */
static int add_group(struct rs_recording_writer *writer, const struct rs_event_list *list, struct rs_event *leader,
                     struct rs_error *error)
{
    size_t first = writer->header.events.count;
    int result = 0;
    for (size_t i = rs_event_index(leader); i < rs_event_list_count(list) && !result; i++)
        if (rs_event_leader(rs_event_list_at(list, i)) == leader)
            result = add_open_event(writer, rs_event_list_at(list, i), error);
    size_t members = writer->header.events.count - first;
    if (result < 0 || members == 1)
        return result;
    return rs_header_add_group(&writer->header, (uint32_t)first, (uint32_t)members, NULL, error);
}

int rs_recording_writer_add_events(struct rs_recording_writer *writer, const struct rs_event_list *list,
                                   struct rs_error *error)
{
    int result = 0;
    for (size_t i = 0; i < rs_event_list_count(list) && !result; i++) {
        struct rs_event *event = rs_event_list_at(list, i);
        if (rs_event_leader(event) == event)
            result = add_group(writer, list, event, error);
    }
    return result;
}

int rs_recording_writer_add_build_id(struct rs_recording_writer *writer, const char *path, bool is_kernel,
                                     const void *build_id, size_t size, struct rs_error *error)
{
    uint16_t mode = is_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
    return rs_header_add_build_id(&writer->header, path, mode, build_id, size, error);
}

int rs_recording_writer_set_note(struct rs_recording_writer *writer, const char *key, const char *value,
                                 struct rs_error *error)
{
    return rs_header_set_note(&writer->header, key, value, error);
}

static int describe_local_events(struct rs_header *header, struct rs_error *error)
{
    if (header->events.count && header->events.items[0].attr.use_clockid)
        rs_header_set_clock(header, header->events.items[0].attr.clockid);
    return rs_tracing_data_synthesize(header, NULL, error);
}

static int open_writer(struct rs_recording_writer *writer, const char *path, int fd,
                       const struct rs_write_options *theirs, struct rs_error *error)
{
    struct rs_write_options options;
    int result = rs_sized_import(&options, sizeof options, theirs, "rs_write_options", error);
    if (result < 0)
        return result;
    if (options.flags & ~(uint32_t)(RS_WRITE_KEEP_OLD | RS_WRITE_APPEAR_WHEN_WHOLE))
        return rs_fail(error, EINVAL, "rs_write_options has a flag that this release does not know");
    if (writer->was_opened)
        return rs_fail(error, EBUSY, "the writer was opened already");
    if (writer->is_local && (result = describe_local_events(&writer->header, error)) < 0)
        return result;

    struct rs_writer_settings settings = {
        .path = path,
        .fd = fd,
        .compression_level = (int)options.compression_level,
        .keep_old = options.flags & RS_WRITE_KEEP_OLD,
        .appear_when_whole = options.flags & RS_WRITE_APPEAR_WHEN_WHOLE,
    };
    struct rs_error failure;
    writer->writer = rs_writer_open(&writer->header, &settings, &failure);
    writer->was_opened = writer->writer;
    return writer->writer ? 0 : rs_fail(error, failure.code, "%s", failure.message);
}

int rs_recording_writer_open(struct rs_recording_writer *writer, const char *path,
                             const struct rs_write_options *options, struct rs_error *error)
{
    return open_writer(writer, path ? path : "", -1, options, error);
}

int rs_recording_writer_open_fd(struct rs_recording_writer *writer, int fd, const struct rs_write_options *options,
                                struct rs_error *error)
{
    return open_writer(writer, NULL, fd, options, error);
}

static int not_open(struct rs_error *error)
{
    return rs_fail(error, EBADF, "the writer is not open");
}

int rs_recording_writer_add(struct rs_recording_writer *writer, const struct perf_event_header *record,
                            struct rs_error *error)
{
    return writer->writer ? rs_writer_add(writer->writer, record, RS_MAX(record->size, sizeof *record), error)
                          : not_open(error);
}

int rs_recording_writer_end_round(struct rs_recording_writer *writer, struct rs_error *error)
{
    return writer->writer ? rs_writer_end_round(writer->writer, error) : not_open(error);
}

int rs_recording_writer_add_aux_info(struct rs_recording_writer *writer, uint32_t type, const uint64_t *words,
                                     size_t count, struct rs_error *error)
{
    return writer->writer ? rs_writer_add_aux_info(writer->writer, type, words, count, error) : not_open(error);
}

int rs_recording_writer_add_aux(struct rs_recording_writer *writer, const struct rs_aux_data *theirs,
                                struct rs_error *error)
{
    struct rs_aux_data data;
    int result = writer->writer ? rs_sized_import(&data, sizeof data, theirs, "rs_aux_data", error) : not_open(error);
    if (result < 0)
        return result;
    struct rs_aux_piece piece = {
        {data.parts[0], data.parts[1]}, data.offset, data.reference, data.area, data.tid, data.cpu};
    return rs_writer_add_aux(writer->writer, &piece, error);
}

int rs_recording_writer_flush(struct rs_recording_writer *writer, struct rs_error *error)
{
    return writer->writer ? rs_writer_flush(writer->writer, error) : not_open(error);
}

int rs_recording_writer_finish(struct rs_recording_writer *writer, struct rs_error *error)
{
    int result = writer->writer ? rs_writer_finish(writer->writer, error) : not_open(error);
    rs_writer_close(writer->writer);
    writer->writer = NULL;
    return result;
}
