/* SPDX-License-Identifier: MIT */
/*
 * Ring and stack sizes. The kernel sets a stack copy's whole size aside in the ring, however little of it is used, so
 * a larger copy leaves the drain less time to come round.
 */
#include "capture/plan.h"

#include <linux/capability.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "capture/provider.h"
#include "event/system.h"

enum {
    UNKNOWN_RATE = 16000,     /* assumed of an event that samples every occurrence */
    HARDWARE_HZ = 2000000000, /* assumed of a counter with a fixed period */
    PLAIN_SAMPLE_SIZE = 128,
    CHAIN_SIZE = 384,
    LARGEST_CHAIN_SIZE = 1536,
    /* How long the rings should last without a drain: what we ask for, and the least for each size of stack copy. */
    AMPLE_MILLISECONDS = 125,
    LARGE_COPY_MILLISECONDS = 32,
    USUAL_COPY_MILLISECONDS = 7,
    /*
     * With a frequency, a counter starts at a period of 1 and takes up to a dozen samples within microseconds to find
     * the right one. No drain comes in between, and a quarter of the ring may be in use already.
     */
    BURST_SAMPLES = 16,
    LONG_BURST_SAMPLES = 128,
};

#define SMALLEST_STACK_COPY (8 * RS_KIB)
#define USUAL_STACK_COPY (32 * RS_KIB)
#define SMALLEST_DEFAULT_RING (512 * RS_KIB)
#define LARGEST_DEFAULT_RING (64 * RS_MIB)
#define ALL_DEFAULT_RINGS (256 * RS_MIB)
#define SMALLEST_SIDE_RING (16 * RS_KIB)

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static size_t power_of_two_at_least(uint64_t bytes)
{
    size_t size = page_size();
    while (size < bytes && size < SIZE_MAX / 4)
        size *= 2;
    return size;
}

static bool may_lock_without_limit(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[2] = {0};
    return (syscall(SYS_capget, &header, sets) == 0 && (sets[0].effective >> CAP_IPC_LOCK & 1)) ||
           rs_perf_sysctl("paranoid", 0) < 0;
}

size_t rs_lockable_for_each_cpu(size_t cpu_count)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_MEMLOCK, &limit);
    if (may_lock_without_limit() || limit.rlim_cur >= SIZE_MAX / 2)
        return SIZE_MAX;
    size_t allowance = (size_t)rs_perf_sysctl("mlock_kb", 516) * RS_KIB * (size_t)sysconf(_SC_NPROCESSORS_ONLN);
    return (allowance + (size_t)limit.rlim_cur) / RS_MAX(cpu_count, 1);
}

static bool is_clock(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_SOFTWARE &&
           (attr->config == PERF_COUNT_SW_CPU_CLOCK || attr->config == PERF_COUNT_SW_TASK_CLOCK);
}

static uint64_t event_rate(const struct rs_planned_event *event)
{
    const struct perf_event_attr *attr = &event->attr.attr;
    if (event->role == RS_PLAN_TRIGGER || event->writes_trace || !attr->sample_period ||
        (event->provider && event->provider->has_small_records))
        return 0;
    if (attr->freq)
        return attr->sample_freq;
    /* Its bursts are far apart. */
    if (event->provider && event->provider->has_long_bursts)
        return UNKNOWN_RATE / 16;
    if (event->role != RS_PLAN_MEASURE)
        return UNKNOWN_RATE / 4;
    if (is_clock(attr))
        return RS_MIN(RS_SECOND / attr->sample_period + 1, 100000);
    return RS_MIN(HARDWARE_HZ / attr->sample_period + 1, UNKNOWN_RATE);
}

