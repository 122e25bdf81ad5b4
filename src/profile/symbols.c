/* SPDX-License-Identifier: MIT */
#include "profile/symbols.h"

#include <stdatomic.h>

#include "base/thread.h"

enum {
    MOST_HELPERS = 15
};

struct lookup {
    uint32_t object, location;
    uint64_t offset;
};

/* The lookups of one object. */
struct run {
    const struct lookup *first;
    size_t count;
};

struct job {
    const struct rs_stacks *stacks;
    unsigned flags;
    struct rs_symbol *symbols;
    RS_VECTOR(struct lookup) lookups;
    RS_VECTOR(struct run) runs;
    atomic_size_t next_run;
    atomic_bool failed;
};

static int by_place(const void *left, const void *right)
{
    const struct lookup *a = left, *b = right;
    return a->object != b->object ? RS_COMPARE(a->object, b->object) : RS_COMPARE(a->offset, b->offset);
}

static int longest_first(const void *left, const void *right)
{
    return RS_COMPARE(((const struct run *)right)->count, ((const struct run *)left)->count);
}

static bool plan(struct job *job, const bool *wanted)
{
    for (uint32_t i = 0; i < job->stacks->locations.count; i++) {
        const struct rs_location *location = &job->stacks->locations.items[i];
        if (wanted[i] && location->object &&
            !rs_vector_push(&job->lookups, (struct lookup){location->object->index, i, location->offset}))
            return false;
    }
    rs_vector_sort(&job->lookups, by_place);
    for (size_t i = 0; i < job->lookups.count; i++) {
        const struct lookup *lookup = &job->lookups.items[i];
        if ((!i || lookup->object != lookup[-1].object) && !rs_vector_push(&job->runs, (struct run){lookup, 0}))
            return false;
        job->runs.items[job->runs.count - 1].count++;
    }
    rs_vector_sort(&job->runs, longest_first);
    return true;
}

static void *look_up(void *argument)
{
    struct job *job = argument;
    for (size_t next; (next = job->next_run++) < job->runs.count;) {
        struct run run = job->runs.items[next];
        for (const struct lookup *lookup = run.first; lookup < run.first + run.count; lookup++) {
            const struct rs_location *location = &job->stacks->locations.items[lookup->location];
            if (rs_symbolize(job->stacks->symbolizer, location->object, location->epoch, location->offset, job->flags,
                             &job->symbols[lookup->location]) < 0)
                job->failed = true;
        }
    }
    return NULL;
}

bool rs_symbolize_locations(const struct rs_stacks *stacks, const bool *wanted, unsigned flags, unsigned threads,
                            struct rs_symbol *symbols)
{
    struct job job = {.stacks = stacks, .flags = flags, .symbols = symbols};
    bool planned = plan(&job, wanted);
    if (planned) {
        pthread_t helpers[MOST_HELPERS];
        size_t started = 0;
        while (started < MOST_HELPERS && started + 1 < RS_MIN(threads, job.runs.count) &&
               rs_thread_start(&helpers[started], look_up, &job) == 0)
            started++;
        look_up(&job);
        while (started)
            pthread_join(helpers[--started], NULL);
    }
    rs_vector_free(&job.lookups);
    rs_vector_free(&job.runs);
    return planned && !job.failed;
}
