/* SPDX-License-Identifier: MIT */
#include "capture/attach.h"

#include <sys/resource.h>

#include "base/system.h"
#include "capture/provider.h"
#include "event/event.h"
#include "eventname/add.h"

/* For the output, the files that get pinned, and whatever the caller has open. */
#define SPARE_DESCRIPTORS 256
/* The least that these write to the tracking ring, in bytes. */
#define ONE_MAPPING 64
#define ONE_EXEC 256
#define MANY_THREADS 64

struct attempt {
    const struct rs_session_settings *settings;
    struct rs_plan *plan;
    const struct rs_cpus *cpus;
    size_t thread_count;
    /* By kind, and then by provider. One that is not needed, or not open yet, is NULL. */
    struct rs_event_channel *channels[RS_CHANNEL_TRIGGER + RS_MAX_PROVIDERS];
};

static size_t count_threads(const struct rs_capture_target *target)
{
    if (rs_capture_target_is_cpu_wide(target))
        return 1;
    struct rs_threads *threads = rs_threads_new(NULL);
    int count = threads ? rs_capture_target_threads(target, threads, NULL) : 0;
    rs_threads_free(threads);
    return (size_t)RS_MAX(count, 1);
}

static size_t descriptors_needed(const struct attempt *attempt)
{
    size_t events = attempt->plan->events.count + 1 + rs_plan_wants_switches(attempt->plan);
    return events * attempt->thread_count * rs_cpus_count(attempt->cpus) + SPARE_DESCRIPTORS;
}

static void raise_limits(struct attempt *attempt)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_MEMLOCK, &limit) == 0)
        setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    size_t needed = descriptors_needed(attempt), before = rs_descriptor_limit();
    rs_set_descriptor_limit(SIZE_MAX);
    /* Threads may start meanwhile. */
    rs_set_descriptor_limit(RS_MAX(needed + needed / 4, rs_descriptor_limit()));
    if (needed > before)
        attempt->plan->fallbacks |= RS_FALLBACK_MORE_DESCRIPTORS;
}

static int explain_descriptors(const struct attempt *attempt, struct rs_error *error)
{
    size_t needed = descriptors_needed(attempt);
    return rs_fail(error, EMFILE,
                   "%zu thread%s on %zu CPUs need up to %zu open files, and the limit is %llu; as root, raise it with "
                   "'ulimit -n %zu', or choose fewer threads with -t",
                   attempt->thread_count, attempt->thread_count == 1 ? "" : "s", rs_cpus_count(attempt->cpus), needed,
                   (unsigned long long)rs_descriptor_limit(), needed);
}

static size_t watermark(const struct rs_plan *plan, enum rs_channel_kind kind, size_t thread_count)
{
    if (kind != RS_CHANNEL_TRACKING)
        return kind == RS_CHANNEL_SAMPLES ? rs_plan_watermark(plan) : plan->switch_ring_size / 4;
    /* Each wake-up visits every event of the ring. */
    if (thread_count >= MANY_THREADS)
        return plan->tracking_ring_size / 4;
    /* With overwrite rings no drain comes soon by itself, so even one mapping must bring it. */
    return plan->settings.overwrite ? ONE_MAPPING : ONE_EXEC;
}

static int add_planned(struct rs_event_channel *channel, const struct rs_planned_event *planned, bool at_exec,
                       struct rs_error *error)
{
    size_t leader = planned->leader - channel->base.first_event;
    bool leads = leader == rs_event_list_count(channel->list);
    union rs_attr attr = planned->attr;
    attr.attr.enable_on_exec = at_exec && leads && !planned->machine_wide;
    struct rs_event_spec spec = planned->spec ? *planned->spec : (struct rs_event_spec){0};
    spec.name = planned->name;
    spec.attr = &attr.attr;
    spec.cpus = planned->cpus;
    spec.filter = planned->filter ? planned->filter : spec.filter;
    uint32_t flags = (planned->writes_trace ? RS_EVENT_AUX : 0) | (planned->machine_wide ? RS_EVENT_SYSTEM_WIDE : 0);
    struct rs_event *leading = leads ? NULL : rs_event_list_at(channel->list, leader);
    return rs_event_list_add_spec(channel->list, &spec, leading, flags, error) ? 0 : -ENOMEM;
}

static int add_dummy(struct rs_event_channel *channel, union rs_attr attr, bool at_exec, struct rs_error *error)
{
    struct rs_event_options options = {.size = sizeof options, .name = "events"};
    attr.attr.enable_on_exec = at_exec;
    return rs_event_list_add(channel->list, &attr.attr, &options, error) ? 0 : -ENOMEM;
}

/* The events of a provider, or with NULL the plan's own, lie side by side. Gives how many there are. */
static uint32_t find_events(const struct rs_plan *plan, const struct rs_provider *provider, uint32_t *first)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < plan->events.count - plan->settings.trigger_count; i++)
        if (plan->events.items[i].provider == provider && !count++)
            *first = i;
    return count;
}

