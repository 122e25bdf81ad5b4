/* SPDX-License-Identifier: MIT */
/* A session's life, and its records as a source. */
#include "capture/session.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/text.h"
#include "capture/attach.h"
#include "capture/command_reader.h"
#include "capture/describe.h"
#include "capture/metering.h"
#include "capture/plan_header.h"
#include "capture/procfs.h"
#include "capture/provider.h"
#include "capture/python.h"
#include "capture/repairs.h"
#include "capture/wait_limiter.h"
#include "stream/queue.h"

#define DEFAULT_BACKLOG (256 * RS_MIB)
/* With `dumps`, this much waiting data causes one. */
#define LARGEST_HOLD (64 * RS_MIB)

struct rs_session {
    struct rs_source source;
    struct rs_session_settings settings;
    struct rs_plan plan;
    struct rs_header header;
    struct rs_cpus *cpus;
    struct rs_drain *drain;
    struct rs_attached channels;
    struct rs_wait_limiter *wait_limiter; /* the drain's; or NULL */
    struct rs_cpython_observer *python;   /* may be NULL */
    struct rs_python_search python_search;
    struct rs_command_reader *command_reader; /* may be NULL */
    struct rs_queue *queue;
    struct rs_cpu_meter meter;
    struct rs_metered metered;

    rs_trace_fn *take_trace;
    void *trace_context;

    size_t held;     /* with `dumps`: bytes that were fed since the last one */
    uint64_t dumped; /* the newest time that a dump has given */

    bool stopped, finished;
    uint64_t start_time, end_time;
    uint64_t clock_offset; /* of our time namespace */
    uint64_t mark;         /* the time up to which records were let out */
    uint64_t untold_samples, untold_records, unexplained_loss;
    uint64_t last_telling; /* when the kernel was last asked for its count of lost samples */
    /* When /proc was last read to replace lost mappings, and how often the tracking rings had been full by then. */
    uint64_t last_healing, healed_overflows;
};

void rs_session_warn(const struct rs_session *session, const char *format, ...)
{
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (session->settings.warn)
        session->settings.warn(session->settings.context, message);
}

static int add_description(struct rs_session *session, struct rs_buffer *records, int result, struct rs_error *error)
{
    if (result < 0)
        result = rs_fail_memory(error);
    else if (records->size)
        result = rs_queue_add(session->queue, records->data, records->size, error);
    rs_buffer_free(records);
    return result;
}

static int add_loss(struct rs_session *session, uint32_t event, uint64_t samples, uint64_t time, struct rs_error *error)
{
    struct rs_buffer records = {0};
    struct rs_description description = {&records, &session->header.events.items[event], time};
    struct rs_record lost = {.type = PERF_RECORD_LOST, .lost = {rs_event_id_in_file(event), samples}};
    return add_description(session, &records, samples ? rs_describe_record(&description, &lost, 0, 0) : 0, error);
}

/*
 * The kernel tells of a loss with the ring's next record, which never comes if the target has ended or sleeps, and a
 * snapshot cannot wait for the session to stop. Asking reads every descriptor, so it is not done at each overflow.
 * 1 when it has added a record.
 */
static int tell_loss_early(struct rs_session *session, struct rs_error *error)
{
    uint64_t now = rs_now();
    if (session->stopped || now - session->last_telling < RS_SECOND / 4)
        return 0;
    struct rs_channel *channel;
    int result = 0;
    bool has_told = false;
    for (size_t i = 0; result >= 0 && (channel = rs_drain_channel(session->drain, i)); i++) {
        if (channel->kind != RS_CHANNEL_SAMPLES)
            continue;
        rs_drain_lock(session->drain);
        uint64_t time = RS_MAX(channel->newest, session->mark), untold = 0;
        if (channel->overflows != channel->told_overflows) {
            untold = rs_channel_untold_loss(channel);
            channel->lost += untold;
            channel->told_early += untold;
            channel->told_overflows = channel->overflows;
            session->last_telling = now;
        }
        rs_drain_unlock(session->drain);
        result = add_loss(session, channel->first_event, untold, time, error);
        has_told |= untold != 0;
    }
    return result < 0 ? result : has_told;
}

