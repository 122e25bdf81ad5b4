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

void rs_cpython_readings_retract(struct rs_cpython_readings *readings, uint64_t since)
{
    while (readings->list.count > readings->first && readings->list.items[readings->list.count - 1]->time >= since) {
        struct rs_cpython_reading *last = readings->list.items[--readings->list.count];
        readings->size -= size_of(&last->head);
        free(last);
    }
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
                                                             uint64_t doubt, uint64_t reach)
{
    size_t at = first_from(readings, RS_MIN(time, doubt));
    const struct rs_cpython_reading *after = at < readings->list.count ? readings->list.items[at] : NULL;
    const struct rs_cpython_reading *before = at > readings->first ? readings->list.items[at - 1] : NULL;
    if (!before || time - before->time > reach)
        return after && after->time <= time + reach ? after : NULL;
    return after && after->time < doubt && after->time - time < time - before->time ? after : before;
}
