/* SPDX-License-Identifier: MIT */
#include "capture/control.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/parse.h"

static int open_fifo(const char *path, struct rs_error *error)
{
    struct stat status;
    if (stat(path, &status) < 0)
        return rs_fail_errno(error, "cannot open the FIFO '%s'", path);
    /* Holding both ends, we see no end of file between one writer and the next. */
    int fd = S_ISFIFO(status.st_mode) ? open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC | O_NOCTTY) : -1;
    if (fd < 0 && S_ISFIFO(status.st_mode))
        return rs_fail_errno(error, "cannot open the FIFO '%s'", path);
    if (fd >= 0 && fstat(fd, &status) == 0 && S_ISFIFO(status.st_mode))
        return fd;
    rs_file_close(&fd);
    return rs_fail(error, EINVAL, "'%s' is not a FIFO; make one with mkfifo", path);
}

static int copy_descriptor(const char *text, struct rs_error *error)
{
    uint64_t number;
    if (rs_parse_number(text, &number, error) < 0)
        return -EINVAL;
    int fd = number <= INT_MAX ? fcntl((int)number, F_DUPFD_CLOEXEC, 0) : -1;
    return fd < 0 ? rs_fail(error, EBADF, "descriptor %s is not open", text) : fd;
}

int rs_control_open(struct rs_control *control, const char *specification, struct rs_error *error)
{
    *control = (struct rs_control){.commands = -1, .answers = -1};
    if (!specification)
        return 0;
    bool is_fifo = strncmp(specification, "fifo:", strlen("fifo:")) == 0;
    if (!is_fifo && strncmp(specification, "fd:", strlen("fd:")) != 0)
        return rs_fail(error, EINVAL, "'%s' is neither fifo:COMMANDS[,ANSWERS] nor fd:N[,M]", specification);
    char *names = strdup(strchr(specification, ':') + 1), *second = names;
    if (!names)
        return rs_fail_memory(error);
    strsep(&second, ",");

    int (*open_one)(const char *, struct rs_error *) = is_fifo ? open_fifo : copy_descriptor;
    int result = control->commands = open_one(names, error);
    if (result >= 0 && second && *second)
        result = control->answers = open_one(second, error);
    free(names);
    if (result < 0)
        rs_control_close(control);
    return RS_MIN(result, 0);
}

void rs_control_close(struct rs_control *control)
{
    rs_file_close(&control->commands);
    rs_file_close(&control->answers);
}

static bool is_ready(int fd, short event)
{
    return fd >= 0 && poll(&(struct pollfd){.fd = fd, .events = event}, 1, 0) == 1;
}

static bool read_more(struct rs_control *control)
{
    memmove(control->text, control->text + control->used, control->size -= control->used);
    control->used = 0;
    if (control->size == sizeof control->text) {
        control->overlong = true;
        control->size = 0;
    }
    if (!is_ready(control->commands, POLLIN))
        return false;
    ssize_t got = read(control->commands, control->text + control->size, sizeof control->text - control->size);
    if (got < 0 && (errno == EAGAIN || errno == EINTR))
        return false;
    if (got <= 0) {
        rs_file_close(&control->commands);
        control->text[control->size] = '\n';
        got = 1;
    }
    control->size += (size_t)got;
    return true;
}

/* The next line, which a newline or a NUL ends, without the white space around it. */
static char *take_line(struct rs_control *control)
{
    char *line = control->text + control->used, *end = line;
    while (end < control->text + control->size && *end && *end != '\n')
        end++;
    if (end == control->text + control->size)
        return NULL;
    control->used = (size_t)(end + 1 - control->text);
    while (end > line && strchr(" \t\r", end[-1]))
        end--;
    *end = '\0';
    return line + strspn(line, " \t");
}

static struct rs_control_command parse_line(const char *line)
{
    static const struct {
        const char *word;
        bool takes_argument;
    } verbs[] = {
        [RS_CONTROL_ENABLE] = {"enable", true}, [RS_CONTROL_DISABLE] = {"disable", true},
        [RS_CONTROL_SNAPSHOT] = {"snapshot"},   [RS_CONTROL_STOP] = {"stop"},
        [RS_CONTROL_PING] = {"ping"},           [RS_CONTROL_EVLIST] = {"evlist", true},
    };
    size_t length = strcspn(line, " \t");
    const char *argument = line + length + strspn(line + length, " \t");
    for (enum rs_control_verb verb = RS_CONTROL_ENABLE; verb < RS_COUNT_OF(verbs); verb++)
        if (strlen(verbs[verb].word) == length && memcmp(verbs[verb].word, line, length) == 0 &&
            (verbs[verb].takes_argument || !*argument))
            return (struct rs_control_command){verb, *argument ? argument : NULL};
    return (struct rs_control_command){RS_CONTROL_UNKNOWN, line};
}

bool rs_control_next(struct rs_control *control, struct rs_control_command *command)
{
    /* A writer that never ends its line must not keep the caller here. */
    for (unsigned reads = 0;;) {
        const char *line = take_line(control);
        if (!line && (reads++ == 8 || !read_more(control)))
            return false;
        if (line && (*line || control->overlong)) {
            *command = parse_line(control->overlong ? "(a line that is too long)" : line);
            control->overlong = false;
            return true;
        }
    }
}

void rs_control_answer(const struct rs_control *control, bool done)
{
    if (is_ready(control->answers, POLLOUT))
        rs_file_write_all(control->answers, done ? "ack\n" : "nak\n", strlen("ack\n"));
}
