/* SPDX-License-Identifier: MIT */
#include "fixture.h"

#include <fcntl.h>
#include <ftw.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "codec/encode.h"

#define HELD_BATCHES 4

static char folder[] = "/tmp/ringside-perfdata-XXXXXX";

int enter_scratch_folder(void **state RS_UNUSED)
{
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_entry(const char *path, const struct stat *status RS_UNUSED, int kind RS_UNUSED,
                        struct FTW *walk RS_UNUSED)
{
    return remove(path);
}

int leave_scratch_folder(void **state RS_UNUSED)
{
    return nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

struct perf_event_attr usual_attr(void)
{
    return (struct perf_event_attr){
        .type = PERF_TYPE_SOFTWARE, .sample_period = 1000, .sample_type = USUAL_FIELDS, .sample_id_all = 1};
}

void add_event(struct rs_header *header, struct perf_event_attr attr, const char *name)
{
    int event = rs_header_add_event(header, &attr, name, NULL);
    assert_true(event >= 0);
    assert_int_equal(rs_header_add_id(header, event, FIRST_ID + event, NULL), 0);
}

void add_sample(struct rs_buffer *records, const struct rs_header *header, uint64_t time, uint64_t ip, uint32_t depth)
{
    static const uint64_t chain[8100] = {PERF_CONTEXT_USER, 0x1000, 0x2000};
    struct rs_sample sample = {.ip = ip,
                               .time = time,
                               .id = FIRST_ID,
                               .pid = 7,
                               .tid = 7,
                               .misc = PERF_RECORD_MISC_USER,
                               .callchain = chain,
                               .callchain_count = depth};
    assert_int_equal(rs_encode_sample(records, &header->events.items[0].layout, &sample), 0);
}

void add_comm(struct rs_buffer *records, const struct rs_header *header, uint64_t time, const char *name)
{
    struct rs_record comm = {
        .type = PERF_RECORD_COMM, .sample_id = {.pid = 7, .tid = 7, .time = time}, .comm = {7, 7, name}};
    assert_int_equal(rs_encode_record(records, &header->events.items[0].layout, &comm), 0);
}

void add_raw(struct rs_buffer *records, uint32_t type, const void *body, size_t size)
{
    struct perf_event_header header = {type, 0, (uint16_t)(sizeof header + size)};
    rs_buffer_add(records, &header, sizeof header);
    rs_buffer_add(records, body, size);
}

void add_round(struct rs_buffer *records)
{
    add_raw(records, RS_FILE_RECORD_FINISHED_ROUND, NULL, 0);
}

void write_recording(const char *path, const struct rs_header *header, const struct rs_buffer *records, int form)
{
    struct rs_error error;
    struct rs_writer_settings settings = {.path = path, .fd = -1, .compression_level = form & COMPRESSED ? 1 : 0};
    if (form & PIPE_FORM) {
        settings.path = NULL;
        settings.fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    }
    struct rs_writer *writer = rs_writer_open(header, &settings, &error);
    if (!writer)
        fail_msg("%s", error.message);
    assert_ok(rs_writer_add(writer, records->data, records->size, &error), error);
    assert_ok(rs_writer_finish(writer, &error), error);
    rs_writer_close(writer);
    rs_file_close(&settings.fd);
}

void forge_recording(const char *path, const struct rs_header *header, const struct rs_buffer *records,
                     unsigned feature, const struct rs_buffer *section)
{
    size_t count = header->events.count, attr_size = header->events.items[0].attr.size;
    struct rs_file_header file = {RS_FILE_MAGIC, sizeof file, attr_size + sizeof(struct rs_file_section)};
    file.attrs = (struct rs_file_section){sizeof file + 8 * count, count * file.attr_size};
    file.data = (struct rs_file_section){file.attrs.offset + file.attrs.size, records->size};
    file.features[feature / 64] = (uint64_t) !!section << feature % 64;

    struct rs_buffer bytes = {0};
    rs_buffer_add(&bytes, &file, sizeof file);
    for (size_t i = 0; i < count; i++)
        rs_buffer_u64(&bytes, FIRST_ID + i);
    for (size_t i = 0; i < count; i++) {
        rs_buffer_add(&bytes, &header->events.items[i].whole_attr, attr_size);
        rs_buffer_u64(&bytes, sizeof file + 8 * i);
        rs_buffer_u64(&bytes, 8);
    }
    rs_buffer_add(&bytes, records->data, records->size);
    if (section) {
        rs_buffer_u64(&bytes, bytes.size + sizeof(struct rs_file_section));
        rs_buffer_u64(&bytes, section->size);
        rs_buffer_add(&bytes, section->data, section->size);
    }
    save_file(path, bytes.data, bytes.size);
    rs_buffer_free(&bytes);
}

struct rs_buffer load_file(const char *path)
{
    struct rs_buffer bytes = {0};
    assert_int_equal(rs_file_load(path, SIZE_MAX - 1, &bytes, NULL), 0);
    return bytes;
}

void save_file(const char *path, const void *data, size_t size)
{
    unlink(path);
    int fd = open(path, O_WRONLY | O_CREAT, 0600);
    assert_int_equal(rs_file_write_all(fd, data, size), 0);
    close(fd);
}

static void keep_warning(void *context, const char *message)
{
    rs_buffer_printf(context, "%s\n", message);
}

static void feed(struct reading *reading, const char *path)
{
    int ends[2];
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    reading->feeder = fork();
    if (!reading->feeder) {
        dup2(ends[1], STDOUT_FILENO);
        execlp("cat", "cat", path, (char *)NULL);
        _exit(1);
    }
    close(ends[1]);
    reading->fd = ends[0];
}

bool start_reading(struct reading *reading, const char *path, bool piped, size_t memory, struct rs_error *error)
{
    *reading = (struct reading){.fd = -1};
    if (piped)
        feed(reading, path);
    struct rs_file_source_settings settings = {.path = piped ? NULL : path,
                                               .fd = reading->fd,
                                               .memory = memory,
                                               .warn = keep_warning,
                                               .context = &reading->warnings};
    reading->source = rs_file_source_open(&settings, error);
    return reading->source;
}

static void look_and_release(struct reading *reading, struct rs_item_batch *batch)
{
    assert_true(batch->count > 0);
    for (const struct rs_item *item = batch->items; item < batch->items + batch->count; item++) {
        const struct rs_layout *layout = &reading->source->header->events.items[item->carrier].layout;
        struct seen seen = {item->record->type, item->event, item->time, 0, item->period};
        struct rs_sample sample;
        if (seen.type == PERF_RECORD_SAMPLE && rs_sample_decode(layout, item->record, &sample, NULL) == 0) {
            seen.ip = sample.ip;
            reading->samples++;
        }
        assert_true(rs_vector_push(&reading->items, seen));
    }
    rs_source_release(reading->source, batch);
}

int read_rest(struct reading *reading, struct rs_error *error)
{
    struct rs_item_batch *held[HELD_BATCHES];
    size_t taken = 0, released = 0;
    int result;
    while ((result = rs_source_next(reading->source, &held[taken % HELD_BATCHES], error)) > 0)
        if (++taken - released == HELD_BATCHES)
            look_and_release(reading, held[released++ % HELD_BATCHES]);
    while (released < taken)
        look_and_release(reading, held[released++ % HELD_BATCHES]);
    return result;
}

void read_recording(struct reading *reading, const char *path, bool piped, size_t memory)
{
    struct rs_error error;
    if (!start_reading(reading, path, piped, memory, &error) || read_rest(reading, &error) < 0)
        fail_msg("%s", error.message);
}

const char *warnings_of(struct reading *reading)
{
    return rs_buffer_string(&reading->warnings);
}

void end_reading(struct reading *reading)
{
    rs_source_close(reading->source);
    rs_file_close(&reading->fd);
    if (reading->feeder > 0)
        waitpid(reading->feeder, NULL, 0);
    rs_vector_free(&reading->items);
    rs_buffer_free(&reading->warnings);
}
