/* SPDX-License-Identifier: MIT */
/* The jitdump format: timed records of code that was loaded or moved, and of its lines. The code itself is skipped. */
#include <inttypes.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "base/file.h"
#include "symbol/jit_code.h"

#define MAGIC 0x4a695444
#define FILE_HEADER_SIZE 40
#define RECORD_HEADER_SIZE 16
#define FLAG_ARCH_TIMESTAMP 1
#define V8_PADDING 0xdeadbeef
#define ELF_HEADER_SIZE 0x40
#define WINDOW_SIZE (64 * RS_KIB)
#define LINE_RECORD_LIMIT (16 * RS_MIB)
#define MOST_DELAY ((int64_t)RS_SECOND / 2)
#define MOST_DRIFT (3600 * (int64_t)RS_SECOND)

enum {
    CODE_LOAD,
    CODE_MOVE,
    CODE_DEBUG_INFO
};

/* A part of the file in memory, so that small records do not cost a system call each. */
struct window {
    int fd;
    uint64_t offset;
    struct rs_buffer bytes;
};

static struct rs_cursor view(struct window *window, uint64_t offset, size_t size, bool swap)
{
    if (offset < window->offset || offset + size > window->offset + window->bytes.size) {
        size_t wanted = RS_MAX(size, WINDOW_SIZE);
        window->bytes.size = 0;
        window->offset = offset;
        char *room = rs_buffer_room(&window->bytes, wanted);
        ssize_t got = room ? rs_file_read_at(window->fd, room, wanted, offset) : 0;
        window->bytes.size = (size_t)RS_MAX(got, 0);
    }
    struct rs_cursor all = rs_cursor_over(window->bytes.data, window->bytes.size, swap);
    rs_cursor_seek(&all, offset - window->offset);
    return rs_cursor_slice(&all, size);
}

/*
 * Finds what to add to the dump's times, or returns false. Its writer may be in a time namespace, and the recording
 * on another clock; the dump's beginning and the time of its mapping then mark nearly the same moment.
 */
static bool align_clocks(struct rs_jitdump_reader *reader, uint64_t first_time)
{
    const struct rs_jit_clock *clock = &reader->clock;
    /* V8 dates the header by the calendar, in microseconds. */
    bool has_start = reader->created && first_time - reader->created < MOST_DRIFT;
    uint64_t start = has_start ? reader->created : first_time;
    int64_t gap = (int64_t)(clock->announced - (start - clock->offset));
    reader->clock_shift = clock->announced - start;
    if (!reader->clock_is_monotonic)
        return has_start && clock->announced && gap > -MOST_DRIFT && gap < MOST_DRIFT;

    bool is_ahead = (has_start && clock->announced && gap < -MOST_DELAY) ||
                    (reader->last_written && (int64_t)(start - clock->offset - reader->last_written) > MOST_DELAY);
    /* The mapping of a process that already ran may be dated by when it was found. */
    bool is_behind = clock->announced && gap > MOST_DELAY && !clock->offset_known;
    if (is_ahead || is_behind)
        return clock->announced;
    reader->clock_shift = -clock->offset;
    return true;
}

static int read_file_header(struct rs_jitdump_reader *reader, struct rs_cursor header, struct rs_error *error)
{
    uint32_t magic = rs_cursor_u32(&header);
    reader->swap = header.swap = magic == __builtin_bswap32(MAGIC);
    uint32_t version = rs_cursor_u32(&header), size = rs_cursor_u32(&header);
    rs_cursor_u32(&header); /* machine */
    reader->is_from_v8 = rs_cursor_u32(&header) == V8_PADDING;
    rs_cursor_u32(&header); /* pid */
    uint64_t created = rs_cursor_u64(&header), flags = rs_cursor_u64(&header);
    if ((magic != MAGIC && !reader->swap) || size < FILE_HEADER_SIZE)
        return rs_fail(error, EINVAL, "it is not a jitdump");
    if (version > 2)
        return rs_fail(error, ENOTSUP, "it is a jitdump of version %" PRIu32 ", which is unknown", version);
    reader->offset = size;
    reader->has_times = !(flags & FLAG_ARCH_TIMESTAMP);
    reader->created = created;
    reader->is_aligned = false;
    return 0;
}

