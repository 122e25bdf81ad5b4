/* SPDX-License-Identifier: MIT */
/* The asking end of the control socket. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/file.h"
#include "base/sized.h"
#include "flight/protocol.h"

/* A recorder that runs acknowledges at once. The snapshot itself may take as long as it needs. */
#define ACKNOWLEDGE_SECONDS 30

static void set_patience(int fd, time_t seconds)
{
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){seconds, 0}, sizeof(struct timeval));
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){seconds, 0}, sizeof(struct timeval));
}

static int connect_to_recorder(int fd, const char *path, struct rs_error *error)
{
    int directory = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC), result = -1;
    if (directory >= 0) {
        struct sockaddr_un address = rs_socket_address(directory);
        while ((result = connect(fd, (struct sockaddr *)&address, sizeof address)) < 0 && errno == EINTR)
            ;
        rs_file_close(&directory);
    }
    if (result < 0 && (errno == ENOENT || errno == ECONNREFUSED))
        return rs_fail(error, ECONNREFUSED, "no recorder is running on %s; start one with ringside flight --dir", path);
    if (result < 0 && errno == EACCES)
        return rs_fail(error, EACCES, "permission denied: only its owner and root may ask the recorder on %s", path);
    return result < 0 ? rs_fail_errno(error, "cannot reach the recorder on %s", path) : 0;
}

static int converse(int fd, const char *directory, struct rs_message *message, struct rs_error *error)
{
    set_patience(fd, ACKNOWLEDGE_SECONDS);
    int result = connect_to_recorder(fd, directory, error);
    if (result < 0)
        return result;
    /* If the recorder has turned us away, its reason still waits to be read. */
    rs_message_send(fd, message);
    while ((result = rs_message_receive(fd, message, error)) == 0 && message->kind == RS_ANSWER_WAIT)
        set_patience(fd, 0);
    if (result == -EAGAIN)
        return rs_fail(error, ETIMEDOUT, "the recorder on %s does not answer; it may be stopped", directory);
    return result == 0 && message->kind == RS_ANSWER_ERROR ? rs_fail(error, message->code, "%s", message->text)
                                                           : result;
}

/* Replaces the request with its answer. */
static int ask(const char *directory, struct rs_message *message, enum rs_message_kind expected, struct rs_error *error)
{
    int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return rs_fail_errno(error, "cannot make a socket");
    int result = converse(fd, directory, message, error);
    close(fd);
    if (result == 0 && message->kind != expected)
        return rs_fail(error, EPROTO, "the recorder on %s answered another question", directory);
    return result;
}

int rs_flight_snapshot_at(const char *directory, const char *reason, char *path, size_t path_size,
                          struct rs_error *error)
{
    struct rs_message message = {RS_ASK_SNAPSHOT};
    snprintf(message.text, sizeof message.text, "%s", reason ? reason : "");
    int result = ask(directory, &message, RS_ANSWER_PATH, error);
    if (result == 0 && path && (size_t)snprintf(path, path_size, "%s", message.text) >= path_size)
        return rs_fail(error, ERANGE, "there is no room for the snapshot's path, %s", message.text);
    return result;
}

int rs_flight_get_status_at(const char *directory, struct rs_flight_status *status, struct rs_error *error)
{
    struct rs_message message = {RS_ASK_STATUS};
    int result = ask(directory, &message, RS_ANSWER_STATUS, error);
    return result < 0 ? result
                      : rs_sized_export(status, &message.status, sizeof message.status, "rs_flight_status", error);
}
