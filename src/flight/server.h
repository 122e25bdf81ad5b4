/* SPDX-License-Identifier: MIT */
/* The recorder's end of the control socket. It never blocks, whatever a client does. One thread at a time. */
#ifndef RS_FLIGHT_SERVER_H
#define RS_FLIGHT_SERVER_H

#include "flight/folder.h"
#include "flight/protocol.h"

struct rs_server;

struct rs_server_handlers {
    void (*snapshot)(void *context, const char *reason);
    void (*status)(void *context, struct rs_flight_status *status);
    void *context;
};

/* Listens in the folder, in place of a socket that a dead recorder left. The folder outlives it. */
struct rs_server *rs_server_open(const struct rs_folder *folder, const struct rs_server_handlers *handlers,
                                 struct rs_error *error);
/* Listens in this folder instead, and keeps its clients. Whatever the result, the old folder may then be closed. */
int rs_server_move(struct rs_server *server, const struct rs_folder *folder, struct rs_error *error);
/* Removes the socket. NULL is fine. */
void rs_server_close(struct rs_server *server);
/* In a forked child: closes its copies of the sockets, which would keep clients waiting after the parent has ended. */
void rs_server_leave_to_parent(struct rs_server *server);

/* Borrowed. When it is readable, serve. */
int rs_server_descriptor(const struct rs_server *server);
void rs_server_serve(struct rs_server *server);

/* The snapshot that clients have asked for so far is being written; later ones will get another. */
void rs_server_snapshot_begun(struct rs_server *server);
/* Answers those clients, with the error unless it is NULL. */
void rs_server_snapshot_ended(struct rs_server *server, const char *path, const struct rs_error *error);

#endif
