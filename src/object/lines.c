/* SPDX-License-Identifier: MIT */
#include "object/lines.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct reader {
    rs_line_visitor *visit;
    void *context;
    uint64_t offset; /* of text[0] */
    size_t size;
    bool skipping; /* the text continues a line that is too long */
    char text[RS_LINE_LIMIT + 1];
};

static bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t';
}

static int take_line(struct reader *reader, char *line, char *end, uint64_t end_offset)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (reader->skipping) {
        reader->skipping = false;
        return 0;
    }
    if (end - line >= 3 && !memcmp(line, byte_order_mark, 3))
        line += 3;
    while (line < end && is_blank(*line))
        line++;
    while (line < end && is_blank(end[-1]))
        end--;
    *end = '\0';
    return *line ? reader->visit(reader->context, line, end_offset) : 0;
}

static int take_whole_lines(struct reader *reader)
{
    char *line = reader->text, *end = line + reader->size;
    int result = 0;
    for (char *at = line; (at = memchr(at, '\r', (size_t)(end - at)));)
        *at = '\n';
    for (char *newline; !result && (newline = memchr(line, '\n', (size_t)(end - line))); line = newline + 1)
        result = take_line(reader, line, newline, reader->offset + (uint64_t)(newline + 1 - reader->text));
    if ((size_t)(end - line) == RS_LINE_LIMIT) {
        reader->skipping = true;
        line = end;
    }
    reader->offset += (uint64_t)(line - reader->text);
    reader->size = (size_t)(end - line);
    memmove(reader->text, line, reader->size);
    return result;
}

int rs_lines_read(int fd, uint64_t *offset, uint64_t limit, bool finished, rs_line_visitor *visit, void *context)
{
    struct reader *reader = malloc(sizeof *reader);
    if (!reader)
        return -ENOMEM;
    memset(reader, 0, offsetof(struct reader, text));
    reader->visit = visit;
    reader->context = context;
    reader->offset = *offset;
    int result = 0;
    for (uint64_t at = *offset; !result && at < limit;) {
        size_t wanted = (size_t)RS_MIN(RS_LINE_LIMIT - reader->size, limit - at);
        ssize_t got = TEMP_FAILURE_RETRY(pread(fd, reader->text + reader->size, wanted, (off_t)at));
        if (got <= 0) {
            result = got ? -errno : 0;
            break;
        }
        at += (uint64_t)got;
        reader->size += (size_t)got;
        result = take_whole_lines(reader);
    }
    if (!result && finished) {
        reader->offset += reader->size;
        result = take_line(reader, reader->text, reader->text + reader->size, reader->offset);
    }
    *offset = reader->offset;
    free(reader);
    return RS_MIN(result, 0);
}

/* Each hexadecimal digit's value, plus 1. A table has no branch that the digits could mislead. */
static const uint8_t digits[256] = {
    ['0'] = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, ['A'] = 11, 12, 13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16,
};

bool rs_line_take_hex(char **line, uint64_t *value)
{
    char *at = *line;
    if (at[0] == '0' && (at[1] | 0x20) == 'x')
        at += 2;
    const char *first = at;
    uint64_t number = 0;
    while (*at == '0')
        at++;
    const char *significant = at;
    for (unsigned digit; (digit = digits[(uint8_t)*at]); at++)
        number = number << 4 | (digit - 1);
    if (at == first || at - significant > 16 || !is_blank(*at))
        return false;
    while (is_blank(*at))
        at++;
    *line = at;
    *value = number;
    return true;
}
