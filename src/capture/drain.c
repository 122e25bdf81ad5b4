/* SPDX-License-Identifier: MIT */
#include "capture/drain.h"

#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/fork.h"
#include "base/thread.h"

/* A record is stamped before it is written. One that takes longer than this to appear may come out of order. */
#define SETTLING_TIME (10 * RS_MILLISECOND)
/* Waking the consumer costs as much as many samples do, so it waits for this much, or this long. */
#define WORTHWHILE_LOAD (4 * RS_MIB)
#define LONGEST_SILENCE (90 * RS_MILLISECOND)
#define BRISK_SILENCE (45 * RS_MILLISECOND)
#define HURRY_TIME (150 * RS_MILLISECOND)
#define SPARES_FREED_EACH_SECOND 4

struct rs_drain {
    struct rs_drain_settings settings;
    struct rs_fork_guard fork_guard;
    pthread_t thread;
    bool running;
    bool owes_load; /* the consumer has drained for itself, and not yet taken the result */
    int stop_event, ready_event;
    int all_rings, urgent_rings;                 /* epoll sets; the second lacks the tracking channel */
    _Atomic uint64_t hurries_until, brisk_until; /* see rs_drain_hurry */

    pthread_mutex_t channel_lock;
    RS_VECTOR(struct rs_channel *) channels;
    uint64_t settling, settling_since; /* the newest record's time, and ours when it was */
    uint64_t marked;                   /* the time of the last mark */
    uint64_t urgent;                   /* the time of the last mapping or trigger */
    uint64_t last_upkeep, last_notice;
    uint64_t lost_by_removed; /* only triggers are removed */

    /* Held only to swap and copy these. */
    pthread_mutex_t handover_lock;
    struct rs_load waiting;
    struct rs_chunk *returned;     /* spares from the consumer */
    struct rs_drain_status status; /* written under both locks */
    bool filling, came_too_early;  /* a round has the load; the consumer came for it meanwhile */
};

void rs_drain_lock(struct rs_drain *drain)
{
    pthread_mutex_lock(&drain->channel_lock);
}

void rs_drain_unlock(struct rs_drain *drain)
{
    pthread_mutex_unlock(&drain->channel_lock);
}

static void unwatch(struct rs_drain *drain, const struct rs_channel *channel)
{
    epoll_ctl(drain->all_rings, EPOLL_CTL_DEL, channel->descriptor, NULL);
    epoll_ctl(drain->urgent_rings, EPOLL_CTL_DEL, channel->descriptor, NULL);
}

static void drain_channel(struct rs_drain *drain, struct rs_channel *channel, size_t backlog, struct rs_load *out)
{
    if (!channel->ended && channel->descriptor >= 0 && channel->ops->poll && !channel->ops->poll(channel)) {
        channel->ended = true;
        unwatch(drain, channel);
    }
    /* Samples that find no room are counted. Lost mappings would spoil the names of those that do. */
    if (out->size <= backlog || (channel->kind == RS_CHANNEL_TRACKING && out->size / 2 <= backlog))
        channel->ops->drain(channel, out);
}

static void keep_up(struct rs_drain *drain, struct rs_load *load, uint64_t now)
{
    if (now - drain->last_upkeep < RS_SECOND)
        return;
    drain->last_upkeep = now;
    /* What a burst needed is given back by and by. */
    for (int i = 0; i < SPARES_FREED_EACH_SECOND && load->spares && load->spares->link; i++) {
        struct rs_chunk *chunk = load->spares;
        load->spares = chunk->link;
        chunk->link = NULL;
        rs_chunks_free(chunk);
    }
    for (size_t i = 0; i < drain->channels.count; i++)
        if (drain->channels.items[i]->ops->keep_up)
            drain->channels.items[i]->ops->keep_up(drain->channels.items[i]);
}

static struct rs_drain_status drain_channels(struct rs_drain *drain, size_t backlog, struct rs_load *load)
{
    struct rs_drain_status status = {.newest = drain->status.newest,
                                     .lost[RS_CHANNEL_TRIGGER] = drain->lost_by_removed};
    for (size_t i = 0; i < drain->channels.count; i++) {
        struct rs_channel *channel = drain->channels.items[i];
        drain_channel(drain, channel, backlog, load);
        status.newest = RS_MAX(status.newest, channel->newest);
        status.lost[channel->kind] += channel->lost;
        if (channel->kind == RS_CHANNEL_TRACKING) {
            status.target_ended = channel->ended;
            status.tracking_overflows = channel->overflows;
        }
        if (channel->kind == RS_CHANNEL_TRACKING || (channel->kind == RS_CHANNEL_TRIGGER && channel->descriptor >= 0))
            drain->urgent = RS_MAX(drain->urgent, channel->newest);
    }
    return status;
}

