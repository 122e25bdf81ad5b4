/* SPDX-License-Identifier: MIT */
#include "profile/repeats.h"

#include <stdlib.h>

/* It grows only as needed, since a look-up in a large table mostly waits for the page walk. */
enum {
    FEWEST_SETS = 1 << 9,
    MOST_SETS = 1 << 16,
};

static bool allocate(struct rs_repeats *repeats, size_t sets)
{
    *repeats = (struct rs_repeats){.memory = calloc(sets + 1, sizeof *repeats->sets), .mask = sets - 1};
    repeats->sets = (void *)(uintptr_t)rs_align_up((uintptr_t)repeats->memory, sizeof *repeats->sets);
    return repeats->memory != NULL;
}

bool rs_repeats_init(struct rs_repeats *repeats)
{
    return allocate(repeats, FEWEST_SETS);
}

void rs_repeats_free(struct rs_repeats *repeats)
{
    free(repeats->memory);
}

static void put_first(struct rs_repeats *repeats, struct rs_repeat repeat)
{
    struct rs_repeat *ways = repeats->sets[repeat.high & repeats->mask].ways;
    for (int way = RS_REPEAT_WAYS - 1; way > 0; way--)
        ways[way] = ways[way - 1];
    ways[0] = repeat;
    repeats->added++;
}

/* Without memory it stays as it is, and only finds less. */
static void grow(struct rs_repeats *repeats)
{
    struct rs_repeats grown;
    if (!allocate(&grown, 2 * (repeats->mask + 1)))
        return;
    for (size_t set = 0; set <= repeats->mask; set++)
        for (int way = RS_REPEAT_WAYS; way-- > 0;)
            if (repeats->sets[set].ways[way].row_plus_one)
                put_first(&grown, repeats->sets[set].ways[way]);
    rs_repeats_free(repeats);
    *repeats = grown;
}

void rs_repeats_add(struct rs_repeats *repeats, struct rs_fingerprint print, uint32_t row)
{
    if (repeats->mask + 1 < MOST_SETS && repeats->added > (repeats->mask + 1) * RS_REPEAT_WAYS / 2)
        grow(repeats);
    put_first(repeats, (struct rs_repeat){print.high, (uint32_t)(print.low >> 32), row + 1});
}
