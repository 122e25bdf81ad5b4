/* SPDX-License-Identifier: MIT */
/* The CMDLINE section. */
#include "perfdata/command_lines.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct rs_header header = {0};
    struct rs_buffer section = {0}, text = {0};
    rs_command_line_vector lines = {0};
    rs_buffer_add(&section, data, size);
    bool is_read = rs_command_lines_store(&header, &section, NULL) == 0 && rs_command_lines_read(&header, &lines);
    for (size_t i = 0; is_read && i < lines.count; i++) {
        const struct rs_command_line *line = rs_command_lines_find(&lines, lines.items[i].pid, lines.items[i].since);
        text.size = 0;
        if (line)
            rs_command_line_join(&text, line);
        if (line && text.size != line->size - 1)
            abort();
    }
    rs_vector_free(&lines);
    rs_buffer_free(&section);
    rs_buffer_free(&text);
    rs_header_free(&header);
    return 0;
}
