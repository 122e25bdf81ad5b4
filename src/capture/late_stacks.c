/* SPDX-License-Identifier: MIT */
#include "capture/late_stacks.h"

#include <sys/timerfd.h>
#include <unistd.h>

#include "base/file.h"
#include "capture/describe.h"

#define SHORTEST_WAIT (2 * RS_MILLISECOND)
/* Half of the budget is kept for waits that have come this far. */
#define LONG_WAIT (5 * RS_MILLISECOND)
#define MEMORY_TIME (RS_SECOND / 4)
/* No ring is drained meanwhile. */
#define MOST_READS_IN_ROUND 48

/* A thread's last record. */
struct wait {
    uint64_t time;
    uint64_t due; /* when to read it, or else to forget it */
    uint32_t pid, tid, cpu;
    bool needs_stack;
};

int rs_late_stacks_init(struct rs_late_stacks *late, struct rs_session *session, const struct rs_channel_ops *ops,
                        unsigned percent, struct rs_error *error)
{
    int timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    *late = (struct rs_late_stacks){{ops, RS_CHANNEL_SAMPLES, .descriptor = timer}, session, percent};
    return timer < 0 ? rs_fail_errno(error, "cannot make a timer") : 0;
}

void rs_late_stacks_release(struct rs_late_stacks *late)
{
    rs_map_free_objects(&late->waits);
    rs_file_close(&late->channel.descriptor);
}

bool rs_late_stacks_poll(struct rs_channel *channel)
{
    uint64_t expirations;
    return !RS_CONTAINER_OF(channel, struct rs_late_stacks, channel)->round ||
           read(channel->descriptor, &expirations, sizeof expirations) != 0;
}

void rs_late_stacks_leave_to_parent(const struct rs_channel *channel)
{
    rs_file_close(&(int){channel->descriptor});
}

void rs_late_stacks_set_rounds(struct rs_late_stacks *late, uint64_t interval)
{
    struct timespec round = {.tv_nsec = (long)interval};
    if (interval != late->round)
        timerfd_settime(late->channel.descriptor, 0, &(struct itimerspec){round, round}, NULL);
    late->round = interval;
    if (!interval)
        rs_map_free_objects(&late->waits);
}

void rs_late_stacks_note(struct rs_late_stacks *late, const struct rs_layout *layout,
                         const struct perf_event_header *record, bool needs_stack)
{
    uint32_t tid = rs_record_tid(layout, record);
    struct wait *wait = (int32_t)tid > 0 ? rs_map_object(&late->waits, tid, sizeof *wait) : NULL;
    if (!wait)
        return;
    /* Each CPU has its ring, so a thread that moves is not told of in order. */
    uint64_t time = rs_record_time(layout, record), due = time + (needs_stack ? SHORTEST_WAIT : MEMORY_TIME);
    if (time >= wait->time)
        *wait =
            (struct wait){time, due, rs_record_pid(layout, record), tid, rs_record_cpu(layout, record), needs_stack};
}

static bool read_stack(struct rs_late_stacks *late, const struct wait *wait, struct rs_load *load)
{
    struct rs_buffer sample = {0};
    struct rs_description description = {&sample,
                                         &rs_session_header(late->session)->events.items[late->channel.first_event],
                                         rs_session_now(late->session), .python = rs_session_python(late->session)};
    void *room = rs_describe_wait(&description, (pid_t)wait->pid, (pid_t)wait->tid, (int)wait->cpu) == 0 && sample.size
                     ? rs_load_room(load, sample.size)
                     : NULL;
    if (room) {
        memcpy(room, sample.data, sample.size);
        load->last->size += sample.size;
        late->channel.newest = description.time;
    }
    rs_buffer_free(&sample);
    return room != NULL;
}

static int oldest_first(const void *a, const void *b)
{
    return RS_COMPARE((*(struct wait *const *)a)->time, (*(struct wait *const *)b)->time);
}

static bool may_read(const struct rs_late_stacks *late, uint64_t age, uint64_t now)
{
    return age < LONG_WAIT ? now >= rs_budget_recovers_at(&late->budget) : !rs_budget_is_spent(&late->budget, now);
}

/* The oldest come first, so however many there are, the longest get theirs. */
bool rs_late_stacks_read(struct rs_late_stacks *late, struct rs_load *load)
{
    RS_VECTOR(struct wait *) due = {0};
    uint64_t time = rs_session_now(late->session), now = rs_now(), began = 0;
    size_t wanted = 0, reads = 0;
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(&late->waits, entry));) {
        struct wait *wait = entry->pointer;
        wanted += wait->needs_stack;
        if (time > wait->due && !rs_vector_push(&due, wait))
            break;
    }
    if (due.count > 1)
        qsort(due.items, due.count, sizeof(struct wait *), oldest_first);
    for (size_t i = 0; i < due.count; i++) {
        struct wait *wait = due.items[i];
        uint64_t age = time - wait->time;
        if (wait->needs_stack && (reads == MOST_READS_IN_ROUND || !may_read(late, age, now)))
            continue;
        if (wait->needs_stack && !reads++)
            began = rs_clock_read(CLOCK_THREAD_CPUTIME_ID);
        /* A thread in a system call may run for a while before it sleeps. */
        if (wait->needs_stack && !read_stack(late, wait, load) && age < MEMORY_TIME) {
            wait->due = time + age;
            continue;
        }
        wanted -= wait->needs_stack;
        rs_map_remove(&late->waits, wait->tid);
        free(wait);
    }
    if (reads)
        rs_budget_spend(&late->budget, now, (rs_clock_read(CLOCK_THREAD_CPUTIME_ID) - began) / late->percent);
    rs_vector_free(&due);
    return wanted != 0;
}