/* Moves the drain's load into the queue. 1 when that lets records out; otherwise 0. */
static int feed(struct rs_session *session, bool obey_mark, struct rs_error *error)
{
    struct rs_load load = rs_drain_take(session->drain, rs_queue_take_spares(session->queue));
    int result = !load.gap.from || rs_repairs_expect_gap(session->source.repairs, load.gap) ? 0 : rs_fail_memory(error);
    for (struct rs_chunk *chunk; result >= 0 && (chunk = rs_load_take_chunk(&load));) {
        session->held += RS_MAX(chunk->size, RS_CHUNK_SIZE / 8);
        result = rs_queue_adopt(session->queue, chunk, error);
    }
    struct rs_aux_piece piece;
    for (size_t at = 0; result >= 0 && session->take_trace && rs_load_next_trace(&load, &at, &piece);)
        result = session->take_trace(session->trace_context, &piece, error);
    int told = result >= 0 && obey_mark ? tell_loss_early(session, error) : 0;
    result = told < 0 ? told : result;
    bool advances = result >= 0 && obey_mark && (load.mark || told);
    if (advances) {
        session->mark = RS_MAX(session->mark, load.mark);
        result = rs_queue_advance(session->queue, session->mark, error);
    }
    rs_load_free(&load);
    return result < 0 ? result : advances;
}

static int finish(struct rs_session *session, struct rs_error *error)
{
    const struct rs_channel *channel;
    int result = 0;
    for (size_t i = 0; result >= 0 && (channel = rs_drain_channel(session->drain, i)); i++)
        if (channel->kind == RS_CHANNEL_SAMPLES && channel->overflows)
            result = add_loss(session, channel->first_event, rs_channel_untold_loss(channel), session->end_time, error);
    session->finished = true;
    return result < 0 ? result : rs_queue_finish(session->queue, error);
}

static void meter(struct rs_session *session, bool on)
{
    rs_meter_switch(&session->meter, &session->metered, rs_session_now(session), on);
}

/* What must be done now and then, on the consumer's thread. */
static int keep_up(struct rs_session *session, struct rs_error *error)
{
    uint64_t now = rs_now();
    if (session->stopped)
        return 0;
    rs_meter_keep_up(&session->meter, &session->metered, rs_session_now(session));
    rs_wait_limiter_warn(session->wait_limiter, false);
    if (session->settings.dumps) {
        rs_drain_lock(session->drain);
        uint64_t last_change = session->channels.tracking->base.newest;
        rs_drain_unlock(session->drain);
        rs_search_for_python(session, &session->python_search, last_change);
    }
    struct rs_buffer waits = {0};
    int result = rs_describe_python_waits(session, &waits);
    waits.size = session->meter.on ? waits.size : 0;
    if ((result = add_description(session, &waits, result, error)) < 0)
        return result;
    if (session->settings.dumps && session->held > LARGEST_HOLD)
        return rs_session_dump(session, error);

    uint64_t overflows = rs_drain_status(session->drain).tracking_overflows;
    if (overflows == session->healed_overflows || now - session->last_healing < RS_SECOND)
        return 0;
    session->healed_overflows = overflows;
    session->last_healing = now;
    return rs_session_describe_again(session, error);
}

static int next_batch(struct rs_source *source, struct rs_item_batch **batch, struct rs_error *error)
{
    struct rs_session *session = RS_CONTAINER_OF(source, struct rs_session, source);
    int result = keep_up(session, error);
    while (result >= 0) {
        result = rs_source_next(rs_queue_source(session->queue), batch, error);
        if (result != -EAGAIN || session->finished)
            break;
        result = feed(session, !session->settings.dumps, error);
        if (result == 0)
            result = session->stopped ? finish(session, error) : -EAGAIN;
    }
    return result;
}

