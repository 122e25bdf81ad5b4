/* SPDX-License-Identifier: MIT */
#include <unistd.h>

#include "base/buffer.h"
#include "count/counter.h"
#include "count/fallback.h"
#include "count/probes.h"
#include "count/resolver.h"
#include "event/event.h"
#include "eventname/add.h"

static RS_PRINTF(2, 3) void warn(const struct rs_counters *counters, const char *format, ...)
{
    struct rs_buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    rs_buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    if (counters->request.warn && !message.failed)
        counters->request.warn(counters->request.context, rs_buffer_string(&message));
    rs_buffer_free(&message);
}

static void prepare(const struct rs_counters_request *request, size_t position, struct rs_counter *counter)
{
    const struct rs_event_spec *spec = counter->spec = rs_event_parser_at(request->events, position);
    struct perf_event_attr *attr = &counter->attr.attr;
    memcpy(&counter->attr, spec->attr, spec->attr->size);
    counter->cgroup = request->cgroups ? request->cgroups[position] : NULL;
    if (!(spec->choices & RS_CHOSE_LEVELS)) {
        attr->exclude_kernel = request->only_user;
        attr->exclude_user = request->only_kernel;
    }
    /* Terms for sampling have no bearing on a count, and a period could get the event throttled. */
    attr->freq = attr->write_backward = 0;
    attr->sample_period = attr->sample_type = 0;
    if (spec->choices & RS_CHOSE_MOST_PRECISE)
        attr->precise_ip = 0;
}

/* Events that open together: counters[0] to counters[count - 1], less those that were refused. */
struct opening {
    struct rs_counters *owner;
    struct rs_counter *counters;
    size_t count;
    struct rs_target target;
    struct rs_cpus *cpus;
    struct rs_error denial; /* why the kernel's part was refused, should user space alone be no option */
};

static bool is_wanted(const struct rs_counter *counter)
{
    return !counter->refused && counter->spec->attr->type != RS_TYPE_STOPWATCH;
}

static int narrow_cpus(struct rs_cpus **cpus, const char *list, struct rs_error *error)
{
    struct rs_cpus *allowed = rs_cpus_parse(list, error);
    struct rs_cpus *both = allowed && *cpus ? rs_cpus_intersection(*cpus, allowed, error) : rs_cpus_ref(allowed);
    rs_cpus_unref(allowed);
    rs_cpus_unref(*cpus);
    *cpus = both;
    return both ? 0 : rs_negative(-error->code);
}

static int choose_target(struct opening *opening, struct rs_error *error)
{
    const struct rs_counters_request *request = &opening->owner->request;
    const struct rs_threads *threads = request->threads;
    for (size_t i = 0; i < opening->count; i++) {
        const struct rs_event_spec *spec = opening->counters[i].spec;
        if (spec->machine_wide && threads) {
            if (!spec->merges)
                warn(opening->owner, "%s cannot follow a task, so it counts the whole machine", spec->name);
            threads = NULL;
        }
    }
    opening->cpus = threads ? NULL : rs_cpus_ref(request->cpus);
    bool has_probe = false;
    for (size_t i = 0; i < opening->count; i++) {
        struct rs_counter *counter = &opening->counters[i];
        const struct rs_event_spec *spec = counter->spec;
        counter->follows_threads = threads != NULL;
        if (!(spec->choices & RS_CHOSE_INHERIT))
            counter->attr.attr.inherit = threads && request->inherit;
        has_probe |= spec->probe && counter->attr.attr.inherit;
        /* The kernel itself keeps a thread's event to the CPUs of its PMU. */
        if (spec->cpus && (!threads || counter->by_cpu || spec->choices & RS_CHOSE_CPUS) &&
            narrow_cpus(&opening->cpus, spec->cpus, error) < 0)
            return rs_negative(-error->code);
    }
    if (has_probe)
        warn(opening->owner, RS_PROBE_IS_NOT_INHERITED "-G or -a", opening->counters->spec->name);
    for (size_t i = 0; i < opening->count; i++) {
        opening->counters[i].attr.attr.inherit &= !has_probe;
        rs_cpus_unref(opening->counters[i].cpus);
        opening->counters[i].cpus = rs_cpus_ref(opening->cpus);
    }
    const char *cgroup = threads ? NULL : opening->counters->cgroup;
    uint32_t flags = threads ? RS_TARGET_SKIP_EXITED : RS_TARGET_SKIP_OFFLINE | (cgroup ? 0 : RS_TARGET_EVERY_TASK);
    opening->target = (struct rs_target){sizeof(struct rs_target), opening->cpus, threads, cgroup, .flags = flags};
    return 0;
}

static bool starts_at_exec(const struct opening *opening)
{
    return opening->target.threads && opening->owner->request.starts_at_exec;
}