static int read_load(struct rs_jitdump_reader *reader, struct rs_cursor record, uint64_t time, struct rs_jit_code *code)
{
    rs_cursor_bytes(&record, 16); /* pid, tid, vma */
    struct rs_jit_function function = {.after = time, .by = time};
    function.start = rs_cursor_u64(&record);
    function.size = rs_cursor_u64(&record);
    function.code_index = rs_cursor_u64(&record);
    const char *name = rs_cursor_string(&record);
    if (record.failed || !*name)
        return 0;
    const struct rs_map_entry *lines = rs_map_find(&reader->waiting_lines, function.start);
    if (lines) {
        function.first_line = (uint32_t)(lines->value >> 32);
        function.line_count = (uint32_t)lines->value;
        rs_map_remove(&reader->waiting_lines, function.start);
    }
    struct rs_map_entry *entry = rs_map_insert(&reader->by_code_index, function.code_index);
    if (!entry || !(function.name = rs_string_table_intern(&code->strings, name)))
        return -ENOMEM;
    int result = rs_jit_code_add(code, function);
    entry->value = result < 0 ? 0 : code->functions.count;
    return result;
}

static int read_move(struct rs_jitdump_reader *reader, struct rs_cursor record, uint64_t time, struct rs_jit_code *code)
{
    rs_cursor_bytes(&record, 16); /* pid, tid, vma */
    uint64_t old_start = rs_cursor_u64(&record), new_start = rs_cursor_u64(&record), size = rs_cursor_u64(&record);
    const struct rs_map_entry *entry = rs_map_find(&reader->by_code_index, rs_cursor_u64(&record));
    if (record.failed || !entry || !entry->value)
        return 0;
    struct rs_jit_function moved = code->functions.items[entry->value - 1];
    moved.start = new_start;
    moved.after = moved.by = time;
    /* Without times, the old place keeps its name for the samples that it got. */
    int result = time ? rs_jit_code_add(code, (struct rs_jit_function){old_start, size, time, time}) : 0;
    return result < 0 ? result : rs_jit_code_add(code, moved);
}

/*
 * V8 and LLVM add the size of an ELF header to each line's address, to suit the files that perf inject once made.
 * The dump does not say so. V8 is known by its padding, and LLVM by a first line exactly that far in.
 */
static void undo_header_shift(struct rs_jitdump_reader *reader, struct rs_jit_line *lines, size_t count)
{
    uint32_t lowest = UINT32_MAX;
    for (size_t i = 0; i < count; i++)
        lowest = RS_MIN(lowest, lines[i].offset);
    reader->has_exact_lines |= lowest < ELF_HEADER_SIZE;
    if (reader->has_exact_lines || (!reader->is_from_v8 && lowest != ELF_HEADER_SIZE))
        return;
    for (size_t i = 0; i < count; i++)
        lines[i].offset -= ELF_HEADER_SIZE;
}