static uint32_t stack_size_of(const struct rs_plan *plan, const struct rs_planned_event *event, uint32_t fitted)
{
    if (event->call_graph != RS_CALL_GRAPH_WHOLE && event->call_graph != RS_CALL_GRAPH_DWARF)
        return event->role == RS_PLAN_TRIGGER ? event->attr.attr.sample_stack_user : 0;
    uint64_t chosen = event->stack_size ? event->stack_size : plan->settings.stack_size;
    if (chosen)
        return (uint32_t)rs_align_up(RS_MIN(chosen, RS_RECORD_MAX_SIZE), 8);
    if (event->call_graph == RS_CALL_GRAPH_DWARF)
        return SMALLEST_STACK_COPY;
    if (event->provider && event->provider->has_long_bursts && plan->ring_size < LONG_BURST_SAMPLES * USUAL_STACK_COPY)
        return RS_MIN(fitted, USUAL_STACK_COPY / 2);
    /* These come in bursts, or stay in the ring. */
    bool plentiful = event->role != RS_PLAN_MEASURE || event->attr.attr.write_backward ||
                     (!event->attr.attr.freq && !is_clock(&event->attr.attr) && event_rate(event) == UNKNOWN_RATE);
    return plentiful ? RS_MIN(fitted, USUAL_STACK_COPY) : fitted;
}

static uint64_t sample_size_of(const struct rs_plan *plan, const struct rs_planned_event *event, uint32_t fitted)
{
    return PLAIN_SAMPLE_SIZE + (event->call_graph == RS_CALL_GRAPH_NONE ? 0 : CHAIN_SIZE) +
           stack_size_of(plan, event, fitted);
}

typedef uint64_t sample_count_fn(const struct rs_planned_event *event);

/* `cpus` are those of one kind of core, or NULL for the events that run on any. */
static uint64_t bytes_on(const struct rs_plan *plan, const char *cpus, uint32_t stack_size, sample_count_fn *count)
{
    uint64_t bytes = 0;
    for (const struct rs_planned_event *event = plan->events.items; event < plan->events.items + plan->events.count;
         event++)
        if (cpus ? event->cpus && strcmp(event->cpus, cpus) == 0 : !event->cpus)
            bytes += count(event) * sample_size_of(plan, event, stack_size);
    return bytes;
}

/* The events of different kinds of core share no ring. */
static uint64_t bytes_on_one_cpu(const struct rs_plan *plan, uint32_t stack_size, sample_count_fn *count)
{
    uint64_t most = 0;
    for (size_t i = 0; i < plan->events.count; i++)
        if (plan->events.items[i].cpus)
            most = RS_MAX(most, bytes_on(plan, plan->events.items[i].cpus, stack_size, count));
    return most + bytes_on(plan, NULL, stack_size, count);
}

/* What one busy CPU writes in `milliseconds`, with stack copies fitted to `stack_size`. */
static uint64_t bytes_in(const struct rs_plan *plan, uint32_t stack_size, unsigned milliseconds)
{
    return bytes_on_one_cpu(plan, stack_size, event_rate) * milliseconds / 1000;
}

static uint64_t burst_length(const struct rs_planned_event *event)
{
    return event_rate(event) && event->attr.attr.freq && !is_clock(&event->attr.attr) ? BURST_SAMPLES : 0;
}

/* What a thread's start writes at once. */
static uint64_t bytes_in_burst(const struct rs_plan *plan, uint32_t stack_size)
{
    return bytes_on_one_cpu(plan, stack_size, burst_length);
}

static uint32_t fit_stack(const struct rs_plan *plan)
{
    uint32_t size = RS_LARGEST_STACK_COPY;
    for (; size > SMALLEST_STACK_COPY; size -= 2 * RS_KIB) {
        unsigned milliseconds = size > USUAL_STACK_COPY ? LARGE_COPY_MILLISECONDS : USUAL_COPY_MILLISECONDS;
        if (RS_MAX(bytes_in(plan, size, milliseconds), bytes_in_burst(plan, size)) <= plan->ring_size &&
            4 * (size_t)size <= plan->ring_size)
            break;
    }
    return size;
}

struct ring_kinds {
    bool forward, backward, trace;
    size_t provided, small; /* each provider of events has a ring: as large as that of the samples, or a small one */
};