static void release_batch(struct rs_source *source, struct rs_item_batch *batch)
{
    rs_source_release(rs_queue_source(RS_CONTAINER_OF(source, struct rs_session, source)->queue), batch);
}

static void close_source(struct rs_source *source)
{
    rs_session_close(RS_CONTAINER_OF(source, struct rs_session, source));
}

static int attach(struct rs_session *session, struct rs_error *error)
{
    const struct rs_session_settings *settings = &session->settings;
    struct rs_drain_settings drain = {
        .backlog = settings->backlog ? settings->backlog : DEFAULT_BACKLOG,
        .idle_time = settings->plan.overwrite ? 5 * RS_SECOND : RS_SECOND / 10,
        .keeps_priority = !settings->may_raise_limits,
    };
    if (!(session->cpus = settings->target->cpus ? rs_cpus_ref(settings->target->cpus) : rs_cpus_online(error)))
        return -ENODEV;
    if (!(session->drain = rs_drain_new(&drain, error)))
        return -ENOMEM;
    int result = rs_attach(settings, &session->plan, session->cpus, session->drain, &session->channels, error);
    if (result < 0 || (result = rs_plan_fill_header(&session->plan, rs_session_events(session), settings->command_line,
                                                    &session->header, error)) < 0)
        return result;
    if (session->plan.tracking.attr.use_clockid)
        session->clock_offset = rs_time_namespace_offset(session->plan.tracking.attr.clockid);
    session->metered = (struct rs_metered){settings->target, session->cpus, session->drain, session->channels.tracking,
                                           rs_plan_wants_switches(&session->plan)};
    if (!settings->plan.no_runtimes && !rs_observe_python(session, &session->python))
        return rs_fail_memory(error);
    if (settings->plan.off_cpu && !settings->plan.overwrite &&
        !(session->wait_limiter = rs_wait_limiter_new(session, session->channels.switches, error)))
        return -ENOMEM;
    for (size_t i = 0; result == 0 && i < settings->plan.provider_count; i++) {
        struct rs_provider *provider = settings->plan.providers[i];
        if (provider->ops->open)
            result = provider->ops->open(provider, session, session->channels.provided[i], error);
    }
    if (result == 0 && !(session->queue = rs_queue_new(&session->header, 2 * (drain.backlog + LARGEST_HOLD), error)))
        return -ENOMEM;
    return result;
}

struct rs_session *rs_session_open(const struct rs_session_settings *settings, struct rs_error *error)
{
    static const struct rs_source_ops ops = {next_batch, release_batch, close_source};
    struct rs_session *session = rs_new(sizeof *session, error);
    if (!session)
        return NULL;
    session->settings = *settings;
    if (rs_capture_target_check(settings->target, error) < 0 ||
        rs_plan_init(&session->plan, &settings->plan, settings->target, error) < 0 || attach(session, error) < 0) {
        rs_session_close(session);
        return NULL;
    }
    bool overwrites = false;
    for (size_t i = 0; i < session->plan.events.count; i++)
        overwrites |= session->plan.events.items[i].attr.attr.write_backward;
    session->settings.dumps &= overwrites;
    session->source = (struct rs_source){&ops, &session->header, rs_queue_source(session->queue)->tally};
    if (!(session->source.repairs = rs_repairs_new(session))) {
        rs_fail_memory(error);
        rs_session_close(session);
        return NULL;
    }
    return session;
}

void rs_session_close(struct rs_session *session)
{
    if (!session)
        return;
    rs_drain_free(session->drain);
    rs_command_reader_free(session->command_reader);
    rs_cpython_observer_free(session->python);
    rs_queue_free(session->queue);
    rs_repairs_free(session->source.repairs);

    rs_header_free(&session->header);
    rs_plan_free(&session->plan);
    rs_cpu_meter_free(&session->meter);
    rs_cpus_unref(session->cpus);
    free(session);
}

