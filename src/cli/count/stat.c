/* SPDX-License-Identifier: MIT */
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/parse.h"
#include "cli/count/stat_run.h"
#include "cli/message.h"
#include "cli/record/children.h"
#include "count/plan.h"

/* -e, --filter and -G refer to what came before them, so they are kept in order. */
struct steps {
    struct step {
        int (*apply)(struct rs_stat_plan *plan, const char *text, struct rs_error *error);
        const char *text;
    } items[4 * CLI_MAX_REPEATS];
    size_t count;
    bool has_cgroups;
};

struct settings {
    struct cli_stat_job job;
    struct steps steps;
    struct cli_list pids, tids;
    const char *cpus, *output;
    unsigned detail, log_fd;
    bool append;
};

static int add_step(struct steps *steps, struct step step, struct rs_error *error)
{
    if (steps->count == RS_COUNT_OF(steps->items))
        return rs_fail(error, E2BIG, "given too often; join the events with commas");
    steps->items[steps->count++] = step;
    return 0;
}

static int store_events(void *field, const char *text, struct rs_error *error)
{
    return add_step(field, (struct step){rs_stat_plan_add_events, text}, error);
}

static int store_filter(void *field, const char *text, struct rs_error *error)
{
    return add_step(field, (struct step){rs_stat_plan_add_filter, text}, error);
}

static int store_cgroups(void *field, const char *text, struct rs_error *error)
{
    ((struct steps *)field)->has_cgroups = true;
    return add_step(field, (struct step){rs_stat_plan_add_cgroups, text}, error);
}

static int store_one_more(void *field, const char *text, RS_UNUSED struct rs_error *error)
{
    *(unsigned *)field = *text == '1' ? *(unsigned *)field + 1 : 0;
    return 0;
}

/* A bare number is milliseconds, as in perf. */
static int store_milliseconds(void *field, const char *text, struct rs_error *error)
{
    bool is_bare = !text[strspn(text, "0123456789. \t\r\n")];
    int result = rs_parse_duration(text, field, error);
    if (result == 0 && is_bare)
        *(uint64_t *)field /= 1000;
    if (result == 0 && *(uint64_t *)field && *(uint64_t *)field < RS_MILLISECOND)
        return rs_fail(error, EINVAL, "the shortest time is 1 ms");
    return result;
}

static const char *find_conflict(const struct settings *settings)
{
    const struct cli_stat_job *job = &settings->job;
    bool attaches = settings->pids.count || settings->tids.count;
    if (attaches && job->whole_cpus)
        return "-p and -t follow tasks, and -a, -C and -G watch CPUs; give one kind";
    if (job->target.tree && !settings->pids.count)
        return CLI_TREE_CONFLICT;
    if (job->style.per_cpu && !job->whole_cpus)
        return "-A shows each CPU, so it needs -a or -C";
    if (job->style.json && job->style.separator)
        return "give -x or -j, not both";
    if (job->style.separator && !*job->style.separator)
        return "the separator of -x is empty";
    if (job->repeats == 0)
        return "-r needs at least one run";
    if (job->repeats > 1 && !job->command)
        return "-r needs a command to repeat";
    if (job->repeats > 1 && job->interval)
        return "give -r or -I, not both";
    if (job->interval_count && !job->interval)
        return "--interval-count needs -I";
    if (job->request.only_user && job->request.only_kernel)
        return "give --all-user or --all-kernel, not both";
    if (settings->output && settings->log_fd != STDOUT_FILENO)
        return "give -o or --log-fd, not both";
    return NULL;
}

static int choose_cpus(const char *list, struct rs_cpus **cpus, struct rs_error *error)
{
    struct rs_cpus *online = rs_cpus_online(error);
    int result = online && (*cpus = rs_cpus_parse(list, error)) ? 0 : -EINVAL;
    if (result == 0 && rs_cpus_count(*cpus) == 0)
        result = rs_fail(error, EINVAL, "-C names no CPU");
    for (size_t i = 0; result == 0 && i < rs_cpus_count(*cpus); i++) {
        char choices[256];
        rs_cpus_format(online, choices, sizeof choices);
        if (rs_cpus_index(online, rs_cpus_at(*cpus, i)) < 0)
            result = rs_fail(error, ENODEV, "CPU %d is not online; these are: %s", rs_cpus_at(*cpus, i), choices);
    }
    rs_cpus_unref(online);
    return result;
}