static int read_lines(struct rs_jitdump_reader *reader, struct rs_cursor record, struct rs_jit_code *code)
{
    const char *file = NULL;
    uint64_t start = rs_cursor_u64(&record), first = code->lines.count;
    for (uint64_t count = rs_cursor_u64(&record); count && code->lines.count < RS_NONE; count--) {
        uint64_t offset = rs_cursor_u64(&record) - start;
        uint32_t line = rs_cursor_u32(&record);
        rs_cursor_u32(&record);
        const char *name = rs_cursor_string(&record);
        if (record.failed)
            break;
        /* node 20 may write stray memory for a file's name, which puts the next entry out of step. */
        if (offset > UINT32_MAX) {
            code->lines.count = (size_t)first;
            break;
        }
        /* "\xff" repeats the file before. */
        if (strcmp(name, "\xff") != 0 && (!file || strcmp(name, file) != 0) &&
            !(file = rs_string_table_intern(&code->strings, name)))
            return -ENOMEM;
        if (!rs_vector_push(&code->lines, (struct rs_jit_line){(uint32_t)offset, line, file}))
            return -ENOMEM;
    }
    size_t count = (size_t)(code->lines.count - first);
    if (!count)
        return 0;
    undo_header_shift(reader, &code->lines.items[first], count);
    struct rs_map_entry *waiting = rs_map_insert(&reader->waiting_lines, start);
    if (waiting)
        waiting->value = first << 32 | count;
    return waiting ? 0 : -ENOMEM;
}

static int read_records(struct rs_jitdump_reader *reader, struct window *window, uint64_t file_size,
                        struct rs_jit_code *code, struct rs_error *error)
{
    for (uint64_t start = reader->offset; reader->offset + RECORD_HEADER_SIZE <= file_size;) {
        if (reader->offset - start >= RS_JIT_READ_SIZE)
            return 1;
        struct rs_cursor header = view(window, reader->offset, RECORD_HEADER_SIZE, reader->swap);
        uint32_t type = rs_cursor_u32(&header), size = rs_cursor_u32(&header);
        uint64_t time = rs_cursor_u64(&header);
        if (header.failed || size > file_size - reader->offset)
            break; /* it is still being written */
        if (size < RECORD_HEADER_SIZE)
            return rs_fail(error, EINVAL, "the record at byte %" PRIu64 " is damaged", reader->offset);
        int result = 0;
        if (type <= CODE_DEBUG_INFO) {
            size_t wanted =
                RS_MIN(size - RECORD_HEADER_SIZE, type == CODE_DEBUG_INFO ? LINE_RECORD_LIMIT : WINDOW_SIZE);
            struct rs_cursor record = view(window, reader->offset + RECORD_HEADER_SIZE, wanted, reader->swap);
            if (!reader->is_aligned && type != CODE_DEBUG_INFO) {
                reader->has_times &= time && align_clocks(reader, time);
                reader->is_aligned = true;
            }
            time = reader->has_times ? time + reader->clock_shift : 0;
            result = type == CODE_LOAD   ? read_load(reader, record, time, code)
                     : type == CODE_MOVE ? read_move(reader, record, time, code)
                                         : read_lines(reader, record, code);
        }
        if (result < 0)
            return rs_fail(error, -result, "%s", result == -E2BIG ? "it has too many functions" : strerror(-result));
        reader->offset += size;
    }
    return 0;
}

int rs_jitdump_read(struct rs_jitdump_reader *reader, int fd, uint64_t size, struct rs_jit_code *code,
                    struct rs_error *error)
{
    struct window window = {.fd = fd};
    if (size < FILE_HEADER_SIZE)
        return 0;
    int result = reader->offset ? 0 : read_file_header(reader, view(&window, 0, FILE_HEADER_SIZE, false), error);
    if (!result)
        result = read_records(reader, &window, size, code, error);
    if (window.bytes.failed)
        result = rs_fail_memory(error);
    rs_buffer_free(&window.bytes);
    return result;
}

bool rs_jitdump_reindex(struct rs_jitdump_reader *reader, const struct rs_jit_code *code)
{
    rs_jitdump_reader_free(reader);
    for (size_t i = 0; i < code->functions.count; i++) {
        if (!code->functions.items[i].name)
            continue;
        struct rs_map_entry *entry = rs_map_insert(&reader->by_code_index, code->functions.items[i].code_index);
        if (!entry)
            return false;
        entry->value = i + 1;
    }
    return true;
}

void rs_jitdump_reader_free(struct rs_jitdump_reader *reader)
{
    rs_map_free(&reader->by_code_index);
    rs_map_free(&reader->waiting_lines);
}
