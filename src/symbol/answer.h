/* SPDX-License-Identifier: MIT */
/* What a source of names says about one address, before demangling. For symbol/ only. */
#ifndef RS_SYMBOL_ANSWER_H
#define RS_SYMBOL_ANSWER_H

#include <string.h>

#include "base/vector.h"
#include "symbol/symbolizer.h"

/* Of deeper inlining, the innermost levels are kept. */
#define RS_INLINE_LIMIT 255

struct rs_answer {
    uint64_t start, size;
    bool synthetic;
    struct rs_reach alike;
    uint32_t count; /* 0: nothing is known */
    /* Innermost first; the last is the machine function. Only raw names are set, and the source owns the strings. */
    struct rs_source_frame frames[RS_INLINE_LIMIT + 1];
};

static inline void rs_answer_clear(struct rs_answer *answer)
{
    memset(answer, 0, offsetof(struct rs_answer, frames));
}

/* Narrows the reach around `address` to [start, end), which holds it. An `end` of 0 is past all addresses. */
static inline void rs_reach_limit(struct rs_reach *reach, uint64_t address, uint64_t start, uint64_t end)
{
    reach->below = (uint8_t)RS_MIN(reach->below, address - start);
    reach->above = (uint8_t)RS_MIN(reach->above, end - 1 - address);
}

/* Names the machine function, and keeps any inline frames and lines. */
static inline void rs_answer_function(struct rs_answer *answer, const char *raw_name, uint64_t start, uint64_t size)
{
    if (!answer->count)
        answer->frames[answer->count++] = (struct rs_source_frame){0};
    answer->frames[answer->count - 1].raw_name = raw_name;
    answer->start = start;
    answer->size = size;
}

/* From the time `from` on, an offset held the code of `epoch`. */
struct rs_code_version {
    uint64_t from;
    uint32_t epoch;
};

/* Of an address that held more functions than this, the earlier ones get no name. */
#define RS_HISTORY_LIMIT 4096

/* Sorted by time. */
typedef RS_VECTOR(struct rs_code_version) rs_code_history;

static inline uint32_t rs_code_history_at(const rs_code_history *history, uint64_t time)
{
    size_t count = history->count;
    while (count > 1 && history->items[count - 1].from > time)
        count--;
    return count ? history->items[count - 1].epoch : 0;
}

#endif