/* What the flags ask for, and what it takes to hold it. */
struct work {
    struct rs_stat_plan plan;
    struct rs_cpus *cpus;
    struct rs_buffer subject;
};

static void warn(RS_UNUSED void *context, const char *message)
{
    cli_note("%s", message);
}

static struct rs_marker_scope marker_scope(const struct cli_stat_job *job)
{
    const rs_pid_vector *tasks = job->target.processes.count ? &job->target.processes : &job->target.threads;
    return (struct rs_marker_scope){
        .command = tasks->count ? NULL : job->command,
        .tasks = tasks->items,
        .task_count = tasks->count,
        .every_process = job->whole_cpus,
        .has_others = job->target.tree || tasks->count != job->tasks.all.count,
        .warn = warn,
        .only_counts = true,
    };
}

static int prepare(struct settings *settings, struct work *work, struct rs_error *error)
{
    struct cli_stat_job *job = &settings->job;
    int result = settings->cpus ? choose_cpus(settings->cpus, &work->cpus, error) : 0;
    for (size_t i = 0; i < settings->pids.count && result == 0; i++)
        result = rs_tasks_add(&job->tasks, settings->pids.items[i], true, error);
    for (size_t i = 0; i < settings->tids.count && result == 0; i++)
        result = rs_tasks_add(&job->tasks, settings->tids.items[i], false, error);
    for (size_t i = 0; i < job->tasks.all.count && result == 0; i++) {
        const struct rs_counted_task *task = &job->tasks.all.items[i];
        rs_pid_vector *ids = task->is_process ? &job->target.processes : &job->target.threads;
        if (!rs_vector_push(ids, task->id))
            result = rs_fail_memory(error);
    }
    work->plan.markers = marker_scope(job);
    for (size_t i = 0; i < settings->steps.count && result == 0; i++)
        result = settings->steps.items[i].apply(&work->plan, settings->steps.items[i].text, error);
    if (result == 0)
        result = rs_stat_plan_finish(&work->plan, settings->detail, job->whole_cpus, error);
    if (result == 0)
        result = cli_children_find(&job->target, false, error);
    job->request.events = work->plan.events;
    job->request.cgroups = work->plan.cgroups.items;
    job->request.cpus = work->cpus;
    return result;
}

static const char *describe(const struct settings *settings, struct rs_buffer *subject)
{
    const struct cli_stat_job *job = &settings->job;
    if (settings->cpus) {
        rs_buffer_printf(subject, "'CPU(s) %s", settings->cpus);
    } else if (job->whole_cpus) {
        rs_buffer_text(subject, "'system wide");
    } else if (job->tasks.all.count) {
        rs_buffer_text(subject, settings->pids.count ? "process id " : "thread id ");
        for (size_t i = 0; i < job->tasks.all.count; i++)
            rs_buffer_printf(subject, "%c%d", i ? ',' : '\'', job->tasks.all.items[i].id);
    } else {
        for (char *const *word = job->command; word && *word; word++)
            rs_buffer_printf(subject, "%c%s", word == job->command ? '\'' : ' ', *word);
    }
    rs_buffer_char(subject, '\'');
    return rs_buffer_string(subject);
}

