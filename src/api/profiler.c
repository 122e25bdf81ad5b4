/* SPDX-License-Identifier: MIT */
/* A recorder on a thread of its own, which opens the session itself so that no thread of ours inherits the events. */
#include <ringside/profiler.h>

#include <inttypes.h>
#include <poll.h>
#include <semaphore.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/file.h"
#include "base/sized.h"
#include "base/thread.h"
#include "capture/cgroup.h"
#include "capture/launch.h"
#include "capture/recorder.h"
#include "count/resolver.h"

#define KNOWN_FLAGS                                                                                                    \
    (RS_PROFILER_NO_RUNTIMES | RS_PROFILER_OFF_CPU | RS_PROFILER_FRAME_POINTERS | RS_PROFILER_NO_STACKS |              \
     RS_PROFILER_WHOLE_MACHINE | RS_PROFILER_COMPRESS)

struct rs_profiler {
    struct rs_profiler_options options; /* its pointers are not used once it has started */
    pid_t owner;
    char *path;
    struct rs_buffer subject;
    struct rs_capture_target target;
    struct rs_event_parser *parser;
    struct rs_launch *launch;

    pthread_t thread;
    sem_t started;
    int stop_event, ended_event;
    /* The thread's. The caller reads the first after `started`, and the second after the thread's end. */
    struct rs_error start_failure, failure;
};

static void warn(void *context, const char *message)
{
    const struct rs_profiler_options *options = &((const struct rs_profiler *)context)->options;
    if (options->warn)
        options->warn(options->context, message);
}

static void tell_loss(void *context, const struct rs_recorded_file *file)
{
    if (file->lost_samples || file->lost_records)
        rs_warn(warn, context, "full rings lost %" PRIu64 " samples and %" PRIu64 " other records", file->lost_samples,
                file->lost_records);
}

static struct rs_session *open_session(struct rs_profiler *profiler, struct rs_error *error)
{
    const struct rs_profiler_options *options = &profiler->options;
    struct rs_session_settings settings = {
        .target = &profiler->target,
        .plan = {.parser = profiler->parser,
                 .frequency = options->frequency,
                 .period = options->period,
                 .call_graph = options->flags & RS_PROFILER_NO_STACKS        ? RS_CALL_GRAPH_NONE
                               : options->flags & RS_PROFILER_FRAME_POINTERS ? RS_CALL_GRAPH_FP
                                                                             : RS_CALL_GRAPH_WHOLE,
                 .off_cpu = options->flags & RS_PROFILER_OFF_CPU,
                 .no_runtimes = options->flags & RS_PROFILER_NO_RUNTIMES},
        .subject = rs_buffer_string(&profiler->subject),
        .dumps = true,
        .warn = warn,
        .context = profiler,
    };
    struct rs_session *session = rs_session_open(&settings, error);
    char fallbacks[512];
    if (session && *rs_plan_describe_fallbacks(rs_session_plan(session), fallbacks, sizeof fallbacks))
        warn(profiler, fallbacks);
    return session;
}

static int record_until_stopped(struct rs_profiler *profiler, struct rs_session *session, struct rs_recorder *recorder,
                                struct rs_error *error)
{
    for (;;) {
        int wait = rs_recorder_step(recorder, error);
        if (wait < 0)
            return wait;
        struct pollfd waits[] = {{profiler->stop_event, POLLIN}, {rs_session_descriptor(session), POLLIN}};
        poll(waits, RS_COUNT_OF(waits), wait);
        if (waits[0].revents || rs_session_target_ended(session))
            return rs_recorder_finish(recorder, error);
    }
}

static void *run(void *argument)
{
    struct rs_profiler *profiler = argument;
    struct rs_recorder_settings settings = {
        .path = profiler->path,
        .compression_level = profiler->options.flags & RS_PROFILER_COMPRESS ? 1 : 0,
        .warn = warn,
        .finished = tell_loss,
        .context = profiler,
    };
    pthread_setname_np(pthread_self(), "ringside-record");
    profiler->target.spares_recorder = true;

    struct rs_error error;
    struct rs_session *session = open_session(profiler, &error);
    struct rs_recorder *recorder = session ? rs_recorder_new(session, &settings, &error) : NULL;
    bool runs = recorder && rs_session_start(session, &error) >= 0 &&
                (!profiler->launch || rs_launch_release(profiler->launch, &error) >= 0);
    if (!runs)
        profiler->start_failure = error;
    sem_post(&profiler->started);

    if (runs && record_until_stopped(profiler, session, recorder, &error) < 0)
        profiler->failure = error;
    rs_recorder_free(recorder);
    rs_session_close(session);
    eventfd_write(profiler->ended_event, 1);
    return NULL;
}

static int check_options(const struct rs_profiler_options *options, struct rs_error *error)
{
    bool whole_machine = options->flags & RS_PROFILER_WHOLE_MACHINE;
    const char *fault = NULL;
    if (options->flags & ~(uint64_t)KNOWN_FLAGS)
        fault = "a flag is one that this release does not know";
    else if (whole_machine + !!options->cgroup + !!options->pid + !!options->command > 1)
        fault = "choose one of a command, a pid, a cgroup and the whole machine";
    else if (options->pid < 0 || options->pid > INT32_MAX)
        fault = "pid is no process id";
    else if (options->command && !options->command[0])
        fault = "the command is empty";
    else if (options->frequency && options->period)
        fault = "frequency and period both set the rate; give one";
    return fault ? rs_fail(error, EINVAL, "rs_profiler_options: %s", fault) : 0;
}