static struct ring_kinds ring_kinds(const struct rs_plan *plan)
{
    struct ring_kinds kinds = {0};
    for (size_t i = 0; i < plan->events.count; i++) {
        const struct rs_planned_event *event = &plan->events.items[i];
        kinds.forward |= event->role != RS_PLAN_TRIGGER && !event->attr.attr.write_backward;
        kinds.backward |= event->attr.attr.write_backward;
        if (event->provider && event->provider != event[-1].provider)
            ++*(event->provider->has_small_records ? &kinds.small : &kinds.provided);
        kinds.trace |= event->writes_trace;
    }
    return kinds;
}

size_t rs_plan_small_ring_size(const struct rs_plan *plan)
{
    return RS_MAX(plan->ring_size / 8, RS_MIN(plan->ring_size, 64 * RS_KIB));
}

static size_t locked_bytes(const struct rs_plan *plan)
{
    struct ring_kinds kinds = ring_kinds(plan);
    size_t page = page_size();
    return (kinds.forward + kinds.backward + kinds.provided) * (plan->ring_size + page) + plan->aux_size +
           kinds.small * (rs_plan_small_ring_size(plan) + page) + plan->tracking_ring_size + page +
           (rs_plan_wants_switches(plan) ? plan->switch_ring_size + page : 0) +
           plan->settings.trigger_count * (plan->trigger_ring_size + page);
}

static size_t wanted_ring_size(const struct rs_plan *plan, size_t share)
{
    uint64_t wanted = bytes_in(plan, RS_LARGEST_STACK_COPY, ring_kinds(plan).backward ? 500 : AMPLE_MILLISECONDS);
    wanted = RS_MAX(wanted, bytes_in_burst(plan, RS_LARGEST_STACK_COPY));
    size_t size = SMALLEST_DEFAULT_RING;
    while (size < wanted && size < LARGEST_DEFAULT_RING && 2 * size < share)
        size *= 2;
    return size;
}

/* Halves whichever ring is largest for its job. False when all are as small as they may be. */
static bool halve_a_ring(struct rs_plan *plan)
{
    const struct {
        size_t *size, weight, least;
    } rings[] = {
        {&plan->tracking_ring_size, 4, SMALLEST_SIDE_RING},
        {&plan->switch_ring_size, 4, SMALLEST_SIDE_RING},
        {&plan->trigger_ring_size, 2, 64 * RS_KIB},
        {&plan->aux_size, 2, plan->settings.aux_size ? SIZE_MAX : 64 * RS_KIB},
        {&plan->ring_size, 1, plan->settings.ring_size ? SIZE_MAX : 16 * RS_KIB},
    };
    size_t *chosen = NULL, largest = 0;
    for (size_t i = 0; i < RS_COUNT_OF(rings); i++) {
        if (*rings[i].size > RS_MAX(rings[i].least, page_size()) && *rings[i].size * rings[i].weight > largest) {
            chosen = rings[i].size;
            largest = *chosen * rings[i].weight;
        }
    }
    if (chosen)
        *chosen /= 2;
    return chosen != NULL;
}

static void fit_within(struct rs_plan *plan, size_t limit)
{
    size_t wanted = plan->ring_size;
    while (locked_bytes(plan) > limit && halve_a_ring(plan)) {
    }
    if (plan->ring_size == wanted)
        return;
    /*
     * Sizes are powers of two, so the others often had no need to stay as large as they did. The kernel's usual
     * allowance is one ring of 512 KiB and a page, which leaves the mappings little on a machine with many CPUs.
     */
    struct rs_plan tighter = *plan;
    tighter.ring_size *= 2;
    tighter.switch_ring_size = RS_MIN(tighter.switch_ring_size, 256 * RS_KIB);
    size_t least = tighter.ring_size <= SMALLEST_DEFAULT_RING ? SMALLEST_SIDE_RING : 64 * RS_KIB;
    while (locked_bytes(&tighter) > limit && tighter.tracking_ring_size > RS_MAX(least, page_size()))
        tighter.tracking_ring_size /= 2;
    if (locked_bytes(&tighter) <= limit)
        *plan = tighter;
}