static int describe_start(struct rs_session *session, struct rs_error *error)
{
    const struct rs_capture_target *target = session->settings.target;
    struct rs_buffer records = {0};
    struct rs_description description = {&records, &session->header.events.items[0]};
    bool sees_kernel = false;
    for (size_t i = 0; i < session->plan.events.count; i++)
        sees_kernel |= !session->plan.events.items[i].attr.attr.exclude_kernel;

    int result = sees_kernel ? rs_describe_kernel(&description) : 0;
    if (result == 0 && session->plan.tracking.attr.cgroup)
        result = rs_describe_cgroups(&description);
    if (result == 0 && target->scope == RS_SCOPE_COMMAND) {
        /* Sampling starts within exec, a little before the kernel tells the new name. */
        char name[16];
        snprintf(name, sizeof name, "%s", rs_base_name(target->command_path));
        result = rs_describe_thread(&description, target->command, target->command, name);
    } else if (result == 0) {
        result = rs_describe_target(&description, target, false);
    }

    if (description.kernel_hidden)
        rs_session_warn(session, "kernel addresses are hidden from this user, so kernel code will have no names; "
                                 "that takes CAP_SYSLOG, or kernel.kptr_restrict=0 and kernel.perf_event_paranoid=1");
    if (description.hidden_processes)
        rs_session_warn(session,
                        "may not read the mappings of %zu process%s, whose code will have no names; that takes "
                        "CAP_SYS_PTRACE",
                        description.hidden_processes, description.hidden_processes == 1 ? "" : "es");
    return add_description(session, &records, result, error);
}

int rs_session_describe_waits(struct rs_session *session, uint64_t time, struct rs_error *error)
{
    if (!session->plan.settings.off_cpu || !session->meter.on)
        return 0;
    const struct rs_capture_target *target = session->settings.target;
    struct rs_buffer records = {0};
    struct rs_description description = {&records, &session->header.events.items[0], time, .python = session->python};
    uint32_t wait = rs_plan_wait_event(&session->plan);
    const struct rs_header_event *wait_event = wait == RS_NONE ? NULL : &session->header.events.items[wait];
    return add_description(session, &records, rs_describe_sleepers(&description, target, wait_event), error);
}

int rs_session_describe_again(struct rs_session *session, struct rs_error *error)
{
    struct rs_buffer records = {0};
    struct rs_description description = {&records, &session->header.events.items[0], rs_session_now(session)};
    return add_description(session, &records, rs_describe_target(&description, session->settings.target, true), error);
}

static int set_states(struct rs_session *session, enum rs_channel_kind kind, enum rs_channel_state state,
                      struct rs_error *error)
{
    struct rs_channel *channel;
    int result = 0;
    rs_drain_lock(session->drain);
    for (size_t i = 0; result == 0 && (channel = rs_drain_channel(session->drain, i)); i++)
        if (channel->kind == kind)
            result = rs_channel_set_state(channel, state, error);
    rs_drain_unlock(session->drain);
    return result;
}

static int switch_named(struct rs_drain *drain, const char *name, bool enabled, struct rs_error *error)
{
    for (size_t at = 0; rs_drain_channel(drain, at); at++) {
        const struct rs_event_channel *channel = rs_event_channel_of(rs_drain_channel(drain, at));
        if (!channel || channel->base.kind != RS_CHANNEL_SAMPLES)
            continue;
        for (size_t i = 0; i < rs_event_list_count(channel->list); i++) {
            struct rs_event *event = rs_event_list_at(channel->list, i);
            if (strcmp(rs_event_name(event), name) == 0)
                return enabled ? rs_event_enable(event, error) : rs_event_disable(event, error);
        }
    }
    return rs_fail(error, ENOENT, "no event is called '%s'", name);
}

