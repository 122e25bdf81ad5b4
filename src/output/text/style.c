/* SPDX-License-Identifier: MIT */
#include "output/text/style.h"

#include "output/common/columns.h"
#include "output/common/escape.h"

void rs_put_ink(struct rs_buffer *out, const struct rs_text_style *style, enum rs_ink ink)
{
    static const char *const codes[] = {
        [RS_INK_PLAIN] = "\033[m",    [RS_INK_STRONG] = "\033[1m",   [RS_INK_FAINT] = "\033[2m",
        [RS_INK_HOT] = "\033[31m",    [RS_INK_WARM] = "\033[33m",    [RS_INK_GOOD] = "\033[32m",
        [RS_INK_KERNEL] = "\033[35m", [RS_INK_LIBRARY] = "\033[36m", [RS_INK_JIT] = "\033[32m",
    };
    if (style->color)
        rs_buffer_text(out, codes[ink]);
}

void rs_put_inked(struct rs_buffer *out, const struct rs_text_style *style, enum rs_ink ink, const char *text)
{
    rs_put_ink(out, style, ink);
    rs_buffer_text(out, text);
    rs_put_ink(out, style, RS_INK_PLAIN);
}

void rs_put_wrapped(struct rs_buffer *out, const struct rs_text_style *style, const char *text, size_t indent)
{
    if (!style->columns) {
        rs_escape(out, RS_ESCAPE_TERMINAL, text);
        return;
    }
    struct rs_buffer word = {0}, fitted = {0};
    /* In a file a sentence is better whole, for those who search it. */
    size_t columns_of_prose = style->is_file ? style->columns * 4 / 3 : style->columns;
    size_t room = columns_of_prose > indent + 10 ? columns_of_prose - indent : 10;
    for (size_t used = 0; *(text += strspn(text, " "));) {
        size_t length = strcspn(text, " ");
        word.size = fitted.size = 0;
        rs_buffer_add(&word, text, length);
        size_t columns = rs_put_fitted(&fitted, rs_buffer_string(&word), room);
        if (used && used + 1 + columns > room) {
            rs_buffer_char(out, '\n');
            rs_buffer_fill(out, ' ', indent);
            used = 0;
        }
        rs_buffer_fill(out, ' ', used > 0);
        rs_buffer_add(out, fitted.data, fitted.size);
        used += (used > 0) + columns;
        text += length;
    }
    out->failed |= word.failed || fitted.failed;
    rs_buffer_free(&word);
    rs_buffer_free(&fitted);
}

void rs_put_paragraph(struct rs_buffer *out, const struct rs_text_style *style, enum rs_ink ink, struct rs_buffer *text,
                      size_t first, size_t indent)
{
    rs_buffer_fill(out, ' ', first);
    rs_put_ink(out, style, ink);
    rs_put_wrapped(out, style, rs_buffer_string(text), indent);
    rs_put_ink(out, style, RS_INK_PLAIN);
    rs_buffer_char(out, '\n');
    out->failed |= text->failed;
    rs_buffer_free(text);
    *text = (struct rs_buffer){0};
}

void rs_end_line(struct rs_buffer *out)
{
    while (out->size && out->data[out->size - 1] == ' ')
        out->size--;
    rs_buffer_char(out, '\n');
}