static int fill_list(struct opening *opening, struct rs_event_list *list, struct rs_error *error)
{
    struct rs_event *leader = NULL;
    for (struct rs_counter *counter = opening->counters; counter < opening->counters + opening->count; counter++) {
        if (!is_wanted(counter))
            continue;
        struct rs_event_spec spec = *counter->spec;
        spec.attr = &counter->attr.attr;
        counter->attr.attr.disabled = !leader;
        counter->attr.attr.enable_on_exec = !leader && starts_at_exec(opening);
        if (!(counter->event = rs_event_list_add_spec(list, &spec, leader, RS_EVENT_COUNT_ONLY, error)))
            return rs_negative(-error->code);
        leader = leader ? leader : counter->event;
    }
    return 0;
}

enum next_step {
    GIVE_UP,
    TRY_AGAIN,
    CHOOSE_CPUS_AGAIN,
    OPEN_APART
};

/* No fall-back is left. `stat` goes on without an event that the machine lacks, and stops at any other refusal. */
static enum next_step do_without(struct opening *opening, struct rs_counter *counter, struct rs_error *error)
{
    const struct perf_event_attr *attr = &counter->attr.attr;
    struct rs_refusal refusal = counter->event->refusal;
    int code = refusal.code;
    if (!rs_code_is_unsupported(code))
        return GIVE_UP;
    /* A PMU that cannot leave the kernel out, such as msr: what is lacking is the privilege. */
    if (refusal.obstacle == RS_OBSTACLE_LEVELS && counter->fell_back && attr->type >= PERF_TYPE_MAX) {
        *error = opening->denial;
        return GIVE_UP;
    }
    if (code == ENOENT && opening->target.cgroup && !counter->spec->pmu &&
        (attr->type == PERF_TYPE_TRACEPOINT ||
         (attr->type == PERF_TYPE_SOFTWARE && attr->config < PERF_COUNT_SW_MAX))) {
        (void)rs_fail(error, code, "the cgroup %s lacks the perf_event controller, or was just removed",
                      counter->cgroup);
        return GIVE_UP;
    }
    /* A probe or a breakpoint names one place, so a refusal is about what was typed, not about the machine. */
    if (counter->spec->probe || (attr->type == PERF_TYPE_BREAKPOINT && (code == EINVAL || code == EOPNOTSUPP)))
        return GIVE_UP;
    if (code != ENOENT && !counter->spec->merges)
        warn(opening->owner, "%s", error->message);
    counter->refused = true;
    return TRY_AGAIN;
}

static enum next_step fall_back(struct opening *opening, struct rs_counter *counter, struct rs_error *error)
{
    switch (rs_fall_back(&counter->attr.attr, counter->spec->choices, counter->event->refusal)) {
    case RS_REMEDY_USER_ONLY:
        counter->fell_back = true;
        opening->denial = *error;
        return TRY_AGAIN;
    case RS_REMEDY_ADJUSTED:
        return TRY_AGAIN;
    case RS_REMEDY_BY_CPU:
        counter->by_cpu = true;
        return CHOOSE_CPUS_AGAIN;
    case RS_REMEDY_SPLIT_GROUP:
        return OPEN_APART;
    default:
        return do_without(opening, counter, error);
    }
}

/* 0 when the group is open or has no event left; else the next step, or a negative errno. */
static int try_open(struct opening *opening, struct rs_error *error)
{
    struct rs_counter_group group = {rs_event_list_new(error), starts_at_exec(opening)};
    if (!group.list)
        return rs_negative(-error->code);
    int result = fill_list(opening, group.list, error);
    bool has_events = rs_event_list_count(group.list) > 0;
    if (result == 0 && has_events && (result = rs_event_list_open(group.list, &opening->target, error)) == 0) {
        if (rs_vector_push(&opening->owner->groups, group))
            return 0;
        result = rs_fail_memory(error);
    }

    struct rs_failure failure = rs_event_list_failure(group.list);
    for (struct rs_counter *counter = opening->counters; counter < opening->counters + opening->count; counter++) {
        if (result < 0 && failure.step == RS_STEP_OPEN && failure.event == counter->event) {
            enum next_step step = fall_back(opening, counter, error);
            result = step == GIVE_UP ? rs_negative(-error->code) : (int)step;
        }
        counter->event = NULL;
    }
    rs_event_list_free(group.list);
    return result;
}

