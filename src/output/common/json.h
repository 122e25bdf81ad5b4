/* SPDX-License-Identifier: MIT */
/*
 * Writes JSON into a buffer and places the commas. Each `key` is a plain ASCII literal, or NULL inside an array, at
 * the top, and after rs_json_key. A value at the top ends with a newline, so several make JSON Lines.
 *
 *     struct rs_json json = {.out = &sink.buffer};
 *     rs_json_object(&json, NULL);
 *     rs_json_unsigned(&json, "samples", 12);
 *     rs_json_close(&json);
 *
 * One thread at a time.
 */
#ifndef RS_OUTPUT_COMMON_JSON_H
#define RS_OUTPUT_COMMON_JSON_H

#include "base/buffer.h"

struct rs_json {
    struct rs_buffer *out;
    unsigned line_depth; /* members of containers nested this deep or less go on lines of their own; 0 for one line */
    bool in_script;      /* the text will stand in an HTML <script> element */

    unsigned depth;  /* at most 64 */
    uint64_t arrays; /* a bit for each open container, the innermost lowest */
    bool has_members, has_key;
};

void rs_json_object(struct rs_json *json, const char *key);
void rs_json_array(struct rs_json *json, const char *key);
/* Ends the innermost object or array. */
void rs_json_close(struct rs_json *json);

/* A key that may hold any bytes. */
void rs_json_key(struct rs_json *json, const char *name);

/* A NULL `text` gives null. */
void rs_json_string(struct rs_json *json, const char *key, const char *text);
void rs_json_bytes(struct rs_json *json, const char *key, const char *text, size_t length);
void rs_json_unsigned(struct rs_json *json, const char *key, uint64_t value);
void rs_json_signed(struct rs_json *json, const char *key, int64_t value);
/* `units` / 10^decimals, exactly. */
void rs_json_fixed(struct rs_json *json, const char *key, uint64_t units, unsigned decimals);
/* null unless finite. */
void rs_json_double(struct rs_json *json, const char *key, double value);
/* The string "0x...": an address does not survive a reader that holds numbers as doubles. */
void rs_json_address(struct rs_json *json, const char *key, uint64_t value);
void rs_json_bool(struct rs_json *json, const char *key, bool value);
/* A value that is JSON already. */
void rs_json_raw(struct rs_json *json, const char *key, const char *text, size_t length);

#endif
