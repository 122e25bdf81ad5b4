/* SPDX-License-Identifier: MIT */
#include "perfdata/input.h"

#include <poll.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

#define READ_SIZE (128 * RS_KIB)

void rs_input_reset(struct rs_input *input, int fd, bool is_stream, uint64_t start, uint64_t end)
{
    struct rs_buffer window = input->window;
    window.size = 0;
    *input = (struct rs_input){.fd = fd, .is_stream = is_stream, .position = start, .end = end, .window = window};
}

void rs_input_free(struct rs_input *input)
{
    rs_buffer_free(&input->window);
}

static bool wait_for_bytes(int fd, uint64_t deadline)
{
    uint64_t now = rs_now();
    int timeout = !deadline ? -1 : now < deadline ? (int)((deadline - now) / RS_MILLISECOND) : 0;
    return poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, timeout) != 0;
}

static ssize_t read_stream(const struct rs_input *input, void *data, size_t size)
{
    /* An inherited descriptor may be non-blocking, so always poll first. */
    while (wait_for_bytes(input->fd, input->deadline)) {
        ssize_t got = read(input->fd, data, size);
        if (got >= 0 || (errno != EAGAIN && errno != EINTR))
            return got < 0 ? rs_negative(-errno) : got;
    }
    return -EAGAIN;
}

ssize_t rs_input_fill(struct rs_input *input, size_t size)
{
    struct rs_buffer *window = &input->window;
    if (input->at && !input->keeps_all) {
        window->size -= input->at;
        memmove(window->data, window->data + input->at, window->size);
        input->at = 0;
    }
    /* The window grows only as bytes arrive, whatever size a damaged record claims. */
    while (window->size - input->at < size) {
        uint64_t offset = input->position + (window->size - input->at);
        size_t wanted = (size_t)RS_MIN(READ_SIZE, input->end - offset);
        char *room = rs_buffer_room(window, wanted);
        if (!room)
            return -ENOMEM;
        ssize_t got =
            input->is_stream ? read_stream(input, room, wanted) : rs_file_read_at(input->fd, room, wanted, offset);
        if (got < 0)
            return got;
        if (!got)
            break;
        window->size += (size_t)got;
    }
    return (ssize_t)(window->size - input->at);
}

int rs_input_seek(struct rs_input *input, uint64_t position)
{
    if (position <= input->position && input->position - position <= input->at) {
        input->at -= (size_t)(input->position - position);
        input->position = position;
        return 1;
    }
    if (!input->is_stream &&
        (position < input->position || position - input->position > input->window.size - input->at)) {
        input->at = input->window.size = 0;
        input->position = RS_MIN(position, input->end);
        return position <= input->end;
    }
    input->deadline = 0;
    while (input->position < position) {
        ssize_t ready = rs_input_need(input, 1);
        if (ready <= 0)
            return (int)ready;
        rs_input_advance(input, (size_t)RS_MIN((uint64_t)ready, position - input->position));
    }
    return 1;
}
