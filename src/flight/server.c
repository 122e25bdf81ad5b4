/* SPDX-License-Identifier: MIT */
#include "flight/server.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

#define MAX_CLIENTS 128
#define LISTENER MAX_CLIENTS

struct client {
    enum {
        ABSENT,
        SILENT,
        WAITS_FOR_NEXT,
        WAITS_FOR_THIS,
    } state;
    int fd;
    uint64_t arrival;
};

struct rs_server {
    struct rs_server_handlers handlers;
    int directory, listener, epoll;
    bool bound;
    uint64_t arrivals;
    struct client clients[MAX_CLIENTS];
};

static int listen_in_folder(struct rs_server *server, const struct rs_folder *folder, struct rs_error *error)
{
    struct sockaddr_un address = rs_socket_address(folder->fd);
    struct stat left;
    /* We hold the folder's lock, so no recorder is behind a socket that is there. */
    if (!fstatat(folder->fd, RS_CONTROL_SOCKET_NAME, &left, AT_SYMLINK_NOFOLLOW) && S_ISSOCK(left.st_mode))
        unlinkat(folder->fd, RS_CONTROL_SOCKET_NAME, 0);
    server->directory = folder->fd;
    server->listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    /* The file takes the socket's mode, so it is never open to others, even for a moment. */
    server->bound = server->epoll >= 0 && server->listener >= 0 && !fchmod(server->listener, 0600) &&
                    !bind(server->listener, (struct sockaddr *)&address, sizeof address);
    /* Edge-triggered, so that a connection that cannot be accepted for want of descriptors does not make us spin. */
    struct epoll_event event = {EPOLLIN | EPOLLET, {.u32 = LISTENER}};
    if (!server->bound || listen(server->listener, SOMAXCONN) ||
        epoll_ctl(server->epoll, EPOLL_CTL_ADD, server->listener, &event))
        return rs_fail_errno(error, "cannot listen on %s/" RS_CONTROL_SOCKET_NAME, folder->path);
    return 0;
}

struct rs_server *rs_server_open(const struct rs_folder *folder, const struct rs_server_handlers *handlers,
                                 struct rs_error *error)
{
    struct rs_server *server = calloc(1, sizeof *server);
    if (!server) {
        rs_error_set(error, ENOMEM, "out of memory");
        return NULL;
    }
    server->handlers = *handlers;
    server->epoll = epoll_create1(EPOLL_CLOEXEC);
    if (listen_in_folder(server, folder, error) == 0)
        return server;
    rs_server_close(server);
    return NULL;
}

static void stop_listening(struct rs_server *server)
{
    if (server->bound)
        unlinkat(server->directory, RS_CONTROL_SOCKET_NAME, 0);
    rs_file_close(&server->listener);
}

int rs_server_move(struct rs_server *server, const struct rs_folder *folder, struct rs_error *error)
{
    epoll_ctl(server->epoll, EPOLL_CTL_DEL, server->listener, NULL);
    stop_listening(server);
    return listen_in_folder(server, folder, error);
}

static void dismiss(struct rs_server *server, struct client *client)
{
    if (client->state == ABSENT)
        return;
    epoll_ctl(server->epoll, EPOLL_CTL_DEL, client->fd, NULL);
    client->state = ABSENT;
    close(client->fd);
}

void rs_server_close(struct rs_server *server)
{
    if (!server)
        return;
    stop_listening(server);
    for (size_t i = 0; i < MAX_CLIENTS; i++)
        dismiss(server, &server->clients[i]);
    rs_file_close(&server->epoll);
    free(server);
}

void rs_server_leave_to_parent(struct rs_server *server)
{
    if (!server)
        return;
    for (size_t i = 0; i < MAX_CLIENTS; i++)
        if (server->clients[i].state != ABSENT)
            close(server->clients[i].fd);
    rs_file_close(&server->listener);
    rs_file_close(&server->epoll);
}

int rs_server_descriptor(const struct rs_server *server)
{
    return server->epoll;
}

static void send_error(int fd, int code, const char *text)
{
    struct rs_message answer = {RS_ANSWER_ERROR, code};
    snprintf(answer.text, sizeof answer.text, "%s", text);
    rs_message_send(fd, &answer);
}

/* A free place, or else that of the client that has been silent for longest. */
static struct client *make_room(struct rs_server *server)
{
    struct client *oldest = NULL;
    for (struct client *client = server->clients; client < server->clients + MAX_CLIENTS; client++) {
        if (client->state == ABSENT)
            return client;
        if (client->state == SILENT && (!oldest || client->arrival < oldest->arrival))
            oldest = client;
    }
    if (oldest)
        dismiss(server, oldest);
    return oldest;
}

static bool admit(struct rs_server *server, int fd)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) || (peer.uid && peer.uid != geteuid())) {
        send_error(fd, EACCES, "the recorder belongs to another user");
        return false;
    }
    struct client *client = make_room(server);
    if (!client || epoll_ctl(server->epoll, EPOLL_CTL_ADD, fd,
                             &(struct epoll_event){EPOLLIN, {.u32 = (uint32_t)(client - server->clients)}})) {
        send_error(fd, EBUSY, "too many requests already wait for this recorder");
        return false;
    }
    *client = (struct client){SILENT, fd, server->arrivals++};
    return true;
}

static void hear(struct rs_server *server, struct client *client)
{
    struct rs_message message;
    struct rs_error error;
    int result = client->state == ABSENT ? -EAGAIN : rs_message_receive(client->fd, &message, &error);
    if (result == -EAGAIN)
        return;
    if (result == 0 && client->state == SILENT && message.kind == RS_ASK_SNAPSHOT) {
        client->state = WAITS_FOR_NEXT;
        rs_message_send(client->fd, &(struct rs_message){RS_ANSWER_WAIT});
        server->handlers.snapshot(server->handlers.context, message.text);
        return;
    }
    if (result == 0 && message.kind == RS_ASK_STATUS) {
        message.kind = RS_ANSWER_STATUS;
        server->handlers.status(server->handlers.context, &message.status);
        rs_message_send(client->fd, &message);
    } else if (result != -ECONNRESET) {
        send_error(client->fd, EPROTO, result < 0 ? error.message : "that is no request");
    }
    dismiss(server, client);
}

void rs_server_serve(struct rs_server *server)
{
    struct epoll_event events[MAX_CLIENTS + 1];
    int count = epoll_wait(server->epoll, events, RS_COUNT_OF(events), 0);
    for (int i = 0; i < count; i++)
        if (events[i].data.u32 != LISTENER)
            hear(server, &server->clients[events[i].data.u32]);
    for (int fd; (fd = accept4(server->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC)) >= 0;)
        if (!admit(server, fd))
            close(fd);
}

void rs_server_snapshot_begun(struct rs_server *server)
{
    for (size_t i = 0; i < MAX_CLIENTS; i++)
        if (server->clients[i].state == WAITS_FOR_NEXT)
            server->clients[i].state = WAITS_FOR_THIS;
}

void rs_server_snapshot_ended(struct rs_server *server, const char *path, const struct rs_error *error)
{
    struct rs_message answer = {error ? RS_ANSWER_ERROR : RS_ANSWER_PATH, error ? error->code : 0};
    snprintf(answer.text, sizeof answer.text, "%s", error ? error->message : path);
    for (struct client *client = server->clients; client < server->clients + MAX_CLIENTS; client++) {
        if (client->state != WAITS_FOR_THIS)
            continue;
        rs_message_send(client->fd, &answer);
        dismiss(server, client);
    }
}
