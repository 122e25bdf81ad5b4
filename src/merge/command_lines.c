/* SPDX-License-Identifier: MIT */
/* Carries each input's command lines over to the output's pids and clock. */
#include "merge/state.h"

#include "perfdata/command_lines.h"

bool rs_merge_copy_command_lines(struct rs_merge *merge)
{
    rs_command_line_vector lines = {0};
    bool is_read = rs_command_lines_read(merge->input.header, &lines);
    size_t dropped = 0;
    for (size_t i = 0; is_read && i < lines.count; i++) {
        struct rs_command_line line = lines.items[i];
        line.pid = rs_id_of_task(&merge->tasks, line.pid);
        line.since = rs_merge_time(&merge->input, line.since);
        line.until = rs_merge_time(&merge->input, line.until);
        if (merge->command_lines.size + line.size > RS_COMMAND_LINES_LIMIT)
            dropped++;
        else if (line.since < line.until)
            rs_command_line_write(&merge->command_lines, &line);
    }
    if (dropped)
        rs_merge_warn(merge, "command lines that found no room are left out: %zu", dropped);
    rs_vector_free(&lines);
    return is_read;
}