int rs_session_enable(struct rs_session *session, const char *name, bool enabled, struct rs_error *error)
{
    bool resumes = enabled && !session->meter.on;
    uint64_t now = rs_session_now(session);
    if (enabled)
        meter(session, true);
    if (name) {
        rs_drain_lock(session->drain);
        int result = switch_named(session->drain, name, enabled, error);
        rs_wait_limiter_obey(session->wait_limiter, name, enabled);
        rs_drain_unlock(session->drain);
        return result;
    }
    enum rs_channel_state state = enabled ? RS_CHANNEL_ON : RS_CHANNEL_OFF;
    int result = set_states(session, RS_CHANNEL_SWITCHES, state, error);
    if (result == 0)
        result = set_states(session, RS_CHANNEL_SAMPLES, state, error);
    if (!enabled)
        meter(session, false);
    return result == 0 && resumes ? rs_session_describe_waits(session, now, error) : result;
}

int rs_session_start(struct rs_session *session, struct rs_error *error)
{
    bool at_exec = session->settings.target->scope == RS_SCOPE_COMMAND;
    /* Tracking comes first, so that whatever the description misses has a record. */
    int result = at_exec ? 0 : set_states(session, RS_CHANNEL_TRACKING, RS_CHANNEL_ON, error);
    /* It tells which program a line belongs to by the time of the reading. */
    if (result == 0 && session->settings.keeps_command_lines && session->plan.tracking.attr.use_clockid &&
        !(session->command_reader = rs_command_reader_start(session, session->channels.tracking, error)))
        result = -ENOMEM;
    if (result == 0)
        result = rs_drain_start(session->drain, error);
    if (result == 0)
        result = describe_start(session, error);
    session->start_time = rs_session_now(session);
    if (result < 0 || session->settings.start_disabled)
        return result;
    if (!at_exec)
        return rs_session_enable(session, NULL, true, error);
    meter(session, true);
    return set_states(session, RS_CHANNEL_SAMPLES, RS_CHANNEL_ON_AT_EXEC, error);
}

int rs_session_flush(struct rs_session *session, struct rs_error *error RS_UNUSED)
{
    rs_drain_now(session->drain);
    session->last_telling = 0;
    return 0;
}

static void count_untold_loss(struct rs_session *session, const struct rs_channel *channel)
{
    uint64_t untold = rs_channel_untold_loss(channel);
    /* Linux 7.3 also counts there the ticks that a clock event's timer skips. Those were never samples. */
    if (!channel->overflows)
        session->unexplained_loss += untold;
    else if (channel->kind == RS_CHANNEL_SAMPLES)
        session->untold_samples += untold;
    else
        session->untold_records += untold;
}

int rs_session_stop(struct rs_session *session, struct rs_error *error)
{
    if (session->stopped)
        return 0;
    int result = rs_session_enable(session, NULL, false, error);
    session->end_time = rs_session_now(session);
    rs_drain_stop(session->drain);
    set_states(session, RS_CHANNEL_TRIGGER, RS_CHANNEL_OFF, NULL);
    set_states(session, RS_CHANNEL_TRACKING, RS_CHANNEL_OFF, NULL);
    rs_drain_now(session->drain);

    const struct rs_channel *channel;
    for (size_t i = 0; (channel = rs_drain_channel(session->drain, i)); i++)
        if (channel->kind != RS_CHANNEL_TRIGGER)
            count_untold_loss(session, channel);
    session->end_time = RS_MAX(session->end_time, rs_drain_status(session->drain).newest);
    session->stopped = true;
    rs_wait_limiter_warn(session->wait_limiter, true);

    uint64_t gaps = session->channels.samples->trace_gaps;
    if (gaps)
        rs_session_warn(
            session,
            "the trace has %" PRIu64 " gap%s, where its AUX area of %zu KiB was full; -m ,%zuK makes it larger", gaps,
            gaps == 1 ? "" : "s", session->plan.aux_size / RS_KIB, 4 * session->plan.aux_size / RS_KIB);
    return result;
}

