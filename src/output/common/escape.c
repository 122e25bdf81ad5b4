/* SPDX-License-Identifier: MIT */
#include "output/common/escape.h"

static const char hex_digits[] = "0123456789abcdef";

static int hex_value(char digit)
{
    return digit >= '0' && digit <= '9' ? digit - '0' : digit >= 'a' && digit <= 'f' ? digit - 'a' + 10 : -1;
}

size_t rs_utf8_decode(const char *text, size_t length, uint32_t *code)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (!length)
        return 0;
    *code = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    size_t size = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || size > length)
        return 0;
    *code &= 0x7fU >> size;
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3f);
    }
    return *code < least[size] || *code > 0x10ffff || (*code >= 0xd800 && *code < 0xe000) ? 0 : size;
}

/* Characters that move the cursor, break a line, reorder their neighbours, or that XML forbids. */
static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069) || code == 0xfffe || code == 0xffff;
}

/* Only bytes that we ever escape count, so the \x2d of a systemd unit's name is left alone. */
static bool reads_as_escape(const char *text, size_t length)
{
    if (length < 4 || text[1] != 'x' || hex_value(text[2]) < 0 || hex_value(text[3]) < 0)
        return false;
    int byte = hex_value(text[2]) * 16 + hex_value(text[3]);
    return byte < 0x20 || byte >= 0x7f || byte == ';' || byte == '\\';
}

static bool is_json(enum rs_escape style)
{
    return style == RS_ESCAPE_JSON || style == RS_ESCAPE_SCRIPT;
}

static void put_as_hex(struct rs_buffer *out, enum rs_escape style, const char *text, size_t size)
{
    for (const unsigned char *byte = (const unsigned char *)text; size--; byte++) {
        const char escape[] = {'\\', '\\', 'x', hex_digits[*byte >> 4], hex_digits[*byte & 15]};
        rs_buffer_add(out, escape + !is_json(style), sizeof escape - !is_json(style));
    }
}

static bool put_json_notation(struct rs_buffer *out, enum rs_escape style, uint32_t code)
{
    if (code == '"' || code == '\\')
        rs_buffer_add(out, (const char[]){'\\', (char)code}, 2);
    else if (code == '\n' || code == '\t')
        rs_buffer_text(out, code == '\n' ? "\\n" : "\\t");
    else if (is_control(code) || (style == RS_ESCAPE_SCRIPT && code == '<'))
        rs_buffer_printf(out, "\\u%04x", code);
    else
        return false;
    return true;
}

static bool put_entity(struct rs_buffer *out, uint32_t code)
{
    static const char *const entities[] = {
        ['"'] = "&quot;", ['&'] = "&amp;", ['\''] = "&#39;", ['<'] = "&lt;", ['>'] = "&gt;"};
    if (code >= RS_COUNT_OF(entities) || !entities[code])
        return false;
    rs_buffer_text(out, entities[code]);
    return true;
}

/* Writes one character, and returns how many bytes of `text` that took. */
static size_t put_character(struct rs_buffer *out, enum rs_escape style, const char *text, size_t length)
{
    uint32_t code = 0;
    size_t size = rs_utf8_decode(text, length, &code);
    if (!size || (code == '\\' && reads_as_escape(text, length))) {
        put_as_hex(out, style, text, 1);
        return 1;
    }
    if (is_json(style) ? put_json_notation(out, style, code) : style == RS_ESCAPE_XML && put_entity(out, code))
        return size;
    if ((style != RS_ESCAPE_UTF8 && is_control(code)) || (style == RS_ESCAPE_FOLDED && code == ';'))
        put_as_hex(out, style, text, size);
    else
        rs_buffer_add(out, text, size);
    return size;
}

#define BIT(character) (UINT64_C(1) << (character))

void rs_escape_bytes(struct rs_buffer *out, enum rs_escape style, const char *text, size_t length)
{
    static const uint64_t punctuation[] = {
        [RS_ESCAPE_FOLDED] = BIT(';'),
        [RS_ESCAPE_XML] = BIT('"') | BIT('&') | BIT('\'') | BIT('<') | BIT('>'),
        [RS_ESCAPE_JSON] = BIT('"'),
        [RS_ESCAPE_SCRIPT] = BIT('"') | BIT('<'),
    };
    /* One bit for each ASCII character that needs a closer look. */
    const uint64_t suspect[2] = {UINT32_MAX | punctuation[style], BIT('\\' - 64) | BIT(0x7f - 64)};
    for (const char *end = text + length; text < end;) {
        const unsigned char *at = (const unsigned char *)text;
        while ((const char *)at < end && *at < 0x80 && !(suspect[*at >> 6] >> (*at & 63) & 1))
            at++;
        rs_buffer_add(out, text, (size_t)((const char *)at - text));
        text = (const char *)at;
        if (text < end)
            text += put_character(out, style, text, (size_t)(end - text));
    }
}
