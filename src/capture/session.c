/* SPDX-License-Identifier: MIT */
/* A session's life, and its records as a source. */
#include "capture/session_private.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "capture/describe.h"
#include "capture/repairs.h"

#define DEFAULT_BACKLOG (256 * RS_MIB)
/* With `dumps`, this much waiting data causes one. */
#define LARGEST_HOLD (64 * RS_MIB)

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

static int add_loss(struct rs_session *session, uint64_t samples, uint64_t time, struct rs_error *error)
{
    struct rs_buffer records = {0};
    struct rs_description description = {&records, &session->header.events.items[0], time};
    struct rs_record lost = {.type = PERF_RECORD_LOST, .lost = {rs_event_id_in_file(0), samples}};
    return add_description(session, &records, samples ? rs_describe_record(&description, &lost, 0, 0) : 0, error);
}

/*
 * The kernel tells of a loss with the ring's next record, which never comes if the target has ended or sleeps, and a
 * snapshot cannot wait for the session to stop. Asking reads every descriptor, so it is not done at each overflow.
 * 1 when it has added a record.
 */
static int tell_loss_early(struct rs_session *session, struct rs_error *error)
{
    struct rs_channel *samples = &session->channels[RS_CHANNEL_SAMPLES];
    uint64_t now = rs_now(), untold = 0;
    if (session->stopped || now - session->last_telling < RS_SECOND / 4)
        return 0;
    rs_drain_lock(session->drain);
    uint64_t time = RS_MAX(samples->newest, session->mark);
    if (samples->overflows != session->told_overflows) {
        uint64_t counted = rs_channel_kernel_loss(samples);
        untold = counted - RS_MIN(counted, samples->lost);
        samples->lost += untold;
        samples->told_early += untold;
        session->told_overflows = samples->overflows;
        session->last_telling = now;
    }
    rs_drain_unlock(session->drain);
    int result = add_loss(session, untold, time, error);
    return result < 0 ? result : untold != 0;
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

int rs_session_feed_all(struct rs_session *session, struct rs_error *error)
{
    rs_drain_now(session->drain);
    return feed(session, false, error);
}

static int finish(struct rs_session *session, struct rs_error *error)
{
    int result = add_loss(session, session->untold_samples, session->end_time, error);
    session->finished = true;
    return result < 0 ? result : rs_queue_finish(session->queue, error);
}

/* What must be done now and then, on the consumer's thread. */
static int keep_up(struct rs_session *session, struct rs_error *error)
{
    uint64_t now = rs_now();
    if (session->stopped)
        return 0;
    rs_session_meter_keep_up(session);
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

static int make_drain(struct rs_session *session, struct rs_error *error)
{
    const struct rs_session_settings *settings = &session->settings;
    struct rs_drain_settings drain = {
        .backlog = settings->backlog ? settings->backlog : DEFAULT_BACKLOG,
        .idle_time = settings->plan.overwrite ? 5 * RS_SECOND : RS_SECOND / 10,
        .refresh_cpus = rs_capture_target_is_cpu_wide(settings->target),
        .keeps_priority = !settings->may_raise_limits,
        .drains_trace = !settings->plan.aux_overwrite,
    };
    session->drain = rs_drain_new(&drain, error);
    session->queue = session->drain ? rs_queue_new(&session->header, 2 * (drain.backlog + LARGEST_HOLD), error) : NULL;
    int result = session->queue ? 0 : -ENOMEM;
    for (size_t i = 0; result == 0 && i < RS_COUNT_OF(session->channels); i++)
        if (session->channels[i].list)
            result = rs_drain_add(session->drain, &session->channels[i], error);
    return result;
}

struct rs_session *rs_session_open(const struct rs_session_settings *settings, struct rs_error *error)
{
    static const struct rs_source_ops ops = {next_batch, release_batch, close_source};
    struct rs_session *session = calloc(1, sizeof *session);
    if (!session) {
        rs_fail_memory(error);
        return NULL;
    }
    session->settings = *settings;
    if (rs_capture_target_check(settings->target, error) < 0 ||
        rs_plan_init(&session->plan, &settings->plan, settings->target, error) < 0 ||
        rs_session_attach(session, error) < 0 || make_drain(session, error) < 0) {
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
    for (struct rs_watch *watch; (watch = session->watches); free(watch)) {
        session->watches = watch->next;
        rs_channel_free(&watch->channel);
    }
    for (size_t i = 0; i < RS_COUNT_OF(session->channels); i++)
        rs_channel_free(&session->channels[i]);
    rs_queue_free(session->queue);
    rs_repairs_free(session->source.repairs);

    rs_trace_info_free(&session->trace_info);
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
        snprintf(name, sizeof name, "%s", basename(target->command_path));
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
    struct rs_description description = {&records, &session->header.events.items[0], time};
    const struct rs_header_event *wait_event = NULL;
    for (size_t i = 0; i < session->plan.events.count; i++)
        if (session->plan.events.items[i].role == RS_PLAN_WAIT)
            wait_event = &session->header.events.items[i];
    return add_description(session, &records, rs_describe_sleepers(&description, target, wait_event), error);
}

int rs_session_describe_again(struct rs_session *session, struct rs_error *error)
{
    struct rs_buffer records = {0};
    struct rs_description description = {&records, &session->header.events.items[0], rs_session_now(session)};
    return add_description(session, &records, rs_describe_target(&description, session->settings.target, true), error);
}

/* A thread that starts during the call may copy its parent's old state and be passed over, so it is made twice. */
static int switch_list(struct rs_event_list *list, bool enabled, struct rs_error *error)
{
    int result = 0;
    for (int i = 0; list && result == 0 && i < 2; i++)
        result = enabled ? rs_event_list_enable(list, error) : rs_event_list_disable(list, error);
    return result;
}

static int switch_named(struct rs_event_list *list, const char *name, bool enabled, struct rs_error *error)
{
    for (size_t i = 0; i < rs_event_list_count(list); i++) {
        struct rs_event *event = rs_event_list_at(list, i);
        if (strcmp(rs_event_name(event), name) == 0)
            return enabled ? rs_event_enable(event, error) : rs_event_disable(event, error);
    }
    return rs_fail(error, ENOENT, "no event is called '%s'", name);
}

int rs_session_enable(struct rs_session *session, const char *name, bool enabled, struct rs_error *error)
{
    struct rs_event_list *samples = session->channels[RS_CHANNEL_SAMPLES].list;
    bool resumes = enabled && !name && !session->meter.on;
    uint64_t now = rs_session_now(session);
    if (enabled)
        rs_session_meter(session, true);
    rs_drain_lock(session->drain);
    int result = name ? switch_named(samples, name, enabled, error)
                      : switch_list(session->channels[RS_CHANNEL_SWITCHES].list, enabled, error);
    if (result == 0 && !name)
        result = switch_list(samples, enabled, error);
    rs_drain_unlock(session->drain);
    if (!enabled && !name)
        rs_session_meter(session, false);
    return result == 0 && resumes ? rs_session_describe_waits(session, now, error) : result;
}

/* These belong to no task, so no exec enables them. */
static int enable_machine_wide(struct rs_session *session, struct rs_error *error)
{
    int result = 0;
    rs_drain_lock(session->drain);
    for (size_t i = 0; result == 0 && i < session->plan.events.count; i++)
        if (session->plan.events.items[i].machine_wide)
            result = rs_event_enable(rs_event_list_at(session->channels[RS_CHANNEL_SAMPLES].list, i), error);
    rs_drain_unlock(session->drain);
    return result;
}

int rs_session_start(struct rs_session *session, struct rs_error *error)
{
    bool at_exec = session->settings.target->scope == RS_SCOPE_COMMAND;
    /* Tracking comes first, so that whatever the description misses has a record. */
    int result = at_exec ? 0 : switch_list(session->channels[RS_CHANNEL_TRACKING].list, true, error);
    if (result == 0)
        result = rs_drain_start(session->drain, error);
    if (result == 0)
        result = describe_start(session, error);
    session->start_time = rs_session_now(session);
    if (result < 0 || session->settings.start_disabled)
        return result;
    if (!at_exec)
        return rs_session_enable(session, NULL, true, error);
    rs_session_meter(session, true);
    return enable_machine_wide(session, error);
}

int rs_session_flush(struct rs_session *session, struct rs_error *error RS_UNUSED)
{
    rs_drain_now(session->drain);
    session->last_telling = 0;
    return 0;
}

static void count_untold_loss(struct rs_session *session, const struct rs_channel *channel)
{
    uint64_t counted = rs_channel_kernel_loss(channel), untold = counted - RS_MIN(counted, channel->lost);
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
    for (struct rs_watch *watch = session->watches; watch; watch = watch->next)
        switch_list(watch->channel.list, false, NULL);
    switch_list(session->channels[RS_CHANNEL_TRACKING].list, false, NULL);
    rs_drain_now(session->drain);

    for (size_t kind = 0; kind < RS_COUNT_OF(session->channels); kind++)
        if (session->channels[kind].list)
            count_untold_loss(session, &session->channels[kind]);
    session->end_time = RS_MAX(session->end_time, rs_drain_status(session->drain).newest);
    session->stopped = true;

    uint64_t gaps = session->channels[RS_CHANNEL_SAMPLES].trace_gaps;
    if (gaps)
        rs_session_warn(
            session,
            "the trace has %" PRIu64 " gap%s, where its AUX area of %zu KiB was full; -m ,%zuK makes it larger", gaps,
            gaps == 1 ? "" : "s", session->plan.aux_size / RS_KIB, 4 * session->plan.aux_size / RS_KIB);
    return result;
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