/* Intervals must show as they come, and --append keeps what is there, so those are written in place. */
static int open_output(const struct settings *settings, struct rs_sink *sink, int *fd, struct rs_error *error)
{
    if (!settings->output) {
        if (fcntl((int)settings->log_fd, F_GETFD) < 0)
            return rs_fail_errno(error, "cannot write to descriptor %u", settings->log_fd);
        rs_sink_over(sink, (int)settings->log_fd);
        return 0;
    }
    bool is_stdout = strcmp(settings->output, "-") == 0;
    if (!is_stdout && (settings->append || settings->job.interval)) {
        int flags = O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK | (settings->append ? O_APPEND : O_TRUNC);
        if ((*fd = open(settings->output, flags, 0600)) < 0 || fcntl(*fd, F_SETFL, flags & O_APPEND) < 0)
            return rs_fail_errno(error, "cannot write %s", settings->output);
        rs_sink_over(sink, *fd);
    } else if (rs_sink_open(sink, settings->output, error) < 0) {
        return -error->code;
    }
    /* Scripts written for perf skip these two lines. */
    char date[32];
    if (!is_stdout && !settings->job.style.json && ctime_r(&(time_t){time(NULL)}, date))
        rs_buffer_printf(&sink->buffer, "# started on %s\n", date);
    return 0;
}

static bool is_piped_with_messages(int fd)
{
    struct stat ours, messages;
    return !isatty(fd) && fstat(fd, &ours) == 0 && fstat(STDERR_FILENO, &messages) == 0 &&
           ours.st_dev == messages.st_dev && ours.st_ino == messages.st_ino;
}

static int count(const struct cli_command *command, struct settings *settings, struct work *work)
{
    struct cli_stat_job *job = &settings->job;
    struct rs_error error;
    if (prepare(settings, work, &error) < 0)
        return error.code == EINVAL || error.code == ENOENT ? cli_wrong_usage(command, "%s", error.message)
                                                            : cli_fail(&error);
    job->subject = describe(settings, &work->subject);
    /* Notes would break CSV or JSON that shares their stream. The names and states still tell of each fall-back. */
    if (rs_stat_is_table(&job->style) || settings->output || !is_piped_with_messages((int)settings->log_fd))
        job->request.warn = warn;

    int fd = -1, status = open_output(settings, job->sink, &fd, &error);
    if (status == 0)
        status = cli_stat_run(job, &error);
    if (status >= 0 && rs_sink_close(job->sink, &error) < 0)
        status = -error.code;
    rs_sink_abandon(job->sink);
    rs_file_close(&fd);
    return status < 0 ? cli_fail(&error) : status;
}

static int run(const struct cli_command *command, char **argv)
{
    struct rs_sink sink = {0};
    struct settings settings = {
        .job = {.target.scope = RS_SCOPE_TASKS,
                .request.inherit = true,
                .style.group_digits = true,
                .repeats = 1,
                .sink = &sink},
        .log_fd = STDOUT_FILENO,
    };
    struct cli_stat_job *job = &settings.job;
    job->command = cli_parse(command, argv, &settings) ? argv : NULL;
    bool has_tasks = job->command || settings.pids.count || settings.tids.count;
    job->whole_cpus |= settings.cpus || settings.steps.has_cgroups || !has_tasks;
    const char *conflict = find_conflict(&settings);
    if (conflict)
        return cli_wrong_usage(command, "%s", conflict);

    if (job->style.separator && strcmp(job->style.separator, "\\t") == 0)
        job->style.separator = "\t";
    job->style.has_cgroups = settings.steps.has_cgroups;
    job->style.repeated = job->repeats > 1;
    job->style.intervals = job->interval > 0;
    job->request.per_cpu = job->style.per_cpu;

    struct work work = {0};
    int status = count(command, &settings, &work);
    rs_stat_plan_free(&work.plan);
    rs_cpus_unref(work.cpus);
    rs_buffer_free(&work.subject);
    rs_tasks_free(&job->tasks);
    rs_capture_target_free(&job->target);
    return status;
}

#define OPTION(letter, name, argument, member, store, help)                                                            \
    CLI_OPTION(letter, name, argument, struct settings, member, store, help)
#define SWITCH(letter, name, member, help) CLI_SWITCH(letter, name, struct settings, member, help)

