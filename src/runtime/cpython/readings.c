/* SPDX-License-Identifier: MIT */
#include "runtime/cpython/readings.h"

#include <string.h>

#define LARGEST_SIZE (8 * RS_MIB)

static size_t size_of(const struct rs_cpython_stack_head *head)
{
    return sizeof(struct rs_cpython_reading) + head->count * sizeof(struct rs_cpython_frame);
}

void rs_cpython_readings_forget(struct rs_cpython_readings *readings, uint64_t before)
{
    struct rs_cpython_reading **items = readings->list.items;
    while (readings->first < readings->list.count &&
           (items[readings->first]->time < before || readings->size > LARGEST_SIZE)) {
        readings->size -= size_of(&items[readings->first]->head);
        free(items[readings->first++]);
    }
    if (readings->first <= readings->list.count / 2)
        return;
    readings->list.count -= readings->first;
    memmove((void *)items, (void *)(items + readings->first), readings->list.count * sizeof(void *));
    readings->first = 0;
}

void rs_cpython_readings_add(struct rs_cpython_readings *readings, const struct rs_cpython_reading *reading,
                             const struct rs_cpython_stack *stack)
{
    struct rs_cpython_reading *kept = malloc(size_of(&stack->head));
    if (!kept || !rs_vector_push(&readings->list, kept)) {
        free(kept);
        return;
    }
    *kept = *reading;
    kept->head = stack->head;
    memcpy(kept->frames, stack->frames, stack->head.count * sizeof *stack->frames);
    readings->size += size_of(&stack->head);
    rs_cpython_readings_forget(readings, 0);
}

void rs_cpython_readings_doubt(struct rs_cpython_readings *readings, uint64_t since)
{
    for (size_t at = readings->list.count; at > readings->first && readings->list.items[at - 1]->time >= since; at--)
        readings->list.items[at - 1]->is_doubtful = true;
}

void rs_cpython_readings_free(struct rs_cpython_readings *readings)
{
    rs_cpython_readings_forget(readings, UINT64_MAX);
    rs_vector_free(&readings->list);
}

static size_t first_from(const struct rs_cpython_readings *readings, uint64_t time)
{
    size_t low = readings->first, high = readings->list.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (readings->list.items[middle]->time < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct rs_cpython_reading *rs_cpython_readings_next(const struct rs_cpython_readings *readings, uint64_t time)
{
    size_t at = first_from(readings, time);
    return at < readings->list.count ? readings->list.items[at] : NULL;
}

const struct rs_cpython_reading *rs_cpython_readings_nearest(const struct rs_cpython_readings *readings, uint64_t time,
                                                             uint64_t reach, bool may_doubt)
{
    struct rs_cpython_reading *const *items = readings->list.items;
    for (size_t after = first_from(readings, time), before = after;;) {
        uint64_t ahead = after < readings->list.count ? items[after]->time - time : UINT64_MAX;
        uint64_t behind = before > readings->first ? time - items[before - 1]->time : UINT64_MAX;
        if (RS_MIN(ahead, behind) > reach)
            return NULL;
        const struct rs_cpython_reading *reading = ahead < behind ? items[after++] : items[--before];
        if (may_doubt || !reading->is_doubtful)
            return reading;
    }
}
