/* SPDX-License-Identifier: MIT */
#include "flight/oom_kills.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/proc.h"

/* A large process takes a while to give its memory back, and only then is its death known. */
#define READING_INTERVAL (5 * RS_SECOND)

static uint64_t read_count(void)
{
    struct rs_buffer text = {0};
    rs_file_load("/proc/vmstat", RS_MIB, &text, NULL);
    uint64_t count = rs_keyed_number(rs_buffer_string(&text), "oom_kill");
    rs_buffer_free(&text);
    return count;
}

void rs_oom_kills_keep_up(struct rs_oom_kills *kills, uint64_t now)
{
    if (kills->read_at && now - kills->read_at < READING_INTERVAL)
        return;
    uint64_t count = read_count();
    kills->explained = RS_MAX(kills->explained, kills->read_at ? kills->count : count);
    kills->count = count;
    kills->read_at = now;
}

bool rs_oom_kills_take(struct rs_oom_kills *kills)
{
    bool has_one = kills->read_at && read_count() > kills->explained;
    kills->explained += has_one;
    return has_one;
}