static const struct cli_option options[] = {
    OPTION('e', "event", "EVENTS", steps, store_events, "what to count; see 'ringside list'"),
    OPTION(0, "filter", "FILTER", steps, store_filter, "a filter for the tracepoints of the last -e"),
    OPTION('d', "detailed", NULL, detail, store_one_more, "add cache events; -dd and -ddd add more"),
    SWITCH(0, "all-user", job.request.only_user, "count user space only"),
    SWITCH(0, "all-kernel", job.request.only_kernel, "count the kernel only"),
    OPTION('p', "pid", "PIDS", pids, cli_store_list, "count these processes"),
    SWITCH(0, "tree", job.target.tree, CLI_TREE_HELP),
    OPTION('t', "tid", "TIDS", tids, cli_store_list, "count these threads"),
    SWITCH('a', "all-cpus", job.whole_cpus, "count the whole machine"),
    OPTION('C', "cpu", "CPUS", cpus, cli_store_string, "count all that runs on these CPUs, such as 0-3,8"),
    OPTION('G', "cgroup", "NAMES", steps, store_cgroups, "count the events before it in this cgroup, or in one each"),
    OPTION('i', "no-inherit", NULL, job.request.inherit, cli_store_inverse_bool, "leave out new threads and children"),
    SWITCH('A', "no-aggr", job.style.per_cpu, "show each CPU"),
    SWITCH(0, "no-scale", job.request.unscaled, "do not scale up counts that shared the PMU"),
    OPTION('r', "repeat", "N", job.repeats, cli_store_unsigned, "run the command N times; show means and their error"),
    OPTION('I', "interval-print", "MS", job.interval, store_milliseconds, "print the counts of each interval"),
    OPTION(0, "interval-count", "N", job.interval_count, cli_store_unsigned, "stop after N intervals"),
    OPTION('D', "delay", "MS", job.delay, store_milliseconds, "start counting after this long"),
    OPTION(0, "timeout", "MS", job.timeout, store_milliseconds, "stop after this long, and end the command"),
    OPTION('x', "field-separator", "SEP", job.style.separator, cli_store_string, "print CSV, in perf's columns"),
    SWITCH('j', "json-output", job.style.json, "print a line of JSON for each count, with perf's keys"),
    SWITCH(0, "json", job.style.json, "the same as -j"),
    SWITCH('B', "big-num", job.style.group_digits, "group thousands in the table (the default)"),
    OPTION('o', "output", "FILE", output, cli_store_string, "write to FILE"),
    SWITCH(0, "append", append, "add to the file of -o"),
    OPTION(0, "log-fd", "N", log_fd, cli_store_unsigned, "write to this descriptor; 2 is what perf does"),
    CLI_END,
};

const struct cli_command cli_stat_command = {
    .name = "stat",
    .summary = "count events in a command, a process or the machine",
    .usage = "[FLAGS] [-p PIDS | -t TIDS | -a | -C CPUS | -G NAMES] [[--] COMMAND...]",
    .description = "Counts until the command or the attached tasks end, or until Ctrl-C. With both a target and a\n"
                   "command, the command only sets how long. The counts go to stdout, where perf uses stderr:\n"
                   "give -o FILE or --log-fd 2 to keep them apart from the command's own output.\n"
                   "<not supported> means that this machine lacks the event. <not counted> means that it never ran,\n"
                   "or is hidden from this user. A percentage in brackets is the time that a scaled count covers.",
    .examples = "# The usual counts, averaged over five runs\n"
                "ringside stat -r 5 -- make\n"
                "# A server's reads, each second, as CSV\n"
                "ringside stat -I 1000 -x, -e syscalls:sys_enter_read -p 1234\n"
                "# Calls of a function\n"
                "ringside stat -e uprobe:./server:handle_request -- ./server",
    .options = options,
    .perf_only_flags = "-b --bpf-prog --bpf-counters --bpf-attr-map --pfm-events -n --null -v --verbose --table "
                       "--for-each-cgroup --control --pre --post --interval-clear --metric-only --per-socket --per-die "
                       "--per-cluster --per-cache --per-core --per-thread --per-node -T --transaction -M --metrics "
                       "--metric-no-group --metric-no-merge --metric-no-threshold --quiet --no-affinity --no-merge "
                       "--hybrid-merge --topdown --td-level --smi-cost --percore-show-thread --summary "
                       "--no-csv-summary --cputype --pmu-filter -S --sync -g --group --iostat "
                       "--affinity --record-tpebs --tpebs-mode",
    .launches_program = true,
    .run = run,
};
