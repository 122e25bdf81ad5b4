/* SPDX-License-Identifier: MIT */
#include "cli/count/stat_run.h"

#include "base/clock.h"
#include "base/system.h"
#include "capture/launch.h"
#include "cli/message.h"
#include "cli/record/children.h"
#include "count/privileged.h"
#include "count/survivors.h"

/* How soon the end of an attached task, or the return of a CPU, is noticed. */
#define TASK_CHECK (10 * RS_MILLISECOND)
#define CPU_CHECK (250 * RS_MILLISECOND)
#define ATTACH_PATIENCE RS_SECOND
#define NEVER UINT64_MAX

enum {
    INTERVALS_A_HEADING = 25,
    LEAST_ATTACH_ATTEMPTS = 8
};

struct session {
    const struct cli_stat_job *job;
    sigset_t awaited, original_mask;
    struct rs_stat_rows rows, totals;
    bool interrupted, has_warned;
    struct rs_error *error;
};

struct run {
    struct rs_launch *launch;
    struct rs_threads *threads;
    struct rs_counters *counters;
    struct rs_event_list *survivors;
    uint64_t start, last_read;
    unsigned intervals;
    bool cut_short; /* by us, so the command's status says nothing of the command */
};

/* A signal that we inherited as ignored, as under nohup, stays ignored; except for the two that ask us to finish. */
static void block_signals(struct session *session)
{
    struct sigaction hang_up;
    sigemptyset(&session->awaited);
    sigaddset(&session->awaited, SIGINT);
    sigaddset(&session->awaited, SIGTERM);
    sigaddset(&session->awaited, SIGCHLD);
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler == SIG_DFL)
        sigaddset(&session->awaited, SIGHUP);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &session->awaited, &session->original_mask);
}

/* True when the user has had enough: at once with no command, else at the second time of asking. */
static bool sleep_until(struct session *session, const struct run *run, uint64_t deadline)
{
    uint64_t now = rs_now(), pause = deadline > now ? RS_MIN(deadline - now, 3600 * RS_SECOND) : 0;
    struct timespec limit = {.tv_sec = (time_t)(pause / RS_SECOND), .tv_nsec = (long)(pause % RS_SECOND)};
    siginfo_t about;
    int number = sigtimedwait(&session->awaited, &about, &limit);
    if (number < 0 || number == SIGCHLD)
        return false;
    /* The terminal signals the command too; a signal from a process came to us alone. */
    if (run->launch && about.si_code != SI_KERNEL)
        rs_launch_signal(run->launch, number);
    bool enough = session->interrupted || !run->launch;
    session->interrupted = true;
    return enough;
}

static int open_counters(struct session *session, struct run *run, bool starts_at_exec)
{
    struct rs_counters_request request = session->job->request;
    request.threads = run->threads;
    request.starts_at_exec = starts_at_exec;
    if (session->has_warned)
        request.warn = NULL;
    session->has_warned = true;
    run->counters = rs_counters_open(&request, session->error);
    return run->counters ? 0 : -session->error->code;
}

static void close_counters(struct run *run)
{
    rs_counters_close(run->counters);
    rs_threads_free(run->threads);
    run->counters = NULL;
    run->threads = NULL;
}

static int follow_command(struct session *session, struct run *run)
{
    const struct cli_stat_job *job = session->job;
    if (!session->has_warned && job->request.warn && rs_program_sheds_events(rs_launch_path(run->launch)))
        cli_note("%s changes its privileges or may not be read, so the kernel stops counting as it starts and the "
                 "counts leave it out; run ringside as the user and group that it runs as, or as root with -a",
                 job->command[0]);
    if (!session->has_warned && job->request.warn && job->request.inherit)
        run->survivors = rs_survivors_watch(rs_launch_pid(run->launch));
    run->threads = rs_threads_new(session->error);
    int result = run->threads ? rs_threads_add(run->threads, rs_launch_pid(run->launch), session->error) : -ENOMEM;
    return result < 0 ? result : open_counters(session, run, !job->delay);
}

