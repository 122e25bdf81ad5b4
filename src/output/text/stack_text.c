/* SPDX-License-Identifier: MIT */
#include "output/text/stack_text.h"

#include "output/common/columns.h"

enum {
    LONGEST_NAME = 60,
    MOST_NAMES = 16,
};

void rs_stack_json(struct rs_json *json, const char *key, const struct rs_profile *profile, uint32_t stack)
{
    RS_VECTOR(const char *) names = {0};
    for (; stack != RS_NONE; stack = profile->stacks.items[stack].parent)
        json->out->failed |= !rs_vector_push(&names, rs_stack_function(profile, stack)->name);
    rs_json_array(json, key);
    while (names.count)
        rs_json_string(json, NULL, names.items[--names.count]);
    rs_json_close(json);
    rs_vector_free(&names);
}

static uint32_t outside_kernel(const struct rs_profile *profile, uint32_t stack)
{
    uint32_t at = stack;
    while (at != RS_NONE && rs_stack_function(profile, at)->kind == RS_CODE_KERNEL)
        at = profile->stacks.items[at].parent;
    return at == RS_NONE ? stack : at;
}

void rs_put_stack_line(struct rs_buffer *out, const struct rs_text_style *style, const struct rs_profile *profile,
                       uint32_t stack, size_t indent)
{
    struct rs_buffer name = {0};
    size_t column = indent, count = 0;
    stack = outside_kernel(profile, stack);
    for (; stack != RS_NONE && count <= MOST_NAMES; stack = profile->stacks.items[stack].parent, count++) {
        const struct rs_profile_function *function = rs_stack_function(profile, stack);
        name.size = 0;
        size_t width = rs_put_fitted(&name, count < MOST_NAMES ? function->name : "...", LONGEST_NAME);
        if (count && style->columns && column + 3 + width > style->columns) {
            rs_buffer_char(out, '\n');
            rs_buffer_fill(out, ' ', column = indent);
        }
        rs_put_inked(out, style, RS_INK_FAINT, count ? " < " : "");
        rs_put_ink(out, style, function->kind == RS_CODE_LIBRARY ? RS_INK_LIBRARY : RS_INK_PLAIN);
        rs_buffer_add(out, name.data, name.size);
        rs_put_ink(out, style, RS_INK_PLAIN);
        column += width + (count ? 3 : 0);
    }
    rs_buffer_text(out, count ? "\n" : "(no stack)\n");
    out->failed |= name.failed;
    rs_buffer_free(&name);
}
