/* SPDX-License-Identifier: MIT */
/*
 * What each thread did and when, for the analysers that must look back in time: its waits, which are exact, and its
 * samples. It ran for the rest of its life. Stacks are the totals', and the filter is not applied. One thread at a
 * time.
 */
#ifndef RS_LATENCY_LIVES_H
#define RS_LATENCY_LIVES_H

#include "profile/wall.h"

/* What ended a blocked wait. */
enum rs_ending {
    RS_ENDING_UNSEEN, /* no waking was recorded */
    RS_ENDING_THREAD,
    RS_ENDING_INTERRUPT, /* which may be a timer's */
    RS_ENDING_NONE,      /* it outlasted the recording */
};

/* Who kept a runnable thread from its CPU, if no task did. */
enum rs_delay {
    RS_DELAY_TASKS,
    RS_DELAY_QUOTA,
    RS_DELAY_HYPERVISOR,
};

/* A `name` is an index in the totals' threads, and a `life` one in `rs_lives.all`. */
struct rs_life_wait {
    uint64_t start, end;
    uint64_t futex; /* its address, or 0 */
    uint32_t name, stack;
    uint32_t waker, waker_name; /* a life; or RS_NONE */
    uint32_t awaited;           /* the waker; or, if it timed out and went on, the waker in the end */
    uint32_t first_cpu, cpu;    /* the one that it left, and the one that it got; or RS_NONE */
    uint8_t state;              /* an enum rs_thread_state */
    uint8_t reason, ending, delay;
    bool may_be_shared; /* the futex, among processes */
    bool was_preempted, is_borrowed;
};

struct rs_life_sample {
    uint64_t time;
    uint64_t weight; /* the nanoseconds that it stands for; 0 when unknown */
    uint32_t name, stack;
    bool is_steal;
};

struct rs_life {
    uint32_t name;   /* its latest */
    uint32_t parent; /* the life that started it at `start`, or RS_NONE */
    uint64_t start, end;
    bool is_recorded;  /* and not just seen to wake another */
    uint32_t cpu;      /* that it last left */
    uint64_t idled_at; /* when it was last preempted, though the CPU then went idle */
    RS_VECTOR(struct rs_life_wait) waits;
    RS_VECTOR(struct rs_life_sample) samples;
};

/* All zeroes is empty. */
struct rs_lives {
    struct rs_totals *totals;
    uint64_t keeps_from; /* what is over by then is dropped */
    uint32_t clock_event;
    bool has_wakings;
    uint64_t first_time, last_time;
    RS_VECTOR(struct rs_life) all;
    struct rs_map by_tid;
    RS_VECTOR(struct rs_life) unborn; /* forked, and in no record of their own yet */
    struct rs_map unborn_by_tid;
    const struct rs_profile *profile; /* these two from rs_lives_seal on */
    const struct rs_renumbering *numbers;
};

/* The analysis must have `wall`. Fails, with advice, when the recording has no switches. */
int rs_lives_start(struct rs_lives *lives, struct rs_totals *totals, struct rs_error *error);
/* An analyser's `record` and `sample`, for a state that begins with its lives. */
bool rs_lives_record(void *state, struct rs_totals *totals, const struct rs_pipeline_item *item);
bool rs_lives_sample(void *state, struct rs_totals *totals, struct rs_analysed_sample *sample);
/* At `publish`, before anything is looked up; it borrows both for as long as that lasts. False when out of memory. */
bool rs_lives_seal(struct rs_lives *lives, const struct rs_profile *profile, const struct rs_renumbering *numbers);
void rs_lives_free(struct rs_lives *lives);

/* The thread's life, which is added if it is new; RS_NONE when out of memory. */
uint32_t rs_life_of(struct rs_lives *lives, const struct rs_thread *thread);

/* The position of the first that ends after `time`; the count when there is none. */
size_t rs_life_wait_after(const struct rs_life *life, uint64_t time);
size_t rs_life_sample_after(const struct rs_life *life, uint64_t time);

static inline const struct rs_thread *rs_lives_thread(const struct rs_lives *lives, uint32_t name)
{
    return lives->totals->threads.items[name];
}

/* Once sealed. */
static inline const char *rs_lives_comm(const struct rs_lives *lives, uint32_t name)
{
    return lives->profile->threads.items[lives->numbers->threads[name]].comm;
}

#endif