/* Returns the number of threads that started meanwhile. */
static int try_attach(struct session *session, struct run *run)
{
    const struct cli_stat_job *job = session->job;
    close_counters(run);
    run->threads = rs_threads_new(session->error);
    int result = run->threads ? rs_capture_target_threads(&job->target, run->threads, session->error) : -ENOMEM;
    if (result == 0)
        result = rs_fail(session->error, ESRCH, "the target exited before counting could start");
    if (result >= 0)
        result = open_counters(session, run, false);
    return result < 0 || !job->request.inherit ? result
                                               : rs_capture_target_threads(&job->target, run->threads, session->error);
}

/*
 * A thread that starts during the attach may have inherited all of the counters, some or none, and nothing tells which.
 * Opening them on it could count it twice, so the attach starts over.
 */
static int attach(struct session *session, struct run *run)
{
    uint64_t deadline = rs_now() + ATTACH_PATIENCE;
    int late = try_attach(session, run);
    for (int attempts = 1; late > 0 && (attempts < LEAST_ATTACH_ATTEMPTS || rs_now() < deadline); attempts++)
        late = try_attach(session, run);
    if (late > 0 && session->job->request.warn)
        cli_note("threads start faster than the counters open, so up to %d of %zu, and all that those start, are not "
                 "counted; fewer events open sooner",
                 late, rs_threads_count(run->threads));
    return RS_MIN(late, 0);
}

static int read_counters(struct session *session, struct run *run, struct rs_stat_times times, uint64_t now)
{
    times.elapsed = now - run->last_read;
    run->last_read = now;
    return rs_counters_read(run->counters, &times, &session->rows, session->error);
}

static int print_interval(struct session *session, struct run *run)
{
    const struct cli_stat_job *job = session->job;
    if (run->intervals++ % INTERVALS_A_HEADING == 0)
        rs_stat_write_columns(&job->sink->buffer, &job->style);
    rs_stat_rows_derive(&session->rows);
    rs_stat_write_interval(&job->sink->buffer, &job->style, &session->rows, run->last_read - run->start);
    rs_sink_flush(job->sink);
    return rs_sink_check(job->sink, session->error);
}

static bool has_ended(const struct cli_stat_job *job, const struct run *run)
{
    return run->launch ? rs_launch_ended(run->launch) : job->tasks.all.count && rs_tasks_ended(&job->tasks);
}

/* Sleeps until `deadline`. True when the run is over before that. */
static bool ends_before(struct session *session, struct run *run, uint64_t deadline)
{
    const struct cli_stat_job *job = session->job;
    bool watches_tasks = job->tasks.all.count && !run->launch;
    while (!has_ended(job, run)) {
        uint64_t now = rs_now();
        if (now >= deadline)
            return false;
        uint64_t check = watches_tasks ? now + TASK_CHECK : job->whole_cpus ? now + CPU_CHECK : NEVER;
        if (sleep_until(session, run, RS_MIN(deadline, check)))
            return true;
        struct rs_error problem;
        if (job->whole_cpus && run->start && rs_counters_refresh(run->counters, &problem) < 0)
            cli_note("%s", problem.message);
    }
    return true;
}

static uint64_t after(uint64_t start, uint64_t duration)
{
    return duration && duration < NEVER - start ? start + duration : NEVER;
}

/* Prints every interval but the last. */
static int wait_for_end(struct session *session, struct run *run)
{
    const struct cli_stat_job *job = session->job;
    uint64_t timeout = after(run->start, job->timeout), tick = after(run->start, job->interval);
    while (!ends_before(session, run, RS_MIN(timeout, tick))) {
        if (timeout <= tick || run->intervals + 1 == job->interval_count) {
            run->cut_short = true;
            break;
        }
        uint64_t now = rs_now();
        int result = read_counters(session, run, (struct rs_stat_times){0}, now);
        if (result < 0 || (result = print_interval(session, run)) < 0)
            return result;
        /* Ticks keep to the grid, and those that were missed are skipped. */
        tick = after(now - (now - run->start) % job->interval, job->interval);
    }
    return 0;
}

