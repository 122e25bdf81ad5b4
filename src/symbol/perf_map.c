/* SPDX-License-Identifier: MIT */
/* perf-PID.map: lines of "START SIZE NAME", with no times but those at which the file was seen to grow. */
#include "object/lines.h"
#include "symbol/jit_code.h"

#define SIZE_LIMIT (UINT64_C(4) << 30)

struct parser {
    struct rs_perf_map_reader *reader;
    struct rs_jit_code *code;
    const struct rs_jit_growth *growth, *last_growth;
};

static int parse_line(void *context, char *line, uint64_t end)
{
    struct parser *parser = context;
    struct rs_jit_function function = {0};
    if (!rs_line_take_hex(&line, &function.start) || !rs_line_take_hex(&line, &function.size) || !*line) {
        parser->reader->bad_lines++;
        return 0;
    }
    while (parser->growth < parser->last_growth && parser->growth->size < end)
        parser->growth++;
    /* The file's date is that of its last write, so the time of the last line is exact. */
    function.by = parser->growth->by;
    function.after = end == parser->growth->size ? function.by : parser->growth->after;
    function.name = rs_string_table_intern(&parser->code->strings, line);
    return function.name ? rs_jit_code_add(parser->code, function) : -ENOMEM;
}

int rs_perf_map_read(struct rs_perf_map_reader *reader, const struct rs_jit_file *file, bool finished,
                     struct rs_jit_code *code)
{
    if (!file->growth.count)
        return 0;
    struct parser parser = {reader, code, file->growth.items, &file->growth.items[file->growth.count - 1]};
    if (reader->rewrites != file->rewrites)
        reader->offset = 0;
    reader->rewrites = file->rewrites;
    uint64_t size = parser.last_growth->size, left = size - RS_MIN(size, reader->offset);
    /* Lines that are never read may have replaced any function. */
    uint64_t missed_after = left > SIZE_LIMIT ? RS_MAX(parser.growth->after, 1) : file->missed_after;
    struct rs_jit_function unknown = {0, UINT64_MAX, missed_after, missed_after};
    int result = missed_after && code->functions.count ? rs_jit_code_add(code, unknown) : 0;
    if (result < 0)
        return result;
    if (left > SIZE_LIMIT) {
        reader->offset = size;
        return -EFBIG;
    }
    uint64_t start = reader->offset, limit = left > RS_JIT_READ_SIZE ? start + RS_JIT_READ_SIZE : size;
    result = rs_lines_read(file->fd, &reader->offset, limit, finished && limit == size, parse_line, &parser);
    return result < 0 ? result : limit < size && reader->offset > start;
}
