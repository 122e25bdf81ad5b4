/* SPDX-License-Identifier: MIT */
/*
 * Names come from the profiled program and must stay text. One rule serves every output: valid UTF-8 is kept, and a
 * byte that the output cannot carry is written as the four characters \xNN. A backslash that would read as such an
 * escape becomes \x5c, so the original bytes can always be recovered. Any thread, each with its own buffer.
 */
#ifndef RS_OUTPUT_COMMON_ESCAPE_H
#define RS_OUTPUT_COMMON_ESCAPE_H

#include "base/buffer.h"

enum rs_escape {
    RS_ESCAPE_UTF8,     /* only invalid UTF-8: for our own text, whose line breaks must stay */
    RS_ESCAPE_TERMINAL, /* also control characters, line separators and marks that reorder text */
    RS_ESCAPE_FOLDED,   /* as TERMINAL, and ';' */
    RS_ESCAPE_XML,      /* as TERMINAL, with entities for & < > " ': for XML and HTML text and attributes */
    RS_ESCAPE_JSON,     /* a JSON string less its quotes; control characters in JSON's own notation */
    RS_ESCAPE_SCRIPT,   /* as JSON, and safe inside an HTML <script> element */
};

void rs_escape_bytes(struct rs_buffer *out, enum rs_escape style, const char *text, size_t length);

static inline void rs_escape(struct rs_buffer *out, enum rs_escape style, const char *text)
{
    rs_escape_bytes(out, style, text, strlen(text));
}

/* The length of the valid UTF-8 character that starts `text`, whose value goes to *code; 0 if there is none. */
size_t rs_utf8_decode(const char *text, size_t length, uint32_t *code);

#endif