static int choose_target(struct rs_profiler *profiler, struct rs_error *error)
{
    const struct rs_profiler_options *options = &profiler->options;
    struct rs_capture_target *target = &profiler->target;
    if (options->command) {
        if (!(profiler->launch = rs_launch_new((char *const *)options->command, NULL, error)))
            return -ENOEXEC;
        *target = (struct rs_capture_target){RS_SCOPE_COMMAND, .command = rs_launch_pid(profiler->launch),
                                             .command_path = rs_launch_path(profiler->launch)};
        for (const char *const *word = options->command; *word; word++)
            rs_buffer_printf(&profiler->subject, "%s%s", word == options->command ? "" : " ", *word);
    } else if (options->cgroup) {
        *target = (struct rs_capture_target){RS_SCOPE_CGROUP, .cgroup = rs_cgroup_directory(options->cgroup, error)};
        if (!target->cgroup)
            return -ENOENT;
        rs_buffer_printf(&profiler->subject, "cgroup %s", options->cgroup);
    } else if (options->flags & RS_PROFILER_WHOLE_MACHINE) {
        target->scope = RS_SCOPE_MACHINE;
        rs_buffer_text(&profiler->subject, "all CPUs");
    } else {
        pid_t pid = options->pid ? (pid_t)options->pid : profiler->owner;
        target->scope = RS_SCOPE_TASKS;
        rs_buffer_printf(&profiler->subject, "pid %d", pid);
        if (!rs_vector_push(&target->processes, pid))
            return rs_fail_memory(error);
    }
    return profiler->subject.failed ? rs_fail_memory(error) : 0;
}

static int start(struct rs_profiler *profiler, const char *path, const struct rs_profiler_options *given,
                 struct rs_error *error)
{
    struct rs_profiler_options *options = &profiler->options;
    if (!path || !*path)
        return rs_fail(error, EINVAL, "the output's path is empty");
    if (rs_sized_import(options, sizeof *options, given, "rs_profiler_options", error) < 0 ||
        check_options(options, error) < 0 || !(profiler->parser = rs_resolver_parser_new(error)) ||
        (options->events && rs_event_parser_parse(profiler->parser, options->events, error) < 0) ||
        choose_target(profiler, error) < 0)
        return -EINVAL;
    if (!(profiler->path = strdup(path)))
        return rs_fail_memory(error);
    if ((profiler->stop_event = eventfd(0, EFD_CLOEXEC)) < 0 || (profiler->ended_event = eventfd(0, EFD_CLOEXEC)) < 0)
        return rs_fail_errno(error, "cannot set up the profiler's thread");
    int result = rs_thread_start(&profiler->thread, run, profiler);
    if (result < 0)
        return rs_fail(error, -result, "cannot start a thread: %s", strerror(-result));
    while (sem_wait(&profiler->started) < 0)
        continue;
    if (!profiler->start_failure.code)
        return 0;
    pthread_join(profiler->thread, NULL);
    return rs_fail(error, profiler->start_failure.code, "%s", profiler->start_failure.message);
}

static void free_profiler(struct rs_profiler *profiler)
{
    rs_launch_free(profiler->launch);
    rs_file_close(&profiler->stop_event);
    rs_file_close(&profiler->ended_event);
    rs_event_parser_free(profiler->parser);
    rs_capture_target_free(&profiler->target);
    rs_buffer_free(&profiler->subject);
    sem_destroy(&profiler->started);
    free(profiler->path);
    free(profiler);
}

struct rs_profiler *rs_profiler_start(const char *path, const struct rs_profiler_options *options,
                                      struct rs_error *error)
{
    struct rs_profiler *profiler = rs_new(sizeof *profiler, error);
    if (!profiler)
        return NULL;
    *profiler = (struct rs_profiler){.owner = getpid(), .stop_event = -1, .ended_event = -1};
    sem_init(&profiler->started, 0, 0);
    if (start(profiler, path, options, error) == 0)
        return profiler;
    free_profiler(profiler);
    return NULL;
}

int rs_profiler_wait(struct rs_profiler *profiler, struct rs_error *error)
{
    const struct rs_capture_target *target = &profiler->target;
    if (profiler->owner != getpid())
        return rs_fail(error, EINVAL, "the profiler is the parent's, and a child made by fork cannot use it");
    struct rs_launch_result ending;
    if (profiler->launch) {
        int result = rs_launch_wait(profiler->launch, &ending, error);
        return result < 0 ? result : ending.status;
    }
    if (target->scope != RS_SCOPE_TASKS || target->processes.items[0] == profiler->owner)
        return rs_fail(error, EINVAL, "only a command or another process can be waited for");
    if (poll(&(struct pollfd){profiler->ended_event, POLLIN}, 1, -1) < 0)
        return rs_fail_errno(error, "cannot wait for process %d", target->processes.items[0]);
    return profiler->failure.code ? rs_fail(error, profiler->failure.code, "%s", profiler->failure.message) : 0;
}

pid_t rs_profiler_command(const struct rs_profiler *profiler)
{
    return profiler->target.command;
}

int rs_profiler_stop(struct rs_profiler *profiler, struct rs_error *error)
{
    if (!profiler || profiler->owner != getpid())
        return 0;
    eventfd_write(profiler->stop_event, 1);
    pthread_join(profiler->thread, NULL);
    int result = profiler->failure.code ? rs_fail(error, profiler->failure.code, "%s", profiler->failure.message) : 0;
    free_profiler(profiler);
    return result;
}
