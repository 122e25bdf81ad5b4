/* SPDX-License-Identifier: MIT */
/* Reading a hardware counter from its control page, with no system call. */
#ifndef RS_EVENT_USER_READ_H
#define RS_EVENT_USER_READ_H

#include "event/event.h"

/* Identifies the thread that made it, cheaply, and nobody in a child of fork(). NULL when it cannot be made. */
struct rs_thread_token *rs_thread_token_new(void);
/* Both accept NULL. The test may run on any thread. */
bool rs_thread_token_is_mine(const struct rs_thread_token *token);
void rs_thread_token_free(struct rs_thread_token *token);

/* Sets what this architecture needs in an attribute to allow such reads. */
void rs_user_read_request(struct perf_event_attr *attr);

/* Only for the thread that the event counts. False when the page cannot give the answer and read(2) must. */
bool rs_user_read(const struct perf_event_mmap_page *page, struct rs_reading *reading);

/* The protocol itself, over given registers, so that tests can play the hardware. */
struct rs_counter_registers {
    uint64_t (*counter)(uint32_t number);
    uint64_t (*cycles)(void);
};

/* The nanoseconds since the kernel last wrote the page's times. */
static inline uint64_t rs_page_time_since(const volatile struct perf_event_mmap_page *page, uint64_t cycles)
{
    if (page->cap_user_time_short)
        cycles = page->time_cycles + ((cycles - page->time_cycles) & page->time_mask);
    unsigned shift = page->time_shift % 64;
    uint64_t multiplier = page->time_mult;
    uint64_t low = cycles & ((UINT64_C(1) << shift) - 1);
    return page->time_offset + (cycles >> shift) * multiplier + (low * multiplier >> shift);
}

static inline bool rs_user_read_with(const volatile struct perf_event_mmap_page *page,
                                     struct rs_counter_registers registers, struct rs_reading *reading)
{
    /* The page changes only on this CPU, while this thread is interrupted: volatile order is enough. */
    for (;;) {
        uint32_t sequence = page->lock;
        uint32_t index = page->index;
        unsigned unused_bits = 64U - page->pmc_width;
        if (!page->cap_user_rdpmc || !index || unused_bits > 63)
            return false;
        *reading = (struct rs_reading){.enabled = page->time_enabled, .running = page->time_running};
        if (page->cap_user_time) {
            uint64_t elapsed = rs_page_time_since(page, registers.cycles());
            reading->enabled += elapsed;
            reading->running += elapsed;
        } else if (reading->enabled != reading->running || !reading->running) {
            /* Stale times would scale a fresh count wrongly, or say that it never ran. */
            return false;
        }
        int64_t counter = (int64_t)(registers.counter(index - 1) << unused_bits) >> unused_bits;
        reading->value = (uint64_t)page->offset + (uint64_t)counter;
        if (page->lock == sequence)
            return true;
    }
}

#endif
