/* SPDX-License-Identifier: MIT */
/* The input is one packet of the control socket. What decodes must encode to a packet that says the same. */
#include <string.h>

#include "flight/protocol.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct rs_message message, again;
    uint8_t packet[RS_MAX_PACKET_SIZE];
    if (rs_message_decode(data, size, &message, NULL) < 0)
        return 0;
    if (rs_message_decode(packet, rs_message_encode(&message, packet), &again, NULL) < 0 ||
        again.kind != message.kind || again.code != message.code || strcmp(again.text, message.text) != 0 ||
        memcmp(&again.status, &message.status, sizeof again.status) != 0)
        __builtin_trap();
    return 0;
}
