/* SPDX-License-Identifier: MIT */
#include "output/common/columns.h"

#include <ctype.h>

#include "output/common/escape.h"

static const char gap[] = "...";
enum {
    GAP_SIZE = sizeof gap - 1
};

/* The main blocks of combining and of East Asian wide characters; wcwidth would need the caller to set a locale. */
static size_t character_columns(uint32_t code)
{
    static const struct {
        uint32_t first, last, columns;
    } blocks[] = {
        {0x300, 0x36f, 0},   {0x1100, 0x115f, 2},   {0x200b, 0x200f, 0},   {0x20d0, 0x20ff, 0},   {0x2e80, 0xa4cf, 2},
        {0xac00, 0xd7a3, 2}, {0xf900, 0xfaff, 2},   {0xfe00, 0xfe0f, 0},   {0xfe30, 0xfe6f, 2},   {0xff00, 0xff60, 2},
        {0xffe0, 0xffe6, 2}, {0x1f300, 0x1f6ff, 2}, {0x1f900, 0x1faff, 2}, {0x20000, 0x3fffd, 2},
    };
    for (size_t i = 0; i < RS_COUNT_OF(blocks) && code >= blocks[i].first; i++)
        if (code <= blocks[i].last)
            return blocks[i].columns;
    return 1;
}

/* Steps over one character and returns its columns. */
static size_t step(const char *text, size_t length, size_t *at)
{
    uint32_t code = (unsigned char)text[*at];
    size_t size = code < 0x80 ? 1 : rs_utf8_decode(text + *at, length - *at, &code);
    *at += RS_MAX(size, 1);
    return size > 1 ? character_columns(code) : 1;
}

size_t rs_columns_of(const char *text, size_t length)
{
    size_t columns = 0;
    for (size_t at = 0; at < length;)
        columns += step(text, length, &at);
    return columns;
}

static bool ends_with(const char *text, size_t length, const char *word)
{
    return length >= strlen(word) && memcmp(text + length - strlen(word), word, strlen(word)) == 0;
}

/* Not the '<' of operator< or operator<<, nor the one that starts Rust's <T as Trait>::method. */
static bool opens_arguments(const char *text, size_t at, size_t depth)
{
    return text[at] == '<' && at > 0 &&
           (depth || isalnum((unsigned char)text[at - 1]) || strchr("_] ", text[at - 1])) &&
           !ends_with(text, at, "operator") && !ends_with(text, at, "operator<");
}

/* Replaces the template arguments at `level` (1 is outermost) with the gap, in place. Returns the new length. */
static size_t drop_arguments(char *text, size_t length, size_t level)
{
    size_t kept = 0, depth = 0, opened = 0;
    for (size_t at = 0; at < length; at++) {
        text[kept] = text[at];
        if (opens_arguments(text, kept, depth) && ++depth == level) {
            opened = kept + 1;
        } else if (text[kept] == '>' && depth && text[kept - 1] != '-' && depth-- == level &&
                   kept - opened > GAP_SIZE) {
            memcpy(text + opened, gap, GAP_SIZE);
            kept = opened + GAP_SIZE;
            text[kept] = '>';
        }
        kept++;
    }
    return kept;
}

/* As in C++ and Rust, or as in "com.shop.Cart.total" and "main.(*Cart).Total". */
static bool is_qualified(const char *text, size_t length)
{
    bool has_class = false;
    for (size_t i = 1; i < length; i++)
        has_class |= text[i - 1] == '.' && (isupper((unsigned char)text[i]) || text[i] == '(');
    return memmem(text, length, "::", 2) || (has_class && !memchr(text, ' ', length));
}

/* Moves on to the start of a qualifier, if one is near. */
static size_t skip_broken_qualifier(const char *text, size_t length, size_t tail)
{
    for (size_t at = tail; at < tail + (length - tail) / 2; at++)
        if (at && strchr(".:", text[at - 1]) && isalpha((unsigned char)text[at]))
            return at;
    return tail;
}

/* The end of a qualified name says most, and the start of any other. */
static size_t drop_middle(char *text, size_t length, size_t limit)
{
    size_t gap_size = RS_MIN(limit, (size_t)GAP_SIZE), room = limit - gap_size, head = 0, head_columns = 0;
    bool qualified = is_qualified(text, length);
    size_t head_room = qualified ? (room < 60 ? 0 : room / 4) : room - room / 4;
    for (size_t next = 0, columns = 0; next < length && (columns += step(text, length, &next)) <= head_room;) {
        head = next;
        head_columns = columns;
    }
    size_t tail = head;
    for (size_t left = rs_columns_of(text + head, length - head); head_columns + left > room;)
        left -= step(text, length, &tail);
    tail = qualified && !head ? skip_broken_qualifier(text, length, tail) : tail;
    memcpy(text + head, gap, gap_size);
    memmove(text + head + gap_size, text + tail, length - tail);
    return head + gap_size + length - tail;
}

size_t rs_put_fitted(struct rs_buffer *out, const char *name, size_t limit)
{
    size_t start = out->size;
    rs_escape(out, RS_ESCAPE_TERMINAL, name);
    if (out->size == start)
        return 0;
    char *text = out->data + start;
    size_t length = out->size - start, columns = rs_columns_of(text, length);
    for (size_t level = 3; level > 0 && columns > limit; level--) {
        length = drop_arguments(text, length, level);
        columns = rs_columns_of(text, length);
    }
    if (columns > limit) {
        length = drop_middle(text, length, limit);
        columns = rs_columns_of(text, length);
    }
    out->size = start + length;
    return columns;
}
