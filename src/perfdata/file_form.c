/* SPDX-License-Identifier: MIT */
/*
 * Writes the file form, and keeps it valid as it grows:
 *
 *     header | attributes | ids | stand-in features | records | feature table | final features
 *
 * The table must follow the records, so each append moves it on. It is small, because until the end it points to the
 * stand-ins.
 */
#include <unistd.h>

#include "perfdata/container.h"

/* For each event's ids that come later, as when a CPU comes online. */
#define SPARE_IDS 32

static int write_at(const struct rs_container *container, const void *data, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t put =
            TEMP_FAILURE_RETRY(pwrite(container->fd, (const char *)data + done, size - done, (off_t)(offset + done)));
        if (put <= 0)
            return put ? rs_negative(-errno) : -ENOSPC;
        done += (size_t)put;
    }
    return 0;
}

static int write_buffer_at(const struct rs_container *container, const struct rs_buffer *buffer, uint64_t offset)
{
    return buffer->failed ? -ENOMEM : write_at(container, buffer->data, buffer->size, offset);
}

/*
 * Puts `bytes` where the table is, and then the header that describes them. Whatever needs new disk space goes first,
 * so a full disk changes nothing. While the old table is overwritten the header claims no features, so a kill at any
 * point leaves a valid file.
 */
static int replace_table(struct rs_container *container, const struct rs_buffer *bytes,
                         const struct rs_file_header *header)
{
    if (bytes->failed)
        return -ENOMEM;
    uint64_t end = container->end;
    size_t overlap = RS_MIN(container->table.size, bytes->size);
    int result = write_at(container, bytes->data + overlap, bytes->size - overlap, end + overlap);
    if (result < 0) {
        /* Gives back the space; a file that keeps the unused bytes is valid too. */
        int ignored RS_UNUSED = ftruncate(container->fd, (off_t)container->size);
        return result;
    }
    struct rs_file_header bare = container->file;
    memset(bare.features, 0, sizeof bare.features);
    if ((result = write_at(container, &bare, sizeof bare, 0)) < 0 ||
        (result = write_at(container, bytes->data, overlap, end)) < 0 ||
        (result = write_at(container, header, sizeof *header, 0)) < 0)
        return result;
    container->file = *header;
    container->size = end + bytes->size;
    return 0;
}

/* Appends the features' sections to `contents`, which will lie at `offset`, and their places to `table`. */
static void lay_out_features(const struct rs_container *container, struct rs_file_header *header,
                             struct rs_buffer *table, struct rs_buffer *contents, uint64_t offset)
{
    memset(header->features, 0, sizeof header->features);
    for (unsigned feature = 0; feature < RS_FEATURE_BITS; feature++) {
        size_t start = contents->size;
        if (!rs_feature_write(contents, feature, container->header, &container->facts))
            continue;
        header->features[feature / 64] |= UINT64_C(1) << feature % 64;
        rs_buffer_u64(table, offset + start);
        rs_buffer_u64(table, contents->size - start);
        rs_buffer_fill(contents, 0, rs_align_up(contents->size, 8) - contents->size);
    }
}

/* Writes as many of each event's ids as its room holds, and then the attributes that point to them. */
static int write_events(struct rs_container *container)
{
    const struct rs_header *header = container->header;
    struct rs_buffer attrs = {0};
    int result = 0;
    for (size_t i = 0; i < header->events.count && !result; i++) {
        const struct rs_header_event *event = &header->events.items[i];
        struct rs_file_section ids = container->rooms.items[i];
        ids.size = RS_MIN(ids.size, event->ids.count * sizeof(uint64_t));
        result = write_at(container, event->ids.items, (size_t)ids.size, ids.offset);
        rs_attr_write(&attrs, container->header, event, container->facts.attr_size);
        rs_buffer_add(&attrs, &ids, sizeof ids);
    }
    if (!result)
        result = write_buffer_at(container, &attrs, container->file.attrs.offset);
    rs_buffer_free(&attrs);
    container->ids_written = header->event_by_id.count;
    return result;
}