/* How long the consumer may be left asleep once there is something for it. */
static uint64_t allowed_silence(const struct rs_drain *drain, uint64_t now)
{
    if (drain->urgent > drain->marked || now < atomic_load_explicit(&drain->hurries_until, memory_order_relaxed))
        return 0;
    return now < atomic_load_explicit(&drain->brisk_until, memory_order_relaxed) ? BRISK_SILENCE : LONGEST_SILENCE;
}

/* The time to the next round while records are awaited; or 0. */
static uint64_t hurried_interval(const struct rs_drain *drain, uint64_t now)
{
    uint64_t silence = allowed_silence(drain, now);
    if (silence != BRISK_SILENCE)
        return silence ? 0 : SETTLING_TIME;
    /* One round comes just before the silence ends, so that the one after it can mark nearly all. */
    uint64_t lull = BRISK_SILENCE - SETTLING_TIME / 2;
    bool is_settling = now - drain->last_notice >= lull - SETTLING_TIME && drain->settling > drain->marked;
    return is_settling ? SETTLING_TIME : lull;
}

/* One round, under the channel lock. */
static void drain_all(struct rs_drain *drain, bool everything)
{
    pthread_mutex_lock(&drain->handover_lock);
    struct rs_load load = drain->waiting;
    struct rs_chunk *returned = drain->returned;
    drain->waiting = (struct rs_load){0};
    drain->returned = NULL;
    drain->filling = true;
    pthread_mutex_unlock(&drain->handover_lock);
    rs_chunks_recycle(&load.spares, returned);

    uint64_t now = rs_now();
    uint64_t silence = allowed_silence(drain, now);
    struct rs_drain_status status = drain_channels(drain, everything ? SIZE_MAX : drain->settings.backlog, &load);
    bool has_limited = rs_limit_channels(drain->channels.items, drain->channels.count, now);
    /* A mark needs no knowledge of the records' clock: what is older than a record seen a while ago is written by now.
     */
    uint64_t mark = everything ? status.newest : 0;
    if (!everything && now - drain->settling_since >= SETTLING_TIME && load.size <= drain->settings.backlog) {
        mark = drain->settling;
        drain->settling = status.newest;
        drain->settling_since = rs_now();
    }
    if (load.gap.from && !load.gap.until)
        load.gap.until = RS_MAX(status.newest, load.gap.from);
    if (mark > drain->marked)
        load.mark = drain->marked = mark;
    keep_up(drain, &load, now);

    bool is_news = has_limited || status.target_ended != drain->status.target_ended || load.size >= WORTHWHILE_LOAD ||
                   (load.mark && (everything || now - drain->last_notice >= silence));
    pthread_mutex_lock(&drain->handover_lock);
    drain->waiting = load;
    drain->status = status;
    is_news |= drain->came_too_early;
    drain->filling = drain->came_too_early = false;
    pthread_mutex_unlock(&drain->handover_lock);
    if (is_news) {
        drain->last_notice = now;
        eventfd_write(drain->ready_event, 1);
    }
}

static void *run(void *argument)
{
    struct rs_drain *drain = argument;
    pthread_setname_np(pthread_self(), "ringside-drain");
    rs_thread_become_prompt(!drain->settings.keeps_priority);
    for (uint64_t hurried = 0;;) {
        /* A mapping goes on as soon as it has settled, so that its file is pinned while its process lives. */
        struct pollfd waits[] = {
            {.fd = drain->stop_event, .events = POLLIN},
            {.fd = hurried == SETTLING_TIME ? drain->urgent_rings : drain->all_rings, .events = POLLIN},
        };
        poll(waits, RS_COUNT_OF(waits), (int)((hurried ? hurried : drain->settings.idle_time) / RS_MILLISECOND));
        if (waits[0].revents)
            return NULL;
        rs_drain_lock(drain);
        drain_all(drain, false);
        hurried = hurried_interval(drain, rs_now());
        rs_drain_unlock(drain);
    }
}

struct rs_drain *rs_drain_new(const struct rs_drain_settings *settings, struct rs_error *error)
{
    struct rs_drain *drain = rs_new(sizeof *drain, error);
    if (!drain)
        return NULL;
    *drain = (struct rs_drain){
        .settings = *settings,
        .channel_lock = PTHREAD_MUTEX_INITIALIZER,
        .handover_lock = PTHREAD_MUTEX_INITIALIZER,
        .stop_event = -1,
        .ready_event = -1,
        .all_rings = -1,
        .urgent_rings = -1,
    };
    if ((drain->stop_event = eventfd(0, EFD_CLOEXEC)) < 0 ||
        (drain->ready_event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) < 0 ||
        (drain->all_rings = epoll_create1(EPOLL_CLOEXEC)) < 0 ||
        (drain->urgent_rings = epoll_create1(EPOLL_CLOEXEC)) < 0) {
        rs_fail_errno(error, "cannot set up the thread that drains the rings");
        rs_drain_free(drain);
        return NULL;
    }
    return drain;
}