static int open_channel(struct attempt *attempt, size_t slot, struct rs_error *error)
{
    const struct rs_plan *plan = attempt->plan;
    enum rs_channel_kind kind = (enum rs_channel_kind)RS_MIN(slot, RS_CHANNEL_SAMPLES);
    struct rs_provider *provider = slot > kind ? plan->settings.providers[slot - RS_CHANNEL_TRIGGER] : NULL;
    uint32_t first = 0, count = find_events(plan, provider, &first);
    if (!count || (kind == RS_CHANNEL_SWITCHES && !rs_plan_wants_switches(plan)))
        return 0;
    struct rs_event_channel *channel = attempt->channels[slot] = rs_event_channel_new(kind, first, error);
    if (!channel)
        return -ENOMEM;
    channel->provider = provider;

    bool is_small = provider && provider->has_small_records;
    bool launches = attempt->settings->target->scope == RS_SCOPE_COMMAND;
    bool samples_at_exec = launches && !attempt->settings->start_disabled;
    struct rs_map_options sizes = {.size = sizeof sizes};
    int result = 0;
    if (kind == RS_CHANNEL_TRACKING) {
        sizes.ring_size = plan->tracking_ring_size;
        result = add_dummy(channel, plan->tracking, launches, error);
    } else if (kind == RS_CHANNEL_SWITCHES) {
        sizes.ring_size = plan->switch_ring_size;
        result = add_dummy(channel, plan->switches, samples_at_exec, error);
    } else {
        sizes.ring_size = is_small ? rs_plan_small_ring_size(plan) : plan->ring_size;
        sizes.aux_size = provider ? 0 : plan->aux_size;
        sizes.aux_overwrite = plan->settings.aux_overwrite;
        for (uint32_t i = first; result == 0 && i < first + count; i++)
            result = add_planned(channel, &plan->events.items[i], samples_at_exec, error);
    }
    size_t due_at = is_small ? sizes.ring_size / 4 : watermark(plan, kind, attempt->thread_count);
    rs_event_list_set_watermark(channel->list, 0, (uint32_t)due_at);
    return result < 0 ? result
                      : rs_event_channel_attach(channel, attempt->settings->target, attempt->cpus, &sizes, error);
}

static bool fall_back(struct rs_plan *plan, const struct rs_event_channel *channel)
{
    struct rs_failure failure = rs_event_list_failure(channel->list);
    if (failure.step == RS_STEP_MAP)
        return (failure.code == EPERM || failure.code == ENOMEM) && rs_plan_shrink(plan);
    if (failure.step != RS_STEP_OPEN)
        return false;
    uint32_t event = channel->base.first_event + (uint32_t)rs_event_index(failure.event);
    return rs_plan_fall_back(plan, channel->base.kind == RS_CHANNEL_SAMPLES ? event : RS_NONE, failure.event->refusal);
}

static int open_channels(struct attempt *attempt, struct rs_error *error)
{
    int result = rs_plan_fit(attempt->plan, rs_cpus_count(attempt->cpus), error);
    for (size_t slot = 0; result == 0 && slot < RS_CHANNEL_TRIGGER + attempt->plan->settings.provider_count; slot++) {
        if (attempt->channels[slot])
            continue;
        result = open_channel(attempt, slot, error);
        if (result < 0 && attempt->channels[slot] && fall_back(attempt->plan, attempt->channels[slot])) {
            /* Smaller rings concern every channel; a changed event, only its own. */
            bool all = rs_event_list_failure(attempt->channels[slot]->list).step == RS_STEP_MAP;
            for (size_t i = all ? 0 : slot; i <= slot; i++) {
                rs_event_channel_free(attempt->channels[i]);
                attempt->channels[i] = NULL;
            }
            return open_channels(attempt, error);
        }
    }
    return result == -EMFILE ? explain_descriptors(attempt, error) : result;
}

int rs_attach(const struct rs_session_settings *settings, struct rs_plan *plan, const struct rs_cpus *cpus,
              struct rs_drain *drain, struct rs_attached *attached, struct rs_error *error)
{
    struct attempt attempt = {settings, plan, cpus, count_threads(settings->target)};
    if (settings->may_raise_limits)
        raise_limits(&attempt);
    plan->lockable = rs_lockable_for_each_cpu(rs_cpus_count(cpus));
    int result = open_channels(&attempt, error);
    for (size_t i = 0; i < RS_COUNT_OF(attempt.channels); i++) {
        if (result == 0 && attempt.channels[i])
            result = rs_drain_add(drain, &attempt.channels[i]->base, error);
        else
            rs_event_channel_free(attempt.channels[i]);
    }
    *attached = (struct rs_attached){attempt.channels[RS_CHANNEL_TRACKING], attempt.channels[RS_CHANNEL_SAMPLES],
                                     attempt.channels[RS_CHANNEL_SWITCHES]};
    memcpy(attached->provided, attempt.channels + RS_CHANNEL_TRIGGER, sizeof attached->provided);
    return result;
}
