/* SPDX-License-Identifier: MIT */
/*
 * The messages on a recorder's control socket. Each is one packet: a magic number, a 32-bit kind, a 32-bit errno, and
 * then text or a status. Both ends are on one machine, and use its byte order. Any thread.
 */
#ifndef RS_FLIGHT_PROTOCOL_H
#define RS_FLIGHT_PROTOCOL_H

#include <limits.h>
#include <sys/un.h>

#include <ringside/flight.h>

#include "base/error.h"

#define RS_CONTROL_SOCKET_NAME ".control"
#define RS_MAX_PACKET_SIZE (12 + PATH_MAX)

/* The values are part of the protocol. */
enum rs_message_kind {
    RS_ASK_SNAPSHOT = 1, /* the text is the reason */
    RS_ASK_STATUS,
    RS_ANSWER_WAIT, /* the snapshot is ordered, and another answer will follow */
    RS_ANSWER_PATH,
    RS_ANSWER_STATUS,
    RS_ANSWER_ERROR,
};

struct rs_message {
    enum rs_message_kind kind;
    int code; /* of an error */
    struct rs_flight_status status;
    char text[PATH_MAX];
};

/* Returns the packet's size. */
size_t rs_message_encode(const struct rs_message *message, uint8_t packet[RS_MAX_PACKET_SIZE]);
int rs_message_decode(const void *packet, size_t size, struct rs_message *message, struct rs_error *error);

/* Neither waits for room nor raises SIGPIPE. 0 or -errno. */
int rs_message_send(int socket, const struct rs_message *message);
/* -EAGAIN when nothing waits on a socket that does not block; -ECONNRESET when the other end has gone. */
int rs_message_receive(int socket, struct rs_message *message, struct rs_error *error);

/* The socket in an open directory, however long its path. */
struct sockaddr_un rs_socket_address(int directory);

#endif