int rs_session_dump(struct rs_session *session, struct rs_error *error)
{
    if (!session->settings.dumps)
        return 0;
    /* All that is older than this is in the copy, and the mappings that it needs are drained after it. */
    uint64_t until = rs_session_now(session), since = session->dumped;
    bool has_clock = session->plan.tracking.attr.use_clockid;
    struct rs_session_snapshot snapshot;
    int result = rs_session_snapshot(session, &snapshot, error);
    if (result == 0) {
        rs_drain_now(session->drain);
        result = feed(session, false, error);
    }
    if (!has_clock && snapshot.items.count)
        until = RS_MAX(until, snapshot.items.items[snapshot.items.count - 1].time);

    for (size_t i = 0; result >= 0 && i < snapshot.items.count; i++) {
        const struct rs_item *item = &snapshot.items.items[i];
        if (item->time > since && item->time <= until)
            result = rs_queue_add(session->queue, item->record, item->record->size, error);
    }
    rs_session_snapshot_free(&snapshot);
    session->dumped = until;
    session->held = 0;
    return result < 0 ? result : rs_queue_advance(session->queue, until, error);
}

void rs_session_send_trace(struct rs_session *session, rs_trace_fn *take, void *context)
{
    session->take_trace = take;
    session->trace_context = context;
}

struct rs_session_account rs_session_account(struct rs_session *session)
{
    meter(session, session->meter.on);
    struct rs_drain_status status = rs_drain_status(session->drain);
    return (struct rs_session_account){
        .start_time = session->start_time,
        .end_time = session->stopped ? session->end_time : rs_session_now(session),
        .lost_samples = status.lost[RS_CHANNEL_SAMPLES] + session->untold_samples,
        .lost_records = status.lost[RS_CHANNEL_TRACKING] + status.lost[RS_CHANNEL_SWITCHES] + session->untold_records,
        .unexplained_loss = session->unexplained_loss,
        .cpu = session->meter.totals,
    };
}

struct rs_cpu_time rs_session_cpu_time_since(const struct rs_session *session, uint64_t start)
{
    return rs_cpu_meter_since(&session->meter, start);
}

const rs_throttlings *rs_session_throttlings(const struct rs_session *session)
{
    return &session->meter.quota.history;
}

const struct rs_cpus *rs_session_cpus(const struct rs_session *session)
{
    return session->cpus;
}

const char *rs_session_subject(const struct rs_session *session)
{
    return session->settings.subject;
}

struct rs_drain *rs_session_drain(const struct rs_session *session)
{
    return session->drain;
}

struct rs_event_list *rs_session_events(const struct rs_session *session)
{
    return session->channels.samples->list;
}

struct rs_cpython_observer *rs_session_python(const struct rs_session *session)
{
    return session->python;
}

struct rs_command_reader *rs_session_command_reader(const struct rs_session *session)
{
    return session->command_reader;
}

const struct rs_capture_target *rs_session_target(const struct rs_session *session)
{
    return session->settings.target;
}

bool rs_session_lost_mappings(struct rs_session *session)
{
    struct rs_drain_status status = rs_drain_status(session->drain);
    return status.tracking_overflows || status.lost[RS_CHANNEL_TRACKING];
}

const struct rs_plan *rs_session_plan(const struct rs_session *session)
{
    return &session->plan;
}

const struct rs_header *rs_session_header(const struct rs_session *session)
{
    return &session->header;
}

struct rs_source *rs_session_source(struct rs_session *session)
{
    return &session->source;
}

int rs_session_descriptor(const struct rs_session *session)
{
    return rs_drain_descriptor(session->drain);
}

bool rs_session_is_sampling(const struct rs_session *session)
{
    return session->meter.on;
}

bool rs_session_target_ended(const struct rs_session *session)
{
    return rs_drain_status(session->drain).target_ended;
}

uint64_t rs_session_now(const struct rs_session *session)
{
    const struct perf_event_attr *attr = &session->plan.tracking.attr;
    return attr->use_clockid ? rs_clock_read(attr->clockid) - session->clock_offset
                             : rs_drain_status(session->drain).newest;
}