static int open_group(struct rs_counters *owner, struct rs_counter *counters, size_t count, struct rs_error *error)
{
    for (size_t i = 1; i < count; i++) {
        const char *ours = counters[i].cgroup, *leaders = counters->cgroup;
        if (ours && leaders ? strcmp(ours, leaders) != 0 : ours != leaders)
            return rs_fail(error, EINVAL, "%s and %s are in one group, so they need the same cgroup",
                           counters->spec->name, counters[i].spec->name);
    }
    struct opening opening = {owner, counters, count};
    int result = choose_target(&opening, error);
    if (result == 0 && opening.cpus && rs_cpus_count(opening.cpus) == 0) {
        warn(owner, "%s exists on none of the chosen CPUs", counters->spec->name);
    } else if (result == 0) {
        while ((result = try_open(&opening, error)) == TRY_AGAIN)
            continue;
    }
    rs_cpus_unref(opening.cpus);
    if (result == CHOOSE_CPUS_AGAIN)
        return open_group(owner, counters, count, error);
    if (result != OPEN_APART)
        return result;

    warn(owner, "the weak group of %s does not fit the PMU, so its events count apart", counters->spec->name);
    result = 0;
    for (size_t i = 0; i < count && result == 0; i++)
        result = open_group(owner, &counters[i], 1, error);
    return result;
}

bool rs_counter_is_blind(const struct rs_counter *counter)
{
    return counter->fell_back && rs_fires_only_in_kernel(&counter->attr.attr);
}

static void tell_of_fall_back(const struct rs_counters *counters)
{
    bool fell_back = false, blind = false;
    for (size_t i = 0; i < counters->count; i++) {
        fell_back |= counters->all[i].fell_back && counters->all[i].event;
        blind |= rs_counter_is_blind(&counters->all[i]);
    }
    if (fell_back)
        warn(counters, "this user may count only user space (:u)%s; 'ringside doctor' says what allows more",
             blind ? ", where events of the kernel's own cannot be counted" : "");
}

static void explain_descriptors(const struct rs_counters *counters, struct rs_error *error)
{
    enum {
        FOR_OTHER_USES = 16
    };
    const struct rs_counters_request *request = &counters->request;
    size_t places = request->threads ? rs_threads_count(request->threads)
                    : request->cpus  ? rs_cpus_count(request->cpus)
                                     : (size_t)sysconf(_SC_NPROCESSORS_ONLN);
    (void)rs_fail(error, EMFILE, "%zu events on %zu %s need more open files than are allowed; as root: ulimit -n %zu",
                  counters->count, places, request->threads ? "threads" : "CPUs",
                  counters->count * places + FOR_OTHER_USES);
}

struct rs_counters *rs_counters_open(const struct rs_counters_request *request, struct rs_error *error)
{
    size_t count = rs_event_parser_count(request->events);
    struct rs_counters *counters = calloc(1, sizeof *counters);
    if (!counters || !(counters->all = calloc(count + 1, sizeof *counters->all))) {
        free(counters);
        (void)rs_fail_memory(error);
        return NULL;
    }
    counters->request = *request;
    counters->count = count;
    for (size_t i = 0; i < count; i++)
        prepare(request, i, &counters->all[i]);

    struct rs_error failure;
    for (size_t i = 0; i < count; i += counters->all[i].spec->group_size) {
        if (open_group(counters, &counters->all[i], counters->all[i].spec->group_size, &failure) < 0) {
            if (failure.code == EMFILE)
                explain_descriptors(counters, error);
            else
                (void)rs_fail(error, failure.code, "%s", failure.message);
            rs_counters_close(counters);
            return NULL;
        }
    }
    tell_of_fall_back(counters);
    return counters;
}

void rs_counters_close(struct rs_counters *counters)
{
    if (!counters)
        return;
    for (size_t i = 0; i < counters->groups.count; i++)
        rs_event_list_free(counters->groups.items[i].list);
    for (size_t i = 0; i < counters->count; i++) {
        rs_cpus_unref(counters->all[i].cpus);
        rs_vector_free(&counters->all[i].earlier);
    }
    rs_vector_free(&counters->groups);
    free(counters->all);
    free(counters);
}

int rs_counters_start(struct rs_counters *counters, struct rs_error *error)
{
    int result = 0;
    for (size_t i = 0; i < counters->groups.count && result >= 0; i++) {
        if (!counters->groups.items[i].starts_at_exec)
            result = rs_event_list_enable(counters->groups.items[i].list, error);
    }
    return RS_MIN(result, 0);
}

static int for_each_group(struct rs_counters *counters, int (*act)(struct rs_event_list *, struct rs_error *),
                          struct rs_error *error)
{
    int result = 0;
    for (size_t i = 0; i < counters->groups.count && result >= 0; i++)
        result = act(counters->groups.items[i].list, error);
    return RS_MIN(result, 0);
}

int rs_counters_stop(struct rs_counters *counters, struct rs_error *error)
{
    return for_each_group(counters, rs_event_list_disable, error);
}

int rs_counters_refresh(struct rs_counters *counters, struct rs_error *error)
{
    return for_each_group(counters, rs_event_list_refresh_cpus, error);
}
