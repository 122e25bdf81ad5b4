/* SPDX-License-Identifier: MIT */
#include "output/common/json.h"

#include <math.h>
#include <stdio.h>

#include "output/common/escape.h"
#include "output/common/number.h"

static void break_line(struct rs_json *json)
{
    rs_buffer_char(json->out, '\n');
    rs_buffer_fill(json->out, ' ', 2 * (size_t)json->depth);
}

static void end_key(struct rs_json *json)
{
    rs_buffer_add(json->out, "\": ", json->line_depth ? 3 : 2);
}

static void begin_value(struct rs_json *json, const char *key)
{
    if (json->depth && !json->has_key) {
        if (json->has_members)
            rs_buffer_char(json->out, ',');
        if (json->depth <= json->line_depth)
            break_line(json);
        else if (json->has_members && json->line_depth)
            rs_buffer_char(json->out, ' ');
    }
    json->has_key = false;
    json->has_members = true;
    if (key) {
        rs_buffer_char(json->out, '"');
        rs_buffer_text(json->out, key);
        end_key(json);
    }
}

static void open_container(struct rs_json *json, const char *key, bool is_array)
{
    begin_value(json, key);
    rs_buffer_char(json->out, is_array ? '[' : '{');
    json->arrays = json->arrays << 1 | is_array;
    json->depth++;
    json->has_members = false;
}

void rs_json_object(struct rs_json *json, const char *key)
{
    open_container(json, key, false);
}

void rs_json_array(struct rs_json *json, const char *key)
{
    open_container(json, key, true);
}

void rs_json_close(struct rs_json *json)
{
    if (json->depth-- <= json->line_depth && json->has_members)
        break_line(json);
    rs_buffer_char(json->out, json->arrays & 1 ? ']' : '}');
    json->arrays >>= 1;
    json->has_members = true;
    if (!json->depth)
        rs_buffer_char(json->out, '\n');
}

static void open_string(struct rs_json *json, const char *key, const char *text, size_t length)
{
    begin_value(json, key);
    rs_buffer_char(json->out, '"');
    rs_escape_bytes(json->out, json->in_script ? RS_ESCAPE_SCRIPT : RS_ESCAPE_JSON, text, length);
}

void rs_json_key(struct rs_json *json, const char *name)
{
    open_string(json, NULL, name, strlen(name));
    end_key(json);
    json->has_key = true;
}

void rs_json_bytes(struct rs_json *json, const char *key, const char *text, size_t length)
{
    open_string(json, key, text, length);
    rs_buffer_char(json->out, '"');
}

void rs_json_string(struct rs_json *json, const char *key, const char *text)
{
    if (text)
        rs_json_bytes(json, key, text, strlen(text));
    else
        rs_json_raw(json, key, "null", 4);
}

void rs_json_unsigned(struct rs_json *json, const char *key, uint64_t value)
{
    begin_value(json, key);
    rs_put_unsigned(json->out, value, 0);
}

void rs_json_signed(struct rs_json *json, const char *key, int64_t value)
{
    begin_value(json, key);
    rs_put_signed(json->out, value, 0);
}

void rs_json_fixed(struct rs_json *json, const char *key, uint64_t units, unsigned decimals)
{
    begin_value(json, key);
    rs_put_fixed(json->out, units, decimals, 0);
}

void rs_json_double(struct rs_json *json, const char *key, double value)
{
    char text[40] = "null";
    if (isfinite(value))
        snprintf(text, sizeof text, "%.15g", value);
    /* The program may have set a locale with a decimal comma. */
    char *comma = strchr(text, ',');
    if (comma)
        *comma = '.';
    rs_json_raw(json, key, text, strlen(text));
}

void rs_json_address(struct rs_json *json, const char *key, uint64_t value)
{
    begin_value(json, key);
    rs_buffer_text(json->out, "\"0x");
    rs_put_hex(json->out, value, 0);
    rs_buffer_char(json->out, '"');
}

void rs_json_bool(struct rs_json *json, const char *key, bool value)
{
    rs_json_raw(json, key, value ? "true" : "false", value ? 4 : 5);
}

void rs_json_raw(struct rs_json *json, const char *key, const char *text, size_t length)
{
    begin_value(json, key);
    rs_buffer_add(json->out, text, length);
}