static int begin(struct session *session, struct run *run)
{
    const struct cli_stat_job *job = session->job;
    if (job->delay) {
        int result = run->launch ? rs_launch_release(run->launch, session->error) : 0;
        if (result < 0)
            return result;
        ends_before(session, run, after(rs_now(), job->delay));
    }
    run->start = run->last_read = rs_now();
    int result = rs_counters_start(run->counters, session->error);
    return result == 0 && run->launch && !job->delay ? rs_launch_release(run->launch, session->error) : result;
}

/* Returns the command's status. */
static int finish(struct session *session, struct run *run)
{
    uint64_t now = rs_now();
    int result = rs_counters_stop(run->counters, session->error);
    struct rs_launch_result outcome = {0};
    bool ended = run->launch && rs_launch_ended(run->launch);
    if (result == 0 && ended)
        result = rs_launch_wait(run->launch, &outcome, session->error);
    struct rs_stat_times times = {.user = outcome.user_time, .system = outcome.system_time};
    times.has_cpu_times = ended && !session->job->interval && !session->job->tasks.all.count;
    if (result < 0 || (result = read_counters(session, run, times, now)) < 0)
        return result;

    if (outcome.signal && !session->interrupted && session->job->request.warn)
        cli_note("%s was killed: %s", session->job->command[0], strsignal(outcome.signal));
    if (ended && !session->interrupted && rs_survivors_remain(run->survivors))
        cli_children_tell_of_survivors();
    if (run->launch && !ended && run->cut_short)
        rs_launch_signal(run->launch, SIGTERM);
    return run->launch && !ended && !run->cut_short ? 128 + SIGINT : outcome.status;
}

/* The command keeps the limit that we were given; the counters get all that there is. */
static int run_once(struct session *session)
{
    const struct cli_stat_job *job = session->job;
    struct run run = {0};
    struct rs_launch_options options = {.signal_mask = &session->original_mask};
    if (job->command && !(run.launch = rs_launch_new(job->command, &options, session->error)))
        return -session->error->code;
    size_t files = rs_descriptor_limit();
    rs_set_descriptor_limit(SIZE_MAX);

    int result = job->whole_cpus        ? open_counters(session, &run, false)
                 : job->tasks.all.count ? attach(session, &run)
                                        : follow_command(session, &run);
    if (result == 0)
        result = begin(session, &run);
    if (result == 0)
        result = wait_for_end(session, &run);
    int status = result < 0 ? result : finish(session, &run);
    if (status >= 0 && job->interval && (result = print_interval(session, &run)) < 0)
        status = result;

    close_counters(&run);
    rs_event_list_free(run.survivors);
    rs_launch_free(run.launch);
    rs_set_descriptor_limit(files);
    return status;
}

/* The status of the last run that failed, so that a script cannot take a mean over failures for a success. */
static int run_all(struct session *session)
{
    int status = 0;
    for (unsigned i = 0; i < session->job->repeats && !session->interrupted; i++) {
        int result = run_once(session);
        if (result < 0)
            return result;
        status = result ? result : status;
        /* A run that was interrupted would pull the mean down. */
        if ((i == 0 || !session->interrupted) && rs_stat_rows_add_run(&session->totals, &session->rows, session->error))
            return -ENOMEM;
    }
    return status;
}

int cli_stat_run(const struct cli_stat_job *job, struct rs_error *error)
{
    struct session session = {.job = job, .error = error};
    block_signals(&session);
    int status = run_all(&session);
    if (status >= 0 && !job->interval) {
        rs_stat_rows_derive(&session.totals);
        rs_stat_write_totals(&job->sink->buffer, &job->style, &session.totals, job->subject);
    }
    rs_stat_rows_free(&session.rows);
    rs_stat_rows_free(&session.totals);
    return status;
}
