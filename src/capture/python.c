/* SPDX-License-Identifier: MIT */
#include "capture/python.h"

#include <stdio.h>

#include "base/clock.h"
#include "base/text.h"
#include "capture/describe.h"
#include "capture/drain.h"
#include "capture/event_channel.h"
#include "capture/procfs.h"
#include "count/program.h"
#include "runtime/cpython/examine.h"

/* With more than these, looking at each would hold the start up for longer than the pipeline takes to find them. */
#define MOST_EXAMINED_PROCESSES 256
#define CHEAP_SEARCH RS_MILLISECOND
#define REST_FACTOR 20

static uint64_t now(void *session)
{
    return rs_session_now(session);
}

static void lock(void *session, bool locks)
{
    (locks ? rs_drain_lock : rs_drain_unlock)(rs_session_drain(session));
}

/* False when no event suits. */
static bool choose_options(const struct rs_plan *plan, struct rs_cpython_observer_options *options)
{
    bool suits = false;
    for (const struct rs_planned_event *event = plan->events.items; event < plan->events.items + plan->events.count;
         event++) {
        const struct perf_event_attr *attr = &event->attr.attr;
        if (!rs_cpython_suits(attr))
            continue;
        suits = true;
        options->has_tracing |= (attr->sample_type & PERF_SAMPLE_RAW) || event->role == RS_PLAN_TRIGGER;
        /* The poller cannot read the kernel's private clock. */
        if (!attr->use_clockid)
            continue;
        options->has_waits |= event->role == RS_PLAN_WAIT;
        options->poller.reads_waits |= event->role == RS_PLAN_WAIT && !rs_planned_is_read_late(event);
        if (rs_cpython_measures_time(attr))
            options->poller.frequency =
                RS_MAX(options->poller.frequency, attr->freq ? attr->sample_freq : RS_DEFAULT_FREQUENCY);
    }
    return suits;
}

/* A guess from the command's name or its "#!" line, which only lets BPF be ready for the first sample. */
static void expect_command(const char *command, struct rs_cpython_observer *observer)
{
    char path[PATH_MAX];
    struct rs_cpython_interpreter python;
    snprintf(path, sizeof path, "%s", command);
    rs_follow_script(path);
    if (strstr(rs_base_name(path), "python") || strstr(rs_base_name(command), "python"))
        rs_cpython_observer_prepare(observer, rs_cpython_examine_program(path, &python) ? &python : NULL);
}

static void add_running(const struct rs_capture_target *target, bool descendants, struct rs_cpython_observer *observer)
{
    struct rs_cpython_interpreter python;
    rs_pid_vector pids = {0};
    if (rs_list_processes(target, descendants, &pids) == 0 && pids.count <= MOST_EXAMINED_PROCESSES)
        for (size_t i = 0; i < pids.count; i++)
            if (rs_cpython_examine_process((uint32_t)pids.items[i], &python))
                rs_cpython_observer_add(observer, (uint32_t)pids.items[i], &python);
    rs_vector_free(&pids);
    while (rs_cpython_observer_take_newcomer(observer)) {
    }
}

void rs_search_for_python(struct rs_session *session, struct rs_python_search *search, uint64_t last_change)
{
    if (!rs_session_python(session) || last_change == search->last_change || rs_now() < search->rest_until)
        return;
    uint64_t began = rs_clock_read(CLOCK_THREAD_CPUTIME_ID);
    add_running(rs_session_target(session), true, rs_session_python(session));
    uint64_t cost = rs_clock_read(CLOCK_THREAD_CPUTIME_ID) - began;
    *search = (struct rs_python_search){last_change, cost > CHEAP_SEARCH ? rs_now() + REST_FACTOR * cost : 0};
}

int rs_describe_python_waits(struct rs_session *session, struct rs_buffer *records)
{
    struct rs_description description = {records, .python = rs_session_python(session)};
    uint32_t wait = rs_plan_wait_event(rs_session_plan(session));
    rs_pid_vector tids = {0};
    int result = 0;
    for (pid_t pid; description.python && (pid = (pid_t)rs_cpython_observer_take_newcomer(description.python));) {
        description.event = wait == RS_NONE ? NULL : &rs_session_header(session)->events.items[wait];
        tids.count = 0;
        result = result < 0 ? result : rs_list_threads(pid, &tids);
        for (size_t i = 0; result == 0 && i < tids.count; i++) {
            struct rs_task_status status;
            description.time = rs_session_now(session);
            if (rs_target_covers(rs_session_target(session), pid, tids.items[i]) &&
                !rs_capture_target_spares(rs_session_target(session), pid, tids.items[i]) &&
                rs_task_status_read(pid, tids.items[i], &status))
                result = rs_describe_wait(&description, pid, tids.items[i], status.cpu);
        }
    }
    rs_vector_free(&tids);
    return result;
}

bool rs_observe_python(struct rs_session *session, struct rs_cpython_observer **observer)
{
    struct rs_cpython_observer_options options = {{.context = session, .now = now}, .lock = lock};
    if (!choose_options(rs_session_plan(session), &options))
        return true;
    if (!(*observer = rs_cpython_observer_new(&options)))
        return false;
    struct rs_channel *channel;
    for (size_t i = 0; (channel = rs_drain_channel(rs_session_drain(session), i)); i++) {
        struct rs_event_channel *events = rs_event_channel_of(channel);
        if (events)
            events->tap = rs_cpython_observer_tap(*observer, events->list);
    }
    const struct rs_capture_target *target = rs_session_target(session);
    /* The pipeline would find them too, but only after their first samples and the waits that are under way. */
    if (target->scope != RS_SCOPE_COMMAND)
        add_running(target, false, *observer);
    if (target->command_path)
        expect_command(target->command_path, *observer);
    return true;
}
