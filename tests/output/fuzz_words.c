/* SPDX-License-Identifier: MIT */
/* The values of report's and script's flags, and names. */
#include <stdlib.h>

#include "output/common/columns.h"
#include "output/common/escape.h"
#include "output/common/nearest.h"
#include "output/text/report.h"
#include "output/text/script/fields.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    if (!text)
        return 0;
    struct rs_error error;
    rs_sort_keys_parse(text, &(struct rs_sort_keys){0}, &error);
    rs_columns_parse(text, &(struct rs_columns){0}, &(struct rs_sort_keys){0}, &error);
    rs_graph_options_parse(text, &(struct rs_graph_options){0}, &error);
    rs_field_choice_parse(text, &(struct rs_field_choice){0}, &error);

    struct rs_nearest nearest = rs_nearest_to(text);
    for (size_t i = 0, length = strlen(text); i < 5; i++)
        rs_nearest_offer(&nearest, text + length * i / 5, length - length * i / 5);

    struct rs_buffer out = {0};
    for (enum rs_escape style = RS_ESCAPE_UTF8; style <= RS_ESCAPE_SCRIPT; style++)
        rs_escape_bytes(&out, style, (const char *)data, size);
    rs_put_wrapped(&out, &(struct rs_text_style){.columns = 40}, text, 2);
    if (rs_put_fitted(&out, text, size % 70) > size % 70)
        abort();
    uint32_t code;
    for (size_t at = 0, length; at < out.size; at += length)
        if (!(length = rs_utf8_decode(out.data + at, out.size - at, &code)))
            abort();
    rs_buffer_free(&out);
    free(text);
    return 0;
}
