/* SPDX-License-Identifier: MIT */
#include "profile/parts.h"

#include <inttypes.h>
#include <stdlib.h>

void rs_part_put(struct rs_buffer *note, struct rs_part part)
{
    rs_buffer_printf(note, "%" PRIu64 " %" PRIu64 " %d;", part.start, part.end, part.has_switches);
}

bool rs_part_take(const char **note, struct rs_part *part)
{
    if (!*note)
        return false;
    char *at;
    uint64_t start = strtoull(*note, &at, 10), end = strtoull(at, &at, 10), switches = strtoull(at, &at, 10);
    if (*at != ';' || !start)
        return false;
    *note = at + 1;
    *part = (struct rs_part){start, end, switches != 0};
    return true;
}