void rs_drain_free(struct rs_drain *drain)
{
    if (!drain)
        return;
    rs_drain_stop(drain);
    rs_fork_guard_remove(&drain->fork_guard);
    rs_file_close(&drain->stop_event);
    rs_file_close(&drain->ready_event);
    rs_file_close(&drain->all_rings);
    rs_file_close(&drain->urgent_rings);
    for (size_t i = 0; i < drain->channels.count; i++)
        drain->channels.items[i]->ops->free(drain->channels.items[i]);
    rs_vector_free(&drain->channels);
    rs_load_free(&drain->waiting);
    rs_chunks_free(drain->returned);
    free(drain);
}

int rs_drain_add(struct rs_drain *drain, struct rs_channel *channel, struct rs_error *error)
{
    int fd = channel->descriptor, result = 0;
    struct epoll_event readable = {.events = EPOLLIN};
    rs_drain_lock(drain);
    if (channel->descriptor >= 0 &&
        (epoll_ctl(drain->all_rings, EPOLL_CTL_ADD, fd, &readable) < 0 ||
         (channel->kind != RS_CHANNEL_TRACKING && epoll_ctl(drain->urgent_rings, EPOLL_CTL_ADD, fd, &readable) < 0)))
        result = rs_fail_errno(error, "cannot wait on the rings");
    else if (!rs_vector_push(&drain->channels, channel))
        result = rs_fail_memory(error);
    if (result < 0)
        unwatch(drain, channel);
    rs_drain_unlock(drain);
    if (result < 0)
        channel->ops->free(channel);
    return result;
}

void rs_drain_remove(struct rs_drain *drain, struct rs_channel *channel)
{
    rs_drain_lock(drain);
    if (channel->descriptor >= 0 || !channel->ops->is_empty || !channel->ops->is_empty(channel))
        drain_all(drain, false);
    if (channel->descriptor >= 0)
        unwatch(drain, channel);
    drain->lost_by_removed += channel->lost;
    size_t kept = 0;
    for (size_t i = 0; i < drain->channels.count; i++)
        if (drain->channels.items[i] != channel)
            drain->channels.items[kept++] = drain->channels.items[i];
    drain->channels.count = kept;
    rs_drain_unlock(drain);
    channel->ops->free(channel);
}

struct rs_channel *rs_drain_channel(const struct rs_drain *drain, size_t index)
{
    return index < drain->channels.count ? drain->channels.items[index] : NULL;
}

static void leave_to_parent(struct rs_fork_guard *guard)
{
    const struct rs_drain *drain = RS_CONTAINER_OF(guard, struct rs_drain, fork_guard);
    for (size_t i = 0; i < drain->channels.count; i++)
        if (drain->channels.items[i]->ops->leave_to_parent)
            drain->channels.items[i]->ops->leave_to_parent(drain->channels.items[i]);
}

int rs_drain_start(struct rs_drain *drain, struct rs_error *error)
{
    drain->fork_guard = (struct rs_fork_guard){&drain->channel_lock, leave_to_parent};
    rs_fork_guard_add(&drain->fork_guard);
    int result = rs_thread_start(&drain->thread, run, drain);
    drain->running = result == 0;
    return result < 0 ? rs_fail(error, -result, "cannot start the thread that drains the rings: %s", strerror(-result))
                      : 0;
}

void rs_drain_stop(struct rs_drain *drain)
{
    if (!drain->running)
        return;
    eventfd_write(drain->stop_event, 1);
    pthread_join(drain->thread, NULL);
    drain->running = false;
}

void rs_drain_hurry(struct rs_drain *drain, bool fully)
{
    atomic_store_explicit(fully ? &drain->hurries_until : &drain->brisk_until, rs_now() + HURRY_TIME,
                          memory_order_relaxed);
}

void rs_drain_now(struct rs_drain *drain)
{
    rs_drain_lock(drain);
    drain_all(drain, true);
    rs_drain_unlock(drain);
    drain->owes_load = true;
}

struct rs_load rs_drain_take(struct rs_drain *drain, struct rs_chunk *spares)
{
    eventfd_t count;
    eventfd_read(drain->ready_event, &count);
    /* A round that began since then has that load in hand. */
    if (drain->owes_load)
        rs_drain_lock(drain);
    pthread_mutex_lock(&drain->handover_lock);
    struct rs_load load = drain->waiting;
    drain->waiting = (struct rs_load){.spares = load.spares};
    drain->came_too_early = drain->filling;
    rs_chunks_recycle(&drain->returned, spares);
    pthread_mutex_unlock(&drain->handover_lock);
    if (drain->owes_load)
        rs_drain_unlock(drain);
    drain->owes_load = false;
    load.spares = NULL;
    return load;
}

int rs_drain_descriptor(const struct rs_drain *drain)
{
    return drain->ready_event;
}

struct rs_drain_status rs_drain_status(struct rs_drain *drain)
{
    pthread_mutex_lock(&drain->handover_lock);
    struct rs_drain_status status = drain->status;
    pthread_mutex_unlock(&drain->handover_lock);
    return status;
}
