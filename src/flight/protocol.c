/* SPDX-License-Identifier: MIT */
#include "flight/protocol.h"

#include <stdio.h>
#include <sys/socket.h>

#include "base/cursor.h"

#define MAGIC 0x31465352 /* "RSF1" */
#define LARGEST_ERRNO 4095
/* A status goes without its size, which is the packet's business. */
#define STATUS_START offsetof(struct rs_flight_status, pid)
#define STATUS_SIZE (sizeof(struct rs_flight_status) - STATUS_START)

size_t rs_message_encode(const struct rs_message *message, uint8_t packet[RS_MAX_PACKET_SIZE])
{
    const uint32_t head[] = {MAGIC, message->kind, (uint32_t)message->code};
    uint8_t *at = mempcpy(packet, head, sizeof head);
    if (message->kind == RS_ANSWER_STATUS)
        at = mempcpy(at, (const char *)&message->status + STATUS_START, STATUS_SIZE);
    else
        at = mempcpy(at, message->text, strnlen(message->text, sizeof message->text - 1));
    return (size_t)(at - packet);
}

int rs_message_decode(const void *packet, size_t size, struct rs_message *message, struct rs_error *error)
{
    struct rs_cursor cursor = rs_cursor_over(packet, size, false);
    uint32_t magic = rs_cursor_u32(&cursor), kind = rs_cursor_u32(&cursor), code = rs_cursor_u32(&cursor);
    size_t length = rs_cursor_left(&cursor);
    if (cursor.failed || magic != MAGIC || kind < RS_ASK_SNAPSHOT || kind > RS_ANSWER_ERROR || code > LARGEST_ERRNO ||
        (kind == RS_ANSWER_ERROR) != (code != 0) || length >= sizeof message->text)
        return rs_fail(error, EPROTO, "the control message is damaged, or is from another release of ringside");
    *message = (struct rs_message){kind, (int)code, {sizeof message->status}};
    if (kind == RS_ANSWER_STATUS)
        memcpy((char *)&message->status + STATUS_START, cursor.at, RS_MIN(length, STATUS_SIZE));
    else
        memcpy(message->text, cursor.at, length);
    return 0;
}

int rs_message_send(int socket, const struct rs_message *message)
{
    uint8_t packet[RS_MAX_PACKET_SIZE];
    return send(socket, packet, rs_message_encode(message, packet), MSG_DONTWAIT | MSG_NOSIGNAL) < 0 ? -errno : 0;
}

int rs_message_receive(int socket, struct rs_message *message, struct rs_error *error)
{
    uint8_t packet[RS_MAX_PACKET_SIZE];
    ssize_t size;
    /* A peer that closed with our packet unread causes one ECONNRESET, and its last words come after that. */
    while ((size = recv(socket, packet, sizeof packet, 0)) < 0 && (errno == EINTR || errno == ECONNRESET))
        ;
    if (size < 0)
        return rs_fail_errno(error, "cannot read the control socket");
    if (size <= 0)
        return rs_fail(error, ECONNRESET, "the recorder ended before it answered");
    return rs_message_decode(packet, (size_t)size, message, error);
}

struct sockaddr_un rs_socket_address(int directory)
{
    struct sockaddr_un address = {AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/" RS_CONTROL_SOCKET_NAME, directory);
    return address;
}
