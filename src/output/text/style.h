/* SPDX-License-Identifier: MIT */
/* Colour and wrapping for text that people read. Any thread, each with its own buffer. */
#ifndef RS_OUTPUT_TEXT_STYLE_H
#define RS_OUTPUT_TEXT_STYLE_H

#include "base/buffer.h"

/* All zeroes is plain text with no limits. */
struct rs_text_style {
    unsigned columns, lines; /* of the terminal */
    bool is_file;            /* that is to stay narrow; it has columns, and no lines */
    bool color;
    bool unicode; /* for bars and tree lines; names are UTF-8 regardless */
};

/* Only the terminal's own palette, so that light and dark themes both work. */
enum rs_ink {
    RS_INK_PLAIN,
    RS_INK_STRONG,
    RS_INK_FAINT,
    RS_INK_HOT,
    RS_INK_WARM,
    RS_INK_GOOD,
    RS_INK_KERNEL,
    RS_INK_LIBRARY,
    RS_INK_JIT,
};

/* Holds until the next; end with RS_INK_PLAIN. */
void rs_put_ink(struct rs_buffer *out, const struct rs_text_style *style, enum rs_ink ink);
/* `text` is ours, and is not escaped. */
void rs_put_inked(struct rs_buffer *out, const struct rs_text_style *style, enum rs_ink ink, const char *text);

/* Escapes `text` and breaks it between words. The line is at column `indent` already, and so are those that follow. */
void rs_put_wrapped(struct rs_buffer *out, const struct rs_text_style *style, const char *text, size_t indent);

/* The same for whole lines, in one ink: the first is indented by `first`. Empties `text`. */
void rs_put_paragraph(struct rs_buffer *out, const struct rs_text_style *style, enum rs_ink ink, struct rs_buffer *text,
                      size_t first, size_t indent);

/* Takes off trailing spaces and ends the line. */
void rs_end_line(struct rs_buffer *out);

#endif
