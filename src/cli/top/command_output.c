/* SPDX-License-Identifier: MIT */
#include "cli/top/command_output.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/message.h"

#define KEPT (64 * RS_KIB)

void cli_command_output_divert(struct cli_command_output *output)
{
    int ends[2] = {-1, -1}, nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (pipe2(ends, O_CLOEXEC) == 0)
        fcntl(ends[0], F_SETFL, O_NONBLOCK);
    output->descriptor = ends[0];
    for (int stream = 0; stream < 3; stream++) {
        output->saved[stream] = isatty(stream) ? fcntl(stream, F_DUPFD_CLOEXEC, 3) : -1;
        int replacement = stream == STDIN_FILENO ? nothing : ends[1];
        if (output->saved[stream] >= 0 && replacement >= 0)
            dup2(replacement, stream);
    }
    rs_file_close(&nothing);
    rs_file_close(&ends[1]);
}

void cli_command_output_restore(struct cli_command_output *output)
{
    for (int stream = 0; stream < 3; stream++) {
        if (output->saved[stream] >= 0)
            dup2(output->saved[stream], stream);
        rs_file_close(&output->saved[stream]);
    }
}

void cli_command_output_read(struct cli_command_output *output)
{
    struct rs_buffer *tail = &output->tail;
    if (tail->size > 2 * KEPT) {
        memmove(tail->data, tail->data + tail->size - KEPT, KEPT);
        tail->size = KEPT;
        output->is_cut = true;
    }
    char *room = output->descriptor >= 0 ? rs_buffer_room(tail, KEPT) : NULL;
    ssize_t size = room ? read(output->descriptor, room, KEPT) : 0;
    if (size > 0)
        tail->size += (size_t)size;
    else if (size == 0 || (errno != EAGAIN && errno != EINTR))
        rs_file_close(&output->descriptor);
}

void cli_command_output_replay(struct cli_command_output *output)
{
    cli_command_output_read(output);
    if (output->is_cut)
        cli_note("only the end of the command's output was kept; redirect it to keep all");
    if (output->tail.size)
        rs_file_write_all(STDERR_FILENO, output->tail.data, output->tail.size);
    rs_file_close(&output->descriptor);
    rs_buffer_free(&output->tail);
}