/* Sizes that the user gave are kept, and leave the other rings half of the default's share at least. */
static void choose_rings(struct rs_plan *plan, size_t cpu_count)
{
    const struct rs_plan_settings *settings = &plan->settings;
    uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * page_size();
    size_t share = (size_t)RS_MIN(memory / 32, ALL_DEFAULT_RINGS) / RS_MAX(cpu_count, 1);
    struct ring_kinds kinds = ring_kinds(plan);
    plan->ring_size = settings->ring_size ? power_of_two_at_least(settings->ring_size) : wanted_ring_size(plan, share);
    plan->tracking_ring_size = plan->lockable == SIZE_MAX ? 512 * RS_KIB : 256 * RS_KIB;
    plan->switch_ring_size = rs_plan_wants_switches(plan) ? RS_MIB : 0;
    /* -m is all that a user has against lost mappings and switches. */
    if (settings->ring_size) {
        plan->tracking_ring_size = RS_MAX(plan->tracking_ring_size, plan->ring_size / 8);
        plan->switch_ring_size = plan->switch_ring_size ? RS_MAX(plan->switch_ring_size, plan->ring_size / 4) : 0;
    }
    plan->trigger_ring_size = settings->trigger_count ? 512 * RS_KIB : 0;
    plan->aux_size = kinds.trace ? power_of_two_at_least(settings->aux_size ? settings->aux_size : 4 * RS_MIB) : 0;
    size_t given =
        (settings->aux_size ? plan->aux_size : 0) +
        (settings->ring_size ? (kinds.forward + kinds.backward + kinds.provided) * plan->ring_size + plan->ring_size / 2
                             : 0);
    fit_within(plan, RS_MAX(share, share / 2 + RS_MIN(given, SIZE_MAX - share)));
}

static void fit_rings(struct rs_plan *plan, size_t cpu_count)
{
    choose_rings(plan, cpu_count);
    size_t wanted = plan->ring_size;
    fit_within(plan, plan->lockable);
    plan->fallbacks &= ~(unsigned)(RS_FALLBACK_SMALLER_RING | RS_FALLBACK_SMALLER_STACK);
    plan->fallbacks |= plan->ring_size < wanted ? RS_FALLBACK_SMALLER_RING : 0;
}

int rs_plan_fit(struct rs_plan *plan, size_t cpu_count, struct rs_error *error)
{
    fit_rings(plan, cpu_count);
    plan->stack_size = fit_stack(plan);
    for (size_t i = 0; i < plan->events.count; i++) {
        struct rs_planned_event *event = &plan->events.items[i];
        uint32_t stack_size = event->attr.attr.sample_stack_user = stack_size_of(plan, event, plan->stack_size);
        if (event->role == RS_PLAN_TRIGGER)
            continue;
        if (stack_size < stack_size_of(plan, event, USUAL_STACK_COPY - 2 * RS_KIB))
            plan->fallbacks |= RS_FALLBACK_SMALLER_STACK;
        size_t sample_size = RS_MIN(stack_size + LARGEST_CHAIN_SIZE, RS_RECORD_MAX_SIZE);
        if (sample_size >= plan->ring_size)
            return rs_fail(error, EMSGSIZE,
                           "a ring of %zu KiB is too small for one sample with %u bytes of stack; use -m %zuK or more, "
                           "or --call-graph fp",
                           plan->ring_size / RS_KIB, stack_size, power_of_two_at_least(sample_size + 1) / RS_KIB);
    }
    return 0;
}

size_t rs_plan_watermark(const struct rs_plan *plan)
{
    bool is_steady = plan->events.count == 1 + plan->settings.trigger_count && plan->events.items[0].attr.attr.freq;
    uint64_t ample =
        RS_MAX(bytes_in(plan, plan->stack_size, AMPLE_MILLISECONDS), 2 * bytes_in_burst(plan, plan->stack_size));
    return plan->ring_size / (is_steady && plan->ring_size >= ample ? 2 : 4);
}

bool rs_plan_shrink(struct rs_plan *plan)
{
    size_t locked = locked_bytes(plan);
    if (locked > plan->lockable)
        return false;
    plan->lockable = locked - locked / 4;
    return true;
}
