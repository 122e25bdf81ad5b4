/* SPDX-License-Identifier: MIT */
#include "flight/call_timer.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/vector.h"
#include "unwind/chain.h"

/* Calls whose end went unseen pile up at new stack addresses; past this many, the table starts afresh. */
#define MAX_CALLS 65536
/* A slow call that nothing has shown for this long has ended unseen. */
#define SILENCE RS_SECOND
/* The bits of a return address that no arm64 signature touches. */
#define ADDRESS_BITS ((UINT64_C(1) << 39) - 1)

struct call {
    struct rs_call_point entry;
    uint64_t alive_at;
    bool only_caller, waits, watched;
};

/* Not by thread: a coroutine may begin a call on one and end it on another. */
static uint64_t key_of(const struct rs_call_point *point)
{
    return rs_hash_pair(rs_hash_u64(point->frame), point->pid);
}

/* No stack is at so low an address. */
static bool is_assumed(const struct call *call)
{
    return call->entry.frame == call->entry.tid;
}

static bool is_slow(const struct rs_call_timer *timer, const struct call *call)
{
    return call->alive_at - call->entry.time >= timer->trigger->duration;
}

static void note_alive(struct rs_call_timer *timer, struct call *call, uint64_t time, bool waits)
{
    call->alive_at = RS_MAX(call->alive_at, time);
    call->waits = waits;
    timer->watched_count -= call->watched;
    call->watched = waits || is_slow(timer, call);
    timer->watched_count += call->watched;
}

static void end_call(struct rs_call_timer *timer, struct call *call)
{
    if (is_slow(timer, call)) {
        struct rs_firing firing = rs_firing_of(RS_TRIGGER_SLOW, timer->trigger->text, call->alive_at);
        firing.start = call->entry.time;
        firing.pid = call->entry.pid;
        firing.tid = call->entry.tid;
        timer->fire(timer->context, &firing);
    }
    timer->watched_count -= call->watched;
    rs_map_remove(&timer->calls, key_of(&call->entry));
    free(call);
}

bool rs_call_timer_enter(struct rs_call_timer *timer, const struct rs_call_point *point, bool only_caller)
{
    struct call *earlier = rs_map_pointer(&timer->calls, key_of(point));
    if (earlier)
        end_call(timer, earlier);
    if (timer->calls.count >= MAX_CALLS || timer->threads.count >= MAX_CALLS)
        rs_call_timer_clear(timer);
    struct call *call = malloc(sizeof *call);
    struct rs_map_entry *thread = call ? rs_map_insert(&timer->threads, point->tid) : NULL;
    struct rs_map_entry *entry = thread ? rs_map_insert(&timer->calls, key_of(point)) : NULL;
    if (!entry) {
        free(call);
        return false;
    }
    *call = (struct call){*point, point->time, only_caller};
    thread->value = entry->key;
    entry->pointer = call;
    return true;
}

static bool same_address(uint64_t a, uint64_t b)
{
    return !((a ^ b) & ADDRESS_BITS);
}

uint64_t rs_call_timer_start_of(const struct rs_call_timer *timer, const struct rs_call_point *point)
{
    const struct call *call = rs_map_pointer(&timer->calls, key_of(point));
    return call ? call->entry.time : 0;
}

bool rs_call_timer_leave(struct rs_call_timer *timer, const struct rs_call_point *point)
{
    struct call *call = rs_map_pointer(&timer->calls, key_of(point));
    if (!call)
        return false;
    bool returns = same_address(call->entry.return_address, point->return_address);
    if (returns)
        note_alive(timer, call, point->time, false);
    end_call(timer, call);
    return returns;
}

static struct call *last_call_of(const struct rs_call_timer *timer, uint32_t tid)
{
    const struct rs_map_entry *thread = rs_map_find(&timer->threads, tid);
    struct call *call = thread ? rs_map_pointer(&timer->calls, thread->value) : NULL;
    return call && call->entry.tid == tid ? call : NULL;
}