/* Gives a new room at the end of `bytes` to each event whose ids do not fit. */
static void make_id_rooms(struct rs_container *container, struct rs_buffer *bytes, uint64_t offset, size_t spare)
{
    for (size_t i = 0; i < container->rooms.count; i++) {
        size_t size = (container->header->events.items[i].ids.count + spare) * sizeof(uint64_t);
        if (size > container->rooms.items[i].size) {
            container->rooms.items[i] = (struct rs_file_section){offset + bytes->size, size};
            rs_buffer_fill(bytes, 0, size);
        }
    }
}

static int begin(struct rs_container *container)
{
    size_t count = container->header->events.count;
    struct rs_file_header *file = &container->file;
    container->facts.attr_size = rs_header_attr_size(container->header);
    *file = (struct rs_file_header){.magic = RS_FILE_MAGIC, .size = sizeof *file};
    file->attr_size = container->facts.attr_size + sizeof(struct rs_file_section);
    file->attrs = (struct rs_file_section){sizeof *file, count * file->attr_size};
    while (container->rooms.count < count)
        if (!rs_vector_push(&container->rooms, (struct rs_file_section){0}))
            return -ENOMEM;

    struct rs_buffer start = {0};
    rs_buffer_fill(&start, 0, sizeof *file + file->attrs.size);
    make_id_rooms(container, &start, 0, SPARE_IDS);
    lay_out_features(container, file, &container->table, &start, 0);
    /* The table that follows the records is the first thing that a cut file loses. */
    struct rs_stand_in_index index = {.mark = RS_STAND_IN_MARK};
    memcpy(index.features, file->features, sizeof index.features);
    rs_buffer_add(&start, container->table.data, container->table.size);
    rs_buffer_add(&start, &index, sizeof index);
    /* A data size of 0 would tell perf that the recorder was killed. */
    struct perf_event_header empty_round = {RS_FILE_RECORD_FINISHED_ROUND, 0, sizeof empty_round};
    file->data = (struct rs_file_section){start.size, sizeof empty_round};
    rs_buffer_add(&start, &empty_round, sizeof empty_round);
    container->end = start.size;
    rs_buffer_add(&start, container->table.data, container->table.size);
    container->size = start.size;

    int result = container->table.failed ? -ENOMEM : write_buffer_at(container, &start, 0);
    rs_buffer_free(&start);
    if (!result)
        result = write_events(container);
    return result < 0 ? result : write_at(container, file, sizeof *file, 0);
}

static int append(struct rs_container *container, struct rs_buffer *records)
{
    int result = container->ids_written == container->header->event_by_id.count ? 0 : write_events(container);
    size_t size = records->size;
    struct rs_file_header file = container->file;
    file.data.size += size;
    rs_buffer_add(records, container->table.data, container->table.size);
    if (!result)
        result = replace_table(container, records, &file);
    if (!result)
        container->end += size;
    return result;
}

/* A trace becomes samples through `perf inject`, which crashes on a feature that it does not know. */
static void unlist_own_feature(struct rs_file_header *file)
{
    uint64_t *word = &file->features[RS_FEATURE_RINGSIDE / 64], bit = UINT64_C(1) << RS_FEATURE_RINGSIDE % 64;
    file->event_types.offset = *word & bit ? RS_UNLISTED_FEATURE_MARK : 0;
    *word &= ~bit;
}

static int finish(struct rs_container *container)
{
    struct rs_file_header file = container->file;
    struct rs_buffer table = {0}, contents = {0};
    /* The table's size is known only once it is made, so it gets the room of the largest that we write. */
    size_t table_room = (RS_FEATURE_CLOCK_DATA + 1) * sizeof(struct rs_file_section);
    rs_buffer_fill(&contents, 0, table_room);
    lay_out_features(container, &file, &table, &contents, container->end);
    if (container->facts.aux_records.count)
        unlist_own_feature(&file);
    make_id_rooms(container, &contents, container->end, 0);
    contents.failed |= table.failed;
    if (!contents.failed)
        memcpy(contents.data, table.data, table.size);
    int result = replace_table(container, &contents, &file);
    rs_buffer_free(&table);
    rs_buffer_free(&contents);
    return result < 0 ? result : write_events(container);
}

const struct rs_container_form rs_file_form = {begin, append, finish};
