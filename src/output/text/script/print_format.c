/* SPDX-License-Identifier: MIT */
#include "output/text/script/print_format.h"

#include <event-parse.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_ELEMENTS = 8191, /* of up to 8 bytes */
    WIDEST = 8191,
};

struct subject {
    struct tep_event *format;
    const unsigned char *sample;
};

static bool is_operator(const struct tep_print_arg *arg, const char *text)
{
    return arg && arg->type == TEP_PRINT_OP && arg->op.op && strcmp(arg->op.op, text) == 0;
}

static bool read_field(const struct subject *subject, const struct tep_format_field *field, uint64_t *value)
{
    if (field)
        *value = tep_read_number(subject->format->tep, subject->sample + field->offset, field->size);
    return field != NULL;
}

static bool plain_value(const struct subject *subject, const struct tep_print_arg *arg, uint64_t *value)
{
    if (arg && arg->type == TEP_PRINT_ATOM && arg->atom.atom) {
        *value = strtoull(arg->atom.atom, NULL, 0);
        return true;
    }
    if (arg && arg->type == TEP_PRINT_FIELD && arg->field.name)
        return read_field(subject, tep_find_any_field(subject->format, arg->field.name), value);
    if (!arg || arg->type != TEP_PRINT_DYNAMIC_ARRAY_LEN || !read_field(subject, arg->dynarray.field, value))
        return false;
    *value >>= 16;
    return true;
}

/* The most that an expression can be, or UINT32_MAX when that is large or unknown. */
static uint64_t upper_bound(const struct subject *subject, const struct tep_print_arg *arg)
{
    uint64_t value = UINT32_MAX;
    if (!arg || plain_value(subject, arg, &value))
        return RS_MIN(value, UINT32_MAX);
    if (arg->type == TEP_PRINT_TYPE)
        return upper_bound(subject, arg->typecast.item);
    if (arg->type != TEP_PRINT_OP)
        return UINT32_MAX;
    uint64_t left = upper_bound(subject, arg->op.left), right = upper_bound(subject, arg->op.right);
    if (is_operator(arg, "/") || is_operator(arg, ">>"))
        value = left;
    else if (is_operator(arg, "&"))
        value = RS_MIN(left, right);
    else if (is_operator(arg, "?"))
        value = right;
    else if (is_operator(arg, ":"))
        value = RS_MAX(left, right);
    else if (is_operator(arg, "+") || is_operator(arg, "*"))
        value = is_operator(arg, "+") ? left + right : left * right;
    return RS_MIN(value, UINT32_MAX);
}

static bool is_never_zero(const struct subject *subject, const struct tep_print_arg *arg)
{
    uint64_t value, shift;
    if (is_operator(arg, "<<"))
        return plain_value(subject, arg->op.left, &value) && plain_value(subject, arg->op.right, &shift) &&
               shift < 64 && value << shift;
    return plain_value(subject, arg, &value) && value;
}

static bool is_safe(const struct subject *subject, const struct tep_print_arg *arg)
{
    if (!arg)
        return true;
    switch (arg->type) {
    case TEP_PRINT_TYPE:
        return is_safe(subject, arg->typecast.item);
    case TEP_PRINT_FLAGS:
        return is_safe(subject, arg->flags.field);
    case TEP_PRINT_SYMBOL:
        return is_safe(subject, arg->symbol.field);
    case TEP_PRINT_HEX:
    case TEP_PRINT_HEX_STR:
        return is_safe(subject, arg->hex.size) && upper_bound(subject, arg->hex.size) <= UINT16_MAX;
    case TEP_PRINT_INT_ARRAY:
        return is_safe(subject, arg->int_array.count) && is_safe(subject, arg->int_array.el_size) &&
               upper_bound(subject, arg->int_array.count) <= MOST_ELEMENTS &&
               upper_bound(subject, arg->int_array.el_size) <= 8;
    case TEP_PRINT_OP:
        if ((is_operator(arg, "/") || is_operator(arg, "%")) && !is_never_zero(subject, arg->op.right))
            return false;
        return is_safe(subject, arg->op.left) && is_safe(subject, arg->op.right) &&
               (!is_operator(arg, "[") || upper_bound(subject, arg->op.right) <= MOST_ELEMENTS);
    default:
        return true;
    }
}

static bool has_modest_widths(const struct subject *subject)
{
    const struct tep_print_arg *arg = subject->format->print_fmt.args;
    for (const char *at = subject->format->print_fmt.format; at && (at = strchr(at, '%')); at += *at != '\0') {
        for (at++; *at && strchr("0123456789*.-+ #hlLzZ", *at); at++) {
            if (*at == '*' ? upper_bound(subject, arg) > WIDEST
                           : *at > '0' && *at <= '9' && strtoull(at, NULL, 10) > WIDEST)
                return false;
            arg = *at == '*' && arg ? arg->next : arg;
        }
        arg = *at != '%' && arg ? arg->next : arg;
    }
    return true;
}

bool rs_print_format_is_safe(struct tep_event *format, const unsigned char *sample)
{
    const struct subject subject = {format, sample};
    /* The library does not run a format that it failed to parse, and may have freed parts of it. */
    if (format->flags & TEP_EVENT_FL_FAILED)
        return true;
    for (const struct tep_print_arg *arg = format->print_fmt.args; arg; arg = arg->next)
        if (!is_safe(&subject, arg))
            return false;
    return has_modest_widths(&subject);
}