/* After a tail call the function has no frame, but the place that called it still waits for it. */
bool rs_stack_shows_call(const struct rs_stack_sighting *sighting, uint64_t caller)
{
    for (size_t i = 0, count = rs_chain_proven_count(sighting->chain, sighting->count); i < count; i++) {
        uint64_t address = sighting->chain[i];
        bool is_return_address = i && !rs_chain_is_marker(sighting->chain[i - 1]);
        if ((address > sighting->start && address < sighting->end) ||
            (caller && address == caller && is_return_address))
            return true;
    }
    return false;
}

/* A goroutine may bring along a call that it began on another thread, after this one began and ended unseen. */
static bool may_be_younger(const struct rs_call_timer *timer, const struct call *call,
                           const struct rs_stack_sighting *sighting)
{
    if (!call->entry.on_goroutine ||
        (!sighting->begins_wait && sighting->time - call->entry.time < timer->trigger->duration))
        return false;
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(&timer->calls, entry));) {
        const struct call *other = entry->pointer;
        if (other->entry.pid == call->entry.pid && other->entry.time > call->entry.time)
            return true;
    }
    return false;
}

/* Whichever call a stack shows began no later than the thread's last one, so it has lasted at least as long. */
void rs_call_timer_sight(struct rs_call_timer *timer, const struct rs_stack_sighting *sighting)
{
    struct call *call = last_call_of(timer, sighting->tid);
    if (!call || is_assumed(call))
        return;
    if (rs_stack_shows_call(sighting, call->only_caller ? call->entry.return_address : 0) &&
        !may_be_younger(timer, call, sighting))
        note_alive(timer, call, sighting->time, sighting->begins_wait);
    else
        note_alive(timer, call, call->alive_at, false);
}

bool rs_call_timer_assume(struct rs_call_timer *timer, uint32_t pid, uint32_t tid, uint64_t since)
{
    return rs_call_timer_enter(timer, &(struct rs_call_point){since, pid, tid, .frame = tid}, false);
}

void rs_call_timer_prove(struct rs_call_timer *timer, uint32_t tid, uint64_t time, bool begins_wait)
{
    struct call *call = last_call_of(timer, tid);
    if (call)
        note_alive(timer, call, time, begins_wait);
}

void rs_call_timer_wake(struct rs_call_timer *timer, uint32_t tid, uint64_t time)
{
    struct call *call = last_call_of(timer, tid);
    if (call && call->waits)
        note_alive(timer, call, time, false);
}

void rs_call_timer_end_thread(struct rs_call_timer *timer, uint32_t tid)
{
    struct call *call = last_call_of(timer, tid);
    if (call)
        end_call(timer, call);
    rs_map_remove(&timer->threads, tid);
}

static void end_overdue(struct rs_call_timer *timer, uint64_t time, uint64_t patience)
{
    RS_VECTOR(struct call *) overdue = {0};
    for (const struct rs_map_entry *entry = NULL;
         timer->watched_count && (entry = rs_map_next(&timer->calls, entry));) {
        struct call *call = entry->pointer;
        if (call->waits)
            note_alive(timer, call, time, true);
        bool is_overdue =
            time >= call->entry.time + timer->trigger->duration + patience || time >= call->alive_at + SILENCE;
        if (is_slow(timer, call) && is_overdue && !rs_vector_push(&overdue, call))
            break;
    }
    for (size_t i = 0; i < overdue.count; i++)
        end_call(timer, overdue.items[i]);
    rs_vector_free(&overdue);
}

void rs_call_timer_tick(struct rs_call_timer *timer, uint64_t time)
{
    end_overdue(timer, time, timer->patience);
}

void rs_call_timer_finish(struct rs_call_timer *timer, uint64_t time)
{
    end_overdue(timer, time, 0);
}

void rs_call_timer_clear(struct rs_call_timer *timer)
{
    rs_map_free_objects(&timer->calls);
    rs_map_free(&timer->threads);
    timer->watched_count = 0;
}
